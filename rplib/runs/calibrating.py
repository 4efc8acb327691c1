"""Calibrate a table of held-out predictions, each person's on other people's."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy

from rplib.corpora.table import counterpart
from rplib.models.calibration import Calibration, scores_of
from rplib.models.step import softmax
from rplib.protocols import weighting

#: The columns that intervals need, and that all of one person's messages have in common.
ABOUT_A_PERSON = ["population", "group", "fold"]
_PARTS = 5


def answers(predictions: pd.DataFrame) -> pd.DataFrame:
    """Return the probabilities, in a column for each class that the model knows."""
    found = predictions.filter(regex="^p_").dropna(axis="columns", how="all")
    return found.rename(columns=lambda name: name.removeprefix("p_"))


def with_probabilities(rows: pd.DataFrame, p: np.ndarray, classes: pd.Index) -> pd.DataFrame:
    """Give some rows new probabilities, and the likeliest class as their answer."""
    columns = pd.DataFrame(p, rows.index, "p_" + classes)
    rows = rows.drop(columns=["predicted", *columns], errors="ignore")
    return pd.concat([rows.assign(predicted=classes[p.argmax(axis=1)]), columns], axis="columns")


def by_pool(
    predictions: pd.DataFrame, role: str, keys: list[str]
) -> tuple["DataFrameGroupBy[Any, Any]", pd.DataFrame]:
    """Group a person's ``messages`` that agree on some ``keys``, and describe each such pool.

    A pool's other party is the one with the most messages in it, for intervals to cluster on.
    """
    groups, other = predictions.groupby([role, *keys], dropna=False), counterpart(role)
    about = [name for name in predictions.filter(ABOUT_A_PERSON) if name not in keys]
    pools = groups.size().to_frame("messages").reset_index()
    pools[about] = groups[about].first().reset_index(drop=True)
    if other in predictions and other not in keys:
        busiest = predictions[[other]].assign(pool=groups.ngroup()).value_counts().reset_index()
        pools[other] = busiest.drop_duplicates("pool").set_index("pool")[other]
    return groups, pools


def pooled(predictions: pd.DataFrame, role: str, keys: list[str]) -> pd.DataFrame:
    """Average the log-probabilities of each pool's messages."""
    (groups, pools), given = by_pool(predictions, role, ["label", *keys]), answers(predictions)
    means = pd.DataFrame(scores_of(given)).groupby(groups.ngroup().to_numpy()).mean()
    return with_probabilities(pools, softmax(means.to_numpy()), given.columns)


def fitted(rows: pd.DataFrame, role: str) -> Calibration:
    """Fit to predictions for messages, or for :func:`pooled` ones, with the cells balanced."""
    given = answers(rows)
    truth = given.columns.get_indexer(pd.Index(rows["label"]))
    if set(np.unique(truth)) != set(range(given.shape[1])):
        return Calibration()  # a class that nobody here has would be ruled out for good
    weights = weighting.balanced(rows["label"], rows.get("other"), rows.get(role))
    if "messages" in rows:
        return Calibration.of_people(scores_of(given), truth, weights, rows["messages"].to_numpy())
    return Calibration.of_messages(scores_of(given), truth, weights)


def applied(calibration: Calibration, rows: pd.DataFrame) -> pd.DataFrame:
    """Return predictions for messages under a calibration."""
    given = answers(rows)
    return with_probabilities(rows, calibration.apply(scores_of(given)), given.columns)


def updated(rows: pd.DataFrame, part: pd.DataFrame) -> pd.DataFrame:
    """Put the new answers for one attribute back among those of all."""
    if len(part) == len(rows):
        return part[rows.columns]
    changed = ("p_" + answers(part).columns).tolist()
    rows = rows.astype(dict.fromkeys(changed, float))
    rows.loc[part.index, ["predicted", *changed]] = part[["predicted", *changed]]
    return rows


def rounded(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep the probabilities to the four places that a record holds."""
    short = rows.filter(regex="^(p|true)_").round(4).astype("float32")
    return pd.concat([rows.drop(columns=short.columns), short], axis="columns")[rows.columns]


def calibrated(rows: pd.DataFrame, role: str) -> pd.DataFrame:
    """Calibrate each of the :func:`parts` on the others."""
    given, part = answers(rows), parts(rows, role)
    scores, p = scores_of(given), np.empty(given.shape)
    messages = rows["messages"].to_numpy() if "messages" in rows else np.ones(len(rows))
    others = rows.filter(["label", "other", role, "messages", *("p_" + given.columns)])
    for name in np.unique(part):
        own = part == name
        p[own] = fitted(others[~own], role).apply(scores[own], messages[own])
    return with_probabilities(rows, p, given.columns)


def parts(rows: pd.DataFrame, role: str) -> np.ndarray:
    """Return the folds. If there is only one, deal its people into five."""
    if "fold" in rows and rows["fold"].nunique() > 1:
        return rows["fold"].to_numpy()
    person = rows[role] if role in rows else np.arange(len(rows))
    return np.asarray(rows.groupby([*rows.filter(["label"]), person]).ngroup() % _PARTS)
