"""Everything that ``rplib evaluate`` says about one record."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from rplib.analysis import controls, numbers
from rplib.analysis.intervals import Estimate
from rplib.analysis.metrics import cells, metrics
from rplib.analysis.scores import cell_role, of_people
from rplib.analysis.verdict import Evidence, verdict
from rplib.runs.records import Record

_COUNTS = ("dropped_constant", "dropped_copies", "dropped_rare", "rare_people")
#: Named estimates by message, and by person.
_Tables = tuple[dict[str, Estimate], dict[str, Estimate]]


def evidence(
    record: Record, covariates: pd.DataFrame | None = None, attribute: str | None = None
) -> Evidence:
    """Set a record's predictions beside any ``covariates``, which are to be held fixed."""
    rows, attribute = record.predictions(attribute=attribute), attribute or record.attributes[0]
    given = pd.DataFrame() if covariates is None else covariates.add_prefix(controls.PREFIX)
    rows = rows.join(given, on="message") if len(given.columns) else rows
    return Evidence(record.spec, attribute, rows, record.manifest.get("checks", {}), list(given))


def evaluation(record: Record, covariates: pd.DataFrame | None = None) -> dict[str, Any]:
    """Score a record. Of several attributes the first is on top, and all in ``attributes``."""
    found = {name: summary(evidence(record, covariates, name)) for name in record.attributes}
    counts = dict.fromkeys(_COUNTS, 0) | record.manifest.get("checks", {})
    several = {"attributes": found} if len(found) > 1 else {}
    return found[record.attributes[0]] | {"spec": record.spec.as_dict()} | counts | several


def summary(run: Evidence) -> dict[str, Any]:
    """Return the verdict on one attribute, and all its scores."""
    rows, role = run.rows, run.role
    by_message, by_person = estimates(run)
    found: dict[str, Any] = asdict(verdict(run))
    found |= {"test_messages": len(rows), "test_people": int(rows[role].nunique())}
    found |= {} if "value" in rows else {"chance": run.chance}
    found |= {name: each.as_dict() for name, each in by_message.items()}
    found["by_person"] = {name: each.as_dict() for name, each in by_person.items()}
    found["controls"] = [name.removeprefix(controls.PREFIX) for name in run.controls]
    found["strata"] = controls.by_stratum(rows, role, run.controls).to_dict("records")
    if "label" in rows:
        table = cells(rows, cell_role(run.spec))
        unused = table[(table["weight"] == 0) | (table["pooled"] & table["other"].notna())]
        found["cells_left_out"] = unused.drop(columns="weight").fillna("unknown").to_dict("records")
    return found


def estimates(run: Evidence) -> _Tables:
    """Return every score by message, and by person."""
    numeric = "value" in run.rows
    by_message, by_person = _of_number(run) if numeric else _of_classes(run)
    main = "partial_correlation" if numeric else "balanced_accuracy"
    added = {main: run.scores} if run.controls or numeric else {}
    if run.controls:
        added["without_controls"] = run.plain
    if run.within_topics:
        added["within_topics"] = run.within_topics
    by_message |= {name: each.by_message for name, each in added.items()}
    by_person |= {name: each.by_person for name, each in added.items()}
    if run.controls:
        by_message["controls_alone"] = controls.alone(run.rows, run.role, run.controls)
    return by_message, by_person


def _of_number(run: Evidence) -> _Tables:
    people = numbers.people(run.rows, run.role)
    return numbers.regression(run.rows, cell_role(run.spec)), numbers.regression(people)


def _of_classes(run: Evidence) -> _Tables:
    people = of_people(run.rows, run.spec, run.plain.by_person)
    tables = metrics(run.rows, cell_role(run.spec)), people
    for table in tables:
        table["pooled_balanced_accuracy"] = table["recall"]
    return tables
