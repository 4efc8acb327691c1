"""How well authors are verified, and what rewriting takes from an attacker and from the text."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from rplib.analysis import intervals
from rplib.analysis.intervals import Estimate
from rplib.analysis.metrics import by_person, metrics, with_answers
from rplib.corpora import USER_TABLE
from rplib.corpora.table import counterpart, role_of
from rplib.corpora.user import read_table
from rplib.errors import InputError
from rplib.models.profiler import Profiler
from rplib.models.verifiers import METHODS, c_at_1
from rplib.runs.records import Record
from rplib.runs.run import Run
from rplib.runs.spec import RunSpec

ATTACKERS = ("targeted", "different", "retrained")
_WHEN = ("before", "after")


def verification(record: Record) -> pd.DataFrame:
    """Return each method's AUC and c@1."""

    def statistic(sums: np.ndarray) -> dict[str, np.ndarray]:
        return {"c@1": c_at_1(*np.moveaxis(sums, -1, 0))}

    found = []
    for method, rows in record.predictions().groupby("method", sort=False):
        terms = [rows["predicted"] == rows["label"], rows["predicted"].isna(), np.ones(len(rows))]
        scored = {"AUC": metrics(rows.fillna({"predicted": "n"}))["auc"]}
        scored |= intervals.jackknife(rows, sparse.csr_array(np.column_stack(terms)), statistic)
        labels = {"method": method, "problems": len(rows)}
        found += [labels | {"score": name} | each.as_dict() for name, each in scored.items()]
    return pd.DataFrame(found)


def quality(record: Record) -> pd.DataFrame:
    """Return the share of texts that changed, and the judges' means over a sample of those."""
    rows = record.predictions().drop(columns="fold", errors="ignore")
    found = {"changed": intervals.mean(rows, rows["changed"]).as_share()}
    if "similarity" in rows:
        judged = rows.dropna(subset="similarity")
        for name in "similarity", "entailment":
            found[name] = intervals.mean(judged, judged[name]).as_share()
        surprise = intervals.mean(judged, judged["surprise"]).as_dict()
        found["perplexity ratio"] = {key: np.exp(value) for key, value in surprise.items()}
    table = pd.DataFrame.from_dict(found, orient="index").reset_index(names="measure")
    return table.assign(texts=len(rows))


def attacks(record: Record) -> pd.DataFrame:
    """Return each attacker's advantage over chance after rewriting, and the share that was removed.

    By person, all of someone's messages in a cell are pooled first.
    """
    rows, role, found = record.predictions(), role_of(record.spec.target), []
    for attacker in ATTACKERS:
        # Only the attacker that retrains is cross-fitted.
        base = rows if attacker == "retrained" else rows.drop(columns="fold")
        labels = sorted(rows["label"].unique())
        tables = [with_answers(base, rows[f"{attacker}_{w}"].to_numpy(), *labels) for w in _WHEN]
        for unit, pair in (
            ("message", tables),
            ("person", [by_person(t, role, True) for t in tables]),
        ):
            before, after = (metrics(t, role)["balanced_accuracy"].shifted(-0.5) for t in pair)
            measures = {"before": before, "after": after, "drop": before - after}
            # A share of an advantage that may be zero has no meaning.
            measures["removed"] = (
                (before - after) / before if before.as_dict()["low"] > 0 else Estimate()
            )
            about = {"attacker": attacker, "unit": unit}
            found += [about | {"measure": name} | each.as_dict() for name, each in measures.items()]
    return pd.DataFrame(found)


def flipped(record: Record) -> pd.DataFrame:
    """Return the share of each verifier's true positives that rewriting turned into a "no"."""
    found, rows = [], record.predictions()
    for method in METHODS:
        caught = rows[rows[f"{method}_before"] > 0.5]
        share = intervals.mean(caught, caught[f"{method}_after"] < 0.5).as_share()
        found.append({"verifier": method, "caught": len(caught)} | share)
    return pd.DataFrame(found)


def tradeoff(attack: pd.DataFrame, judged: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Put one of the judges' measures beside each attacker's advantage by message."""
    keys = ["corpus", "setting"]
    cost = judged.loc[judged["measure"] == measure, [*keys, "estimate"]]
    left = attack[(attack["unit"] == "message") & (attack["measure"] == "after")]
    return left.merge(cost.rename(columns={"estimate": "cost"}), on=keys)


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
            run = Run(spec, USER_TABLE, table)
            rows = run.pseudonyms.assign(label=table[target], other=table.get(counterpart(target)))
            rows, chance = rows.loc[run.messages.index], 1 / table[target].nunique()
            told = (rows.assign(predicted=each.idxmax(axis=1)) for each in guesses)
            scored = (metrics(each, role)["balanced_accuracy"] for each in told)
            add(target, "balanced accuracy of the model", chance, *scored)
            again = (
                Run(spec, USER_TABLE, table.assign(text=t)).cross_fit()[0] for t in (before, after)
            )
            scored = (metrics(each, role)["balanced_accuracy"] for each in again)
            add(target, "balanced accuracy of tf-idf retrained on this table", chance, *scored)
    return found
