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
    cell = pd.factorize(cell)[0]
    pool, home = _pools(cell, person)
    counts, people, total = np.bincount(pool), np.bincount(home), np.bincount(cell)
    order = np.lexsort((-counts, home))  # by cell, and in each the busiest people first
    within = home[order]
    rank = np.arange(len(order)) - (people.cumsum() - people)[within] + 1
    share = np.maximum(MOST, 2 / people)[within]
    # If the busiest so many were each cut to that share, the others would have this much.
    room, rest = 1 - share * rank, total.cumsum()[within] - counts[order].cumsum()
    limit = np.full(len(total), np.inf)
    np.minimum.at(limit, within[room > 1e-9], (share * rest)[room > 1e-9] / room[room > 1e-9])
    weight = np.minimum(1, limit[cell] / counts[pool])
    return np.asarray(weight * (total / np.bincount(cell, weight))[cell])


def balanced(label: pd.Series, other: pd.Series | None, person: pd.Series | None) -> np.ndarray:
    """Give each class, and each cell within its class, the same total weight. The mean is 1.

    If each message's ``person`` is given, people are :func:`capped`. A cell with too few of them,
    or with the ``other`` party unknown, then keeps only the share of its class that it has.
    """
    kind = label.factorize()[0]
    side = np.full(len(kind), -1) if other is None else other.factorize()[0]
    cell, kind_of_cell = _pools(kind, pd.Series(side))
    size = np.bincount(cell)[cell]
    if person is None:
        weight = 1 / (size * np.bincount(kind_of_cell)[kind])
    else:
        full = (np.bincount(_pools(cell, person)[1]) >= MIN_PEOPLE) & (
            np.bincount(cell, side < 0) == 0
        )
        own = capped(kind, person) / np.bincount(kind)[kind]
        share = np.bincount(kind, own * full[cell]) / np.bincount(kind_of_cell, full).clip(1)
        weight = np.where(full[cell], share[kind] * capped(cell, person) / size, own)
    return np.asarray(weight / weight.mean())


def _pools(outer: np.ndarray, inner: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Give each pair of values a number. Return each row's, and the ``outer`` value of each."""
    codes = inner.factorize(use_na_sentinel=False)[0]
    pool, keys = pd.factorize(outer * (len(codes) + 1) + codes)
    return pool, keys // (len(codes) + 1)
