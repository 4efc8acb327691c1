"""Tables of scores over corpora, models and seeds."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from rplib.analysis.intervals import Estimate
from rplib.analysis.metrics import METRICS, by_person, cells, metrics
from rplib.corpora.table import role_of
from rplib.protocols import PROTOCOLS
from rplib.runs.records import Record
from rplib.runs.results import Results, rank
from rplib.runs.spec import RunSpec

Measure = Callable[[Record], dict[str, Estimate]]


def cell_role(spec: RunSpec) -> str | None:
    """Return the role profiled, if the spec's protocol scores by cell."""
    return None if PROTOCOLS[spec.protocol].undersample else role_of(spec.target)


@lru_cache(maxsize=256)
def message_metrics(record: Record) -> dict[str, Estimate]:
    """Score a record's test messages as its protocol prescribes."""
    return metrics(record.predictions(), cell_role(record.spec))


def person_metrics(record: Record) -> dict[str, Estimate]:
    """Score a record's test people, each on all their messages."""
    predictions, role = record.predictions(), role_of(record.spec.target)
    scored = metrics(by_person(predictions, role))
    if cell_role(record.spec):
        by_cell = metrics(by_person(predictions, role, by_cell=True), role)
        scored["balanced_accuracy"] = by_cell["balanced_accuracy"]
    return scored


def over_seeds(estimates: Sequence[Estimate]) -> dict[str, Any]:
    """Return a table row: the mean with its interval, and the spread of the estimates."""
    spread = np.std([each.value for each in estimates], ddof=1) if len(estimates) > 1 else np.nan
    return Estimate.mean(estimates).as_dict() | {"sd": spread, "seeds": len(estimates)}


def summarise(
    results: Results, measure: Measure, names: Iterable[str], by: Iterable[str]
) -> pd.DataFrame:
    """Average a measure over the seeds of each group. A group with no record has no estimate."""
    by, names, rows = list(by), list(names), []
    for key, group in results.grouped(by).items():
        measured = [measure(record) for record in group.records]
        for name in names:
            labels = dict(zip(by, key, strict=True)) | {"metric": name}
            rows.append(labels | over_seeds([each[name] for each in measured if name in each]))
    return pd.DataFrame(rows, columns=[*by, "metric", *over_seeds([])])


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    """Sort by corpus and model as the book does, and otherwise keep the order."""
    keys = [name for name in ("corpus", "model") if name in table]
    return table.sort_values(keys, key=lambda c: c.map(rank), kind="stable", ignore_index=True)


def scores(
    results: Results,
    names: Iterable[str] = ("balanced_accuracy",),
    by: Iterable[str] = ("corpus", "model"),
    people: bool = False,
) -> pd.DataFrame:
    """Return metrics by message, or with ``people`` by person."""
    return summarise(results, person_metrics if people else message_metrics, names, by)


def score(results: Results, name: str = "balanced_accuracy") -> Estimate:
    """Return one metric's mean over all the records."""
    return Estimate.mean(message_metrics(record)[name] for record in results.records)


def difference(first: Results, second: Results) -> Estimate:
    """Return the first's balanced accuracy less the second's, paired over the splits both have."""
    ours, theirs = ({r.spec.seed: message_metrics(r) for r in x.records} for x in (first, second))
    return Estimate.mean(
        ours[seed]["balanced_accuracy"] - theirs[seed]["balanced_accuracy"]
        for seed in ours
        if seed in theirs
    )


def contrast(first: Results, second: Results, by: Sequence[str] = ("corpus",)) -> pd.DataFrame:
    """Tabulate the :func:`difference` within each group that both sides have."""
    others, rows = second.grouped(by), []
    for key, group in first.grouped(by).items():
        if key in others:
            rows.append(dict(zip(by, key, strict=True)) | difference(group, others[key]).as_dict())
    return pd.DataFrame(rows, columns=[*by, *Estimate().as_dict()])


def transfer(results: Results) -> pd.DataFrame:
    """Return the balanced accuracy of each model trained on ``corpus`` and ``scored_on`` each."""
    table = scores(results, by=["model", "corpus", "scored_on"])
    return table.assign(scored_on=table["scored_on"].fillna(table["corpus"]))


def curves(results: Results) -> pd.DataFrame:
    """Return the training curves of the fine-tuned models."""
    columns = ["corpus", "model", "seed", "epoch", "loss", "validation_balanced_accuracy"]
    points = [
        record.spec.as_dict() | point
        for record in results.records
        for point in record.manifest.get("curve", [])
    ]
    return pd.DataFrame(points, columns=columns)


def report(record: Record) -> dict[str, Any]:
    """Return everything that ``rplib evaluate`` says about one record."""
    predictions, role = record.predictions(), role_of(record.spec.target)
    by_message, people = message_metrics(record), person_metrics(record)
    table = cells(predictions, cell_role(record.spec))
    left_out = table[(table["weight"] == 0) | (table["pooled"] & table["other"].notna())]

    def bounded(estimate: Estimate) -> dict[str, float]:
        return {name: float(np.clip(value, 0, 1)) for name, value in estimate.as_dict().items()}

    return {
        "spec": record.spec.as_dict(),
        "test_messages": len(predictions),
        "test_people": int(predictions[role].nunique()),
        "chance": 1 / predictions["label"].nunique(),
        **{name: bounded(by_message[name]) for name in METRICS},
        "pooled_balanced_accuracy": bounded(by_message["recall"]),
        "by_person": {name: bounded(people[name]) for name in METRICS},
        "cells_left_out": left_out.drop(columns="weight").fillna("unknown").to_dict("records"),
    }
