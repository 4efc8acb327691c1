"""Heads that answer from what scikit-learn learnt, without it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from rplib.models.step import Classifier, softmax

_CELLS = 2_000_000  # at a time


@dataclass(eq=False)
class _Values(Classifier):
    """A head whose values are the probabilities of ``classes``, or without any a number."""

    classes: np.ndarray | None

    @property
    def classes_(self) -> Any:  # type: ignore[override]
        """The classes, under scikit-learn's name."""
        return self.classes

    def predict(self, X: Any) -> np.ndarray:
        """Return the likeliest class, or the number."""
        return self.predict_proba(X)[:, 0] if self.classes is None else super().predict(X)


@dataclass(eq=False)
class Guess(_Values):
    """Give every text the same ``values`` or, with a ``seed``, a class that is drawn from them."""

    kind = "guess"
    values: np.ndarray
    seed: int | None = None

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return a row of values for each text."""
        if self.seed is None:
            return np.tile(self.values, (len(X), 1))
        return np.random.RandomState(self.seed).multinomial(1, self.values, len(X)).astype(float)


@dataclass(eq=False)
class Gaussian(_Values):
    """Naive Bayes, from each class's ``prior``, and the ``means`` and ``variances`` within it."""

    kind = "gaussian"
    prior: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Return the probability of each class."""
        surprise = [
            (np.log(variance) + (X - mean) ** 2 / variance).sum(axis=1) / 2
            for mean, variance in zip(self.means, self.variances, strict=True)
        ]
        return softmax(np.log(self.prior) - np.transpose(surprise))


@dataclass(eq=False)
class Trees(_Values):
    """The mean of some decision trees, whose nodes stand in one list and begin at ``roots``.

    A row goes so many nodes on, ``left`` if its ``feature`` is at most the ``threshold`` and else
    ``right``. A leaf has 0 for both, and its ``values`` are the tree's answer.
    """

    kind = "trees"
    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    values: np.ndarray

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the mean of the values of each row's leaves."""
        X = sparse.csr_array(X, dtype=np.float32)  # the precision that the thresholds were set in
        rows = max(_CELLS // max(len(self.roots) * self.values.shape[1], X.shape[1]), 1)
        blocks = (X[start : start + rows].toarray() for start in range(0, X.shape[0], rows))
        return np.vstack([self.values[self._leaves(block)].mean(axis=1) for block in blocks])

    def _leaves(self, X: np.ndarray) -> np.ndarray:
        node = np.tile(self.roots, len(X))
        walking = np.arange(len(node))
        while len(walking):
            at = node[walking]
            low = X[walking // len(self.roots), self.feature[at]] <= self.threshold[at]
            move = np.where(low, self.left[at], self.right[at])
            node[walking] += move
            walking = walking[move > 0]
        return node.reshape(len(X), -1)
