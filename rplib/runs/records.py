"""Run records on disk: a folder with ``manifest.json`` and one Parquet file."""

import hashlib
import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import platformdirs

from rplib import corpora
from rplib.corpora.catalogue import SECOND_USER_TABLE, USER_TABLE, is_simulated, population
from rplib.errors import InputError, check_name
from rplib.files import IN_CHECKOUT, SOURCE, atomic, private
from rplib.runs import packing
from rplib.runs.spec import RunSpec, fingerprint

FORMAT = 2
_ALWAYS = {"corpus", "target", "protocol", "model", "kind"}  # in a manifest's spec


@dataclass(frozen=True)
class Record:
    """A finished run, in the ``folder`` that holds its manifest and its table."""

    folder: Path

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """The spec and recipe, digests, versions, hardware, time and training curve."""
        try:
            manifest: dict[str, Any] = json.loads((self.folder / "manifest.json").read_bytes())
            newer = manifest["format"] > FORMAT
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise self._damaged() from error
        if newer:
            raise InputError(f"{self.folder} was written by a newer rplib. Upgrade to read it.")
        parts = manifest.get("spec"), manifest.get("digests"), manifest.get("checks", {})
        whole = all(isinstance(part, dict) for part in parts) and "sha256" in manifest
        if not whole or not manifest["spec"].keys() >= _ALWAYS or not manifest["digests"]:
            raise self._damaged()
        return manifest

    @cached_property
    def spec(self) -> RunSpec:
        """The run that was made."""
        fields = self.manifest["spec"]
        try:
            return RunSpec(**fields)
        except (TypeError, AttributeError) as error:
            raise self._damaged() from error

    @property
    def digests(self) -> dict[str, str]:
        """The version of each corpus that the run read."""
        return dict(self.manifest["digests"])

    @cached_property
    def table(self) -> pd.DataFrame:
        """The record's Parquet file."""
        file = self.folder / f"{self.manifest['spec']['kind']}.parquet"
        if not file.is_file() or _sha256(file) != self.manifest["sha256"]:
            raise self._damaged()
        return packing.read(file)

    @property
    def attributes(self) -> list[str]:
        """The attributes that were predicted, in the order of the spec."""
        target = self.manifest["spec"]["target"]
        if "attribute" not in self.table:
            return [target]
        return sorted(self.table["attribute"].unique(), key=target.find)

    @property
    def has_one_set_of_classes(self) -> bool:
        """Whether one attribute was predicted, and it is not a number."""
        return "label" in self.table and "attribute" not in self.table

    def predictions(self, part: str = "test", attribute: str | None = None) -> pd.DataFrame:
        """Return one row for each held-out message.

        Parameters
        ----------
        part
            ``"test"`` or ``"validation"``.
        attribute
            Which one, in a record of several. By default the first.

        Returns
        -------
        pandas.DataFrame
            The record's columns, and the ``population`` that its people's numbers belong to. Two
            estimates are paired where they have people of one population in common.
        """
        check_name("part", part, ["test", "validation"])
        attribute = attribute or self.attributes[0]
        check_name("attribute", attribute, self.attributes)
        rows = self.table
        if "attribute" in rows:
            rows = rows[rows["attribute"] == attribute].dropna(axis="columns", how="all")
        if "part" in rows:
            wanted = rows["part"] == part
            rows = rows if wanted.all() else rows[wanted]
        scored = self.manifest["spec"].get("scored_on") or self.manifest["spec"]["corpus"]
        people = population(scored)
        if scored in (USER_TABLE, SECOND_USER_TABLE):
            people = f"{USER_TABLE} {self.manifest.get('people', self.digests[scored])}"
        return rows.reset_index(drop=True).assign(population=people)

    def _damaged(self) -> InputError:
        return InputError(f"The record {self.folder} is damaged. Copy it again, or delete it.")


@dataclass(frozen=True)
class Store:
    """Folders of records. All are searched, and new records go into the first."""

    folders: tuple[Path, ...]

    @classmethod
    def open(cls, committed: bool = False) -> "Store":
        """Open ``RPLIB_RESULTS``, or else the user's own records and those of the book.

        Parameters
        ----------
        committed
            Let new records join the book's, if this is a clone.

        Returns
        -------
        Store
        """
        if moved := os.environ.get("RPLIB_RESULTS"):
            return cls((Path(moved).expanduser(),))
        own = platformdirs.user_data_path("rplib")
        with suppress(OSError):  # reading the book's records needs no home to write in
            private(own)
        folders = (own / "results", SOURCE / "results")
        return cls(folders[::-1] if committed and IN_CHECKOUT else folders)

    def find(self, spec: RunSpec, digests: dict[str, str]) -> Record | None:
        """Return the record of a spec on the corpora that have these digests."""
        name = record_name(spec, digests)
        return next((Record(f / name) for f in self.folders if (f / name).is_dir()), None)

    def every_version(self, specs: Iterable[RunSpec]) -> dict[RunSpec, list[Record]]:
        """Return each spec's records, one for each version of its corpora that it was run on."""
        by_key: dict[str, dict[str, Record]] = defaultdict(dict)
        for folder in self.folders:
            for path in sorted(folder.glob("[!.]*")):
                by_key[path.name.rpartition("-")[0]].setdefault(path.name, Record(path))
        return {spec: list(by_key[spec.key].values()) for spec in specs}

    def select(
        self, specs: Iterable[RunSpec], digests: Mapping[str, str] | None = None
    ) -> dict[RunSpec, Record]:
        """Return the records that exist, all on one version of each corpus.

        That is the one in ``digests``, or else the one that :func:`main_versions` chooses.
        """
        specs, digests = list(specs), dict(digests or {})
        if any(name not in digests for spec in specs for name in spec.corpora):
            records = self.every_version(specs)
            return on_versions(records, main_versions(records) | digests)
        return {spec: record for spec in specs if (record := self.find(spec, digests))}

    def save(
        self, spec: RunSpec, digests: dict[str, str], table: pd.DataFrame, facts: dict[str, Any]
    ) -> Record:
        """Write a record whole or not at all. One that is already there is kept."""
        folder = self.folders[0] / record_name(spec, digests)
        try:
            with atomic(
                folder, secret=not {USER_TABLE, SECOND_USER_TABLE}.isdisjoint(spec.corpora)
            ) as draft:
                draft.mkdir()
                file = draft / f"{spec.kind}.parquet"
                packing.write(table, file)
                manifest = {
                    "format": FORMAT,
                    "spec": spec.as_dict(),
                    "recipe": spec.recipe(),
                    "digests": {name: digests[name] for name in spec.corpora},
                    "sha256": _sha256(file),
                    **facts,
                }
                (draft / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")
        except OSError:
            if not folder.is_dir():
                raise
        return Record(folder)


def main_versions(records: Mapping[RunSpec, list[Record]]) -> dict[str, str]:
    """Choose the digest of each corpus that has the most records. The book's own wins a tie.

    Which copy of a corpus is at hand does not matter, so downloading one changes no book.
    """
    everyone = [record for versions in records.values() for record in versions]
    votes = Counter(version for record in everyone for version in record.digests.items())
    committed = {path.name for path in (SOURCE / "results").glob("*")}
    books = [record for record in everyone if record.folder.name in committed]
    ours = {version for record in books for version in record.digests.items()}
    # Of the versions of one corpus, the last in this order stays in the dictionary.
    chosen = dict(sorted(votes, key=lambda version: (votes[version], version in ours, version)))
    for name in filter(is_simulated, chosen):
        chosen[name] = _digest_today(name)
    return chosen


@cache
def _digest_today(simulated: str) -> str:
    return str(corpora.load(simulated).attrs["digest"])


def on_versions(
    records: Mapping[RunSpec, list[Record]], digests: Mapping[str, str]
) -> dict[RunSpec, Record]:
    """Keep the records that were made on these versions of their corpora."""
    return {
        spec: record
        for spec, versions in records.items()
        for record in versions
        if record.digests.items() <= digests.items()
    }


def record_name(spec: RunSpec, digests: dict[str, str]) -> str:
    """Name a spec's record on the corpora that have these digests."""
    return f"{spec.key}-{fingerprint({name: digests[name] for name in spec.corpora})}"


def _sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()
