"""The scores of PAN 2015."""

import numpy as np
import pandas as pd
from scipy import sparse

from rplib.analysis import intervals
from rplib.analysis.intervals import Estimate
from rplib.authors.formats import TRAITS

SCORES = ("gender", "age", "joint", "rmse", "global")


def pan_scores(
    truth: pd.DataFrame, given: pd.DataFrame, people: pd.DataFrame
) -> dict[str, Estimate]:
    """Score a row of answers for each author. With no ages, joint accuracy is that on gender."""
    right = {n: truth[n] == given[n] for n in ("gender", "age") if n in truth}
    right["joint"] = right["gender"]
    if "age" in truth:
        right["joint"] = right["gender"] & (right["age"] | truth["age"].isna())
    traits = [name for name in TRAITS if name in truth]
    errors = (truth[traits].astype(float) - given[traits].astype(float)) ** 2
    terms = np.column_stack([np.ones(len(truth)), *right.values(), errors]).astype(float)

    def statistic(sums: np.ndarray) -> dict[str, np.ndarray]:
        means = np.moveaxis(sums[..., 1:] / sums[..., :1], -1, 0)
        found = dict(zip([*right, *traits], means, strict=True))
        found |= {name: np.sqrt(found[name]) for name in traits}
        if traits:
            found["rmse"] = np.mean([found[name] for name in traits], axis=0)
            found["global"] = (found["joint"] + 1 - found["rmse"]) / 2
        return found

    scored = intervals.jackknife(people, sparse.csr_array(terms), statistic)
    return dict.fromkeys(SCORES, Estimate()) | scored
