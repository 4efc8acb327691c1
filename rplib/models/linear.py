"""Linear heads."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from rplib.errors import InputError
from rplib.models.features import with_values
from rplib.models.step import Classifier, Step, softmax

_EVENING = 0.1  # the share of each coefficient's curvature that the preconditioner allows for
_TOLERANCE = 1e-6  # of the mean gradient's length


@dataclass(eq=False)
class Linear(Step):
    """Estimate a number from a weight for each feature, and an ``intercept``."""

    kind = "linear"
    coef: np.ndarray
    intercept: float

    def predict(self, X: Any) -> np.ndarray:
        """Return the estimates."""
        return np.asarray(X @ self.coef + self.intercept)


@dataclass(eq=False)
class Logistic(Classifier):
    """Logistic regression, with the loss and the answers of scikit-learn's.

    ``coef_`` has a row for each class, or for the second of two. A larger ``C`` regularises less.

    Examples
    --------
    >>> Logistic().fit(np.eye(2), ["a", "b"]).predict_proba(np.eye(2)).round(2).tolist()
    [[0.6, 0.4], [0.4, 0.6]]
    """

    kind = "logistic"
    C: float = 1.0

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Minimise the weighted log-loss times ``C``, plus half the squares of the coefficients."""
        truth, self.classes_ = pd.factorize(np.asarray(y), sort=True)
        if len(self.classes_) < 2:
            raise InputError("The training messages have a single class. Add another.")
        aims = np.eye(len(self.classes_))[truth]
        weight = np.ones(len(truth)) if sample_weight is None else np.asarray(sample_weight, float)
        found = _newton(X, aims[:, 1:] if len(self.classes_) == 2 else aims, self.C * weight)
        self.coef_, self.intercept_ = found[:-1].T, found[-1]
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Return each class's score or, of two, the log-odds of the second."""
        scores = np.asarray(X @ self.coef_.T + self.intercept_)
        return scores[:, 0] if len(self.coef_) == 1 else scores

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class in ``classes_``."""
        scores = self.decision_function(X)
        return softmax(np.transpose([0 * scores, scores]) if scores.ndim == 1 else scores)

    def margins(self, machine: Any) -> Self:
        """Take over a fitted machine that has no probabilities, as a softmax of its margins."""
        coef = np.atleast_2d(machine.coef_)
        factor = 2 if len(coef) == 1 else 1  # the first of two classes has the opposite margin
        self.classes_, self.coef_ = machine.classes_, factor * coef
        self.intercept_ = factor * np.atleast_1d(machine.intercept_)
        return self


def _newton(X: Any, aims: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Return the coefficients, with the intercepts as a last row, by Newton's method.

    Conjugate gradients find each step. Common words curve the loss far more than rare ones, so a
    preconditioner evens them out.
    """
    from scipy.sparse.linalg import LinearOperator, cg
    from scipy.special import expit

    weight, binary = weight[:, None], aims.shape[1] == 1
    coef = np.zeros((X.shape[1] + 1, aims.shape[1]))
    X = sparse.csr_array(X, dtype=float) if sparse.issparse(X) else np.asarray(X, float)
    # A step need only be about right, and single precision is quicker to read.
    rough = _each_cell(X, np.float32)
    curvature = np.vstack([_each_cell(X, np.square).T @ weight, weight.sum()]) / 4
    even = np.broadcast_to(1 / (1 + _EVENING * curvature), coef.shape).ravel()
    enough = _TOLERANCE * min(weight.sum(), len(weight))

    def scores(X: Any, coef: np.ndarray) -> np.ndarray:
        return np.asarray(X @ coef[:-1].astype(X.dtype, copy=False) + coef[-1])

    def slope(X: Any, errors: np.ndarray, coef: np.ndarray) -> np.ndarray:
        errors = weight * errors
        return np.append(X.T @ errors.astype(X.dtype, copy=False) + coef[:-1], errors.sum(axis=0))

    def loss(z: np.ndarray, coef: np.ndarray) -> float:
        logs = np.logaddexp(0, z) if binary else np.logaddexp.reduce(z, axis=1, keepdims=True)
        lost = logs - (aims * z).sum(axis=1, keepdims=True)
        return float((weight * lost).sum() + np.square(coef[:-1]).sum() / 2)

    def bend(direction: np.ndarray) -> np.ndarray:
        moved = p * scores(rough, direction := direction.reshape(coef.shape))
        return slope(rough, moved - p * moved.sum(axis=1, keepdims=True), direction)

    shape = (coef.size, coef.size)
    hessian, evened = (LinearOperator(shape, f, dtype=float) for f in (bend, even.__mul__))
    z = scores(X, coef)
    for _ in range(100):
        p = expit(z) if binary else softmax(z)
        gradient = slope(X, p - aims, coef)
        if not (size := np.sqrt(even @ gradient**2)) > enough:
            break
        step = cg(hessian, gradient, rtol=max(0.1, enough / size / 2), maxiter=200, M=evened)[0]
        step, before = step.reshape(coef.shape), loss(z, coef)
        moved = scores(X, step)
        while loss(z - moved, coef - step) > before:
            step, moved = step / 2, moved / 2
        coef, z = coef - step, z - moved
    return coef


def _each_cell(X: Any, change: Callable[[np.ndarray], Any]) -> Any:
    return with_values(X, change(X.data)) if sparse.issparse(X) else change(X)
