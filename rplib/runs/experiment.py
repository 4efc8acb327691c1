"""One run on any corpus, asked for as a person would: by names and files."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import pandas as pd

from rplib import corpora, models, protocols
from rplib.corpora import values
from rplib.corpora.catalogue import SECOND_USER_TABLE, USER_TABLE, population
from rplib.corpora.sheets import column_name
from rplib.corpora.table import CONTEXT, ROLES, role_of
from rplib.corpora.user import Columns, Source, UserTable
from rplib.errors import InputError, check_name
from rplib.models.identifiers import Hidden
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
    mask
        Words that the model does not get to read: ``"identifiers"``, or a tuple of them.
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
        target: str | None = None,
        model: str = "tfidf",
        protocol: str = "strict",
        seed: int = 0,
        *,
        train_seed: int | None = None,
        scored_on: Source | None = None,
        columns: Columns = None,
        mask: Hidden | None = None,
        **hyperparameters: Any,
    ) -> None:
        name, second = corpora.name_of(corpus), None
        self._sources = {name: corpora.located(corpus, columns)}
        self._tables: dict[str, pd.DataFrame] = {}
        if scored_on is not None:
            second = corpora.name_of(scored_on)
            if second == name == USER_TABLE:
                second = SECOND_USER_TABLE
            self._sources[second] = corpora.located(scored_on)
        if not target and not corpora.needs_download(corpus):
            target = protocols.default_target(self._table(name))
        changes = tuple((n, value) for n, value in hyperparameters.items() if value is not None)
        self.spec = RunSpec(
            name,
            column_name(target or "recipient_gender"),
            protocol,
            str(model),
            seed,
            train_seed,
            changes,
            second,
            mask=mask,
        )
        self._specs = list(dict.fromkeys([self.spec.training, self.spec]))
        if protocols.PROTOCOLS[protocol].hold_out == "nobody":
            raise InputError(f"The protocol {protocol} holds nobody out. Use strict or published.")
        if second and population(second) == population(name):
            raise InputError(f"{second} has the people of {name}. Choose another corpus to score.")

    @cached_property
    def run(self) -> Run:
        """The corpus as the protocol prepares it, with its ``messages`` and ``splits``."""
        return Run(self.spec, self._table(self.spec.corpus), self._all_tables())

    def record(self) -> Record:
        """Return the run's record. If there is none, train, or resume a training that stopped."""
        return self._made()[self.spec]

    def record_at_home(self) -> Record:
        """Return the record of the same model on its own corpus, whatever it is ``scored_on``."""
        return self._made()[self.spec.training]

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The rows that a record's ``message`` counts: a user's own, or else the chunks."""
        source = self._sources[self.spec.corpus]
        return source.cells if isinstance(source, UserTable) else self.run.chunks

    @property
    def table(self) -> pd.DataFrame:
        """The message table of those rows."""
        source = self._sources[self.spec.corpus]
        return source.table if isinstance(source, UserTable) else self.run.chunks

    def covariates(self, names: Iterable[str]) -> pd.DataFrame:
        """Return some columns of those rows, as values to hold fixed."""
        source, found = self._sources[self.spec.corpus], {}
        own = source if isinstance(source, UserTable) else None
        for given in names:
            name = own.ours(given) if own else given
            choices = dict.fromkeys([*self.table, *(own.named if own else ())])
            check_name("control", name, [each for each in choices if each])
            if name in ("text", role_of(self.spec.target), *self.spec.target.split(",")):
                raise InputError(f"With {given} held fixed, nothing would be left to compare.")
            if own and name not in self.table:
                found[name] = values.banded(values.attribute(own.column(name)))
            else:
                cells = values.strings(self.table[name])
                found[name] = cells if name in (*ROLES, *CONTEXT) else values.banded(cells)
        return pd.DataFrame(found).replace("", "(empty)")

    def check(self) -> None:
        """Refuse now whatever would stop the run later, and any target but one set of classes."""
        recorded = self._recorded()
        if recorded and all(record.has_one_set_of_classes for record in recorded.values()):
            return
        taught = _classes_tested(self.run)
        self.run.splits  # noqa: B018 (a corpus that names no people can be scored, but not split)
        if self.spec.scored_on:
            other = self.run.on(self.spec.scored_on)
            if other.table.attrs["digest"] == self.run.table.attrs["digest"]:
                raise InputError("The two corpora hold the same messages. Choose another to score.")
            if not set(asked := _classes_tested(other)) <= set(taught):
                raise InputError(
                    f"The model would learn the classes {taught}, and the corpus to score has "
                    f"{asked}. Spell them alike."
                )
        if checkpoint := models.look_up(self.spec.model).checkpoint:
            from rplib.models.trainer import checkpoints

            checkpoints.load(checkpoint, max_length=512)

    def _table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            self._tables[name] = corpora.load(self._sources[name])
        return self._tables[name]

    def _all_tables(self) -> dict[str, pd.DataFrame]:
        return {name: self._table(name) for name in self._sources}

    def _recorded(self) -> dict[RunSpec, Record] | None:
        """Return the records, if they all exist.

        They have to be of the copies at hand. Of a corpus with no copy, any version will do, which
        saves downloading it.
        """
        digests = {
            name: self._table(name).attrs["digest"]
            for name, corpus in self._sources.items()
            if not corpora.needs_download(corpus)
        }
        found = Store.open().select(self._specs, digests)
        return found if len(found) == len(self._specs) else None

    def _made(self) -> dict[RunSpec, Record]:
        return self._recorded() or execute(self._specs, Store.open(), self._all_tables())[0]


def _classes_tested(run: Run) -> list[str]:
    return protocols.classes(run.messages.iloc[run.test_rows], run.targets)
