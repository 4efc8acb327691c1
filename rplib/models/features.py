"""Steps that reweigh a matrix of features."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from rplib.models.step import Step


@dataclass(eq=False)
class Tfidf(Step):
    """Weigh counts by how rare each term is, as scikit-learn's ``TfidfTransformer`` does.

    With ``sublinear``, a count n is taken as 1 + log n. Each row ends with a length of one.
    """

    kind = "tf-idf"
    sublinear: bool = True

    def fit(self, counts: sparse.csr_array, y: object = None) -> Self:
        """Count the texts that have each term."""
        texts, terms = counts.shape
        self.idf_ = 1 + np.log((1 + texts) / (1 + np.bincount(counts.indices, minlength=terms)))
        return self

    def transform(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Return the weights."""
        weights = self.idf_[counts.indices]
        repeated = np.flatnonzero(counts.data != 1)
        times = counts.data[repeated]
        weights[repeated] *= 1 + np.log(times) if self.sublinear else times
        return unit_rows(with_values(counts, weights), 2)


@dataclass(eq=False)
class Scale(Step):
    """Take an ``offset`` off each column, and divide it by a ``scale``."""

    kind = "scale"
    offset: np.ndarray
    scale: np.ndarray

    def transform(self, block: np.ndarray) -> np.ndarray:
        """Return the scaled columns."""
        return np.asarray((block - self.offset) / self.scale)


@dataclass(eq=False)
class SharedLayer(Step):
    """A hidden layer that is trained on all the attributes at once, for their heads to share."""

    kind, supervised = "hidden layer", True
    units: int = 32
    random_state: int = 0

    def fit(self, vectors: np.ndarray, y: Any = None) -> Self:
        """Fit a small network to every class of every attribute, and keep its first layer."""
        from sklearn.neural_network import MLPRegressor
        from sklearn.preprocessing import scale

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


def unit_rows(matrix: sparse.csr_array, power: int) -> sparse.csr_array:
    """Scale each row of positive values so that their sum, or that of their squares, is one.

    >>> unit_rows(sparse.csr_array([[3.0, 4.0], [0.0, 0.0]]), 2).toarray().tolist()
    [[0.6, 0.8], [0.0, 0.0]]
    """
    norms = with_values(matrix, matrix.data**power).sum(axis=1) ** (1 / power)
    return with_values(matrix, matrix.data / np.repeat(norms, np.diff(matrix.indptr)))


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """Return a matrix with other values in the same cells."""
    return sparse.csr_array((values, matrix.indices.copy(), matrix.indptr), matrix.shape)
