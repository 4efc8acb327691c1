"""What the registry knows of a model, and what a model is told when it is built."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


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
        Takes a :class:`Task` and the hyperparameters, and returns :func:`with_head`.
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
    threads
        Whether its folds can be trained at once, each in a thread.
    family, checkpoint
        Filled in for encoders. Any other model's family is its name, less a variant after a colon.
    """

    title: str
    build: Callable[..., "Parts"]
    hyperparameters: Mapping[str, Any] = field(default_factory=dict)
    revision: int = 1
    colour: str = "#666666"
    predicts_numbers: bool = True
    reads_text: bool = True
    threads: bool = False
    family: str | None = None
    checkpoint: str | None = None


@dataclass(frozen=True)
class Parts:
    """The ``steps`` that make features of texts, and the ``head`` that reads them."""

    steps: list[Any]
    head: Any


def with_head(steps: list[Any], head: Any) -> Parts:
    """Make a model of some steps and a head, which may be ours or scikit-learn's."""
    return Parts(steps, head)
