"""The steps that models are made of. Scikit-learn takes each as one of its own estimators.

They do not inherit from its classes, since importing it takes longer than a small job does.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse


@dataclass(eq=False)
class Step:
    """Its fields are its settings. What it learns goes in attributes that end in an underscore.

    A saved model holds both, so they may only be arrays, other steps, and what JSON can hold.
    """

    kind: ClassVar[str]  # its name in a saved model, which never changes
    supervised: ClassVar[bool] = False  # whether features are fitted to the labels

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn nothing."""
        return self

    def transform(self, X: Any) -> Any:
        """Return a row of features for each row of ``X``."""
        raise NotImplementedError

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit, and transform the same rows."""
        return self.fit(X, y).transform(X)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the settings."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        """Change some settings."""
        vars(self).update(type(self)(**self.get_params() | settings).get_params())
        return self

    def __getstate__(self) -> dict[str, Any]:
        return dict(vars(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        return Tags(None, TargetTags(self.supervised), TransformerTags())


class Classifier(Step):
    """A head that gives each of its ``classes_`` a probability."""

    classes_: np.ndarray

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class in ``classes_``."""
        raise NotImplementedError

    def predict(self, X: Any) -> np.ndarray:
        """Return the likeliest class."""
        return np.asarray(self.classes_)[self.predict_proba(X).argmax(axis=1)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy."""
        return float(np.average(self.predict(X) == np.asarray(y), weights=sample_weight))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(True), classifier_tags=ClassifierTags())


@dataclass(eq=False)
class Chain(Step):
    """Some ``steps``, each of which reads what the one before it returns."""

    kind = "chain"
    steps: list[Any]

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit each step."""
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit each step, and return the last one's features."""
        for step in self.steps:
            X = step.fit_transform(X, y)
        return X

    def transform(self, X: Any) -> Any:
        """Return the last step's features."""
        for step in self.steps:
            X = step.transform(X)
        return X


@dataclass(eq=False)
class Union(Step):
    """Named ``blocks`` of features side by side, each times its entry in ``weights``, if any."""

    kind = "union"
    blocks: dict[str, Any]
    weights: dict[str, float] = field(default_factory=dict)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit each block."""
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit each block, and return all their features."""
        return self._joined({name: each.fit_transform(X, y) for name, each in self.blocks.items()})

    def transform(self, X: Any) -> Any:
        """Return all their features."""
        return self._joined({name: each.transform(X) for name, each in self.blocks.items()})

    def _joined(self, found: dict[str, Any]) -> Any:
        blocks = [block * self.weights.get(name, 1.0) for name, block in found.items()]
        if any(map(sparse.issparse, blocks)):
            return sparse.hstack(list(map(sparse.csr_array, blocks)), "csr")
        return np.hstack(blocks)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Turn each row of scores into probabilities."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def as_texts(texts: Iterable[str]) -> np.ndarray:
    """Return an array of Python strings."""
    if isinstance(texts, pd.Series | np.ndarray):
        return np.asarray(texts, object)
    return np.fromiter(texts, object)
