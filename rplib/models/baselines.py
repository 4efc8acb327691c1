"""The simple models: guesses, and logistic regressions on counts."""

from typing import Any

from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import Pipeline

from rplib.models.counts import Counts
from rplib.models.model import Task, with_head


def chance(task: Task) -> Pipeline:
    """Draw a class at random."""
    return _guess(task, "stratified")


def prior(task: Task) -> Pipeline:
    """Answer with the commonest class, or the mean."""
    return _guess(task, "prior")


def other_party(task: Task) -> Pipeline:
    """Read a list of the other party's attribute values, and no text."""
    return with_head([Counts("whole")], linear(task, C=1.0))


def tfidf(task: Task, C: float, longest_ngram: int, min_df: int) -> Pipeline:
    """Weigh words and runs of words."""
    counts = Counts("words", longest=longest_ngram, min_df=min_df)
    return with_head([counts, TfidfTransformer(sublinear_tf=True)], linear(task, C))


def characters(task: Task, C: float, longest_ngram: int, min_df: int) -> Pipeline:
    """Weigh runs of characters, which needs no spaces between words."""
    shortest = min(2, longest_ngram)
    counts = Counts("characters", shortest=shortest, longest=longest_ngram, min_df=min_df)
    return with_head([counts, TfidfTransformer(sublinear_tf=True)], linear(task, C))


def linear(task: Task, C: float) -> Any:
    """Return a linear head. A larger ``C`` regularises it less."""
    if task.numeric:
        return Ridge(1 / C)
    return LogisticRegression(C=C, solver="newton-cg", tol=1e-6)


def _guess(task: Task, strategy: str) -> Pipeline:
    classifier = DummyClassifier(strategy=strategy, random_state=task.seed)
    return with_head(["passthrough"], DummyRegressor() if task.numeric else classifier)
