"""Weights under which no class, no pairing of the two parties and no few people dominate."""

import numpy as np
import pandas as pd

from rplib.corpora.table import MIN_PEOPLE

#: The largest share of a cell that one person may have, unless that is under twice an equal share.
MOST = 0.05


def capped(cell: np.ndarray, person: pd.Series | None) -> np.ndarray:
    """Weight messages so that nobody has too much of a cell. Each cell keeps its total.

    >>> capped(np.zeros(12), pd.Series(list("aaaaaaaaabcd"))).round(2)[[0, -1]].tolist()
    [0.67, 2.0]
    """
    if person is None:
        return np.ones(len(cell))
    messages = pd.Series(1.0, pd.RangeIndex(len(cell))).groupby([cell, person.factorize()[0]])
    counts = messages.size().sort_values(ascending=False)
    ranked = counts.groupby(level=0)
    share = np.maximum(MOST, 2 / ranked.transform("size"))
    # If the k busiest people were each cut to that share, the others would have this much.
    room = 1 - share * (ranked.cumcount() + 1)
    limits = share * (ranked.transform("sum") - ranked.cumsum()) / room.where(room > 1e-9)
    limit = limits.groupby(level=0).min().fillna(np.inf).reindex(cell).to_numpy()
    weight = pd.Series(np.minimum(1, limit / messages.transform("size")))
    return np.asarray(weight / weight.groupby(cell).transform("mean"))


def balanced(label: pd.Series, other: pd.Series | None, person: pd.Series | None) -> np.ndarray:
    """Give each class, and each cell within its class, the same total weight. The mean is 1.

    If each message's ``person`` is given, people are :func:`capped`. A cell with too few of them,
    or with the ``other`` party unknown, then keeps only the share of its class that it has.
    """
    kind = label.factorize()[0]
    side = np.full(len(kind), -1) if other is None else other.factorize()[0]
    cell = pd.Series(pd.factorize(kind * (side.max() + 2) + side + 1)[0])
    size = cell.map(cell.value_counts())
    if person is None:
        weight = 1 / (size * cell.groupby(kind).transform("nunique"))
    else:
        people = pd.Series(person.factorize()[0])
        full = (side >= 0) & (people.groupby(cell).transform("nunique") >= MIN_PEOPLE)
        own = pd.Series(capped(kind, people) / np.bincount(kind)[kind])
        left = own.where(full, 0).groupby(kind).transform("sum")
        share = left / cell.where(full).groupby(kind).transform("nunique")
        weight = (share * capped(cell.to_numpy(), people) / size).where(full, own)
    return np.asarray(weight / weight.mean())
