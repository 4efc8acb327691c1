"""The registry of models: their names, the recipes those stand for, and their estimators.

A name is one of ``MODELS``, or an encoder: one of ``ENCODERS``, a name on the Hugging Face Hub or a
folder. An encoder is fine-tuned with the paper's recipe unless one of ``VARIANTS`` follows a colon.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rplib.errors import InputError, check_name, check_seed, unknown
from rplib.models import baselines, encoders
from rplib.models.model import Model, Parts, Task
from rplib.registry import Registry

# Colours are Okabe and Ito's or Paul Tol's, which colour-blind readers can tell apart.
MODELS = Registry(
    "models",
    {
        "chance": Model("Chance", baselines.chance, reads_text=False),
        "prior": Model("Commonest answer", baselines.prior, reads_text=False),
        "other-party": Model("Other party only", baselines.other_party, reads_text=False),
        "tfidf": Model(
            "tf-idf",
            baselines.tfidf,
            {"C": 1.0, "longest_ngram": 2, "min_df": 2},
            colour="#009E73",
            threads=True,
        ),
        "characters": Model(
            "Characters",
            baselines.characters,
            {"C": 1.0, "longest_ngram": 4, "min_df": 2},
            colour="#882255",
            threads=True,
        ),
    },
)


@dataclass(frozen=True)
class Encoder:
    """A checkpoint with a short name. ``fine_tuning`` holds its changes to the paper's recipe."""

    title: str
    checkpoint: str
    colour: str = Model.colour
    fine_tuning: Mapping[str, Any] = field(default_factory=dict)


ENCODERS = {
    "bert": Encoder("BERT", "google-bert/bert-base-uncased", "#D55E00"),
    "mpnet": Encoder("MPNet", "sentence-transformers/all-mpnet-base-v2", "#CC79A7"),
    "deberta": Encoder("DeBERTa", "cross-encoder/nli-deberta-v3-base", "#E69F00"),
    "minilm": Encoder("MiniLM", "sentence-transformers/all-MiniLM-L6-v2", "#0072B2"),
    "multilingual": Encoder(
        "Multilingual MiniLM",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "#332288",
    ),
    "modernbert": Encoder("ModernBERT", "answerdotai/ModernBERT-base", "#999933"),
    "tiny": Encoder("Tiny", "tiny", "#56B4E9", {"learning_rate": 2e-3}),  # its weights are random
}

_PAPER = {"learning_rate": 2e-5, "epochs": 3, "batch_size": 16, "max_length": 512, "bucket": True}
_FAST = _PAPER | {"learning_rate": 6e-5, "epochs": 1}
_TOP = _FAST | {"learning_rate": 1e-4, "top_layers": 4}
_FINE_TUNED = Model("{}", encoders.fine_tuned, _PAPER, family="fine-tuned")
_PROBE = Model("{} (probe)", encoders.probe, {"C": 0.01, "max_length": 512}, family="probe")
VARIANTS = {
    "": _FINE_TUNED,
    "fast": replace(_FINE_TUNED, title="{} (fast)", hyperparameters=_FAST),
    "top": replace(_FINE_TUNED, title="{} (top layers)", hyperparameters=_TOP),
    "top3": replace(
        _FINE_TUNED, title="{} (top three layers)", hyperparameters=_TOP | {"top_layers": 3}
    ),
    "probe": _PROBE,
    "shared": replace(_PROBE, title="{} (shared)", build=encoders.shared_probe),
}
#: The families that read the text, and that the study of the recipient paper compares.
TEXT_FAMILIES = ["tfidf", "probe", "fine-tuned"]


def build(
    model: str,
    seed: int = 0,
    folder: Path | None = None,
    numeric: bool = False,
    **hyperparameters: Any,
) -> Any:
    """Return an unfitted scikit-learn estimator.

    Parameters
    ----------
    model
        A name, such as ``"tfidf"``, ``"minilm"`` or ``"bert:probe"``.
    seed
        Of every random choice.
    folder
        Where it may keep checkpoints or embeddings.
    numeric
        Whether the attribute is a number.
    **hyperparameters
        Changes to the model's recipe.

    Returns
    -------
    estimator
        A classifier or a regressor. Each takes a sequence of texts, except ``other-party``, which
        takes that party's attribute.

    Examples
    --------
    >>> build("tfidf", min_df=1).fit(["yes sir", "yes madam"], ["m", "f"]).predict(["sir"]).tolist()
    ['m']
    """
    from sklearn.pipeline import Pipeline, make_pipeline

    found = parts(model, Task(numeric, seed, folder), hyperparameters)
    if not found.steps:
        return found.head
    return Pipeline([*make_pipeline(*found.steps).steps, ("head", found.head)])


def parts(model: str, task: Task, hyperparameters: Mapping[str, Any]) -> Parts:
    """Return a model's unfitted steps and head."""
    entry, settings = look_up(model), recipe(model, hyperparameters)
    check_seed(task.seed)
    if task.numeric and not entry.predicts_numbers:
        raise InputError(f"{model} predicts classes. For a number use tfidf, or an encoder.")
    del settings["family"], settings["revision"]
    if "language" in settings:
        settings["language"] = settings["language"] or "en"
    return entry.build(task, **settings)


def look_up(model: str) -> Model:
    """Return the entry that a name stands for.

    >>> look_up("minilm:probe").title
    'MiniLM (probe)'
    """
    name, _, variant = model.rpartition(":")
    if not name or variant not in VARIANTS:
        name, variant = model, ""
    if name not in ENCODERS and "/" not in name:
        if model not in MODELS:
            raise unknown("model", model, [*names(), "or a Hub name such as owner/model"])
        return replace(MODELS[model], family=model.partition(":")[0])
    encoder, entry = ENCODERS.get(name, Encoder(name, name)), VARIANTS[variant]
    if entry.family == "fine-tuned":
        entry = replace(entry, hyperparameters={**entry.hyperparameters, **encoder.fine_tuning})
    title = entry.title.format(encoder.title)
    return replace(entry, title=title, colour=encoder.colour, checkpoint=encoder.checkpoint)


def names() -> list[str]:
    """List the built-in models, in the book's order."""
    variants = (f"{name}:{variant}".rstrip(":") for name in ENCODERS for variant in VARIANTS)
    return [*MODELS, *variants]


def recipe(model: str, changes: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Return everything about a model that decides what it learns."""
    entry = look_up(model)
    settings = dict(entry.hyperparameters)
    for name, value in (changes or {}).items():
        check_name(f"hyperparameter of {model}", name, settings or ["(it has none)"])
        settings[name] = _like(settings[name], name, value)
    checkpoint = {"checkpoint": entry.checkpoint} if entry.checkpoint else {}
    return {"family": entry.family, **checkpoint, "revision": entry.revision, **settings}


def in_language(model: str, language: str) -> dict[str, str]:
    """Return the hyperparameter that tells a model its texts' language, if it has one."""
    return {"language": language} if "language" in look_up(model).hyperparameters else {}


def _like(default: object, name: str, value: Any) -> Any:
    """Return a hyperparameter's new value in the type of its default, or refuse it."""
    kind: type = str if default is None else type(default)
    fits = type(value) is kind or (kind is float and type(value) is int)
    if not fits or (kind in (int, float) and not value > 0):
        wanted = {bool: "true or false", str: "a name"}.get(kind, f"a positive {kind.__name__}")
        raise InputError(f"{name} must be {wanted}, not {value!r}.")
    return kind(value)
