"""A list of specs together with the records that exist for them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from rplib.corpora import CORPORA, is_simulated, population
from rplib.models import NAMES
from rplib.runs.records import Record, Store, main_versions, on_versions
from rplib.runs.settings import SETTINGS
from rplib.runs.spec import RunSpec

_ORDER = [*CORPORA, *NAMES, *SETTINGS]
_ORDINARY = {
    "kind": "predictions",
    "target": "recipient_gender",
    "protocol": "published",
    "scored_on": None,
    "hyperparameters": (),
    "reseeded": False,
    "setting": None,
    "trained_on": None,
}


def rank(name: object) -> int:
    """Return a corpus's, model's or setting's place in the book's order. The rest come first."""
    return _ORDER.index(name) if name in _ORDER else -1


@dataclass(frozen=True)
class Results:
    """What every analysis takes. A spec with no record stays in the list, as "not run"."""

    specs: tuple[RunSpec, ...]
    found: Mapping[RunSpec, Record]
    versions: Mapping[RunSpec, list[Record]] = field(default_factory=dict)

    @classmethod
    def load(cls, specs: Iterable[RunSpec], store: Store) -> "Results":
        """Look the specs up. Each corpus is taken in the version that has the most records."""
        specs = tuple(specs)
        versions = store.every_version(specs)
        return cls(specs, on_versions(versions, main_versions(versions)), versions)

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

    def other_versions(self) -> dict[tuple[tuple[str, str], ...], "Results"]:
        """Return the records made on other versions of corpora, by those names and digests."""
        main = main_versions(self.versions).items()
        others: dict[tuple[tuple[str, str], ...], list[Record]] = defaultdict(list)
        for spec in self.specs:
            for record in self.versions.get(spec, []):
                differing = tuple(sorted(record.digests.items() - main))
                if differing and not any(is_simulated(name) for name, _ in differing):
                    others[differing].append(record)
        return {key: Results.of(*records) for key, records in others.items()}

    def where(self, **wanted: Any) -> "Results":
        """Keep the specs whose fields have these values. A list allows several, and ``...`` any.

        A field that is not named must be ordinary: the recipient's gender, the published protocol,
        the model's own recipe, one seed, the whole text, and the corpus's own people.
        """

        def fits(spec: RunSpec) -> bool:
            return all(
                value is ... or getattr(spec, name) in (value if type(value) is list else [value])
                for name, value in (_ORDINARY | wanted).items()
            )

        return replace(self, specs=tuple(filter(fits, self.specs)))

    @property
    def core(self) -> "Results":
        """The runs that chapters compare, without the checks on the trainer and the speakers."""
        described = self.where(kind="statistics").values("corpus")
        corpora = {population(name) for name in described}
        kept = (s for s in self.specs if s.corpus in corpora and not s.model.endswith(":fast"))
        return replace(self, specs=tuple(kept))

    def values(self, name: str) -> list[Any]:
        """Return the values that a field takes, in the book's order."""
        return [key[0] for key in self.grouped([name])]

    def grouped(self, fields: Iterable[str]) -> dict[tuple[Any, ...], "Results"]:
        """Divide the specs by the values of some fields."""
        fields, groups = list(fields), defaultdict(list)
        for spec in self.specs:
            groups[tuple(getattr(spec, name) for name in fields)].append(spec)
        keys = sorted(groups, key=lambda key: [rank(value) for value in key])
        return {key: replace(self, specs=tuple(groups[key])) for key in keys}
