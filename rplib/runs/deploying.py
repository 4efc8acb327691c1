"""Make a model that is fit to be used on new people."""

import logging
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from rplib import protocols
from rplib.corpora.table import role_of
from rplib.errors import InputError
from rplib.models.counts import read_once
from rplib.models.profiler import Profiler
from rplib.runs import calibrating
from rplib.runs.run import Run

_ENOUGH = 200  # people, to calibrate on


def for_use(run: Run, checkpoints: Path | None = None) -> Profiler:
    """Train on every message, and calibrate by how a model of most people does on the rest."""
    [everyone] = run.splits
    tests = _tests(run) if run.calibrates else []

    def trained(split: protocols.Split) -> Any:
        model, _ = run.fit(split, checkpoints)
        return model if split is everyone else run.predict(model, split, 0)

    with read_once(run.inputs[run.messages.index], run.reading):
        *answers, model = run.each(trained, [*tests, everyone])
    held_out = run.to_calibrate(pd.concat(answers, ignore_index=True)) if answers else {}
    role, calibrations = role_of(run.spec.target), {}
    for name, rows in held_out.items():
        by_message = calibrating.fitted(rows, role)
        people = calibrating.pooled(calibrating.applied(by_message, rows), role, [])
        by_person = calibrating.fitted(people, role)
        calibrations[name] = {"message": asdict(by_message), "person": asdict(by_person)}
    model.calibrations_, model.hidden_ = calibrations, run.spec.mask
    return model


def _tests(run: Run) -> list[protocols.Split]:
    """Return as many folds as calibration needs."""
    strict, role = protocols.PROTOCOLS["strict"], role_of(run.spec.target)
    try:
        splits = protocols.split(run.messages, run.targets[0], strict, run.spec.seed)
    except InputError as error:
        logging.getLogger("rplib").warning("The model will not be calibrated. %s", error)
        return []
    folds = math.ceil(len(splits) * _ENOUGH / run.messages[role].nunique())
    return splits[: 1 if run.spec.family == "fine-tuned" else folds]
