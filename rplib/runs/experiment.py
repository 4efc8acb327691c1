"""One run on any corpus, asked for as a person would: by names and files."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import pandas as pd

from rplib import corpora, models, protocols
from rplib.corpora.sheets import column_name
from rplib.corpora.user import Columns, Source
from rplib.errors import InputError
from rplib.runs.execute import execute
from rplib.runs.records import Record, Store
from rplib.runs.run import Run
from rplib.runs.spec import RunSpec


class Experiment:
    """Train a model on a corpus and score it on held-out people, unless that has a record.

    Parameters
    ----------
    corpus
        A built-in name, a file, a ConvoKit folder or a data frame.
    target, model, protocol, seed
        As in :func:`rplib.evaluate`. A wrong name is refused at once, with the choices.
    train_seed
        A seed for training alone, to train again on the same split.
    scored_on
        A second corpus, whose test people are scored in place of the first's.
    columns
        The names that your own ``corpus`` has for the message table's columns.
    **hyperparameters
        Changes to the model's recipe. ``None`` keeps the model's own value.

    Examples
    --------
    >>> record = Experiment("simulated", model="tfidf").record()
    >>> len(record.predictions())
    4800
    """

    def __init__(
        self,
        corpus: Source,
        target: str = "recipient_gender",
        model: str = "tfidf",
        protocol: str = "strict",
        seed: int = 0,
        *,
        train_seed: int | None = None,
        scored_on: Source | None = None,
        columns: Columns = None,
        **hyperparameters: Any,
    ) -> None:
        name, second = corpora.name_of(corpus), None
        self._sources = {name: (corpus, columns)}
        if scored_on is not None:
            second = corpora.name_of(scored_on)
            if second == name == corpora.USER_TABLE:
                second = corpora.SECOND_USER_TABLE
            self._sources[second] = (scored_on, None)
        changes = tuple((n, value) for n, value in hyperparameters.items() if value is not None)
        self.spec = RunSpec(
            name, column_name(target), protocol, str(model), seed, train_seed, changes, second
        )
        if protocols.PROTOCOLS[protocol].hold_out == "nobody":
            raise InputError(f"The protocol {protocol} holds nobody out. Use strict or published.")
        if second and corpora.population(second) == corpora.population(name):
            raise InputError(f"{second} has the people of {name}. Choose another corpus to score.")

    @cached_property
    def run(self) -> Run:
        """The corpus as the protocol prepares it, with its ``messages`` and ``splits``."""
        return Run(self.spec, self.spec.corpus, self._tables[self.spec.corpus], self._tables)

    def record(self) -> Record:
        """Return the run's record. If there is none, train, or resume a training that stopped."""
        return self._made()[self.spec]

    def record_at_home(self) -> Record:
        """Return the record of the same model on its own corpus, whatever it is ``scored_on``."""
        return self._made()[self.spec.training]

    def check(self) -> None:
        """Refuse now whatever would stop the run later, and any target but one set of classes."""
        if all(record and record.has_one_set_of_classes for record in self._recorded().values()):
            return
        run = self.run
        known = protocols.classes(run.messages, run.targets)
        run.splits  # noqa: B018 (splitting refuses a corpus that has too few people)
        if self.spec.scored_on:
            other = run.on(self.spec.scored_on)
            if other.table.attrs["digest"] == run.table.attrs["digest"]:
                raise InputError("The two corpora hold the same messages. Choose another to score.")
            if not set(theirs := protocols.classes(other.messages, other.targets)) <= set(known):
                raise InputError(
                    f"The model would learn the classes {known}, and the corpus to score has "
                    f"{theirs}. Spell them alike."
                )
            other.test_rows  # noqa: B018
        if checkpoint := models.recipe(self.spec.model).get("checkpoint"):
            from rplib.models import checkpoints

            checkpoints.load(checkpoint, max_length=512)

    @cached_property
    def _tables(self) -> Mapping[str, pd.DataFrame]:
        return {name: corpora.load(*source) for name, source in self._sources.items()}

    def _recorded(self) -> dict[RunSpec, Record | None]:
        """Look for records on the copies at hand. A corpus that is absent needs no download."""
        specs = [self.spec.training, self.spec]
        found = Store.open().select(specs, self._digests())
        return {spec: found.get(spec) for spec in specs}

    def _digests(self) -> dict[str, str]:
        if all(corpora.is_built_in(s) and not columns for s, columns in self._sources.values()):
            return {n: digest for n in self._sources if (digest := corpora.digest_at_hand(n))}
        return {name: table.attrs["digest"] for name, table in self._tables.items()}

    def _made(self) -> dict[RunSpec, Record]:
        recorded = self._recorded()
        found = {spec: record for spec, record in recorded.items() if record}
        if len(found) == len(recorded):
            return found
        return execute(recorded, Store.open(), self._tables)[0]
