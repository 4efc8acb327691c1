"""What is to be predicted: choose the attribute, check it, and make it ready to be learnt."""

import pandas as pd

from rplib.corpora.table import (
    MIN_PEOPLE,
    ROLES,
    attributes,
    counterpart,
    is_numeric,
    parts_of,
    role_of,
    varying,
)
from rplib.corpora.values import check_classes
from rplib.errors import InputError, check_name


def targets(table: pd.DataFrame, target: str) -> tuple[pd.DataFrame, list[str]]:
    """Return the columns that a target names, and the table with those ready to be learnt.

    Commas part several attributes, ``author_*`` is all of a role's, and ``recipient_gender+age`` is
    an intersection. Numeric attributes become floats. The first attribute decides the split.
    """
    if not attributes(table):
        raise InputError(
            "The table has no attribute. Add a column such as recipient_gender, or give --people."
        )
    role, names = role_of(target), [name.strip("_") for name in target.split(",")]
    if target == f"{role}_*":
        names = [name for name in attributes(table) if role_of(name) == role] or names
    table = table.copy(deep=False)
    for name in names:
        if role_of(name) in ROLES and role_of(name) != role:
            raise InputError(f"{target} mixes two roles. Profile one at a time.")
        _prepare(table, name)
    return table, names


def default_target(table: pd.DataFrame) -> str:
    """Choose a recipient's attribute before an author's, and gender before the rest.

    One that changes within a person, or that is different for nearly everyone, comes last.
    """

    def rank(name: str) -> tuple[bool, ...]:
        usable = varying(table, name).empty and (
            is_numeric(table, name) or has_classes(table, name)
        )
        return not usable, role_of(name) != "recipient", not name.endswith(("_gender", "_sex"))

    names = attributes(table)
    return "recipient_gender" if "recipient_gender" in names else min(names, key=rank, default="")


def classes(table: pd.DataFrame, targets: list[str]) -> list[str]:
    """Return the classes of a target, for work that cannot take a number or several attributes."""
    if len(targets) > 1 or table[targets[0]].dtype == float:
        raise InputError(
            f"This needs one attribute with classes, and {','.join(targets)} is not that. Put "
            "numbers into bands, or use `rplib evaluate`."
        )
    return sorted(table[targets[0]].dropna().unique())


def labelled(table: pd.DataFrame, target: str) -> pd.DataFrame:
    """Keep the messages whose target is known, along with the id of its owner if ids are given."""
    check_name("target", target, attributes(table))
    table = table.dropna(subset=[name for name in (target, role_of(target)) if name in table])
    if table[target].nunique() < 2:
        raise InputError(f"{target} has a single class, so there is nothing to tell apart.")
    return table


def class_sizes(table: pd.DataFrame, *names: str) -> pd.Series:
    """Count the people who have each value in any of some columns, or without ids the messages."""
    owners = (
        pd.DataFrame({"person": table.get(role_of(n), table.index), "value": table[n]})
        for n in names
    )
    return pd.concat(owners).dropna().drop_duplicates()["value"].value_counts()


def has_classes(table: pd.DataFrame, name: str) -> bool:
    """Say whether two classes have enough people."""
    return bool((class_sizes(table, name) >= MIN_PEOPLE).sum() > 1)


def _prepare(table: pd.DataFrame, name: str) -> None:
    """Write a target's column into a table, and the other party's if that is known."""
    role = role_of(name)
    if role in ROLES and not any(role_of(column) == role for column in table):
        raise InputError(f"No message has a single known {role}, so {name} cannot be predicted.")
    parts = parts_of(name) if role in ROLES else [name]
    for column in parts:
        check_name("target", column, attributes(table))
        check_classes(column, table[column].dropna().unique().tolist())
        _check_fixed(table, column)
    for column, columns in (name, parts), (counterpart(name), [*map(counterpart, parts)]):
        if set(columns) <= set(table):
            first, *rest = (table[each] for each in columns)
            table[column] = first.str.cat(rest, sep=", ") if rest else first
    if is_numeric(table, name):
        for column in {name, counterpart(name)} & set(table):
            table[column] = pd.to_numeric(table[column], errors="coerce").astype(float)


def _check_fixed(table: pd.DataFrame, name: str) -> None:
    conflicts = varying(table, name)
    for person, rows in conflicts.groupby("person") if len(conflicts) else ():
        seen = ", ".join(map("{} in message {}".format, rows["value"].head(3), rows.index + 1))
        raise InputError(
            f"Person {person!r} has more than one {name.partition('_')[2]}: {seen}. Correct the "
            "table, or choose another target. What changes within a person can be a --control."
        )
