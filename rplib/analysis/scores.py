"""Tables of scores over corpora, models and seeds."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rplib.analysis import controls
from rplib.analysis.comparisons import balanced_accuracy
from rplib.analysis.intervals import Estimate
from rplib.analysis.metrics import METRICS, averaged, metrics
from rplib.corpora.table import role_of
from rplib.errors import InputError, check_name
from rplib.models import look_up
from rplib.protocols import PROTOCOLS
from rplib.runs.calibrating import calibrated, pooled
from rplib.runs.records import Record
from rplib.runs.results import Results, rank
from rplib.runs.spec import RunSpec

Measure = Callable[[Record], dict[str, Estimate]]


def cell_role(spec: RunSpec) -> str | None:
    """Return the role profiled, if the spec's protocol scores by cell."""
    return None if PROTOCOLS[spec.protocol].undersample else role_of(spec.target)


def message_metrics(record: Record, names: Iterable[str] = METRICS) -> dict[str, Estimate]:
    """Score a record's test messages as its protocol prescribes. Each metric is worked out once."""
    names, known = list(names), _scored(record.folder, record.manifest["sha256"])
    if new := [name for name in names if name not in known]:
        known |= metrics(_classified(record), cell_role(record.spec), new)
    return {name: known[name] for name in names}


@lru_cache(maxsize=2048)
def _scored(folder: Path, sha256: str) -> dict[str, Estimate]:
    """Return the place for a record's metrics. A record as the key would keep its table alive."""
    return {}


def person_metrics(record: Record) -> dict[str, Estimate]:
    """Score a record's test people, each on all their messages."""
    return of_people(_classified(record), record.spec)


def of_people(
    predictions: pd.DataFrame, spec: RunSpec, balanced: Estimate | None = None
) -> dict[str, Estimate]:
    """Score the people in a spec's predictions, given ``balanced`` accuracy by cell if known."""
    role = role_of(spec.target)
    if not PROTOCOLS[spec.protocol].guarded or not look_up(spec.model).reads_text:
        scored = metrics(averaged(predictions, [role, "label"]))
        if cell_role(spec):
            pools = averaged(predictions, list(predictions.filter([role, "label", "other"])))
            scored["balanced_accuracy"] = balanced_accuracy(pools, role)
        return scored
    scored = metrics(calibrated(pooled(predictions, role, []), role))
    return scored | {"balanced_accuracy": balanced or controls.by_person(predictions, role)}


def _classified(record: Record) -> pd.DataFrame:
    predictions = record.predictions()
    if record.spec.kind != "predictions" or "label" not in predictions:
        raise InputError(
            f"These metrics need predicted classes, and there are none in {record.spec}."
        )
    return predictions


def over_seeds(estimates: Sequence[Estimate]) -> dict[str, Any]:
    """Return a table row: the mean with its interval, and the spread of the estimates."""
    spread = np.std([each.value for each in estimates], ddof=1) if len(estimates) > 1 else np.nan
    return Estimate.mean(estimates).as_dict() | {"sd": spread, "seeds": len(estimates)}


def summarise(
    results: Results,
    measure: Measure,
    names: Iterable[str],
    by: Iterable[str],
    choices: Sequence[str],
) -> pd.DataFrame:
    """Average a measure over the seeds of each group. A group with no record has no estimate.

    ``names`` are the wanted ones among the ``choices`` that the measure can give.
    """
    by, names, rows = list(by), list(names), []
    for name in names:
        check_name("metric", name, choices)
    for key, group in results.grouped(by).items():
        measured = [measure(record) for record in group.of_one_task().records]
        for name in names:
            labels = dict(zip(by, key, strict=True)) | {"metric": name}
            rows.append(labels | over_seeds([each[name] for each in measured if name in each]))
    return pd.DataFrame(rows, columns=[*by, "metric", *over_seeds([])])


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    """Sort by corpus and model as the book does, and otherwise keep the order."""
    keys = [name for name in ("corpus", "model") if name in table]
    return table.sort_values(keys, key=lambda c: c.map(rank), kind="stable", ignore_index=True)


def scores(
    results: Results,
    names: Iterable[str] = ("balanced_accuracy",),
    by: Iterable[str] = ("corpus", "model"),
    people: bool = False,
) -> pd.DataFrame:
    """Tabulate some metrics, as means over seeds.

    Parameters
    ----------
    results
        The runs. Those in one row must be of one task.
    names
        Any of ``balanced_accuracy``, ``accuracy``, ``f1``, ``precision``, ``recall`` and ``auc``.
    by
        The fields that make a row.
    people
        Score each person on all their messages, in place of each message.

    Returns
    -------
    pandas.DataFrame
        The ``estimate`` with the ``low`` and ``high`` ends of its 95% interval, its ``sd`` over
        seeds, and the number of ``seeds``. With none, the row was not run.

    Examples
    --------
    >>> from rplib.runs.experiment import Experiment
    >>> scores(Results.of(Experiment("simulated").record()))["estimate"].round(1).tolist()
    [0.6]
    """
    names = list(names)
    measure: Measure = person_metrics if people else partial(message_metrics, names=names)
    return summarise(results, measure, names, by, METRICS)


def score(results: Results, name: str = "balanced_accuracy") -> Estimate:
    """Return one metric's mean over all the records."""
    check_name("metric", name, METRICS)
    return Estimate.mean(message_metrics(record, [name])[name] for record in results.records)


def difference(
    first: Results,
    second: Results,
    measure: Measure | None = None,
    name: str = "balanced_accuracy",
) -> Estimate:
    """Return the first's score less the second's, paired over the splits that both have."""
    measure = measure or partial(message_metrics, names=[name])
    ours, theirs = _by_seed(first), _by_seed(second)
    pairs = [(ours[seed], theirs[seed]) for seed in ours if seed in theirs]
    return Estimate.mean(measure(a)[name] - measure(b)[name] for a, b in pairs)


def _by_seed(results: Results) -> dict[int, Record]:
    records = results.of_one_task().records
    by_seed = {record.spec.seed: record for record in records}
    if len(by_seed) < len(records):
        raise InputError(
            "A side of a difference has several runs of one seed. Choose one model and "
            "corpus, or group by them."
        )
    return by_seed


def contrast(
    first: Results, second: Results, by: Sequence[str] = ("corpus",), each: Sequence[str] = ()
) -> pd.DataFrame:
    """Tabulate the first side's balanced accuracy less the second's, in the groups both have.

    Parameters
    ----------
    first, second
        The two sides.
    by
        The fields that the sides must share.
    each
        Fields that divide the first side further.

    Returns
    -------
    pandas.DataFrame
        The ``estimate``, ``low`` and ``high`` of each paired difference.

    Examples
    --------
    >>> from rplib.runs.experiment import Experiment
    >>> ours, guess = (Experiment("simulated", model=m).record() for m in ("tfidf", "chance"))
    >>> bool(contrast(Results.of(ours), Results.of(guess))["low"].item() > 0)
    True
    """
    others, rows = second.grouped(by), []
    for key, group in first.grouped([*by, *each]).items():
        if key[: len(by)] in others:
            rows.append([*key, *difference(group, others[key[: len(by)]]).as_dict().values()])
    return pd.DataFrame(rows, columns=[*by, *each, *Estimate().as_dict()])


def tabulate(
    results: Results,
    analyse: Callable[[Record], pd.DataFrame],
    by: Sequence[str] = ("corpus", "model"),
    columns: Iterable[str] = (),
) -> pd.DataFrame:
    """Stack one table for each record, under its spec's fields. With none, ``columns`` remain."""
    tables = [
        pd.DataFrame([key], columns=list(by)).merge(analyse(record), "cross")
        for key, group in results.grouped(by).items()
        for record in group.records
    ]
    nothing = pd.DataFrame(columns=[*by, *columns, *Estimate().as_dict()])
    return pd.concat(tables, ignore_index=True) if tables else nothing


def transfer(results: Results) -> pd.DataFrame:
    """Return the balanced accuracy of each model trained on ``corpus`` and ``scored_on`` each.

    Parameters
    ----------
    results
        Runs at home, and runs that are scored on other corpora.

    Returns
    -------
    pandas.DataFrame
        As from :func:`scores`. At home, ``scored_on`` is the corpus itself.

    Examples
    --------
    >>> from rplib.runs.experiment import Experiment
    >>> abroad = Experiment("simulated", scored_on="simulated-films").record()
    >>> transfer(Results.of(abroad))["scored_on"].tolist()
    ['simulated-films']
    """
    table = scores(results, by=["model", "corpus", "scored_on"])
    return table.assign(scored_on=table["scored_on"].fillna(table["corpus"]))
