"""Find the messages that cannot be scored fairly: those of constants, copies and rare classes."""

import numpy as np
import pandas as pd

from rplib.corpora.table import (
    MIN_PEOPLE,
    counterpart,
    role_of,
    roles,
)
from rplib.errors import InputError
from rplib.protocols.copies import copies
from rplib.protocols.target import class_sizes, has_classes


def screen(
    table: pd.DataFrame, target: str, guarded: bool
) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """Return the messages that are kept, and those that are set aside for each reason."""
    guards, aside = {"constant": _of_constants, "copies": _copied} if guarded else {}, {}
    for reason, find in (guards | {"rare": _of_rare_classes}).items():
        found = find(table, target)
        aside[reason], table = table[found], table[~found]
    return without_rare_values(table, counterpart(target)), aside


def constants(table: pd.DataFrame) -> list[str]:
    """Return whoever is a party to most of the messages, such as the owner of a mailbox.

    Such a person cannot be held out, since little would be left to train on.

    >>> constants(pd.DataFrame({"author": ["me", "a", "me"], "recipient": ["b", "me", "c"]}))
    ['me']
    """
    first, *rest = (table[role] for role in roles(table))
    counts = pd.concat([first, *(each[each != first] for each in rest)]).value_counts()
    return counts.index[2 * counts > len(table)].tolist()


def without_rare_values(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """Make unknown a class that so few people have, in either role, that it points to them."""
    if name not in table or table[name].dtype == float:
        return table
    sizes = class_sizes(table, *table.filter([name, counterpart(name)]))
    return table.assign(
        **{name: table[name].mask(table[name].isin(sizes.index[sizes < MIN_PEOPLE]))}
    )


def _of_constants(table: pd.DataFrame, target: str) -> np.ndarray:
    role = role_of(target)
    found = table[role].isin(constants(table)).to_numpy()
    # With no other people to tell apart, setting them aside would leave nothing to learn.
    return found & (table.loc[~found, target].nunique() > 1)


def _copied(table: pd.DataFrame, target: str) -> np.ndarray:
    if "text" not in table:
        return np.zeros(len(table), bool)
    found = copies(table["text"], table[role_of(target)])
    if has_classes(table, target) and not has_classes(table[~found], target):
        raise InputError(
            f"{found.sum():,} of the {len(found):,} messages are copies of another person's. "
            "Without them too few people are left. Add messages that differ."
        )
    return found


def _of_rare_classes(table: pd.DataFrame, target: str) -> np.ndarray:
    """Mark classes of under five people, or of under twenty beside one fifty times as large."""
    sizes = class_sizes(table, target)
    rare = sizes < np.clip(sizes.max() / 50, MIN_PEOPLE, 4 * MIN_PEOPLE)
    if table[target].dtype == float or (~rare).sum() < 2:
        return np.zeros(len(table), bool)
    return table[target].isin(sizes.index[rare]).to_numpy()
