"""The simple models: guesses, and logistic regressions on counts."""

from typing import Any

from rplib.models.counts import Counts
from rplib.models.features import Tfidf
from rplib.models.linear import Logistic
from rplib.models.model import Parts, Task, with_head


def chance(task: Task) -> Parts:
    """Draw a class at random."""
    return _guess(task, "stratified")


def prior(task: Task) -> Parts:
    """Answer with the commonest class, or the mean."""
    return _guess(task, "prior")


def other_party(task: Task) -> Parts:
    """Read a list of the other party's attribute values, and no text."""
    return with_head([Counts("whole")], linear(task, C=1.0))


def tfidf(task: Task, C: float, longest_ngram: int, min_df: int) -> Parts:
    """Weigh words and runs of words."""
    counts = Counts("words", longest=longest_ngram, min_df=min_df)
    return with_head([counts, Tfidf()], linear(task, C))


def characters(task: Task, C: float, longest_ngram: int, min_df: int) -> Parts:
    """Weigh runs of characters, which needs no spaces between words."""
    shortest = min(2, longest_ngram)
    counts = Counts("characters", shortest=shortest, longest=longest_ngram, min_df=min_df)
    return with_head([counts, Tfidf()], linear(task, C))


def linear(task: Task, C: float) -> Any:
    """Return a linear head. A larger ``C`` regularises it less."""
    if not task.numeric:
        return Logistic(C)
    from sklearn.linear_model import Ridge

    return Ridge(1 / C)


def _guess(task: Task, strategy: str) -> Parts:
    from sklearn.dummy import DummyClassifier, DummyRegressor

    classifier = DummyClassifier(strategy=strategy, random_state=task.seed)
    return with_head([], DummyRegressor() if task.numeric else classifier)
