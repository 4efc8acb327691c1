"""Set a model's threshold and confidence for new people, from its answers for held-out ones.

A model knows its training people too well. On anyone else it is too sure or too timid, and leans
towards one class. The correction is Platt's: a softmax of slope * (log-probabilities + offsets).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from rplib.models.step import softmax

# In standard deviations of the scores. A slope that could be zero or less would let noise in the
# held-out answers erase or reverse the model's order.
_SLOPES = (0.03, 30.0)
_ENOUGH = 50_000


@dataclass(frozen=True)
class Calibration:
    """The ``slope``, and an ``offset`` for each class. The default changes nothing.

    ``overlap`` is how far the messages to one person repeat each other, from 0 to 1. At 1, their
    mean is worth no more than one of them.
    """

    slope: float = 1.0
    offsets: tuple[float, ...] = (0.0,)
    overlap: float = 1.0

    @classmethod
    def of_messages(cls, scores: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> Self:
        """Fit to :func:`scores_of` some messages. ``truth`` is the column of each one's class."""
        from scipy.optimize import minimize
        from scipy.special import log_softmax

        if len(truth) > _ENOUGH:
            drawn = np.random.default_rng(0).choice(len(truth), _ENOUGH, replace=False)
            scores, truth, weights = scores[drawn], truth[drawn], weights[drawn]
        weights, aims = weights / weights.sum(), _aims(truth, scores.shape[1])
        centre = weights @ scores
        spread = np.sqrt(weights @ np.square(scores - centre).mean(axis=1)) + 1e-9
        # With so few columns, sums along rows are far quicker if each column lies in one piece.
        standard, aims = np.asfortranarray((scores - centre) / spread), np.asfortranarray(aims)

        def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
            log_p = log_softmax(values[0] * standard + values[1:], axis=1)
            error = np.exp(log_p) - aims
            slopes = np.append(weights @ (error * standard).sum(axis=1), weights @ error)
            return -weights @ (aims * log_p).sum(axis=1), slopes

        start, bounds = np.append(0.5, 0 * centre), [_SLOPES, *[(None, None)] * len(centre)]
        slope, *biases = minimize(loss, start, jac=True, bounds=bounds, tol=1e-12).x
        offsets = np.array(biases) * spread / slope - centre
        return cls(float(slope / spread), tuple(offsets.tolist()))

    @classmethod
    def of_people(
        cls, scores: np.ndarray, truth: np.ndarray, weights: np.ndarray, messages: np.ndarray
    ) -> Self:
        """Fit to each person's mean calibrated score, over a number of ``messages``."""
        from scipy.optimize import minimize_scalar

        offsets, aims = (
            cls.of_messages(scores, truth, weights).offsets,
            _aims(truth, scores.shape[1]),
        )

        def loss(overlap: float) -> float:
            p = cls(1.0, offsets, overlap).apply(scores, messages)
            return float(-weights @ (aims * np.log(p.clip(1e-12))).sum(axis=1))

        return cls(1.0, offsets, float(minimize_scalar(loss, bounds=(0, 1)).x))

    def apply(self, scores: np.ndarray, messages: np.ndarray | int = 1) -> np.ndarray:
        """Return probabilities. A mean of n messages counts as n / (1 + (n - 1) overlap) do.

        >>> Calibration(overlap=0).apply(scores_of([[0.75, 0.25]]), messages=2).round(2).tolist()
        [[0.9, 0.1]]
        """
        worth = np.reshape(messages / (1 + (messages - 1) * self.overlap), (-1, 1))
        return softmax(self.slope * worth * (scores + self.offsets))


def scores_of(probabilities: pd.DataFrame | np.ndarray) -> np.ndarray:
    """Return centred log-probabilities, kept finite."""
    logs = np.log(np.asfortranarray(probabilities, float).clip(1e-6))
    return np.asarray(logs - logs.mean(axis=1, keepdims=True))


def _aims(truth: np.ndarray, classes: int) -> np.ndarray:
    """Soften the labels by one imagined mistake, so that a few right answers are not certainty."""
    doubt = classes / (len(truth) + classes)
    return np.asarray((1 - doubt) * np.eye(classes)[truth] + doubt / classes)
