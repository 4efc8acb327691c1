"""What is left to an attacker after a user's own rewriting."""

from contextlib import suppress
from typing import Any

import pandas as pd

from rplib.analysis.intervals import Estimate
from rplib.analysis.metrics import metrics
from rplib.corpora.catalogue import USER_TABLE
from rplib.corpora.table import counterpart, role_of
from rplib.corpora.user import read_table
from rplib.errors import InputError
from rplib.models.profiler import Profiler
from rplib.runs.run import Run
from rplib.runs.spec import RunSpec


def remaining_risk(
    profiler: Profiler, cells: pd.DataFrame, before: pd.Series, after: pd.Series
) -> list[dict[str, Any]]:
    """Measure a user's own rewriting, as far as the table's labels and ids allow."""
    found: list[dict[str, Any]] = []

    def add(target: str, measure: str, chance: float, old: Estimate, new: Estimate) -> None:
        bounds = new.as_share()
        labels = {"target": target, "measure": measure, "chance": chance, "before": old.value}
        found.append(labels | {"after": bounds.pop("estimate")} | bounds)

    answers = [profiler.profile(texts) for texts in (before, after)] if len(before) else [{}]
    for target in (name for name in answers[0] if name not in profiler.numeric_):
        guesses = [pd.DataFrame(each[target]).set_axis(before.index) for each in answers]
        sure = (Estimate(float(each.max(axis=1).mean())) for each in guesses)
        add(target, "mean confidence of the model", 1 / guesses[0].shape[1], *sure)
        # Labels are optional here, so a table that cannot be scored is not an error.
        with suppress(InputError):
            table = read_table(cells).reindex(before.index).dropna(subset="text")
            spec, role = RunSpec(USER_TABLE, target), role_of(target)
            run = Run(spec, table)
            rows = run.pseudonyms.assign(label=table[target], other=table.get(counterpart(target)))
            rows, chance = rows.loc[run.messages.index], 1 / table[target].nunique()
            told = (rows.assign(predicted=each.idxmax(axis=1)) for each in guesses)
            scored = (metrics(each, role)["balanced_accuracy"] for each in told)
            add(target, "balanced accuracy of the model", chance, *scored)
            again = (Run(spec, table.assign(text=t)).cross_fit()[0] for t in (before, after))
            scored = (metrics(each, role)["balanced_accuracy"] for each in again)
            add(target, "balanced accuracy of tf-idf retrained on this table", chance, *scored)
    return found
