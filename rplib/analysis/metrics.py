"""Classification metrics of one table of predictions, each with its clustered uncertainty."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logit

from rplib.analysis import intervals
from rplib.analysis.comparisons import agreement, balanced_accuracy, cells, compare
from rplib.analysis.intervals import Estimate, Statistic, indicators
from rplib.corpora.table import ROLES
from rplib.errors import check_name
from rplib.protocols.weighting import capped
from rplib.runs.calibrating import ABOUT_A_PERSON, calibrated, pooled

__all__ = ["METRICS", "bootstrap", "by_person", "cells", "metrics"]

METRICS = ("balanced_accuracy", "accuracy", "f1", "precision", "recall", "auc")


def classes(predictions: pd.DataFrame) -> list[str]:
    """Return the classes that the model knows."""
    return [name.removeprefix("p_") for name in predictions if name.startswith("p_")]


def metrics(
    predictions: pd.DataFrame, role: str | None = None, names: Iterable[str] = METRICS
) -> dict[str, Estimate]:
    """Score predictions. With a ``role``, balanced accuracy is the mean over its :func:`cells`.

    Everything else is pooled over cells. F1, precision, recall and AUC are means over classes, so
    ``recall`` is the pooled balanced accuracy. With a role, no few of its people dominate a class.

    Parameters
    ----------
    predictions
        A record's :meth:`~rplib.runs.records.Record.predictions`.
    role
        The role that is profiled, to score by cell. None pools each class.
    names
        The metrics to work out, if not all of ``METRICS``.

    Returns
    -------
    dict
        An :class:`~rplib.analysis.intervals.Estimate` for each.

    Examples
    --------
    >>> rows = pd.DataFrame({"label": list("aabb"), "predicted": list("abbb"), "p_a": 0, "p_b": 1})
    >>> metrics(rows)["balanced_accuracy"].value
    0.75
    """
    names, found = list(names), {}
    for name in names:
        check_name("metric", name, METRICS)
    weight = capped(predictions["label"].factorize()[0], predictions.get(role))
    if "auc" in names:
        found["auc"] = _auc(predictions, weight)
    if role and "balanced_accuracy" in names:
        found["balanced_accuracy"] = balanced_accuracy(predictions, role)
    if set(names) - set(found):
        counted = intervals.jackknife(predictions, *_confusion(predictions, weight))
        found = {"balanced_accuracy": counted["recall"], **counted, **found}
    return {name: found[name].between(0, 1) for name in names}


def bootstrap(
    predictions: pd.DataFrame, role: str | None = None, draws: int = 2000, seed: int = 0
) -> pd.DataFrame:
    """Return the metrics, AUC aside, of each resample of the films or people.

    Parameters
    ----------
    predictions
        A record's :meth:`~rplib.runs.records.Record.predictions`.
    role
        The role that is profiled, to score by cell. None pools each class.
    draws, seed
        How many resamples, and their seed.

    Returns
    -------
    pandas.DataFrame
        A row for each resample.

    Examples
    --------
    >>> from rplib.runs.experiment import Experiment
    >>> predictions = Experiment("simulated").record().predictions()
    >>> bootstrap(predictions, draws=50).shape
    (50, 5)
    """
    weight = capped(predictions["label"].factorize()[0], predictions.get(role))
    found = intervals.bootstrap(predictions, *_confusion(predictions, weight), draws, seed)
    balanced = found["recall"]
    if role:
        terms, chance = (
            agreement(predictions, compare(predictions, role)),
            1 / predictions["label"].nunique(),
        )
        share = intervals.bootstrap(
            predictions, sparse.csr_array(terms), lambda s: {"": s[..., 0] / s[..., 1]}, draws, seed
        )[""]
        balanced = chance + (1 - chance) * share
    return pd.concat([balanced.rename("balanced_accuracy"), found], axis="columns")


def by_person(predictions: pd.DataFrame, role: str, by_cell: bool = False) -> pd.DataFrame:
    """Predict each person from all their messages.

    Cross-fitted answers are pooled as log-probabilities, and calibrated on the other folds' people.
    Of a single split, the probabilities are averaged.

    Parameters
    ----------
    predictions
        A record's :meth:`~rplib.runs.records.Record.predictions`.
    role
        Whose messages to average.
    by_cell
        Give a person one row for each value of the other party's attribute.

    Returns
    -------
    pandas.DataFrame
        Predictions with a row for each person, which :func:`metrics` takes.

    Examples
    --------
    >>> from rplib.runs.experiment import Experiment
    >>> predictions = Experiment("simulated").record().predictions()
    >>> len(by_person(predictions, "recipient")) == predictions["recipient"].nunique()
    True
    """
    check_name("role", role, ROLES)
    keys = ["other"] if by_cell and "other" in predictions else []
    if "fold" in predictions and predictions["fold"].nunique() > 1:
        return calibrated(pooled(predictions, role, keys), role)
    return averaged(predictions, [role, "label", *keys])


def averaged(predictions: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Average the probabilities over the rows that share some ``keys``, and predict again."""
    columns = [f"p_{name}" for name in classes(predictions)]
    how = dict.fromkeys(columns, "mean") | dict.fromkeys(
        predictions.filter(ABOUT_A_PERSON), "first"
    )
    people = predictions.groupby(keys, dropna=False).agg(how).reset_index()
    people["predicted"] = np.take(classes(predictions), people[columns].to_numpy().argmax(axis=1))
    return people


def log_odds(predictions: pd.DataFrame, name: str) -> pd.Series:
    """Return a class's log-odds, kept finite at the four places that a record holds."""
    return logit(predictions[f"p_{name}"].astype(float).clip(1e-4, 1 - 1e-4))


def with_answers(rows: pd.DataFrame, p: np.ndarray, first: str, second: str) -> pd.DataFrame:
    """Make a table of predictions from the probability of the ``first`` of two classes."""
    answers = {"predicted": np.where(p > 0.5, first, second), f"p_{first}": p, f"p_{second}": 1 - p}
    return rows.assign(**answers)


def message_weights(predictions: pd.DataFrame, role: str | None) -> np.ndarray:
    """Return the weights under which mean correctness is balanced accuracy."""
    return compare(predictions, role).weight


def _confusion(predictions: pd.DataFrame, weight: np.ndarray) -> tuple[sparse.csr_array, Statistic]:
    """Count for each class the messages that have it, that are called so, and both."""
    truth, names = predictions["label"].factorize(sort=True)
    guess, guessed = predictions["predicted"].factorize(use_na_sentinel=False)
    guess, size = names.get_indexer(guessed)[guess], len(names)
    counted = (truth, weight), (guess, weight * (guess >= 0)), (truth, weight * (truth == guess))
    terms = sparse.hstack(
        [indicators(code % size, size) * w[:, None] for code, w in counted], "csr"
    )

    def statistic(sums: np.ndarray) -> dict[str, np.ndarray]:
        actual, called, right = np.split(sums, 3, axis=-1)
        return {
            "accuracy": right.sum(-1) / actual.sum(-1),
            "f1": (2 * right / (actual + called)).mean(-1),
            "precision": np.where(called > 1e-9, right / called, 0).mean(-1),
            "recall": (right / actual).mean(-1),
        }

    return terms, statistic


def _auc(predictions: pd.DataFrame, weight: np.ndarray) -> Estimate:
    """Return the mean over classes of the AUC against the rest."""
    names = sorted(set(classes(predictions)).intersection(predictions["label"].unique()))
    total = Estimate()
    for done, name in enumerate(names):
        found = _auc_of(predictions, weight, name)
        total = Estimate.combine([(1, total), (1, found)]) if done else found
    return Estimate.combine([(1 / max(len(names), 1), total)])


def _auc_of(predictions: pd.DataFrame, weight: np.ndarray, name: str) -> Estimate:
    """DeLong's placements make an AUC a function of sums over messages."""
    level = predictions[f"p_{name}"].factorize(sort=True, use_na_sentinel=False)[0]
    inside = weight * (predictions["label"] == name).to_numpy()
    outside = weight - inside
    placed = inside * _below(level, outside), outside * (1 - _below(level, inside))
    terms = np.column_stack([*placed, inside, outside])

    def both_sides(sums: np.ndarray) -> np.ndarray:
        return np.asarray((sums[..., :2] / sums[..., 2:]).sum(-1))

    def statistic(sums: np.ndarray) -> dict[str, np.ndarray]:
        return {"": both_sides(sums) - both_sides(total) / 2}

    total = terms.sum(axis=0)
    return intervals.jackknife(predictions, sparse.csr_array(terms), statistic, False)[""]


def _below(level: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Return the share of the weight that lies below each row's level. A tie counts half."""
    mass = np.bincount(level, weight)
    return np.asarray((mass.cumsum() - mass / 2)[level] / max(mass.sum(), 1e-12))
