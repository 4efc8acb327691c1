"""What the registry knows of a model, and what a model is told when it is built."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sklearn.pipeline import Pipeline, make_pipeline


@dataclass(frozen=True)
class Task:
    """Whether the attribute is ``numeric``, the ``seed``, and a ``folder`` to keep work in."""

    numeric: bool = False
    seed: int = 0
    folder: Path | None = None


@dataclass(frozen=True)
class Model:
    """An entry in the registry of models.

    Parameters
    ----------
    build
        Takes a :class:`Task` and the hyperparameters, and returns a scikit-learn estimator.
    hyperparameters
        Their names and defaults. A ``language`` is filled in from the corpus.
    revision
        Raise it when a change of code alters what is learnt, so that old records stop matching.
    colour
        What the book draws it in.
    predicts_numbers
        Whether it can regress, and not only classify.
    reads_text
        False for a baseline, which is not calibrated and gets no verdict.
    saved_classes
        The classes of our own that its estimator holds, under the names that saved files give them.
        A class that moves keeps its stored name.
    family, checkpoint
        Filled in for encoders. Any other model's family is its name, less a variant after a colon.
    """

    title: str
    build: Callable[..., Any]
    hyperparameters: Mapping[str, Any] = field(default_factory=dict)
    revision: int = 1
    colour: str = "#666666"
    predicts_numbers: bool = True
    reads_text: bool = True
    saved_classes: Mapping[str, type] = field(default_factory=dict)
    family: str | None = None
    checkpoint: str | None = None


def with_head(steps: list[Any], head: Any) -> Pipeline:
    """Chain the steps that make features, and the head that reads them."""
    return Pipeline([*make_pipeline(*steps).steps, ("head", head)])
