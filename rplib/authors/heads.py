"""Two classifiers that scikit-learn does not have."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from rplib.models.linear import Logistic
from rplib.models.step import Classifier, softmax


class EvenRidge(Logistic):
    """A ridge classifier that does not lean towards the classes that are commoner in training.

    With far more features than texts, class weights hardly move the boundary, so the lean is taken
    out of the intercept: all of it for two classes, and half where there are more.
    """

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fit, and then shift the intercept."""
        from sklearn.linear_model import RidgeClassifier

        ridge = RidgeClassifier(1 / self.C).fit(X, y, sample_weight)
        signs = np.where(np.asarray(y)[:, None] == ridge.classes_, 1, -1)
        excess = np.average(signs, 0, sample_weight)
        ridge.intercept_ -= excess[1] if len(excess) == 2 else excess / 2
        return self.margins(ridge)


@dataclass(eq=False)
class NearestProfile(Classifier):
    """Choose the class whose mean is nearest by mean absolute difference, which is Delta.

    Scikit-learn's nearest centroid takes medians under that distance, and most medians are zero.
    """

    kind = "nearest profile"

    def fit(self, scores: np.ndarray, y: Any = None, sample_weight: object = None) -> Self:
        """Average each class."""
        means = pd.DataFrame(scores).groupby(np.asarray(y)).mean()
        self.classes_, self.means_ = means.index.to_numpy(), means.to_numpy()
        return self

    def predict_proba(self, scores: np.ndarray) -> np.ndarray:
        """Return a softmax of the distances, which ranks the classes but is not calibrated."""
        from scipy.spatial.distance import cdist

        return softmax(-cdist(scores, self.means_, "cityblock"))
