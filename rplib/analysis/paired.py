"""Compare two models on the same people, from tables of their held-out answers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rplib import protocols
from rplib.analysis import controls, numbers
from rplib.analysis.intervals import Estimate
from rplib.analysis.metrics import metrics
from rplib.corpora import values
from rplib.corpora.sheets import column_name
from rplib.corpora.table import counterpart, role_of, roles
from rplib.corpora.user import UserTable
from rplib.errors import InputError
from rplib.runs.run import CONSTANT

FOLD = "test_fold"


def comparison(first: UserTable, second: UserTable, target: str | None = None) -> dict[str, Any]:
    """Score both tables' answers on the rows that both have, and test each difference."""
    target = column_name(target) if target else _target(first, second)
    role = role_of(target)
    whole = [_answers(each, target) for each in (first, second)]
    sides = _paired(whole[0], whole[1], role)
    scored = [_scores(rows, role) for rows in _as_predictions(sides, role)]
    tests = {
        name: _test(scored[0][name], scored[1][name]) for name in scored[0] if name in scored[1]
    }
    if not _have_probabilities(sides):
        tests.pop("auc", None)
    measure = next(iter(tests))
    about = {"target": target, "measure": measure, "messages": len(sides[0])}
    about |= {
        "people": sides[0][role].nunique(),
        "unpaired": sum(map(len, whole)) - 2 * len(sides[0]),
    }
    return about | tests.pop(measure) | tests


def _target(*tables: UserTable) -> str:
    """Return the first attribute that some table has named answers for, or else the likeliest."""
    names = [
        str(name) for each in tables for name in each.named if str(name).startswith("predicted_")
    ]
    return (
        names[0].removeprefix("predicted_") if names else protocols.default_target(tables[0].table)
    )


def _answers(file: UserTable, target: str) -> pd.DataFrame:
    """Return the rows that have an answer, with their ids, truth and any probabilities."""
    where, role = (
        "a table" if isinstance(file.source, pd.DataFrame) else file.source,
        role_of(target),
    )
    column = next((n for n in (f"predicted_{target}", "predicted") if n in file.named), None)
    for name in f"predicted_{target}", role, target.partition("+")[0]:
        if name not in [*file.table, column and f"predicted_{target}"]:
            raise InputError(
                f"To compare answers, {where} needs a column {name!r} that is filled in."
            )
    table = protocols.targets(file.table, target)[0]
    rows = table.filter([*roles(table), "group", "text"])
    rows = rows.assign(truth=table[target], theirs=table.get(counterpart(target)))
    rows["answer"] = values.attribute(file.column(str(column))).replace("", None)
    if FOLD in file.named or "fold" in file.named:
        rows["fold"] = values.ids(file.column(FOLD if FOLD in file.named else "fold"))
    rows = rows.dropna(subset=["truth", "answer", role])
    if rows["truth"].dtype == float:
        rows["answer"] = _numbers(rows["answer"], f"The answers of {where}")
    elif not rows["answer"].isin(rows["truth"].unique()).any():
        given, true = (sorted(rows[name].unique())[:5] for name in ("answer", "truth"))
        raise InputError(
            f"In {where} the answers are {given}, and the classes {true}. Spell them alike."
        )
    for label in rows["truth"].unique() if rows["truth"].dtype != float else ():
        for name in {column_name(f"p_{target}_{label}"), column_name(f"p_{label}")} & set(
            file.named
        ):
            cells = values.attribute(file.column(name))[rows.index]
            rows[f"p_{label}"] = _numbers(cells, f"In {where}, the probabilities")
    return rows


def _numbers(cells: pd.Series, what: str) -> pd.Series:
    found = pd.to_numeric(cells, errors="coerce").astype(float)
    for row in found.index[~np.isfinite(found)]:
        raise InputError(f"{what} must be numbers, and row {row + 1} has {cells[row]!r}.")
    return found


def _paired(first: pd.DataFrame, second: pd.DataFrame, role: str) -> list[pd.DataFrame]:
    """Match rows by who wrote to whom, in any order. Texts help, unless they were rewritten."""
    ids = [name for name in roles(first) if name in second]
    found = [
        _matched(first, second, keys)
        for keys in ([*ids, "text"], ids)
        if set(keys) <= set(first) & set(second)
    ]
    rows = max(found, key=len)
    if rows.empty:
        raise InputError(
            "No row of one table has the same people as a row of the other. Use the same ids."
        )
    first, second = first.loc[rows["first"]], second.loc[rows["second"]]
    for place in np.flatnonzero(first["truth"].to_numpy() != second["truth"].to_numpy()):
        raise InputError(
            f"The two tables disagree about the truth for {first[role].iloc[place]!r}."
        )
    return [first.reset_index(drop=True), second.reset_index(drop=True)]


def _matched(first: pd.DataFrame, second: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    sides = [
        rows[keys].assign(turn=rows.groupby(keys, dropna=False).cumcount()).reset_index(names=name)
        for name, rows in (("first", first), ("second", second))
    ]
    return sides[0].merge(sides[1], on=[*keys, "turn"])


def _have_probabilities(sides: Sequence[pd.DataFrame]) -> bool:
    return all(f"p_{label}" in side for side in sides for label in side["truth"].unique())


def _as_predictions(sides: Sequence[pd.DataFrame], role: str) -> list[pd.DataFrame]:
    """Put both sides in the form of a record, with the same people, folds and cells."""
    known = sides[0].combine_first(sides[1])
    people = known[roles(known)]
    codes = pd.factorize(people.to_numpy(object).ravel(), sort=True)[0].reshape(people.shape)
    constants = set(protocols.constants(known)) - set(known[role])
    about = pd.DataFrame(np.where(people.isin(constants), CONSTANT, codes), columns=people.columns)
    about = about.assign(
        **{n: known[n].factorize(sort=True)[0] for n in known.filter(["group", "fold"])}
    )
    if known["truth"].dtype == float:
        about = about.assign(value=known["truth"], other_value=known["theirs"].astype(float))
        return [about.assign(estimate=side["answer"]) for side in sides]
    about = about.assign(label=known["truth"], other=known["theirs"])
    names = [f"p_{label}" for label in sorted(known["truth"].unique())]
    if _have_probabilities(sides):
        return [about.assign(predicted=side["answer"]).join(side[names]) for side in sides]
    # Without probabilities on both sides, each message is one vote on its person.
    votes = [{n: 0.25 + 0.5 * ("p_" + side["answer"] == n) for n in names} for side in sides]
    return [about.assign(predicted=s["answer"], **v) for s, v in zip(sides, votes, strict=True)]


def _scores(rows: pd.DataFrame, role: str) -> dict[str, Estimate]:
    both = controls.scores(rows, role)
    if "value" in rows:
        rmse = numbers.regression(rows, role)["rmse"]
        return {"correlation": both.by_message, "by_person": both.by_person, "rmse": rmse}
    auc = metrics(rows, role)["auc"]
    return {"balanced_accuracy": both.by_message, "by_person": both.by_person, "auc": auc}


def _test(first: Estimate, second: Estimate) -> dict[str, Any]:
    difference = first - second
    scores = {"first": first, "second": second, "difference": difference}
    same = difference.value == 0 and difference.standard_error == 0
    return {name: each.as_dict() for name, each in scores.items()} | {
        "p": 1.0 if same else difference.p_value()
    }
