"""Decide whether a questioned text is by the author of some known ones."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from rplib.models.counts import Counts
from rplib.models.features import Tfidf
from rplib.models.step import Chain

METHODS = ("similarity", "impostors")
_ROUNDS, _IMPOSTORS = 50, 25


def c_at_1(right: Any, unanswered: Any, problems: Any) -> Any:
    """Return accuracy, crediting a problem left unanswered with the accuracy on all of them.

    >>> c_at_1(6, 2, 10)
    0.72
    """
    return (right + unanswered * right / problems) / problems


class Verifier:
    """Score character 4-grams by ``similarity`` or against ``impostors``, and calibrate the score.

    Problems are tables of ``text``, ``author``, which names the problem, and ``document``.
    """

    def __init__(self, method: str = "similarity", seed: int = 0) -> None:
        self.method, self.seed = method, seed

    def fit(self, problems: pd.DataFrame) -> Self:
        """Learn the weights, a logistic curve and a band of doubt, from ``author_same``."""
        pool = problems["text"].drop_duplicates()
        counts = Counts("characters", shortest=4, longest=4, min_df=2)
        self.vectors_ = Chain([counts, Tfidf()]).fit(pool)
        self.pool_ = pool, sparse.csr_array(self.vectors_.transform(pool))
        scores = self._scores(problems)
        same = problems.groupby("author")["author_same"].first()[scores.index] == "y"
        curve = LogisticRegression().fit(scale(scores.to_numpy())[:, None], same)
        self.slope_ = curve.coef_.item() / (scores.std(ddof=0) or 1.0)
        self.offset_ = curve.intercept_.item() - self.slope_ * scores.mean()
        odds = self.slope_ * scores + self.offset_

        def merit(doubt: float) -> float:
            sure = odds.abs() >= doubt
            return float(c_at_1((sure & ((odds > 0) == same)).sum(), (~sure).sum(), len(odds)))

        self.doubt_ = max(np.linspace(0, 0.5, 11), key=merit)
        return self

    def log_odds(self, problems: pd.DataFrame) -> pd.Series:
        """Return each problem's log-odds that its texts have one author."""
        return pd.Series(self.slope_ * self._scores(problems) + self.offset_)

    def against(self, known: list[str], questioned: list[str]) -> np.ndarray:
        """Return the similarity method's log-odds for many versions of one questioned text."""
        return np.asarray(self.slope_ * self._cosines(known, questioned) + self.offset_)

    def _cosines(self, known: list[str], questioned: list[str]) -> np.ndarray:
        vectors = sparse.csr_array(self.vectors_.transform([*known, *questioned]))
        return np.asarray(vectors[len(known) :] @ vectors[: len(known)].mean(axis=0))

    def _scores(self, problems: pd.DataFrame) -> pd.Series:
        rng, scores = np.random.default_rng(self.seed), {}
        for name, rows in problems.groupby("author"):
            *known, questioned = rows.sort_values("document")["text"]
            if self.method == "similarity":
                scores[name] = self._cosines(known, [questioned]).item()
            else:
                scores[name] = self._wins(known, questioned, rng)
        return pd.Series(scores)

    def _wins(self, known: list[str], questioned: str, rng: np.random.Generator) -> float:
        """Find how often a known text beats the impostors, on a random half of the terms."""
        texts, pool = self.pool_
        others = np.flatnonzero(~texts.isin([*known, questioned]))
        own = sparse.csr_array(self.vectors_.transform([questioned, *known]))
        drawn = rng.permutation(others)[: 4 * _IMPOSTORS]
        rivals = sparse.vstack([own[1:], pool[drawn]], "csr")
        halves = rng.integers(2, size=(own.shape[1], _ROUNDS), dtype=np.int8).astype(np.float32)
        dots = rivals.multiply(own[[0]]).tocsr() @ halves
        cosines = dots / np.sqrt(rivals.power(2) @ halves).clip(1e-9)
        impostors = rng.permuted(cosines[len(known) :], axis=0)[:_IMPOSTORS]
        return float(np.mean(cosines[: len(known)] > impostors.max(axis=0)))
