"""Turn scikit-learn's fitted estimators into steps of ours that give the same answers.

Only their documented attributes are read, so a dump of those serves as well as the estimator.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from rplib.errors import InputError
from rplib.models.features import Scale, Tfidf
from rplib.models.linear import Linear, Logistic
from rplib.models.saving.heads import Gaussian, Guess, Trees
from rplib.models.step import Step


def plain(estimator: Any, name: str | None = None) -> Step:
    """Return the step for an estimator, or for the attributes of one with a class's ``name``."""
    if isinstance(estimator, Step):
        return estimator
    if (name := name or type(estimator).__name__) not in _CONVERTERS:
        raise InputError(f"A {name} has no plain form, so a saved model cannot hold one.")
    return _CONVERTERS[name](estimator)


def _tfidf(fitted: Any) -> Step:
    step = Tfidf(fitted.sublinear_tf)
    step.idf_ = fitted.idf_
    return step


def _logistic(classes: np.ndarray, coef: np.ndarray, intercept: np.ndarray) -> Step:
    step = Logistic()
    step.classes_, step.coef_, step.intercept_ = classes, coef, intercept
    return step


def _linear(fitted: Any) -> Step:
    return Linear(fitted.coef_, np.asarray(fitted.intercept_).item())


def _guess(fitted: Any) -> Step:
    seed = fitted.random_state if fitted.strategy == "stratified" else None
    return Guess(fitted.classes_, fitted.class_prior_, seed)


def _trees(fitted: Any) -> Step:
    trees = [each.tree_ for each in getattr(fitted, "estimators_", [fitted])]
    sizes = np.array([len(tree.feature) for tree in trees])
    own = np.concatenate([np.arange(size) for size in sizes])

    def joined(name: str) -> np.ndarray:
        return np.concatenate([getattr(tree, name) for tree in trees])

    return Trees(
        getattr(fitted, "classes_", None),
        roots=sizes.cumsum() - sizes,
        feature=joined("feature").clip(0).astype(np.int32),
        threshold=joined("threshold"),
        left=(joined("children_left") - own).clip(0).astype(np.int32),
        right=(joined("children_right") - own).clip(0).astype(np.int32),
        values=joined("value")[:, 0],
    )


_CONVERTERS: dict[str, Callable[[Any], Step]] = {
    "TfidfTransformer": _tfidf,
    "StandardScaler": lambda e: Scale(e.mean_, e.scale_),
    "MinMaxScaler": lambda e: Scale(-e.min_ / e.scale_, 1 / e.scale_),
    "LogisticRegression": lambda e: _logistic(e.classes_, e.coef_, e.intercept_),
    "MultinomialNB": lambda e: _logistic(e.classes_, e.feature_log_prob_, e.class_log_prior_),
    "LinearSVC": lambda e: Logistic().margins(e),
    "LinearSVR": _linear,
    "Ridge": _linear,
    "GaussianNB": lambda e: Gaussian(e.classes_, e.class_prior_, e.theta_, e.var_),
    "DummyClassifier": _guess,
    "DummyRegressor": lambda e: Guess(None, e.constant_[0]),
    "DecisionTreeClassifier": _trees,
    "RandomForestClassifier": _trees,
    "RandomForestRegressor": _trees,
}
