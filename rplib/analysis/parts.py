"""Take a score apart: remove each source of signal, alone and with the others, and see what goes.

Three sources are removed by training again, and the topic by comparing messages within one.
"""

from collections.abc import Collection
from dataclasses import replace
from functools import cache
from itertools import permutations, product
from typing import Any

import pandas as pd
from tqdm import tqdm

from rplib import protocols
from rplib.analysis import topics
from rplib.analysis.comparisons import balanced_accuracy
from rplib.analysis.intervals import Estimate
from rplib.corpora.table import counterpart, role_of
from rplib.errors import InputError
from rplib.models.identifiers import hide, identifiers_of
from rplib.runs.run import Run

SPLIT, PARTNERS, TOPIC, IDENTIFIERS = SOURCES = (
    "careless split",
    "who talks to whom",
    "topic",
    "identifiers",
)
LEFT = "what is left"
_RETRAINED = (SPLIT, PARTNERS, IDENTIFIERS)


def answers(run: Run) -> pd.DataFrame:
    """Cross-fit a model with and without each source that takes a new training.

    Parameters
    ----------
    run
        The ``run`` of an :class:`~rplib.runs.experiment.Experiment`, with a cheap model.

    Returns
    -------
    pandas.DataFrame
        A row for each message, with its people, its class, its ``inferred_topic``, and a column of
        answers for each training.

    Examples
    --------
    >>> from rplib.runs.experiment import Experiment
    >>> answers(Experiment("simulated").run).filter(like="without").shape
    (4800, 8)
    """
    protocols.classes(run.messages, run.targets)
    if run.spec.family == "fine-tuned" or run.spec.protocol != "strict" or run.spec.mask:
        raise InputError("To take a score apart, use strict, no mask, and tfidf or a probe.")
    other, hidden = counterpart(run.targets[0]), identifiers_of(run.card.language)
    choices = [[(), (name,)] for name in _RETRAINED if name != PARTNERS or other in run.table]
    columns, masked = {}, pd.Series(hide(run.chunks["text"], hidden), run.chunks.index, object)
    for choice in tqdm(list(product(*choices)), "Training", delay=5):
        removed = sum(choice, ())
        unseen = [] if PARTNERS in removed else [other]
        given: dict[str, Any] = {"messages": run.messages.drop(columns=unseen, errors="ignore")}
        if IDENTIFIERS in removed:
            given["inputs"] = masked
        protocol = "strict" if SPLIT in removed else "strict-message"
        spec = replace(run.spec, kind="predictions", setting=None, protocol=protocol)
        rows = run.varied(spec, **given).cross_fit()[0].set_index("message")
        columns[_column(removed)] = rows["predicted"]
    # The last training had every source removed, so it has the true folds and cells.
    rows = rows.filter(["fold", "recipient", "author", "group", "topic", "label", "other"])
    plain = run.messages.assign(text=masked)
    rows["inferred_topic"] = topics.inferred(plain, run.splits, run.spec.seed)
    return rows.assign(**columns).reset_index()


def score(
    rows: pd.DataFrame, removed: Collection[str], role: str = "recipient", topic: str | None = None
) -> Estimate:
    """Return the balanced accuracy of some :func:`answers` with some ``SOURCES`` removed."""
    trained = [name for name in removed if name != PARTNERS or "other" in rows]
    rows = rows.assign(predicted=rows[_column(trained)])
    if PARTNERS not in removed and "other" in rows:
        rows["other"] = rows["other"].mask(rows["other"].notna(), "anyone")
    topic = topic or ("topic" if "topic" in rows else "inferred_topic")
    return balanced_accuracy(rows, role, [topic] if TOPIC in removed else [])


def parts(rows: pd.DataFrame, target: str, topic: str | None = None) -> pd.DataFrame:
    """Divide a careless score's lead over chance among the sources, and what is left.

    What a source costs depends on which went before it. Its part is the mean over every order,
    which is its Shapley value, so the parts add up to the whole lead.

    Parameters
    ----------
    rows
        What :func:`answers` returned.
    target
        The attribute that was predicted, or just its role.
    topic
        The column to hold fixed. By default the corpus's own ``topic``, or else the inferred one.

    Returns
    -------
    pandas.DataFrame
        Each ``part`` with its paired interval, and the ``least`` and ``most`` of any order.

    Examples
    --------
    >>> from rplib.runs.experiment import Experiment
    >>> found = parts(answers(Experiment("planted").run), "recipient_gender")
    >>> found.set_index("part")["estimate"].idxmax()
    'identifiers'
    """

    @cache
    def without(removed: frozenset[str]) -> Estimate:
        return score(rows, removed, role_of(target), topic)

    found = []
    for source in SOURCES:
        earlier = [frozenset(order[: order.index(source)]) for order in permutations(SOURCES)]
        costs = {each: without(each) - without(each | {source}) for each in dict.fromkeys(earlier)}
        mean = Estimate.combine((earlier.count(n) / len(earlier), e) for n, e in costs.items())
        values = [each.value for each in costs.values()]
        found.append({"part": source, **mean.as_dict(), "least": min(values), "most": max(values)})
    left = without(frozenset(SOURCES)).shifted(-1 / rows["label"].nunique())
    return pd.DataFrame([*found, {"part": LEFT, **left.as_dict()}])


def _column(removed: Collection[str]) -> str:
    return "without " + (", ".join(name for name in _RETRAINED if name in removed) or "nothing")
