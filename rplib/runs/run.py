"""Train one model under one protocol, and tabulate what it predicts."""

import time
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rplib import corpora, models, protocols
from rplib.corpora.table import counterpart, role_of, roles
from rplib.errors import InputError, unknown
from rplib.files import cache
from rplib.models.counts import read_once
from rplib.models.profiler import Profiler, Values
from rplib.runs import settings
from rplib.runs.spec import RunSpec

_NOTHING = np.arange(0)
#: From this many characters, two equal messages are unlikely to have been written twice.
LONG_DUPLICATE = 50


class Run:
    """A spec at work on a corpus: its messages, its splits, its models and their predictions.

    ``tables`` holds any other corpora that the spec names.
    """

    def __init__(
        self,
        spec: RunSpec,
        corpus: str,
        table: pd.DataFrame,
        tables: Mapping[str, pd.DataFrame] | None = None,
    ) -> None:
        self.spec, self.corpus, self.table, self.tables = spec, corpus, table, tables or {}
        self.card, self.protocol = corpora.card(corpus), protocols.PROTOCOLS[spec.protocol]
        if spec.setting not in (None, *settings.SETTINGS):
            raise unknown("setting", spec.setting, settings.SETTINGS)
        chunks = protocols.chunk(table, self.card.chunk)
        self.chunks, self.targets = protocols.targets(chunks, spec.target)
        self.messages = protocols.sample(self.chunks, self.targets[0], self.protocol)

    @cached_property
    def splits(self) -> list[protocols.Split]:
        """The splits to train on. Only cheap models are cross-fitted."""
        splits = protocols.split(
            self.messages, self.targets[0], self.protocol, self.spec.seed, self.card.shares
        )
        return splits[:1] if self.spec.family == "fine-tuned" else splits

    @cached_property
    def test_rows(self) -> np.ndarray:
        """The positions of the test messages. A corpus that names no people is all for testing."""
        if role_of(self.spec.target) not in self.messages:
            return np.arange(len(self.messages))
        return np.sort(np.hstack([split.test for split in self.splits]))

    @cached_property
    def inputs(self) -> pd.Series:
        """What the model is given for each chunk."""
        if self.spec.family != "other-party":
            return settings.shown(self.chunks, self.spec.setting, self.spec.seed)
        other = counterpart(self.targets[0])
        if other not in self.chunks:
            raise InputError(f"The other-party baseline needs the column {other}.")
        return self.chunks[other].astype(object).fillna("unknown").astype(str)

    @cached_property
    def sources(self) -> list["Run"]:
        """The corpora that are trained on."""
        names = self.spec.trained_on or [self.corpus]
        return [self if name == self.corpus else self.on(name) for name in names]

    def on(self, corpus: str) -> "Run":
        """Prepare another corpus in the same way."""
        return Run(self.spec, corpus, self.tables[corpus], self.tables)

    def fit(
        self, split: protocols.Split, checkpoints: Path | None = None
    ) -> tuple[Profiler, dict[str, Any]]:
        """Return a model trained on a split, and what it has to say about its training."""
        spec, began = self.spec, time.monotonic()
        parts = [(source, self._training_rows(source, split)) for source in self.sources]
        texts = pd.concat([source.inputs[rows.index] for source, rows in parts])
        targets = {
            n: pd.concat([s._values(rows, n) for s, rows in parts], ignore_index=True)
            for n in self.targets
        }
        weights = {n: np.hstack([s._weights(rows, n) for s, rows in parts]) for n in self.targets}
        options = {}
        if spec.family == "fine-tuned" and len(self.targets) == 1 and not spec.setting:
            held = self.messages.iloc[split.validation]
            options["validation"] = (held["text"], held[self.targets[0]])
        folder = checkpoints if spec.family == "fine-tuned" else cache("embeddings")
        chosen = models.in_language(spec.model, self.card.language) | dict(spec.hyperparameters)
        model = Profiler(spec.model, spec.train_seed or 0, folder, **chosen)
        model.fit(texts, targets, weights, **options)
        cost = {"training_seconds": round(time.monotonic() - began, 1)}
        return model, cost | model.report | {"training_messages": len(texts)}

    def cross_fit(
        self, checkpoints: Path | None = None
    ) -> tuple[pd.DataFrame, Profiler, dict[str, Any]]:
        """Return every split's predictions, the first split's model, and a training report."""
        folds, reports = [], []
        # Other people's messages are the same training set for every fold.
        apart = corpora.population(self.corpus) not in [
            corpora.population(s.corpus) for s in self.sources
        ]
        inputs = [
            each.inputs[each.messages.index] for each in {self: None, **dict.fromkeys(self.sources)}
        ]
        with read_once(pd.concat(inputs)):
            first, report = self.fit(self.splits[0], checkpoints)
            for fold, split in enumerate(self.splits):
                model, facts = (
                    (first, report) if apart or not fold else self.fit(split, checkpoints)
                )
                folds.append(self.predict(model, split, 0 if apart else fold))
                reports += [facts] * (not apart or not fold)
        totals = {
            "training_seconds": round(sum(each["training_seconds"] for each in reports), 1),
            "training_messages": [each["training_messages"] for each in reports],
            "checks": self._checks(),
        }
        rows = pd.concat(folds).sort_values("message", kind="stable", ignore_index=True)
        return rows, first, report | totals

    def transfer(self, model: Profiler) -> pd.DataFrame:
        """Score a model from elsewhere on what this corpus's own models are tested on."""
        return self.predict(model, protocols.Split(_NOTHING, _NOTHING, self.test_rows), 0)

    def predict(self, model: Profiler, split: protocols.Split, fold: int) -> pd.DataFrame:
        """Return a row for each message and attribute, with neither the text nor anyone's id."""
        rows = self.messages.iloc[np.append(split.validation, split.test)]
        about = self.pseudonyms.loc[rows.index].assign(
            characters=rows["text"].str.len().astype(int)
        )
        about.insert(0, "fold", fold)
        about.insert(
            0, "part", np.repeat(["validation", "test"], [len(split.validation), len(split.test)])
        )
        about.insert(0, "message", rows.index)
        tables = []
        for name, answer in model.profile(self.inputs[rows.index]).items():
            table = about.assign(**self._outcome(rows, name, answer.set_axis(rows.index)))
            table = table.assign(attribute=name) if len(self.targets) > 1 else table
            tables.append(table[rows[name].notna()])
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def pseudonyms(self) -> pd.DataFrame:
        """Numbers in place of the names of people, groups and topics. Unknown is -1."""
        codes: dict[str, np.ndarray] = {}
        for columns in roles(self.chunks), ["group"], ["topic"]:
            cells = self.chunks.filter(columns)
            code, names = pd.factorize(cells.to_numpy(dtype=object).ravel())
            # No split has this seed, so a number says nothing about a name or a fold.
            number = np.append(protocols.shuffled_ranks(pd.Index(names), 2**32), -1)
            codes |= dict(zip(cells, number[code].reshape(cells.shape).T, strict=True))
        return pd.DataFrame(codes, self.chunks.index)

    def _checks(self) -> dict[str, int]:
        """Count the rows that went unused, and the test messages that training also has."""
        text, lengths = self.messages["text"].factorize()[0], self.messages["text"].str.len()
        repeats = np.hstack([s.test[np.isin(text[s.test], text[s.train])] for s in self.splits])
        return {
            "dropped_empty": self.table.attrs.get("dropped", 0),
            "dropped_unlabelled": len(self.chunks)
            - len(protocols.labelled(self.chunks, self.targets[0])),
            "duplicates": len(repeats),
            "long_duplicates": int((lengths.iloc[repeats] >= LONG_DUPLICATE).sum()),
        }

    def _training_rows(self, source: "Run", split: protocols.Split) -> pd.DataFrame:
        role = role_of(self.spec.target)
        if source is self:
            rows = self.messages.iloc[split.train]
            if self.spec.setting == "every-message":
                everything = protocols.labelled(self.chunks, self.targets[0])
                return everything[everything[role].isin(rows[role].unique())]
            return rows
        if corpora.population(source.corpus) != corpora.population(self.corpus):
            return source.messages
        return source.messages[
            ~protocols.involving(source.messages, self.messages[role].iloc[split.test])
        ]

    def _values(self, rows: pd.DataFrame, name: str) -> Values:
        if self.spec.setting in ("joint", "told"):
            if counterpart(name) not in rows or rows[name].dtype == float:
                raise InputError(f"{self.spec.setting} needs classes in {counterpart(name)}.")
            return settings.paired(rows[name], rows[counterpart(name)])
        if self.spec.setting in ("hard-bands", "soft-bands"):
            return settings.bands(self.chunks, name, self.spec.setting == "soft-bands").loc[
                rows.index
            ]
        return rows[name]

    def _weights(self, rows: pd.DataFrame, name: str) -> np.ndarray:
        protocol = self.protocol
        if self.spec.family == "other-party":
            # Weighting by cell would erase the one thing that this baseline looks at.
            protocol = protocols.Protocol("person", cells=False)
        elif self.spec.setting == "every-message":
            protocol = protocols.PROTOCOLS["strict"]
        weights, known = np.zeros(len(rows)), rows[name].notna().to_numpy()
        weights[known] = protocols.weights(rows[known], name, protocol)
        return weights

    def _outcome(self, rows: pd.DataFrame, name: str, answer: Values) -> dict[str, pd.Series]:
        other = rows.get(counterpart(name))
        if isinstance(answer, pd.Series):
            known = {} if other is None else {"other_value": other}
            return {"value": rows[name], **known, "estimate": answer.round(4)}
        truth = {"label": rows[name], **({} if other is None else {"other": other})}
        if self.spec.setting in ("joint", "told"):
            answer = settings.unpaired(answer, other if self.spec.setting == "told" else None)
        elif self.spec.setting in ("hard-bands", "soft-bands"):
            hard, soft = (
                settings.bands(self.chunks, name, s).loc[rows.index] for s in (False, True)
            )
            answer = answer.reindex(columns=soft.columns, fill_value=0.0)
            truth = {"label": hard.fillna(0).idxmax(axis="columns"), **_columns(soft, "true_")}
        return {**truth, "predicted": answer.idxmax(axis="columns"), **_columns(answer, "p_")}


def _columns(probabilities: pd.DataFrame, prefix: str) -> dict[str, pd.Series]:
    return {f"{prefix}{name}": p.round(4).astype("float32") for name, p in probabilities.items()}
