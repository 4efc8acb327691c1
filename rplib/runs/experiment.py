"""Train one model under one protocol, and tabulate what it predicts."""

import time
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rplib import corpora, models, protocols
from rplib.corpora.table import counterpart, role_of, roles
from rplib.errors import InputError
from rplib.files import cache
from rplib.runs.spec import RunSpec


class Design:
    """A corpus as one spec's protocol chunks, samples and splits it."""

    def __init__(self, spec: RunSpec, corpus: str, table: pd.DataFrame) -> None:
        self.spec, self.card = spec, corpora.card(corpus)
        self.protocol = protocols.PROTOCOLS[spec.protocol]
        self.chunks = protocols.chunk(table, self.card.chunk)
        self.messages = protocols.sample(self.chunks, spec.target, self.protocol)

    @cached_property
    def splits(self) -> list[protocols.Split]:
        """The splits to train on. Only cheap models are cross-fitted."""
        splits = protocols.split(
            self.messages, self.spec.target, self.protocol, self.spec.seed, self.card.shares
        )
        return splits[:1] if self.spec.family == "fine-tuned" else splits

    def fit(
        self, split: protocols.Split, checkpoints: Path | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Return a model trained on a split, and what it has to say about its training."""
        spec, began = self.spec, time.monotonic()
        train, held = self.messages.iloc[split.train], self.messages.iloc[split.validation]
        folder = cache("embeddings") if spec.family == "probe" else checkpoints
        model = models.build(spec.model, spec.train_seed or 0, folder, **dict(spec.hyperparameters))
        # Weighting by cell would erase the one thing that the other-party baseline looks at.
        protocol = protocols.Protocol("person", cells=False)
        protocol = protocol if spec.family == "other-party" else self.protocol
        weights = protocols.weights(train, spec.target, protocol)
        options: dict[str, Any] = {
            "head__sample_weight" if hasattr(model, "steps") else "sample_weight": weights
        }
        if spec.family == "fine-tuned":
            options["validation"] = (held["text"], held[spec.target])
        try:
            model.fit(self._inputs(train), train[spec.target], **options)
        except ValueError as error:
            if "vocabulary" in str(error) or "no terms remain" in str(error):
                raise InputError("No word recurs in the training messages. Add more.") from error
            raise
        report = getattr(model[0] if spec.family == "probe" else model, "report_", {})
        return model, {"training_seconds": round(time.monotonic() - began, 1), **report}

    def predictions(self, fitted: list[Any]) -> pd.DataFrame:
        """Tabulate what each split's model says of its validation and test messages."""
        pairs = enumerate(zip(fitted, self.splits, strict=True))
        folds = [self._predict(model, split, fold) for fold, (model, split) in pairs]
        return pd.concat(folds).sort_values("message", ignore_index=True)

    def transfer(self, model: Any) -> pd.DataFrame:
        """Score a model from elsewhere on what this corpus's own models are tested on."""
        identified = role_of(self.spec.target) in self.messages
        parts = [split.test for split in self.splits] if identified else [range(len(self.messages))]
        nothing = np.array([], dtype=int)
        return self._predict(model, protocols.Split(nothing, nothing, np.sort(np.hstack(parts))), 0)

    def _predict(self, model: Any, split: protocols.Split, fold: int) -> pd.DataFrame:
        """Return a row for each message, which holds neither its text nor anyone's id."""
        rows = self.messages.iloc[np.append(split.validation, split.test)]
        target, other = self.spec.target, counterpart(self.spec.target)
        probability = model.predict_proba(self._inputs(rows))
        table = pd.DataFrame(
            {
                "message": rows.index,
                "part": np.repeat(["validation", "test"], [len(split.validation), len(split.test)]),
                "fold": fold,
                **{name: codes[rows.index] for name, codes in self._pseudonyms.items()},
                "characters": rows["text"].str.len().astype(int),
                "label": rows[target],
                **({"other": rows[other]} if other in rows else {}),
                "predicted": model.classes_[probability.argmax(axis=1)],
            }
        )
        for label, column in zip(model.classes_, probability.T, strict=True):
            table[f"p_{label}"] = column.round(4).astype("float32")
        return table.reset_index(drop=True)

    def _inputs(self, rows: pd.DataFrame) -> pd.Series:
        if self.spec.family != "other-party":
            return rows["text"]
        other = counterpart(self.spec.target)
        if other not in rows:
            raise InputError(f"The other-party baseline needs the column {other}.")
        return rows[other].fillna("unknown")

    @cached_property
    def _pseudonyms(self) -> dict[str, np.ndarray]:
        """Replace the names of people, groups and topics by numbers. Unknown is -1."""
        codes: dict[str, np.ndarray] = {}
        for columns in roles(self.chunks), ["group"], ["topic"]:
            cells = self.chunks.filter(columns)
            code, names = pd.factorize(cells.to_numpy(dtype=object).ravel())
            # No split has this seed, so a number says nothing about a name or a fold.
            number = np.append(protocols.shuffled_ranks(pd.Index(names), 2**32), -1)
            codes |= dict(zip(cells, number[code].reshape(cells.shape).T, strict=True))
        return codes
