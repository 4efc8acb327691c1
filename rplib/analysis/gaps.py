"""Whether one class of recipient is recognised more often than the rest."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from statsmodels.stats.multitest import multipletests

from rplib.analysis.intervals import cluster_columns, widening
from rplib.analysis.metrics import message_weights
from rplib.analysis.scores import cell_role
from rplib.errors import check_name
from rplib.runs.records import Record
from rplib.runs.results import Results

_COLUMNS = ["estimate", "low", "high", "p"]


def clustered_slope(
    rows: pd.DataFrame, y: np.ndarray, x: np.ndarray, weights: np.ndarray | float = 1.0
) -> dict[str, float]:
    """Regress ``y`` on ``x``, and test the slope with errors clustered on the rows' units."""
    from statsmodels.regression.linear_model import WLS

    keys = [list(rows.filter(["population", name])) for name in cluster_columns(rows)]
    numbered = (rows.groupby(key, sort=False).ngroup() for key in keys)
    clusters = np.column_stack([each for each in numbered if each.any()] or [np.arange(len(y))])
    design = np.column_stack([np.ones(len(y)), x])
    fit = WLS(np.asarray(y, dtype=float), design, weights).fit(
        cov_type="cluster", cov_kwds={"groups": clusters.squeeze()}, use_t=True
    )
    covariance = fit.cov_params() * widening(rows, thresholded=False) ** 2
    with np.errstate(invalid="ignore", divide="ignore"):
        test = fit.t_test([0, 1], cov_p=covariance)
        values = (test.effect[0], *test.conf_int()[0], test.pvalue)
    return dict(zip(_COLUMNS, map(float, values), strict=True))


def holm(table: pd.DataFrame) -> pd.DataFrame:
    """Add ``p_holm``: the ``p`` column, corrected for all the tests in the table."""
    tested = table["p"].dropna()
    adjusted = multipletests(tested, method="holm")[1] if len(tested) else []
    return table.assign(p_holm=pd.Series(adjusted, tested.index, dtype=float))


def gaps(
    results: Results,
    focus: str = "female",
    by: Iterable[str] = ("corpus", "model"),
    matched: bool = False,
) -> pd.DataFrame:
    """Tabulate one class's recall less that of the rest, as a mean over seeds.

    Parameters
    ----------
    results
        The runs.
    focus
        The class whose recall comes first.
    by
        The fields that make a row.
    matched
        First move each model's threshold to where the gap vanishes for its validation people.

    Returns
    -------
    pandas.DataFrame
        Both recalls, the gap's ``estimate``, ``low`` and ``high``, and ``p`` and ``p_holm``.

    Examples
    --------
    >>> from rplib.runs.experiment import Experiment
    >>> table = gaps(Results.of(Experiment("simulated", protocol="published").record()))
    >>> bool(table["low"].item() < 0 < table["high"].item())
    True
    """
    by, rows = list(by), []
    for key, group in results.grouped(by).items():
        row = dict(zip(by, key, strict=True))
        if group.records:
            stack = pd.concat(
                [_outcomes(record, focus, matched) for record in group.of_one_task().records]
            )
            right, inside, weight = (stack[n].to_numpy() for n in ("right", "inside", "weight"))
            row |= clustered_slope(stack, right, inside, weight)
            for name, side in ("focus", inside), ("rest", ~inside):
                row[name] = np.average(right[side], weights=weight[side])
        rows.append(row | {"seeds": len(group.records)})
    return holm(pd.DataFrame(rows, columns=[*by, "focus", "rest", "seeds", *_COLUMNS]))


def matched_threshold(validation: pd.DataFrame, focus: str) -> float:
    """Return the probability above which half the messages lie, when classes weigh the same.

    With two classes that is where their recalls are equal.
    """
    weights = message_weights(validation, None)
    return float(np.quantile(validation[f"p_{focus}"], 0.5, weights=weights, method="inverted_cdf"))


def _outcomes(record: Record, focus: str, matched: bool) -> pd.DataFrame:
    test = record.predictions()
    check_name("class", focus, sorted(test["label"].unique()))
    inside, right = test["label"] == focus, test["label"] == test["predicted"]
    if matched:
        threshold = matched_threshold(record.predictions("validation"), focus)
        right = (test[f"p_{focus}"] > threshold) == inside
    weight = message_weights(test, cell_role(record.spec))
    return test.assign(right=right, inside=inside, weight=weight)[weight > 0]
