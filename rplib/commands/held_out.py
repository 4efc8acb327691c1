"""Set a record's held-out answers beside a user's own rows."""

import pandas as pd

from rplib.analysis.paired import FOLD
from rplib.commands.answers import beside
from rplib.corpora import sheets
from rplib.corpora.table import counterpart, parts_of, roles
from rplib.runs.calibrating import answers
from rplib.runs.experiment import Experiment
from rplib.runs.records import Record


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
