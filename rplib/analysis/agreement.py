"""Cohen's kappa between two models on the same test messages."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from rplib.analysis.intervals import Estimate, indicators, jackknife
from rplib.analysis.scores import over_seeds
from rplib.errors import InputError, check_name
from rplib.models import look_up
from rplib.runs.records import Record
from rplib.runs.results import Results

AGREEMENTS = ("correctness", "predictions")


def kappa(first: pd.DataFrame, second: pd.DataFrame, on: str = "correctness") -> Estimate:
    """Measure two models' agreement beyond chance.

    Parameters
    ----------
    first, second
        Two models' predictions for the same messages.
    on
        ``"correctness"``, which is being right or wrong together, or ``"predictions"``.

    Returns
    -------
    Estimate

    Examples
    --------
    >>> rows = pd.DataFrame({"message": range(4), "label": "a", "predicted": list("aabb")})
    >>> kappa(rows, rows.assign(predicted=list("aaab"))).value
    0.5
    """
    check_name("kind of agreement", on, AGREEMENTS)
    if not first[["message", "label"]].equals(second[["message", "label"]]):
        raise InputError("Kappa needs the same test messages: use one corpus, protocol and seed.")
    both = pd.concat([first, second])
    codes, values = pd.factorize(
        both["predicted"] == both["label"] if on == "correctness" else both["predicted"]
    )
    size = len(values)

    def statistic(sums: np.ndarray) -> dict[str, np.ndarray]:
        ours, theirs, agree = np.split(
            sums / sums[..., :size].sum(-1, keepdims=True), [size, -1], -1
        )
        by_chance = (ours * theirs).sum(-1)
        return {on: (agree[..., 0] - by_chance) / (1 - by_chance)}

    a, b = np.split(codes, 2)
    terms = sparse.hstack([indicators(a, size), indicators(b, size), (a == b)[:, None]], "csr")
    return jackknife(first, terms, statistic)[on].between(-1, 1)


def in_common(first: pd.DataFrame, second: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Keep the messages that both tested. Under ``strict`` an encoder tests only one fold.

    Parameters
    ----------
    first, second
        Two models' predictions.

    Returns
    -------
    tuple of pandas.DataFrame
        Both, cut to the same messages.

    Examples
    --------
    >>> len(in_common(pd.DataFrame({"message": [1, 2]}), pd.DataFrame({"message": [2, 3]}))[0])
    1
    """
    shared = np.intersect1d(first["message"], second["message"])
    ours, theirs = (rows[rows["message"].isin(shared)] for rows in (first, second))
    return ours.reset_index(drop=True), theirs.reset_index(drop=True)


def agreement(results: Results) -> pd.DataFrame:
    """Return kappa for each pair of models, and for two training seeds of one model on one split.

    In the second kind of row, ``model`` and ``other_model`` are the same.

    Parameters
    ----------
    results
        Runs of one task, with any that are reseeded.

    Returns
    -------
    pandas.DataFrame
        A row for each corpus and ``pair``, and for what they agree ``on``.

    Examples
    --------
    >>> from rplib.runs.experiment import Experiment
    >>> ours, guess = (Experiment("simulated", model=m).record() for m in ("tfidf", "chance"))
    >>> agreement(Results.of(ours, guess))["estimate"].abs().round(1).tolist()
    [0.0, 0.0]
    """
    rows = []
    for (corpus,), runs in results.grouped(["corpus"]).items():
        runs.where(reseeded=False).of_one_task()  # refuses a mixture
        by_model = {model: group.records for (model,), group in runs.grouped(["model"]).items()}
        for model, other in combinations(by_model, 2):
            pairs = [(a, b) for a in by_model[model] for b in by_model[other]]
            ordinary = [(a, b) for a, b in pairs if not (a.spec.reseeded or b.spec.reseeded)]
            rows += _rows(corpus, model, other, ordinary)
        for model in dict.fromkeys(spec.model for spec in runs.specs if spec.reseeded):
            rows += _rows(corpus, model, model, combinations(by_model[model], 2))
    return pd.DataFrame(
        rows, columns=["corpus", "model", "other_model", "pair", "on", *over_seeds([])]
    )


def _rows(
    corpus: str, model: str, other: str, pairs: Iterable[tuple[Record, Record]]
) -> list[dict[str, Any]]:
    tests = [(a.predictions(), b.predictions()) for a, b in pairs if a.spec.seed == b.spec.seed]
    labels = {"corpus": corpus, "model": model, "other_model": other}
    second = "two seeds" if model == other else look_up(other).title
    labels["pair"] = f"{look_up(model).title}, {second}"
    return [
        labels | {"on": on} | over_seeds([kappa(*pair, on) for pair in tests]) for on in AGREEMENTS
    ]
