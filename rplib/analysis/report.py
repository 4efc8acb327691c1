"""The tables of a report on any corpus. None holds a message, an id or a value of few people's."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from rplib.analysis import intervals, metrics, scores
from rplib.analysis.agreement import in_common, kappa
from rplib.analysis.gaps import holm
from rplib.analysis.intervals import Estimate
from rplib.corpora.table import role_of
from rplib.runs.records import Record
from rplib.runs.results import Results
from rplib.runs.statistics import card
from rplib.runs.words import telling_words

_BASELINES = ("chance", "other-party")
_COUNTS = {
    "dropped_empty": "Rows dropped for having no text",
    "dropped_unlabelled": "Messages dropped for an unknown attribute or person",
    "duplicates": "Test messages whose text is also in training",
    "long_duplicates": "Of those, 50 characters or longer",
}


@dataclass(frozen=True)
class Report:
    """The runs of :func:`rplib.studies.report.runs` on one corpus."""

    results: Results

    @property
    def target(self) -> str:
        """The attribute that was predicted."""
        return self.results.specs[0].target

    @property
    def runs(self) -> Results:
        """The models under the strict protocol."""
        return self.results.where(kind="predictions", protocol="strict")

    @property
    def readers(self) -> list[Record]:
        """The records of the models that read the text."""
        return [record for record in self.runs.records if record.spec.model not in _BASELINES]

    @property
    def chance(self) -> float:
        """The balanced accuracy of a guess."""
        return 1 / self.readers[0].predictions()["label"].nunique()

    def card(self) -> pd.DataFrame:
        """Count the messages, and the people with each value of each attribute."""
        return card(self.results.where(kind="statistics").records[0].table)

    def checks(self) -> pd.DataFrame:
        """Count the rows that were dropped, and the duplicates across the split."""
        counted = next(r.manifest["checks"] for r in self.readers if "checks" in r.manifest)
        return pd.DataFrame(
            [(title, float(counted[name])) for name, title in _COUNTS.items()],
            columns=["check", "count"],
        )

    def shortcuts(self) -> pd.DataFrame:
        """Return what two careless evaluations would add to a score."""
        honest, careless = (
            self.results.where(model="tfidf", protocol=p) for p in ("strict", "strict-message")
        )
        found = {"Splitting by message": scores.difference(careless, honest)}
        for record in self.results.where(model="other-party").records:
            pooled = scores.message_metrics(record)["recall"]
            found["Knowing only the other party's attribute"] = pooled.shifted(-self.chance)
        return pd.DataFrame({"shortcut": name} | each.as_dict() for name, each in found.items())

    def scores(self) -> pd.DataFrame:
        """Return each model's balanced accuracy by message and by person."""
        by_message = scores.scores(self.runs, by=["model"]).assign(unit="By message")
        by_person = scores.scores(self.runs, by=["model"], people=True).assign(unit="By person")
        both = pd.concat([by_message, by_person])[["model", "unit", *Estimate().as_dict()]]
        return scores.in_order(both).assign(corpus="")

    def tests(self) -> pd.DataFrame:
        """Test whether each model that reads the text beats chance, correcting for their number."""
        found = {r.spec.model: scores.message_metrics(r)["balanced_accuracy"] for r in self.readers}
        rows = [{"model": n, **e.as_dict(), "p": e.p_value(self.chance)} for n, e in found.items()]
        table = holm(pd.DataFrame(rows))
        return table.assign(leaks=(table["p_holm"] < 0.05) & (table["estimate"] > self.chance))

    def cells(self) -> pd.DataFrame:
        """Return tf-idf's accuracy in each cell that counts towards balanced accuracy."""
        rows, role = self._first(), role_of(self.target)
        table = metrics.cells(rows, role).query("weight > 0 and not pooled")
        counted = zip(table["label"], table["other"], strict=True)
        found = [_accuracy(rows[(rows["label"] == a) & (rows["other"] == b)]) for a, b in counted]
        table = table[["label", "other", "people", "messages"]].reset_index(drop=True)
        return table.join(pd.DataFrame([each.as_share() for each in found]))

    def gaps(self) -> pd.DataFrame:
        """Return how much more often tf-idf recognises each class than it does the others."""
        rows = self._first()
        rows = rows.assign(weight=metrics.message_weights(rows, role_of(self.target)))
        recalls = {name: _accuracy(part, part["weight"]) for name, part in rows.groupby("label")}
        found = []
        for name, recall in recalls.items():
            gap = recall - Estimate.mean(each for other, each in recalls.items() if other != name)
            found.append(
                {"class": name, "recall": recall.value, **gap.as_dict(), "p": gap.p_value()}
            )
        # With two classes, the two gaps are one test.
        tests = found[:1] if len(found) == 2 else found
        return holm(pd.DataFrame(tests)).drop(columns="p")

    def agreement(self) -> pd.DataFrame:
        """Return kappa on the predictions of each pair of models, over the messages both scored."""
        found = []
        for first, second in combinations(self.readers, 2):
            a, b = in_common(first.predictions(), second.predictions())
            pair = {"model": first.spec.model, "other_model": second.spec.model}
            found.append(pair | kappa(a, b, "predictions").as_dict())
        return pd.DataFrame(found)

    def words(self) -> pd.DataFrame:
        """List the most telling words of each class."""
        return telling_words(self.results.where(kind="words").records[0].table)

    def _first(self) -> pd.DataFrame:
        return self.results.where(model="tfidf", protocol="strict").records[0].predictions()


def _accuracy(rows: pd.DataFrame, weights: Any = 1.0) -> Estimate:
    return intervals.mean(rows, np.asarray(rows["label"] == rows["predicted"]), weights)
