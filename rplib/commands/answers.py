"""Set a model's answers beside a user's own rows."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from rplib.analysis.paired import FOLD, HEADER
from rplib.corpora import sheets, writing
from rplib.corpora.table import ROLES, counterpart, parts_of, roles
from rplib.errors import InputError
from rplib.runs.calibrating import answers
from rplib.runs.experiment import Experiment
from rplib.runs.records import Record


def beside(rows: pd.DataFrame, found: Mapping[str, Any]) -> pd.DataFrame:
    """Add each attribute's answer and probabilities, in place of any that the rows had."""
    columns = {}
    for name, answer in found.items():
        columns[f"predicted_{name}"] = (
            answer.round(4) if answer.ndim == 1 else answer.idxmax(axis=1)
        )
        for label, probability in answer.items() if answer.ndim == 2 else ():
            prefix = f"p_{name}_" if len(found) > 1 else "p_"
            columns[f"{prefix}{label}"] = probability.astype(float).round(4)
    added = pd.DataFrame(columns).reindex(rows.index)
    table = pd.concat([rows.drop(columns=list(added), errors="ignore"), added], axis="columns")
    table.attrs = rows.attrs
    return table


def held_out(experiment: Experiment, record: Record) -> pd.DataFrame:
    """Return a corpus's rows with a record's answers, and whatever ``compare`` would lack."""
    tested = {n: record.predictions(attribute=n).set_index("message") for n in record.attributes}
    found = {
        n: rows["estimate"] if "value" in rows else answers(rows) for n, rows in tested.items()
    }
    table, known = experiment.rows, experiment.table
    sources = [column for name in tested for column in parts_of(name)]
    needed = known.filter(
        dict.fromkeys([*roles(known), "group", *sources, *map(counterpart, sources)])
    )
    table = table.assign(
        **needed.drop(columns=list(map(sheets.column_name, table)), errors="ignore")
    )
    table = beside(table, found)
    # At four places, two probabilities can be equal where the answer was not a tie.
    given = {
        f"predicted_{n}": rows["predicted"] for n, rows in tested.items() if "predicted" in rows
    }
    return table.assign(**given, **{FOLD: next(iter(tested.values()))["fold"].astype("Int64")})


def by_person_file(out: Path, needed: bool, *inputs: object) -> Path | None:
    """Return the file beside ``out`` that is to be written or removed, if there is one.

    Only a file that ``predict`` itself wrote is ever replaced or removed.
    """
    path = out.with_stem(f"{out.stem}-by-person")
    with suppress(InputError):
        writing.check_writable(path, *inputs)
        if path.exists():
            names = sheets.read(path, HEADER).columns.tolist()
            if names[:2] in ([role, "messages"] for role in ROLES) and HEADER(names):
                return path
        elif needed:
            return path
    if needed:
        raise InputError(
            f"The answers by person would replace {path}. Move it, or choose another name."
        )
    return None
