"""Uncertainty over people or films, for any smooth function of sums over messages.

Messages that share a film, or a person in either role, are not independent. The jackknife leaves
out one such unit at a time. A message between two people goes with each of them, so the variance
that comes from single pairs is counted twice, and is taken off once.
"""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse, special

from rplib.corpora.catalogue import USER_TABLE
from rplib.corpora.table import roles
from rplib.errors import InputError

#: From sums of terms, with any leading axes, to named values with those axes.
Statistic = Callable[[np.ndarray], dict[str, np.ndarray]]


_ANY = (-np.inf, np.inf)
_BLOCK = 1_000_000  # numbers


def _nothing() -> pd.Series:
    return pd.Series(index=pd.Index([], dtype="uint64"), dtype=float)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A value, and how far it moves when each unit and each pair of people is left out.

    Differences and means keep that bookkeeping, so they are paired wherever people are shared.
    The default is the estimate of something that was not run.

    Examples
    --------
    >>> rows = pd.DataFrame({"recipient": [0, 1, 2, 3]})
    >>> before, after = mean(rows, [1, 5, 2, 8]), mean(rows, [2, 6, 3, 9])
    >>> round(before.standard_error, 2), round((after - before).standard_error, 2)
    (1.58, 0.0)
    """

    value: float = np.nan
    units: pd.Series = field(default_factory=_nothing)
    pairs: pd.Series = field(default_factory=_nothing)
    tables: frozenset[str] = frozenset()  # the populations of users' tables that it rests on
    bounds: tuple[float, float] = _ANY  # the values that it can have, which no interval passes

    @staticmethod
    def combine(terms: Iterable[tuple[float, "Estimate"]]) -> "Estimate":
        """Return a weighted sum."""
        terms = list(terms)
        if not terms or any(np.isnan(each.value) for _, each in terms):
            return Estimate()
        value = sum(weight * each.value for weight, each in terms)
        if any(each.units.empty for _, each in terms):
            return Estimate(value)
        units = pd.concat([weight * each.units for weight, each in terms])
        pairs = pd.concat([weight * each.pairs for weight, each in terms])
        tables = frozenset().union(*(each.tables for _, each in terms))
        low, high = np.sum([np.sort(np.multiply(w, e.bounds)) for w, e in terms if w], axis=0)
        units, pairs = (each.groupby(level=0).sum() for each in (units, pairs))
        return Estimate(value, units, pairs, tables, (low, high))

    @staticmethod
    def mean(estimates: Iterable["Estimate"]) -> "Estimate":
        """Return the mean, such as over seeds."""
        estimates = list(estimates)
        return Estimate.combine((1 / len(estimates), each) for each in estimates)

    def __sub__(self, other: "Estimate") -> "Estimate":
        if self.tables and other.tables and self.tables != other.tables:
            raise InputError(
                "These scores are of tables whose ids differ. Records hold no ids, so the people "
                "that they share cannot be paired. Write each with `rplib evaluate --predictions`, "
                "and use `rplib compare`."
            )
        return Estimate.combine([(1, self), (-1, other)])

    def __truediv__(self, other: "Estimate") -> "Estimate":
        ratio = self.value / other.value
        linear = Estimate.combine([(1 / other.value, self), (-ratio / other.value, other)])
        return replace(linear, value=ratio, bounds=_ANY)

    def shifted(self, by: float) -> "Estimate":
        """Add a constant."""
        low, high = self.bounds
        return replace(self, value=self.value + by, bounds=(low + by, high + by))

    def between(self, low: float, high: float) -> "Estimate":
        """State the values that it can have."""
        return replace(self, bounds=(low, high))

    @property
    def standard_error(self) -> float:
        """The clustered standard error. It is NaN where no units are known."""
        if len(self.units) < 2:
            return np.nan
        units, pairs = (np.square(each.to_numpy()).sum() for each in (self.units, self.pairs))
        return float(np.sqrt(max(units * (1 - 1 / len(self.units)) - pairs, pairs)))

    @property
    def degrees_of_freedom(self) -> float:
        """Satterthwaite's approximation, which falls when a few units dominate."""
        squares = np.square(self.units.to_numpy())
        effective = 3 * squares.sum() ** 2 / np.square(squares).sum() if squares.any() else np.inf
        return float(min(effective, len(squares) - 1))

    def p_value(self, null: float = 0.0) -> float:
        """Test, on both sides, whether the true value is ``null``."""
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.abs(self.value - null) / np.float64(self.standard_error)
        return float(2 * special.stdtr(self.degrees_of_freedom, -t))

    def as_dict(self) -> dict[str, float]:
        """Return the ``estimate``, and the ``low`` and ``high`` ends of its 95% interval."""
        half = float(special.stdtrit(self.degrees_of_freedom, 0.975)) * self.standard_error
        if half < 1e-9 and self.bounds == (0, 1) and not 1e-9 < self.value < 1 - 1e-9:
            # Answers that are all right do not vary, and are no certainty. This is Clopper's limit.
            half = 1 - 0.025 ** (1 / len(self.units))
        values = np.clip([self.value, self.value - half, self.value + half], *self.bounds).tolist()
        return dict(zip(("estimate", "low", "high"), values, strict=True))


def indicators(codes: np.ndarray, size: int) -> sparse.csr_array:
    """One-hot encode, so that a sum over messages is a count for each code."""
    rows = len(codes)
    return sparse.csr_array((np.ones(rows), codes, np.arange(rows + 1)), shape=(rows, size))


def cluster_columns(rows: pd.DataFrame) -> list[str]:
    """Name the largest unit that messages share: the film or novel, or else the people."""
    return ["group"] if "group" in rows and (rows["group"] >= 0).all() else roles(rows)


def widening(rows: pd.DataFrame, thresholded: bool = True) -> float:
    """Return the factor on a standard error that allows for cross-fitting.

    Each fold helps to train the models that test the others, so a chance likeness between two
    people counts twice. With no true signal that doubles the variance of a statistic that is linear
    in the scores. A threshold keeps 2 / pi of the linear part. With a signal the factor errs high.
    """
    cross_fitted = "fold" in rows and rows["fold"].nunique() > 1
    return float(np.sqrt(1 + (2 / np.pi if thresholded else 1))) if cross_fitted else 1.0


def jackknife(
    rows: pd.DataFrame, terms: sparse.csr_array, statistic: Statistic, thresholded: bool = True
) -> dict[str, Estimate]:
    """Estimate a statistic of the column sums of ``terms``, which has a row for each of ``rows``.

    A number means the same person only within one ``population``. Rows without that column are all
    taken to be of one, which is no record's.
    """
    total = np.asarray(terms.sum(axis=0))
    with np.errstate(divide="ignore", invalid="ignore"):
        values = statistic(total)
        if not cluster_columns(rows):
            return {name: Estimate(float(value)) for name, value in values.items()}
        ends, sums, ids = _sums_by_pair(rows, terms)
        members = indicators(ends[0], len(ids) + 1) + indicators(ends[1], len(ids) + 1)
        two_people = (ends < len(ids)).all(axis=0)
        without_unit = _without((members.T @ sums).tocsr()[:-1], total, statistic)
        without_pair = _without(sums[two_people], total, statistic)
    wider = widening(rows, thresholded)
    population = _population(rows)
    salt = np.uint64(zlib.crc32(population.encode()))
    unit_keys = pd.util.hash_array(ids) ^ salt
    pair_keys = pd.util.hash_array(unit_keys[ends[:, two_people]].sum(axis=0, dtype=np.uint64))
    return {
        name: Estimate(
            float(value),
            pd.Series(wider * (without_unit[name] - value), unit_keys),
            pd.Series(wider * (without_pair[name] - value), pair_keys),
            frozenset([population] if population.startswith(USER_TABLE) else []),
        )
        # With one unit holding a whole class, nothing can be said about variation between units.
        if np.isfinite(without_unit[name]).all()
        else Estimate(float(value))
        for name, value in values.items()
    }


def mean(
    rows: pd.DataFrame, values: ArrayLike, weights: ArrayLike = 1.0, thresholded: bool = True
) -> Estimate:
    """Estimate a weighted mean over rows. That of true and false values is a share."""
    bounds = (0.0, 1.0) if np.asarray(values).dtype == bool else _ANY
    weights = np.broadcast_to(np.asarray(weights, float), len(rows))
    terms = sparse.csr_array(np.column_stack([weights * np.asarray(values, float), weights]))
    return jackknife(rows, terms, lambda s: {"": s[..., 0] / s[..., 1]}, thresholded)[""].between(
        *bounds
    )


def linear(
    rows: pd.DataFrame, value: float, influence: np.ndarray, thresholded: bool = True
) -> Estimate:
    """Give a value its uncertainty, from how much each row adds to its error."""
    terms = sparse.csr_array(influence[:, None])
    total = jackknife(rows, terms, lambda sums: {"": sums[..., 0]}, thresholded)[""]
    return replace(total, value=float(value))


def bootstrap(
    rows: pd.DataFrame, terms: sparse.csr_array, statistic: Statistic, draws: int, seed: int
) -> pd.DataFrame:
    """Resample the units. A message counts once for each way to draw its author and recipient."""
    ends, sums, ids = _sums_by_pair(rows, terms)
    rng, blocks = np.random.default_rng(seed), []
    for start in range(0, draws, 200):
        picks = rng.integers(len(ids), size=(min(200, draws - start), len(ids)))
        times = np.ones((len(ids) + 1, len(picks)))
        times[:-1] = np.column_stack([np.bincount(pick, minlength=len(ids)) for pick in picks])
        with np.errstate(divide="ignore", invalid="ignore"):
            blocks.append(pd.DataFrame(statistic((times[ends[0]] * times[ends[1]]).T @ sums)))
    return pd.concat(blocks, ignore_index=True)


def _without(
    parts: sparse.csr_array, total: np.ndarray, statistic: Statistic
) -> dict[str, np.ndarray]:
    """Return a statistic of the total less each part, a block at a time to keep memory small."""
    step, blocks = max(_BLOCK // len(total), 1), []
    for start in range(0, max(parts.shape[0], 1), step):
        left = total - parts[start : start + step].toarray()
        # Rounding must leave nothing of a sum that one part holds entirely.
        blocks.append(statistic(np.where(np.abs(left) <= 1e-11 * np.abs(total), 0, left)))
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def _population(rows: pd.DataFrame) -> str:
    names = rows["population"].unique() if "population" in rows else []
    if len(names) > 1:
        raise InputError(
            f"These rows are of {' and '.join(names)}, whose people have the same numbers. "
            "Score each apart, and combine the estimates."
        )
    return "".join(names)


def _sums_by_pair(
    rows: pd.DataFrame, terms: sparse.csr_array
) -> tuple[np.ndarray, sparse.csr_array, np.ndarray]:
    """Sum terms over unordered pairs of units. A pair's end is ``len(ids)`` if nobody is there."""
    cells = np.array([rows[name].to_numpy(np.int64) for name in cluster_columns(rows)])
    code, distinct = pd.factorize(cells.ravel())
    ids = np.sort(distinct[distinct >= 0])
    place = np.where(distinct >= 0, ids.searchsorted(distinct), len(ids))[code].reshape(cells.shape)
    first, second = place.min(axis=0), place.max(axis=0)
    second[second == first] = len(ids)
    pair, keys = pd.factorize(first * (len(ids) + 1) + second)
    sums = (indicators(pair, len(keys)).T @ terms).tocsr()
    return np.array(np.divmod(keys, len(ids) + 1)), sums, ids
