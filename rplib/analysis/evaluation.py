"""Everything that ``rplib evaluate`` says about one record."""

from typing import Any

import pandas as pd

from rplib.analysis.metrics import ABOUT_A_PERSON, METRICS, cells, metrics, regression
from rplib.analysis.scores import cell_role, of_people
from rplib.corpora.table import role_of
from rplib.runs.records import Record
from rplib.runs.spec import RunSpec


def evaluation(record: Record) -> dict[str, Any]:
    """Score a record. Of several attributes the first is on top, and all in ``attributes``."""
    found = {name: _of_attribute(record, name) for name in record.attributes}
    about = {"spec": record.spec.as_dict(), **record.manifest.get("checks", {})}
    several = {"attributes": found} if len(found) > 1 else {}
    return about | found[record.attributes[0]] | several


def _of_attribute(record: Record, attribute: str) -> dict[str, Any]:
    predictions, role = record.predictions(attribute=attribute), role_of(attribute)
    size = {"test_messages": len(predictions), "test_people": int(predictions[role].nunique())}
    if "value" in predictions:
        return size | _of_number(predictions, role)
    return size | _of_classes(predictions, record.spec)


def _of_number(predictions: pd.DataFrame, role: str) -> dict[str, Any]:
    how = dict.fromkeys(predictions.filter(["value", *ABOUT_A_PERSON]), "first")
    people = predictions.groupby(role).agg(how | {"estimate": "mean"}).reset_index()
    by_message = {name: each.as_dict() for name, each in regression(predictions).items()}
    by_person = {name: each.as_dict() for name, each in regression(people).items()}
    return by_message | {"by_person": by_person}


def _of_classes(predictions: pd.DataFrame, spec: RunSpec) -> dict[str, Any]:
    by_message, by_person = metrics(predictions, cell_role(spec)), of_people(predictions, spec)
    table = cells(predictions, cell_role(spec))
    left_out = table[(table["weight"] == 0) | (table["pooled"] & table["other"].notna())]
    return {
        "chance": 1 / predictions["label"].nunique(),
        **{name: by_message[name].as_share() for name in METRICS},
        "pooled_balanced_accuracy": by_message["recall"].as_share(),
        "by_person": {name: by_person[name].as_share() for name in METRICS},
        "cells_left_out": left_out.drop(columns="weight").fillna("unknown").to_dict("records"),
    }
