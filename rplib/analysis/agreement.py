"""Cohen's kappa between two models on the same test messages."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from rplib.analysis.intervals import Estimate, indicators, jackknife
from rplib.analysis.scores import over_seeds
from rplib.errors import InputError
from rplib.models import title
from rplib.runs.records import Record
from rplib.runs.results import Results

KINDS = ("correctness", "predictions")


def kappa(first: pd.DataFrame, second: pd.DataFrame, on: str = "correctness") -> Estimate:
    """Measure agreement beyond chance on which messages are right, or on the ``"predictions"``."""
    if not first[["message", "label"]].equals(second[["message", "label"]]):
        raise InputError("Kappa needs the same test messages: use one corpus, protocol and seed.")
    both = pd.concat([first, second])
    codes, values = pd.factorize(
        both["predicted"] == both["label"] if on == "correctness" else both["predicted"]
    )
    size = len(values)

    def statistic(sums: np.ndarray) -> dict[str, np.ndarray]:
        joint = (sums / sums.sum(-1, keepdims=True)).reshape(*sums.shape[:-1], size, size)
        by_chance = (joint.sum(-1) * joint.sum(-2)).sum(-1)
        return {on: (np.trace(joint, axis1=-1, axis2=-2) - by_chance) / (1 - by_chance)}

    terms = indicators(codes[: len(first)] * size + codes[len(first) :], size**2)
    return jackknife(first, terms, statistic)[on]


def in_common(first: pd.DataFrame, second: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Keep the messages that both tested. Under ``strict`` an encoder tests only one fold."""
    shared = np.intersect1d(first["message"], second["message"])
    ours, theirs = (rows[rows["message"].isin(shared)] for rows in (first, second))
    return ours.reset_index(drop=True), theirs.reset_index(drop=True)


def agreement(results: Results) -> pd.DataFrame:
    """Return kappa for each pair of models, and for two training seeds of one model on one split.

    In the second kind of row, ``model`` and ``other_model`` are the same.
    """
    rows = []
    for (corpus,), runs in results.grouped(["corpus"]).items():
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


def noise_shares(kappas: pd.DataFrame) -> pd.DataFrame:
    """Set each pair's shortfall from a kappa of 1 beside that of a member with itself."""
    table = kappas.assign(shortfall=1 - kappas["estimate"])
    itself = table["model"] == table["other_model"]
    noise = table.loc[itself, ["corpus", "model"]].assign(noise=table["shortfall"])
    pairs = pd.concat([table[~itself], table[~itself].assign(model=table["other_model"])])
    both = noise.merge(pairs, on=["corpus", "model"])
    columns = ["corpus", "model", "pair", "shortfall", "noise"]
    return both[columns].assign(share=both["noise"] / both["shortfall"])


def _rows(
    corpus: str, model: str, other: str, pairs: Iterable[tuple[Record, Record]]
) -> list[dict[str, Any]]:
    tests = [(a.predictions(), b.predictions()) for a, b in pairs if a.spec.seed == b.spec.seed]
    labels = {"corpus": corpus, "model": model, "other_model": other}
    labels["pair"] = f"{title(model)}, " + ("two seeds" if model == other else title(other))
    return [labels | {"on": on} | over_seeds([kappa(*pair, on) for pair in tests]) for on in KINDS]
