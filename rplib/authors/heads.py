"""Two classifiers that scikit-learn does not have."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import RidgeClassifier


class EvenRidge(RidgeClassifier):
    """A ridge classifier that does not lean towards the classes that are commoner in training.

    With far more features than texts, class weights hardly move the boundary, so the lean is taken
    out of the intercept: all of it for two classes, and half where there are more.
    """

    def fit(self, X: Any, y: Any, sample_weight: np.ndarray | None = None) -> Self:
        """Fit, and then shift the intercept."""
        super().fit(X, y, sample_weight)
        excess = np.average(
            np.where(np.asarray(y)[:, None] == self.classes_, 1, -1), 0, sample_weight
        )
        self.intercept_ -= excess[1] if len(excess) == 2 else excess / 2
        return self


class NearestProfile(ClassifierMixin, BaseEstimator):
    """Choose the class whose mean is nearest by mean absolute difference, which is Delta.

    Scikit-learn's nearest centroid takes medians under that distance, and most medians are zero.
    """

    def fit(self, scores: np.ndarray, y: np.ndarray, sample_weight: object = None) -> Self:
        """Average each class."""
        means = pd.DataFrame(scores).groupby(np.asarray(y)).mean()
        self.classes_, self.means_ = means.index.to_numpy(), means.to_numpy()
        return self

    def predict_proba(self, scores: np.ndarray) -> np.ndarray:
        """Return a softmax of the distances, which ranks the classes but is not calibrated."""
        return np.asarray(softmax(-cdist(scores, self.means_, "cityblock"), axis=1))

    def predict(self, scores: np.ndarray) -> np.ndarray:
        """Return the nearest class."""
        return np.asarray(self.classes_[self.predict_proba(scores).argmax(axis=1)])
