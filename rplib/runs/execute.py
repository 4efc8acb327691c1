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
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from rplib import corpora
from rplib.errors import InputError
from rplib.files import cache
from rplib.runs.experiment import Design
from rplib.runs.records import Record, Store
from rplib.runs.spec import RunSpec, fingerprint
from rplib.runs.statistics import statistics

log = logging.getLogger("rplib")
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
    digests = {name: table.attrs["digest"] for name, table in tables.items()}
    groups = defaultdict(list)
    for spec in specs:
        groups[spec.training].append(spec)

    queue = [(training, 0) for training in groups if training.corpus in tables]
    for training, timeout in queue:
        name = f"{training.key}-{fingerprint({training.corpus: digests[training.corpus]})}"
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
    training = specs[0].training
    digests = {name: table.attrs["digest"] for name, table in tables.items()}
    design = Design(training, training.corpus, tables[training.corpus])
    if training.kind == "statistics":
        began = time.monotonic()
        store.save(training, digests, statistics(design, tables[training.corpus]), _facts(began))
        return
    for abandoned in checkpoints.glob(".partial-*"):
        shutil.rmtree(abandoned)
    splits = design.splits if training in specs else design.splits[:1]
    fitted = [design.fit(split, checkpoints) for split in splits]
    model, report = fitted[0]
    report["training_seconds"] = round(sum(each["training_seconds"] for _, each in fitted), 1)

    for spec in sorted(specs, key=lambda spec: spec.scored_on is not None):
        began = time.monotonic()
        if spec.scored_on:
            elsewhere = Design(spec, spec.scored_on, tables[spec.scored_on])
            predictions = elsewhere.transfer(model)
            facts = {name: value for name, value in report.items() if name != "curve"}
        else:
            predictions = design.predictions([each for each, _ in fitted])
            facts = report | {"training_messages": [len(split.train) for split in splits]}
        store.save(spec, digests, predictions, _facts(began) | facts)


def _facts(began: float) -> dict[str, Any]:
    return {
        "scoring_seconds": round(time.monotonic() - began, 1),
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        **environment(),
    }


@memoised
def environment() -> dict[str, Any]:
    """Name the libraries and the processor."""
    from cpuinfo import get_cpu_info

    return {
        "versions": {"python": platform.python_version(), **{n: version(n) for n in _LIBRARIES}},
        "cpu": get_cpu_info().get("brand_raw", platform.machine()),
        "cores": os.cpu_count(),
    }
