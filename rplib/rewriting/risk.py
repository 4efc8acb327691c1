"""What is left to an attacker after a user's own rewriting."""

from contextlib import suppress
from typing import Any

import pandas as pd

from rplib.analysis.controls import by_message, by_person
from rplib.analysis.intervals import Estimate
from rplib.corpora.catalogue import USER_TABLE
from rplib.corpora.table import counterpart, role_of
from rplib.corpora.user import UserTable
from rplib.errors import InputError
from rplib.models.profiler import Profiler
from rplib.runs.calibrating import with_probabilities
from rplib.runs.run import Run
from rplib.runs.spec import RunSpec


def remaining_risk(
    profiler: Profiler, source: UserTable, before: pd.Series, after: pd.Series
) -> list[dict[str, Any]]:
    """Measure a user's own rewriting, as far as the table's labels and ids allow."""
    found: list[dict[str, Any]] = []

    def add(target: str, measure: str, chance: float, old: Estimate, new: Estimate) -> None:
        bounds = new.as_dict()
        labels = {"target": target, "measure": measure, "chance": chance, "before": old.value}
        found.append(labels | {"after": bounds.pop("estimate")} | bounds)

    answers = [profiler.profile(texts) for texts in (before, after)] if len(before) else [{}]
    for target in (name for name in answers[0] if name not in profiler.numeric_):
        guesses = [pd.DataFrame(each[target]).set_axis(before.index) for each in answers]
        sure = (Estimate(float(each.max(axis=1).mean())) for each in guesses)
        add(target, "mean confidence of the model", 1 / guesses[0].shape[1], *sure)
        # Labels are optional here, so a table that cannot be scored is not an error.
        with suppress(InputError):
            table = source.table.reindex(before.index).dropna(subset="text")
            run, role = Run(RunSpec(USER_TABLE, target), table), role_of(target)
            rows, sample = run.pseudonyms.loc[run.messages.index], run.messages
            rows = rows.assign(label=sample[target], other=sample.get(counterpart(target)))
            chance = 1 / sample[target].nunique()
            told = [
                with_probabilities(rows, g.loc[rows.index].to_numpy(), g.columns) for g in guesses
            ]
            add(
                target,
                "balanced accuracy of the model",
                chance,
                *(by_message(t, role) for t in told),
            )
            again = []
            for texts in before, after:
                # The same messages both times, whatever has become a copy.
                again.append(run.varied(inputs=texts).cross_fit()[0])
            measure = "balanced accuracy of tf-idf retrained on this table"
            add(target, measure, chance, *(by_message(each, role) for each in again))
            add(target, f"{measure}, by person", chance, *(by_person(each, role) for each in again))
    return found
