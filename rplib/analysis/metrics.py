"""Classification metrics of one table of predictions, each with its clustered uncertainty."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logit

from rplib.analysis import intervals
from rplib.analysis.intervals import Estimate, Statistic, indicators
from rplib.corpora.table import MIN_PEOPLE, ROLES
from rplib.errors import check_name

METRICS = ("balanced_accuracy", "accuracy", "f1", "precision", "recall", "auc")
#: The columns that intervals need, and that all of one person's messages have in common.
ABOUT_A_PERSON = ["population", "group", "fold"]


def classes(predictions: pd.DataFrame) -> list[str]:
    """Return the classes that the model knows."""
    return [name.removeprefix("p_") for name in predictions if name.startswith("p_")]


def cells(predictions: pd.DataFrame, role: str | None) -> pd.DataFrame:
    """List the cells, with the weight that each has in balanced accuracy.

    A cell is a class and a value of the other party's attribute. One with too few people, or with
    the other party unknown, gets no weight. A class that would lose every cell is pooled.

    Parameters
    ----------
    predictions
        A record's :meth:`~rplib.runs.records.Record.predictions`.
    role
        The role that is profiled, to score by cell. None pools each class.

    Returns
    -------
    pandas.DataFrame
        Each cell's ``label``, ``other``, ``messages``, ``people``, ``weight``, and if ``pooled``.

    Examples
    --------
    >>> from rplib.runs.experiment import Experiment
    >>> predictions = Experiment("simulated").record().predictions()
    >>> cells(predictions, "recipient")["weight"].tolist()
    [0.25, 0.25, 0.25, 0.25]
    """
    return _cells(predictions, role)[1]


def metrics(predictions: pd.DataFrame, role: str | None = None) -> dict[str, Estimate]:
    """Score predictions. With a ``role``, balanced accuracy is the mean over its :func:`cells`.

    Everything else is pooled over cells. F1, precision, recall and AUC are means over classes, so
    ``recall`` is the pooled balanced accuracy.

    Parameters
    ----------
    predictions
        A record's :meth:`~rplib.runs.records.Record.predictions`.
    role
        The role that is profiled, to score by cell. None pools each class.

    Returns
    -------
    dict
        An :class:`~rplib.analysis.intervals.Estimate` for each of ``METRICS``.

    Examples
    --------
    >>> rows = pd.DataFrame({"label": list("aabb"), "predicted": list("abbb"), "p_a": 0, "p_b": 1})
    >>> metrics(rows)["balanced_accuracy"].value
    0.75
    """
    return intervals.jackknife(predictions, *_confusion(predictions, role)) | _auc(predictions)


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
    return intervals.bootstrap(predictions, *_confusion(predictions, role), draws, seed)


def by_person(predictions: pd.DataFrame, role: str, by_cell: bool = False) -> pd.DataFrame:
    """Average the probabilities over each person's messages, and predict again.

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
    if by_cell and "other" in predictions:
        return averaged(predictions, [role, "label", "other"])
    return averaged(predictions, [role, "label"])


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


def regression(predictions: pd.DataFrame) -> dict[str, Estimate]:
    """Score estimates of a number, beside the RMSE of always answering with the mean.

    Where the other party's value is known, ``partial_correlation`` holds it fixed.
    """
    columns = predictions.filter(["value", "estimate", "other_value"]).dropna(axis=1, how="all")
    rows = predictions[columns.notna().all(axis="columns")]
    x = np.column_stack([np.ones(len(rows)), rows[list(columns)] - rows["value"].mean()])

    def statistic(sums: np.ndarray) -> dict[str, np.ndarray]:
        moments = (sums / sums[..., :1]).reshape(*sums.shape[:-1], x.shape[1], x.shape[1])
        cov = moments[..., 1:, 1:] - moments[..., 1:, :1] * moments[..., :1, 1:]
        spread = np.sqrt(np.diagonal(cov, axis1=-1, axis2=-2))
        r = cov / spread[..., None] / spread[..., None, :]
        error = moments[..., 1, 1] - 2 * moments[..., 1, 2] + moments[..., 2, 2]
        found = {
            "rmse": np.sqrt(error),
            "rmse_of_mean": spread[..., 0],
            "correlation": r[..., 0, 1],
        }
        if x.shape[1] == 4:
            a, b = r[..., 0, 2], r[..., 1, 2]
            found["partial_correlation"] = (r[..., 0, 1] - a * b) / np.sqrt((1 - a**2) * (1 - b**2))
        return found

    terms = sparse.csr_array((x[:, :, None] * x[:, None]).reshape(len(x), -1))
    return intervals.jackknife(rows, terms, statistic, thresholded=False)


def message_weights(predictions: pd.DataFrame, role: str | None) -> np.ndarray:
    """Return the weights under which mean correctness is balanced accuracy."""
    cell, table = _cells(predictions, role)
    return np.asarray(table["weight"] / table["messages"])[cell]


def _cells(predictions: pd.DataFrame, role: str | None) -> tuple[np.ndarray, pd.DataFrame]:
    if role is not None:
        check_name("role", role, ROLES)
    by_cell = role in predictions and "other" in predictions
    rows = predictions if by_cell else predictions[["label"]].assign(other=None)
    groups = rows.groupby(["label", "other"], dropna=False)
    table = groups.size().to_frame("messages")
    table["people"] = groups[role].nunique().to_numpy() if by_cell else 0
    table = table.reset_index()
    kept = (table["people"] >= MIN_PEOPLE) & table["other"].notna()
    pooled = ~kept.groupby(table["label"]).transform("any")
    share = kept.astype(float).mask(pooled, table["messages"])
    table["weight"] = share / share.groupby(table["label"]).transform("sum")
    table["weight"] /= table["label"].nunique()
    return groups.ngroup().to_numpy(), table.assign(pooled=pooled)


def _confusion(predictions: pd.DataFrame, role: str | None) -> tuple[sparse.csr_array, Statistic]:
    cell, table = _cells(predictions, role)
    names = pd.Index(sorted({*table["label"], *predictions["predicted"].unique()}))
    # The cells of a pooled class act as one.
    part = np.where(table["pooled"], -1, table.index)
    stratum = table.assign(part=part).groupby(["label", "part"]).ngroup().to_numpy()
    weight = np.bincount(stratum, table["weight"])
    truth = np.zeros(len(weight), dtype=int)
    truth[stratum] = names.get_indexer(pd.Index(table["label"]))
    present, counted = np.unique(truth), np.flatnonzero(weight)
    membership = np.eye(len(names))[truth].T

    def statistic(sums: np.ndarray) -> dict[str, np.ndarray]:
        counts = sums.reshape(*sums.shape[:-1], len(weight), len(names))
        by_cell = counts[..., counted, truth[counted]] / counts[..., counted, :].sum(-1)
        confusion = membership @ counts
        right = confusion[..., present, present]
        actual, called = confusion.sum(-1)[..., present], confusion.sum(-2)[..., present]
        return {
            "balanced_accuracy": by_cell @ weight[counted],
            "accuracy": right.sum(-1) / actual.sum(-1),
            "f1": (2 * right / (actual + called)).mean(-1),
            "precision": np.where(called > 0, right / called, 0).mean(-1),
            "recall": (right / actual).mean(-1),
        }

    guess, guesses = predictions["predicted"].factorize()
    codes = stratum[cell] * len(names) + names.get_indexer(guesses)[guess]
    return indicators(codes, len(weight) * len(names)), statistic


def _auc(predictions: pd.DataFrame) -> dict[str, Estimate]:
    """One-against-rest AUC. DeLong's placements make it a function of sums over messages."""
    columns = []
    for name in sorted(set(classes(predictions)).intersection(predictions["label"].unique())):
        score, positive = predictions[f"p_{name}"], (predictions["label"] == name).to_numpy()
        others_below = (score.rank() - score.groupby(positive).rank()).to_numpy()
        others = np.where(positive, (~positive).sum(), positive.sum()).clip(1)
        placement = np.where(positive, others_below / others, 1 - others_below / others)
        columns += [placement * positive, positive, placement * ~positive, ~positive]
    if not columns:
        return {"auc": Estimate()}
    terms = np.column_stack(columns)

    def both_sides(sums: np.ndarray) -> np.ndarray:
        return np.asarray(2 * (sums[..., 0::2] / sums[..., 1::2]).mean(-1))

    def statistic(sums: np.ndarray) -> dict[str, np.ndarray]:
        return {"auc": both_sides(sums) - both_sides(terms.sum(axis=0)) / 2}

    return intervals.jackknife(predictions, sparse.csr_array(terms), statistic, thresholded=False)
