"""The tables of a report on any corpus. None holds a message, an id or a value of few people's."""

from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from rplib import models
from rplib.analysis import controls, intervals, metrics
from rplib.analysis.agreement import in_common, kappa
from rplib.analysis.controls import Scores
from rplib.analysis.evaluation import estimates, evidence
from rplib.analysis.gaps import holm
from rplib.analysis.intervals import Estimate
from rplib.analysis.verdict import Evidence, verdict
from rplib.runs.results import Results
from rplib.runs.statistics import card
from rplib.runs.words import telling

_COUNTS = {
    "dropped_empty": "Rows dropped for having no text",
    "dropped_unlabelled": "Messages dropped for an unknown attribute or person",
    "dropped_constant": "Set aside: they would profile a party to most of the messages",
    "dropped_copies": "Set aside: copies or near copies of another person's",
    "dropped_rare": "Set aside: their class has too few people",
    "duplicates": "Scored, though training has the same stock phrase",
}
_MOST_CELLS = 50


@dataclass(frozen=True)
class Report:
    """A ``verdict`` on a ``target``, its ``reasons``, and the ``tables`` behind them by name."""

    target: str
    verdict: str
    reasons: list[str]
    numeric: bool
    chance: float
    tables: dict[str, pd.DataFrame]


def report(results: Results, covariates: pd.DataFrame | None = None) -> Report:
    """Report on some :func:`rplib.studies.report.runs`, with any ``covariates`` held fixed."""
    records = results.where(kind="predictions").records
    main, *rest = (evidence(record, covariates) for record in records)
    strict = [run for run in rest if run.spec.protocol == "strict"]
    [twin] = [run for run in strict if run.spec.model == main.spec.model]
    others = [run for run in strict if run is not twin]
    readers = [run for run in others if models.look_up(run.spec.model).reads_text]
    numeric = "value" in main.rows
    tables = {
        "people": _people(main),
        "held_fixed": _held_fixed(main, twin),
        "strata": controls.by_stratum(main.rows, main.role, main.controls).dropna(
            subset="estimate"
        ),
        "card": card(results.where(kind="statistics").records[0].table),
        "checks": pd.DataFrame(
            {"check": _COUNTS.values(), "count": [main.checks.get(n, 0) for n in _COUNTS]}
        ),
        "shortcuts": _shortcuts(main, rest),
        "models": _rows(
            "model",
            {
                run.spec.model: run.scores
                for run in [main, *others]
                if not numeric or run in (main, *readers)
            },
        ),
        "words": _words(results.where(kind="words").records[0].table),
    }
    if not numeric:
        tables |= {
            "cells": _cells(main),
            "gaps": _gaps(main),
            "agreement": _agreement([main, *readers]),
        }
    found = asdict(verdict(main, *readers))
    tables = {name: table for name, table in tables.items() if len(table)}
    return Report(main.attribute, **found, numeric=numeric, chance=main.chance, tables=tables)


def _people(run: Evidence) -> pd.DataFrame:
    """Return what an eavesdropper achieves, who need hold nothing fixed."""
    by_person = estimates(run)[1]
    names = (
        ["correlation", "rmse", "rmse_of_mean"]
        if "value" in run.rows
        else ["pooled_balanced_accuracy", "auc"]
    )
    return pd.DataFrame({"metric": name} | by_person[name].as_dict() for name in names)


def _rows(heading: str, scores: dict[str, Scores]) -> pd.DataFrame:
    return pd.DataFrame(
        {heading: name, "unit": unit} | each.as_dict()
        for name, both in scores.items()
        for unit, each in (("By person", both.by_person), ("By message", both.by_message))
        if np.isfinite(each.value)
    )


def _held_fixed(main: Evidence, twin: Evidence) -> pd.DataFrame:
    """Return the scores of the whole text and the masked, and under each control."""
    whole, masked = (twin, main) if main.spec.mask else (main, twin)
    hidden = "Identifiers" if masked.spec.mask == "identifiers" else "Listed words"
    found = {"Whole text": whole.plain, f"{hidden} masked": masked.plain}
    prefix = "Masked, within" if main.spec.mask else "Within"
    if main.within_topics and not main.controls:
        found[f"{prefix} topics"] = main.within_topics
    if main.controls:
        found[f"{prefix} the controls"] = main.scores
        if main.within_topics and f"{controls.PREFIX}topic" not in main.controls:
            found[f"{prefix} topics and controls"] = main.within_topics
    for name, columns in ("Topic", main.rows.filter(["topic"])), ("Controls", main.controls):
        if columns := list(columns):
            found[f"{name} alone, no text"] = Scores(
                controls.alone(main.rows, main.role, columns), Estimate()
            )
    return _rows("reading", found)


def _shortcuts(main: Evidence, rest: list[Evidence]) -> pd.DataFrame:
    """Return what two careless evaluations would add to a score."""
    found = {}
    for run in rest:
        if run.spec.protocol == "strict-message":
            careless = controls.by_message(run.rows, run.role)
            found["Splitting by message"] = careless - main.plain.by_message
        if run.spec.model == "other-party":
            found["Knowing only the other party's attribute"] = run.pooled.shifted(-run.chance)
    return pd.DataFrame(
        {"shortcut": n} | e.as_dict() for n, e in found.items() if np.isfinite(e.value)
    )


def _words(table: pd.DataFrame) -> pd.DataFrame:
    return telling(table)[["label", "word", "share", "rest", "estimate", "low", "high"]]


def _cells(run: Evidence) -> pd.DataFrame:
    """Return the accuracy in the largest cells that count towards balanced accuracy."""
    rows = _weighted(run)
    table = metrics.cells(rows, run.role).query("weight > 0 and not pooled")
    table = table.nlargest(_MOST_CELLS, "messages").sort_index().reset_index(drop=True)
    counted = zip(table["label"], table["other"], strict=True)
    found = [_accuracy(rows[(rows["label"] == a) & (rows["other"] == b)]) for a, b in counted]
    return table[["label", "other", "people", "messages"]].join(
        pd.DataFrame([e.as_dict() for e in found])
    )


def _gaps(run: Evidence) -> pd.DataFrame:
    """Return how much more often each class is recognised than the others."""
    recalls = {
        name: _accuracy(part) for name, part in _weighted(run).query("weight > 0").groupby("label")
    }
    mean, classes, found = Estimate.mean(recalls.values()), len(recalls), []
    for name, recall in recalls.items():
        share = classes / (classes - 1)
        gap = Estimate.combine([(share, recall), (-share, mean)]).between(-1, 1)
        found.append({"class": name, "recall": recall.value, **gap.as_dict(), "p": gap.p_value()})
    # With two classes, the two gaps are one test.
    return holm(pd.DataFrame(found[:1] if classes == 2 else found)).drop(columns="p")


def _agreement(runs: list[Evidence]) -> pd.DataFrame:
    """Return kappa on the predictions of each pair of models, over the messages both scored."""
    found: list[dict[str, Any]] = []
    for first, second in combinations(runs, 2):
        pair = {"model": first.spec.model, "other_model": second.spec.model}
        found.append(pair | kappa(*in_common(first.rows, second.rows), "predictions").as_dict())
    return pd.DataFrame(found)


def _weighted(run: Evidence) -> pd.DataFrame:
    return run.rows.assign(weight=metrics.message_weights(run.rows, run.role))


def _accuracy(rows: pd.DataFrame) -> Estimate:
    return intervals.mean(rows, np.asarray(rows["label"] == rows["predicted"]), rows["weight"])
