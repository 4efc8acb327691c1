"""Turn run specs into records, or find the records that exist."""

import logging
import os
import platform
import shutil
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import cache as memoised
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from rplib import corpora
from rplib.errors import InputError
from rplib.files import cache
from rplib.runs.records import Record, Store, record_name
from rplib.runs.run import Run
from rplib.runs.spec import RunSpec

log = logging.getLogger("rplib")
#: The function that makes each other kind of record from a run. It is imported when needed.
KINDS = {
    "statistics": "statistics.statistics",
    "words": "inspection.words",
    "importance": "inspection.importance",
    "topics": "inspection.topics",
    "recurrence": "inspection.recurrence",
    "accommodation": "inspection.accommodation",
    "deletion": "inspection.deletion",
    "verification": "protection.verification",
    "protection": "protection.protection",
    "examples": "protection.examples",
    "evasion": "protection.evasion",
}
_LIBRARIES = ("rplib", "numpy", "pandas", "scikit-learn", "torch", "transformers")


def execute(
    specs: Iterable[RunSpec],
    store: Store,
    tables: Mapping[str, pd.DataFrame] | None = None,
    keep_weights: bool = True,
) -> tuple[dict[RunSpec, Record], dict[str, str]]:
    """Make the records that are missing, in order.

    Returns the records, and the remedy for each corpus that could not be had: the runs that need it
    are skipped. A run that another process is making is left until last, and then waited for.
    """
    specs, tables, unavailable = list(specs), dict(tables or {}), {}
    for name in dict.fromkeys(name for spec in specs for name in spec.corpora):
        try:
            tables[name] = tables[name] if name in tables else corpora.load(name)
        except InputError as error:
            unavailable[name] = str(error)
    digests, groups = _digests(tables), defaultdict(list)
    for spec in specs:
        groups[spec.training].append(spec)

    queue = [(training, 0) for training in groups if set(training.corpora) <= set(tables)]
    for training, timeout in queue:
        name = record_name(training, digests)
        possible = [spec for spec in groups[training] if set(spec.corpora) <= set(tables)]
        try:
            with FileLock(cache("locks") / name, timeout=timeout):
                missing = [spec for spec in possible if not store.find(spec, digests)]
                checkpoints = cache("checkpoints") / name
                if missing:
                    log.info("Running %s", training)
                    _make(missing, store, tables, checkpoints)
                if not keep_weights and possible == groups[training]:
                    shutil.rmtree(checkpoints, ignore_errors=True)
        except Timeout:
            log.info("Another process is running %s", training)
            queue.append((training, -1))
    found = {s: store.find(s, digests) for s in specs if set(s.corpora) <= set(tables)}
    return {spec: record for spec, record in found.items() if record}, unavailable


def _make(
    specs: list[RunSpec], store: Store, tables: Mapping[str, pd.DataFrame], checkpoints: Path
) -> None:
    """Train once, then write the record of each spec as soon as it is scored."""

    def save(spec: RunSpec, table: pd.DataFrame, began: float, facts: dict[str, Any]) -> None:
        store.save(spec, _digests(tables), table, _facts(began) | facts)

    training = specs[0].training
    if training.kind != "predictions":
        module, _, function = KINDS[training.kind].rpartition(".")
        for spec in specs:
            began, run = time.monotonic(), Run(spec, spec.corpus, tables[spec.corpus], tables)
            save(spec, getattr(import_module(f"rplib.runs.{module}"), function)(run), began, {})
        return
    for abandoned in checkpoints.glob(".partial-*"):
        shutil.rmtree(abandoned)
    run, began = (
        Run(training, training.corpus, tables[training.corpus], tables),
        time.monotonic(),
    )
    if training in specs:
        predictions, model, report = run.cross_fit(checkpoints)
        # A resumed training counts time that passed before this process began.
        save(
            training, predictions, min(began + report["training_seconds"], time.monotonic()), report
        )
    else:
        model, report = run.fit(run.splits[0], checkpoints)
    for name in "curve", "training_messages", "checks":
        report.pop(name, None)
    for spec in specs:
        if spec.scored_on:
            began = time.monotonic()
            save(spec, run.on(spec.scored_on).transfer(model), began, report)


def _digests(tables: Mapping[str, pd.DataFrame]) -> dict[str, str]:
    return {name: table.attrs["digest"] for name, table in tables.items()}


def _facts(began: float) -> dict[str, Any]:
    return {
        "scoring_seconds": round(time.monotonic() - began, 1),
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        **environment(),
    }


@memoised
def environment() -> dict[str, Any]:
    """Name the libraries and the processor."""
    from archspec.cpu import brand_string

    return {
        "versions": {"python": platform.python_version(), **{n: version(n) for n in _LIBRARIES}},
        "cpu": brand_string() or platform.machine(),
        "cores": os.cpu_count(),
    }
