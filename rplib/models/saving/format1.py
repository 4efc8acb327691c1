"""Read format 1: a dump of Python objects in skops's layout. None of its classes is imported."""

import json
from types import SimpleNamespace
from typing import Any
from zipfile import ZipFile

import numpy as np
import pyarrow as pa

from rplib.models.linear import Logistic
from rplib.models.profiler import Profiler
from rplib.models.saving.plain import plain
from rplib.models.saving.steps import made
from rplib.models.step import Chain, Step, Union

#: The classes whose attributes a step of some kind takes as they are.
_KINDS = {
    "Counts": "counts",
    "ContentWords": "content words",
    "FineTunedEncoder": "fine-tuned classes",
    "FineTunedEstimates": "fine-tuned numbers",
    "FrozenEncoder": "frozen encoder",
    "NearestProfile": "nearest profile",
    "OpenTopics": "open topics",
    "SharedLayer": "hidden layer",
    "UnitSpread": "unit spread",
}


def read(archive: ZipFile) -> Profiler:
    """Return the profiler in an archive."""
    old = _value(json.loads(archive.read("schema.json")), archive)
    profiler = Profiler(old.model, old.seed, None, **old.hyperparameters)
    for name in {"numeric_", "language_", "hidden_", "calibrations_"} & vars(old).keys():
        setattr(profiler, name, getattr(old, name))
    profiler.features_ = [_chain(each) for each in old.features_]
    profiler.heads_ = {name: (source, _step(head)) for name, (source, head) in old.heads_.items()}
    return profiler


def _value(node: dict[str, Any], archive: ZipFile) -> Any:
    """Return a node as data. An object becomes its attributes, and the name of its class."""
    match node["__loader__"]:
        case "JsonNode":
            return json.loads(node["content"])
        case "DictNode":
            return {name: _value(each, archive) for name, each in node["content"].items()}
        case "NdArrayNode" if "file" in node:
            return np.load(archive.open(node["file"]), allow_pickle=False)[()]
        case "NdArrayNode" | "ListNode" | "TupleNode":
            return tuple(_value(each, archive) for each in node["content"])
        case "ObjectNode":
            return SimpleNamespace(**_value(node["content"], archive), of_class=node["__class__"])
        case "TreeNode":
            tree = _value(node["content"], archive)
            return SimpleNamespace(
                children_left=tree["nodes"]["left_child"],
                children_right=tree["nodes"]["right_child"],
                feature=tree["nodes"]["feature"],
                threshold=tree["nodes"]["threshold"],
                value=tree["values"],
            )
    return SimpleNamespace(of_class=node["__class__"])  # such as a random state, which is not used


def _chain(old: Any) -> Chain:
    return Chain([_step(each) for _, each in old.steps if each != "passthrough"])


def _step(old: Any) -> Step:
    state = dict(vars(old))
    match name := state.pop("of_class"):
        case "Pipeline":
            return _chain(old)
        case "FeatureUnion":
            blocks = {block: _step(each) for block, each in old.transformer_list}
            return Union(blocks, old.transformer_weights or {})
        case "EvenRidge":
            # An older scikit-learn has the classes nowhere else.
            old.classes_ = old._label_binarizer.classes_
            return Logistic().margins(old)
        case "Habits":
            return made("habits", {"counts": _step(old.counts_)}, {"tfidf": _step(old.tfidf_)})
        case "MeanOfLines":
            return made("mean of lines", {"encoder": _step(old.encoder_), "most": old.most}, {})
        case "Topics":
            settings = {"topics": old.topics, "present": old.present}
            return made("topics", settings, {"words": old.lda_.exp_dirichlet_component_})
        case "Counts":
            state["terms_"] = pa.array(json.loads(old.terms_), pa.large_string())
        case "FineTunedEncoder" | "FineTunedEstimates":
            state["weights_"] = state.pop("weights")
    if name not in _KINDS:
        return plain(old, name)
    settings = {each: value for each, value in state.items() if not each.endswith("_")}
    return made(_KINDS[name], settings, {n[:-1]: state[n] for n in state.keys() - settings})
