"""Balanced accuracy among messages that agree on the other party, and on any controls.

Messages that agree form a stratum. Whatever they have in common cannot help to tell their classes
apart, so a model that reads only that scores exactly chance.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from rplib.analysis import intervals
from rplib.analysis.intervals import Estimate
from rplib.corpora.table import MIN_PEOPLE, ROLES
from rplib.errors import check_name
from rplib.protocols.weighting import capped


@dataclass(frozen=True)
class Comparison:
    """Each message's ``stratum`` and ``weight``, and what is ``held`` of the other party."""

    stratum: np.ndarray
    weight: np.ndarray
    held: Literal["attribute", "identity"] | None


def cells(predictions: pd.DataFrame, role: str | None) -> pd.DataFrame:
    """List the cells, with the weight that each has in balanced accuracy.

    A cell is a class and a value of the other party's attribute. It gets no weight if it has too
    few people, if the other party is unknown, or if no other class has a cell to compare it with.
    If that leaves none, each class is pooled.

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


def compare(rows: pd.DataFrame, role: str | None, controls: Sequence[str] = ()) -> Comparison:
    """Hold fixed the ``controls``, and the other party's attribute or else the author."""
    cell, table = _cells(rows, role)
    controls = with_folds(rows, role, controls)
    weight = np.asarray(table["weight"] / table["messages"])[cell]
    if not table["pooled"].all():
        weight = weight * capped(cell, rows.get(role))
        return Comparison(strata(rows, ["other", *controls]), weight, "attribute")
    weight = weight * capped(rows["label"].factorize()[0], rows.get(role))
    if holds_identity(rows, role, "label"):
        weight = weight * (rows["author"] != -1).to_numpy()
        return Comparison(strata(rows, ["author", *controls]), weight, "identity")
    return Comparison(strata(rows, controls), weight, None)


def with_folds(rows: pd.DataFrame, role: str | None, controls: Sequence[str]) -> list[str]:
    """Add the fold to some controls, unless their strata have too few people to be divided.

    A fold that has more than its share of a topic's women leaves fewer to train on, so its model
    leans the wrong way on that topic. Comparing across folds would count that against the text.
    """
    if not controls or "fold" not in rows or role not in rows:
        return list(controls)
    people = rows[role].groupby(strata(rows, controls)).transform("nunique")
    return [*controls, "fold"] if people.median() >= 3 * MIN_PEOPLE else list(controls)


def holds_identity(rows: pd.DataFrame, role: str | None, truth: str) -> bool:
    """Say whether enough authors wrote to recipients who differ, to compare within authors."""
    if role != "recipient" or not set(ROLES) <= set(rows):
        return False
    known = rows[rows["author"] != -1]
    return contrasts(known, role, truth, known["author"].to_numpy()) >= MIN_PEOPLE


def contrasts(rows: pd.DataFrame, role: str, truth: str, stratum: np.ndarray) -> int:
    """Count the people who differ from the commonest value of some stratum that they are in."""
    people = rows[[role, truth]].assign(stratum=stratum).drop_duplicates()
    size = people.groupby(["stratum", truth])[role].transform("size")
    commonest = people.loc[size.sort_values(kind="stable").index].groupby("stratum")[truth].last()
    return int(people.loc[people[truth] != people["stratum"].map(commonest), role].nunique())


def strata(rows: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    """Give a number to each combination of some columns' values."""
    if not columns:
        return np.zeros(len(rows), int)
    return rows.groupby(list(dict.fromkeys(columns)), dropna=False).ngroup().to_numpy()


def balanced_accuracy(
    predictions: pd.DataFrame, role: str | None, controls: Sequence[str] = ()
) -> Estimate:
    """Score predictions within strata. With no controls it is the mean accuracy of the cells.

    In each stratum it measures how much more often answers agree with the truth than they would if
    shuffled. A stratum counts by how mixed its classes are, as in Mantel and Haenszel's estimate.
    """
    comparison = compare(predictions, role, controls)
    counted = comparison.weight > 0
    rows, stratum = predictions[counted], comparison.stratum[counted]
    gained, possible = agreement(predictions, comparison)[counted].T
    if possible.sum() < 1e-12 or (
        role and controls and contrasts(rows, role, "label", stratum) < MIN_PEOPLE
    ):
        return Estimate()
    share = gained.sum() / possible.sum()
    influence = (gained - share * possible) / possible.sum()
    if role in rows:
        influence /= 1 - leverage(rows[role], stratum, comparison.weight[counted])
    chance = 1 / predictions["label"].nunique()
    value = chance + (1 - chance) * share
    return intervals.linear(rows, value, (1 - chance) * influence).between(0, 1)


def leverage(person: pd.Series, stratum: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Return each person's share of a stratum, by which they pull its mean towards themselves."""
    own = pd.Series(weight).groupby([stratum, person.to_numpy()]).transform("sum").to_numpy()
    return np.asarray(np.minimum(own / np.bincount(stratum, weight)[stratum], 0.5))


def equally_many(rows: pd.DataFrame, role: str, stratum: np.ndarray) -> pd.DataFrame:
    """Leave out messages until, in each stratum, the people of every class have about as many.

    A mean of many messages is surer than a mean of few. If women have more from women, a model that
    reads only the author would otherwise beat chance by person.
    """
    order = np.random.default_rng(0).permutation(len(rows))
    label, person = rows["label"].factorize()[0], rows[role].to_numpy()
    table = pd.DataFrame({"stratum": stratum, "label": label, "person": person}).iloc[order]
    pools = table.groupby(["stratum", "label", "person"])
    table = table.assign(turn=pools.cumcount(), size=pools["label"].transform("size"))
    people = table.groupby(["stratum", "label"])["person"].transform("nunique")
    # An n-th message is kept for no larger a share of one class than has one in every other.
    level, across = table.groupby(["stratum", "label", "turn"]), [table["stratum"], table["turn"]]
    least = (level["size"].transform("size") / people).groupby(across).transform("min")
    classes = table["label"].groupby(across).transform("nunique")
    everywhere = classes == table.groupby("stratum")["label"].transform("nunique")
    place = (level["size"].rank("first", ascending=False) - 0.5) / people
    return rows[(everywhere & (place <= least)).sort_index().to_numpy()]


def agreement(rows: pd.DataFrame, comparison: Comparison) -> np.ndarray:
    """Return each row's part in the covariance of answer and truth, and in the most possible."""
    stratum, weight = comparison.stratum, comparison.weight
    codes, names = pd.factorize(pd.concat([rows["label"], rows["predicted"]]))
    # Only the combinations of stratum and class that occur get a number.
    place, keys = pd.factorize(np.tile(stratum, 2) * len(names) + codes)
    truth, answer = np.split(place, 2)
    home = keys // len(names)
    total = np.bincount(stratum, weight)[home].clip(1e-300)
    actual, called = (np.bincount(each, weight, len(keys)) / total for each in (truth, answer))
    by_luck, alike = (np.bincount(home, actual * each)[stratum] for each in (called, actual))
    gained = (truth == answer) - called[truth] - actual[answer] + by_luck
    possible, classes = 1 - 2 * actual[truth] + alike, rows["label"].nunique()
    # An answer that is none of the classes is wrong, and not a coin's throw.
    gained -= (codes[len(rows) :] >= classes) * possible / max(classes - 1, 1)
    return weight[:, None] * np.column_stack([gained, possible])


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
    kept &= kept.groupby(table["other"], dropna=False).transform("sum") > 1
    share = kept.astype(float) if kept.any() else table["messages"]
    weight = (share / share.groupby(table["label"]).transform("sum")).fillna(0)
    return groups.ngroup().to_numpy(), table.assign(
        weight=weight / weight.sum(), pooled=not kept.any()
    )
