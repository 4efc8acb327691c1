"""Say how long fine-tuning will take here, by timing a few steps."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from rplib import corpora, models
from rplib.errors import InputError
from rplib.runs.run import Run
from rplib.runs.spec import RunSpec


def forecast(specs: Iterable[RunSpec], steps: int = 30) -> pd.DataFrame:
    """Return the minutes of fine-tuning that specs need, by corpus and model.

    Scoring is not counted. A corpus that cannot be had has no estimate.
    """
    trainings = dict.fromkeys(spec.training for spec in specs if spec.family == "fine-tuned")
    alike = pd.Series([replace(spec, seed=0, train_seed=0) for spec in trainings], dtype=object)
    rows = [
        (spec.corpus, spec.model, runs, runs * _seconds(spec, steps) / 60)
        for spec, runs in alike.value_counts(sort=False).items()
        if isinstance(spec, RunSpec)
    ]
    return pd.DataFrame(rows, columns=["corpus", "model", "runs", "minutes"])


def _seconds(spec: RunSpec, steps: int) -> float:
    try:
        run = Run(spec, spec.corpus, corpora.load(spec.corpus))
    except InputError:
        return float("nan")
    train = run.messages.iloc[run.splits[0].train]
    model = models.build(spec.model, **dict(spec.hyperparameters))
    few = train.sample(min(steps * model.batch_size, len(train)), random_state=0)
    passes_over_few = model.epochs * len(train) / len(few)
    # The first epoch pays once for kernels and graphs, which would be most of so short a time.
    model.set_params(epochs=2).fit(few["text"], few[spec.target])
    return float(model.epoch_seconds_[1] * passes_over_few)
