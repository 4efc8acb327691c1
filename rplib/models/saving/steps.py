"""Write a step as JSON and arrays, and make it again from those."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from rplib.errors import InputError
from rplib.models.counts import Counts
from rplib.models.encoders import FineTunedEncoder, FineTunedEstimates, FrozenEncoder
from rplib.models.features import Scale, SharedLayer, Tfidf
from rplib.models.linear import Linear, Logistic
from rplib.models.saving.heads import Gaussian, Guess, Trees
from rplib.models.saving.plain import plain
from rplib.models.step import Chain, Step, Union
from rplib.registry import Registry

_CORE: list[type[Step]] = [
    *(Chain, Union, Counts, Tfidf, Scale, SharedLayer),
    *(FrozenEncoder, FineTunedEncoder, FineTunedEstimates),
    *(Linear, Logistic, Gaussian, Guess, Trees),
]
#: All that a file can name.
STEPS = Registry("steps", {each.kind: each for each in _CORE})


def written(value: Any, keep: Callable[[np.ndarray], str]) -> Any:
    """Return what JSON can hold. ``keep`` stores an array of numbers, and returns its name."""
    if isinstance(value, np.ndarray):
        return {"array": keep(value)} if value.dtype.kind in "biuf" else value.tolist()
    if isinstance(value, Mapping):
        return {"table": {name: written(each, keep) for name, each in value.items()}}
    if isinstance(value, list | tuple):
        return [written(each, keep) for each in value]
    if isinstance(value, pa.Array):
        return {"strings": value.to_numpy(zero_copy_only=False).tolist()}
    if not hasattr(value, "fit"):
        return value.item() if isinstance(value, np.generic) else value
    step = plain(value)
    state = {name: written(each, keep) for name, each in step.__getstate__().items()}
    return {
        "step": step.kind,
        "settings": {name: each for name, each in state.items() if not name.endswith("_")},
        "learnt": {name[:-1]: each for name, each in state.items() if name.endswith("_")},
    }


def read(value: Any, fetch: Callable[[str], np.ndarray]) -> Any:
    """Undo :func:`written`."""
    match value:
        case list():
            return [read(each, fetch) for each in value]
        case {"array": name}:
            return fetch(name)
        case {"strings": strings}:
            return pa.array(strings, pa.large_string())
        case {"table": entries}:
            return {name: read(each, fetch) for name, each in entries.items()}
        case {"step": kind, "settings": settings, "learnt": learnt}:
            return made(kind, read({"table": settings}, fetch), read({"table": learnt}, fetch))
    return value


def made(kind: str, settings: Mapping[str, Any], learnt: Mapping[str, Any]) -> Step:
    """Return a fitted step."""
    if kind not in STEPS:
        raise InputError(f"It has a step of the kind {kind!r}, which this rplib does not know.")
    step = STEPS[kind](**settings)
    step.__setstate__({f"{name}_": value for name, value in learnt.items()})
    return step
