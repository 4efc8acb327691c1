"""Scores for estimates of a number."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from rplib.analysis import intervals
from rplib.analysis.comparisons import contrasts, holds_identity, leverage, strata, with_folds
from rplib.analysis.intervals import Estimate
from rplib.corpora.table import MIN_PEOPLE
from rplib.protocols.weighting import capped
from rplib.runs.calibrating import by_pool


def regression(predictions: pd.DataFrame, role: str | None = None) -> dict[str, Estimate]:
    """Return the RMSE, that of always answering with the mean, and the correlation."""
    weight = capped(np.zeros(len(predictions)), predictions.get(role))
    value, estimate = (
        predictions[n].to_numpy() - predictions["value"].mean() for n in ("value", "estimate")
    )
    terms = np.column_stack(
        [np.ones(len(value)), value, estimate, value**2, estimate**2, value * estimate]
    )

    def statistic(sums: np.ndarray) -> dict[str, np.ndarray]:
        _, v, e, vv, ee, ve = np.moveaxis(sums / sums[..., :1], -1, 0)
        return {
            "rmse": np.sqrt(np.abs(vv - 2 * ve + ee)),
            "rmse_of_mean": np.sqrt(vv - v**2),
            "correlation": (ve - v * e) / np.sqrt((vv - v**2) * (ee - e**2)),
        }

    weighted = sparse.csr_array(weight[:, None] * terms)
    found = intervals.jackknife(predictions, weighted, statistic, thresholded=False)
    errors = {name: each.between(0, np.inf) for name, each in found.items()}
    return errors | {"correlation": found["correlation"].between(-1, 1)}


def people(predictions: pd.DataFrame, role: str) -> pd.DataFrame:
    """Average the estimates over each person's messages."""
    groups, pools = by_pool(predictions, role, ["value"])
    return pools.assign(estimate=groups["estimate"].mean().to_numpy())


def held(rows: pd.DataFrame, role: str) -> str | None:
    """Say what can be held fixed of the other party: ``attribute``, ``identity`` or None."""
    if "other_value" in rows:
        known = rows.dropna(subset="other_value")
        if known.loc[known["value"] != known["other_value"], role].nunique() >= 2 * MIN_PEOPLE:
            return "attribute"
    return "identity" if holds_identity(rows, role, "value") else None


def partial_correlation(
    predictions: pd.DataFrame, role: str, controls: Sequence[str] = (), by_person: bool = False
) -> Estimate:
    """Correlate estimate and truth, less what the other party and the controls explain of each."""
    how, rows = held(predictions, role), predictions
    controls = with_folds(rows, role, controls)
    if how == "attribute":
        rows = rows.dropna(subset="other_value")
    elif how == "identity":
        rows, controls = rows[rows["author"] != -1], ["author", *controls]
    if "fold" in rows:
        # A fold of high values leaves low ones to train on, which would read as a signal reversed.
        rows = rows.assign(
            estimate=rows["estimate"] - rows.groupby("fold")["estimate"].transform("mean")
        )
    stratum, weight = strata(rows, controls), capped(np.zeros(len(rows)), rows[role])
    if contrasts(rows, role, "value", stratum) < MIN_PEOPLE:
        return Estimate()
    if by_person:
        weight = 1 / rows.groupby(role)[role].transform("size").to_numpy()

    def centred(name: str) -> np.ndarray:
        means = np.bincount(stratum, weight * rows[name]) / np.bincount(stratum, weight)
        return np.asarray(rows[name] - means[stratum])

    value, estimate = centred("value"), centred("estimate")
    if how == "attribute" and (other := centred("other_value")).std() > 1e-9:
        along = weight * other / (weight @ other**2)
        value, estimate = value - other * (along @ value), estimate - other * (along @ estimate)
    if by_person:
        both = pd.DataFrame({"value": value, "estimate": estimate}).groupby(rows[role].to_numpy())
        value, estimate = both.transform("mean").to_numpy().T
    spreads = np.sqrt(weight @ np.column_stack([value, estimate]) ** 2)
    if spreads.min() < 1e-6:
        return Estimate()
    x, y = value / spreads[0], estimate / spreads[1]
    r = weight @ (x * y)
    influence = (
        weight * (x * y - r * (x**2 + y**2) / 2) / (1 - leverage(rows[role], stratum, weight))
    )
    return intervals.linear(rows, r, influence, thresholded=False).between(-1, 1)
