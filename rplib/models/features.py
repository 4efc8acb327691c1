"""Steps of a pipeline that learn from the labels, and that several heads can share."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import scale
from sklearn.utils import Tags


class Supervised(TransformerMixin, BaseEstimator):
    """A step that learns from the labels of one attribute, or from a frame of several."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class SharedLayer(Supervised):
    """A hidden layer that is trained on all the attributes at once, for their heads to share."""

    def __init__(self, units: int = 32, random_state: int = 0) -> None:
        self.units = units
        self.random_state = random_state

    def fit(self, vectors: np.ndarray, y: Any) -> Self:
        """Fit a small network to every class of every attribute, and keep its first layer."""
        network = MLPRegressor(
            hidden_layer_sizes=[self.units], alpha=1.0, random_state=self.random_state
        )
        targets = np.nan_to_num(scale(pd.get_dummies(pd.DataFrame(y)).to_numpy(float)))
        for _ in range(10):
            network.partial_fit(vectors, targets.squeeze())
        self.weights_, self.biases_ = network.coefs_[0], network.intercepts_[0]
        return self

    def transform(self, vectors: np.ndarray) -> np.ndarray:
        """Return the layer's activations."""
        return np.asarray(np.maximum(vectors @ self.weights_ + self.biases_, 0))
