"""A list of specs together with the records that exist for them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any

from rplib import models
from rplib.corpora.catalogue import CORPORA, SECOND_USER_TABLE, USER_TABLE, is_simulated, population
from rplib.defaults import PROFILES
from rplib.errors import InputError, check_name, check_seed, unknown
from rplib.protocols import PROTOCOLS
from rplib.runs.kinds import KINDS
from rplib.runs.profiles import profile
from rplib.runs.records import Record, Store, main_versions, on_versions
from rplib.runs.spec import RunSpec

#: What runs can be selected and grouped by.
FIELDS = (*(each.name for each in fields(RunSpec)), "family", "reseeded", "training")
#: The ways in which a run can depart from the basic one of its corpus, target, protocol and model.
VARIATIONS = ("scored_on", "trained_on", "setting", "mask", "hyperparameters", "reseeded")


@dataclass(frozen=True)
class Results:
    """What every analysis takes. A spec with no record stays in the list, as "not run".

    Examples
    --------
    >>> results = Results.load(profile("paper"), Store.open())
    >>> len(results.where(corpus="mdc", model="bert").specs)  # three seeds, on three corpora
    9
    >>> len(results.basic().where(corpus="mdc", model="bert").specs)
    3
    """

    specs: tuple[RunSpec, ...]
    found: Mapping[RunSpec, Record]
    versions: Mapping[RunSpec, list[Record]] = field(default_factory=dict)
    digests: Mapping[str, str] = field(default_factory=dict)  # of the versions in ``found``

    @classmethod
    def load(cls, specs: Iterable[RunSpec], store: Store) -> "Results":
        """Look the specs up. Each corpus is taken in the version that has the most records."""
        specs = tuple(specs)
        versions = store.every_version(specs)
        digests = main_versions(versions)
        return cls(specs, on_versions(versions, digests), versions, digests)

    @classmethod
    def of(cls, *records: Record) -> "Results":
        """Gather some records."""
        found = {record.spec: record for record in records}
        return cls(tuple(found), found)

    @property
    def records(self) -> list[Record]:
        """The records of the specs that have one."""
        return [self.found[spec] for spec in self.specs if spec in self.found]

    @property
    def missing(self) -> list[RunSpec]:
        """The specs that have none."""
        return [spec for spec in self.specs if spec not in self.found]

    def where(self, **wanted: Any) -> "Results":
        """Keep the specs whose fields have these values. A list allows several, and ``...`` any.

        Only the fields that are named count. A value that no run could have is an error.

        Parameters
        ----------
        **wanted
            Fields of a spec, or its ``family``, or whether it is ``reseeded``.

        Returns
        -------
        Results
        """
        kept = self.specs
        for name, value in wanted.items():
            check_name("field", name, FIELDS)
            if value is not ...:
                allowed = [
                    self._checked(name, each)
                    for each in (value if type(value) is list else [value])
                ]
                kept = tuple(spec for spec in kept if getattr(spec, name) in allowed)
        return replace(self, specs=kept)

    def basic(self, *allowed: str) -> "Results":
        """Keep the predictions of runs that have no variation, apart from those ``allowed``.

        Such a run reads the whole text, follows its model's own recipe with one seed, and trains
        and tests on its own corpus.

        Parameters
        ----------
        *allowed
            Any of ``scored_on``, ``trained_on``, ``setting``, ``mask``, ``hyperparameters`` and
            ``reseeded``.

        Returns
        -------
        Results
        """
        for name in allowed:
            check_name("variation", name, VARIATIONS)
        barred = [name for name in VARIATIONS if name not in allowed]
        kept = (s for s in self.specs if not any(getattr(s, name) for name in barred))
        return replace(self, specs=tuple(kept)).where(kind="predictions")

    @property
    def core(self) -> "Results":
        """The runs that chapters compare, without the checks on the trainer and the speakers."""
        described = self.where(kind="statistics", protocol="published").values("corpus")
        corpora = {population(name) for name in described}
        kept = (s for s in self.specs if s.corpus in corpora and not s.model.endswith(":fast"))
        return replace(self, specs=tuple(kept))

    def other_versions(self) -> dict[tuple[tuple[str, str], ...], "Results"]:
        """Return the records made on other versions of corpora, by those names and digests."""
        others: dict[tuple[tuple[str, str], ...], list[Record]] = defaultdict(list)
        for spec in self.specs:
            for record in self.versions.get(spec, []):
                differing = tuple(sorted(record.digests.items() - self.digests.items()))
                if differing and not any(is_simulated(name) for name, _ in differing):
                    others[differing].append(record)
        return {key: Results.of(*records) for key, records in others.items()}

    def values(self, name: str) -> list[Any]:
        """Return the values that a field takes, in the book's order."""
        return [key[0] for key in self.grouped([name])]

    def grouped(self, names: Iterable[str]) -> dict[tuple[Any, ...], "Results"]:
        """Divide the specs by the values of some fields, in the book's order."""
        names, groups = list(names), defaultdict(list)
        for name in names:
            check_name("field", name, FIELDS)
        for spec in self.specs:
            groups[tuple(getattr(spec, name) for name in names)].append(spec)
        keys = sorted(groups, key=lambda key: [rank(value) for value in key])
        return {key: replace(self, specs=tuple(groups[key])) for key in keys}

    def of_one_task(self) -> "Results":
        """Return these runs, if an average over them means something. Otherwise refuse."""
        names = ("kind", "target", "protocol", *VARIATIONS)
        if mixed := [name for name in names if len({getattr(s, name) for s in self.specs}) > 1]:
            raise InputError(
                f"These runs differ in {', '.join(mixed)}, so they cannot be averaged. Choose "
                "among them with `where` or `basic`, or group by those fields."
            )
        return self

    def _checked(self, name: str, value: Any) -> Any:
        """Return a field's value as specs hold it, or refuse one that is a mistake."""
        if name == "hyperparameters":
            return tuple(sorted(dict(value).items()))
        if any(getattr(spec, name) == value for spec in (*self.specs, *self.found)):
            return value
        if name in ("seed", "train_seed"):
            check_seed(value)
        elif name == "model":
            models.look_up(value)
        elif name == "trained_on":
            for corpus in value or ():
                check_name("corpus", corpus, _choices("corpus"))
        elif value not in (choices := _choices(name)):
            raise unknown(name, value, map(str, choices))
        return value


def rank(name: object) -> int:
    """Return a corpus's, model's or setting's place in the book's order. The rest come first."""
    return _order().index(name) if name in _order() else -1


@cache
def _order() -> list[str]:
    return [*sorted(CORPORA, key=is_simulated), *models.names(), *_settings()]


def _settings() -> list[str]:
    return list(dict.fromkeys(name for kind in KINDS.values() for name in kind.settings))


@cache
def _choices(name: str) -> Collection[Any]:
    """List the values that a field can have, whether or not the runs at hand have them."""
    corpora = [*CORPORA, USER_TABLE, SECOND_USER_TABLE]
    registered: dict[str, Collection[Any]] = {
        "corpus": corpora,
        "scored_on": [*corpora, None],
        "protocol": PROTOCOLS,
        "kind": KINDS,
        "setting": [*_settings(), None],
        "family": dict.fromkeys(models.look_up(model).family for model in models.names()),
    }
    if name in registered:
        return registered[name]
    return dict.fromkeys(getattr(spec, name) for each in PROFILES for spec in profile(each))
