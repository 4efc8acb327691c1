"""One score for classes and numbers alike, by message and by person, with controls held fixed.

For classes it is balanced accuracy, and for a number the correlation.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from rplib.analysis import numbers
from rplib.analysis.comparisons import balanced_accuracy, compare, equally_many, strata
from rplib.analysis.intervals import Estimate, indicators
from rplib.corpora.table import MIN_PEOPLE, counterpart
from rplib.models.baselines import linear
from rplib.models.model import Task
from rplib.protocols import weighting
from rplib.runs import calibrating

MOST_STRATA = 100
#: A user's control stands beside a record's columns under this prefix, so that no names clash.
PREFIX = "control "


@dataclass(frozen=True)
class Scores:
    """A score ``by_message``, and ``by_person`` from all of someone's messages."""

    by_message: Estimate
    by_person: Estimate


def chance(rows: pd.DataFrame) -> float:
    """Return the score of a guess."""
    return 0.0 if "value" in rows else 1 / rows["label"].nunique()


def held(rows: pd.DataFrame, role: str) -> str | None:
    """Say what the scores hold fixed of the other party: ``attribute``, ``identity`` or None."""
    return numbers.held(rows, role) if "value" in rows else compare(rows, role).held


def by_message(rows: pd.DataFrame, role: str, controls: Sequence[str] = ()) -> Estimate:
    """Score messages among those that agree on the other party and on some columns."""
    if "value" in rows:
        return numbers.partial_correlation(rows, role, controls)
    return balanced_accuracy(rows, role, controls)


def by_person(rows: pd.DataFrame, role: str, controls: Sequence[str] = ()) -> Estimate:
    """Score people in the same way. A person has an answer for each stratum that they are in."""
    if "value" in rows:
        return numbers.partial_correlation(rows, role, controls, by_person=True)
    comparison = compare(rows, role, controls)
    party = {"attribute": ["other"], "identity": ["author"], None: []}[comparison.held]
    rows = equally_many(rows, role, comparison.stratum)
    pools = calibrating.pooled(rows, role, list(dict.fromkeys([*party, *controls])))
    return balanced_accuracy(calibrating.calibrated(pools, role), role, controls)


def scores(rows: pd.DataFrame, role: str, controls: Sequence[str] = ()) -> Scores:
    """Return both scores."""
    return Scores(by_message(rows, role, controls), by_person(rows, role, controls))


def alone(rows: pd.DataFrame, role: str, controls: Sequence[str]) -> Estimate:
    """Score a linear model that is given the controls and no text, on the same folds."""
    numeric, part = "value" in rows, calibrating.parts(rows, role)
    codes = (strata(rows, [name]) for name in controls)
    given = sparse.hstack([indicators(each, each.max() + 1) for each in codes], "csr")
    truth = rows["value" if numeric else "label"]
    weight = None if numeric else weighting.balanced(truth, rows.get("other"), rows[role])
    answers = truth.copy()
    for name in np.unique(part):
        own, head = part == name, linear(Task(numeric), C=1.0)
        if truth[~own].nunique() < 2:
            return Estimate()
        head.fit(given[~own], truth[~own], None if weight is None else weight[~own])
        answers[own] = head.predict(given[own])
    rows = rows.assign(**{"estimate" if numeric else "predicted": answers})
    # These are the authors at hand, and no sample of them. Nor can they be held fixed here.
    party = {name.removeprefix(PREFIX) for name in controls} & {counterpart(role)}
    return by_message(rows.drop(columns=party), role)


def by_stratum(rows: pd.DataFrame, role: str, controls: Sequence[str]) -> pd.DataFrame:
    """Score the messages of each value of each control, if it has enough people to compare."""
    found = []
    for name in controls:
        people = rows.groupby(name)[role].nunique().nlargest(MOST_STRATA)
        shown = rows[rows[name].isin(people.index[people >= 2 * MIN_PEOPLE])]
        for value, part in shown.groupby(name):
            # One author, or one film, is no sample of its kind.
            units = part.filter([counterpart(role), "group"])
            lone = units.columns[units.nunique() == 1]
            whole = "value" in rows or part["label"].nunique() == rows["label"].nunique()
            score = by_message(part.drop(columns=lone), role, [name]) if whole else Estimate()
            size = {"messages": len(part), "people": int(people[value])}
            found.append(
                {"control": name.removeprefix(PREFIX), "value": value} | size | score.as_dict()
            )
    return pd.DataFrame(
        found, columns=["control", "value", "messages", "people", *Estimate().as_dict()]
    )
