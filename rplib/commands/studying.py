"""Commands that measure a corpus, and that build books."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from rplib.corpora.user import Columns, Source


def describe(corpus: Source, columns: Columns = None) -> dict[str, Any]:
    """Count a corpus's messages, people and attribute values.

    ``corpus`` is a built-in name, a file, a ConvoKit folder or a data frame. ``columns`` maps the
    message table's names to its own, as in ``{"text": "body"}``.

    >>> describe("simulated")["messages"]
    4800
    """
    from rplib import corpora
    from rplib.corpora.summary import summarise

    return summarise(corpora.load(corpus, columns))


def evaluate(
    corpus: Source,
    target: str = "recipient_gender",
    model: str = "tfidf",
    protocol: str = "strict",
    seed: int = 0,
    columns: Columns = None,
    **hyperparameters: Any,
) -> dict[str, Any]:
    """Train a model, and score it on held-out people. A run that has a record is not repeated.

    Each metric has an ``estimate``, and the ``low`` and ``high`` ends of its 95% interval.
    """
    from rplib.analysis.scores import report
    from rplib.models import recipe
    from rplib.runs.experiment import Experiment

    recipe(model, hyperparameters)
    experiment = Experiment(
        corpus, target, model, protocol, seed, columns=columns, **hyperparameters
    )
    return report(experiment.record())


def study(
    corpus: Source,
    out: str | Path,
    target: str | None = None,
    models: Iterable[str] = (),
    columns: Columns = None,
) -> Path:
    """Analyse one attribute of a corpus, build a book of the results, and return its front page.

    ``models`` are trained besides the usual ones. The book quotes no message and no id.
    """
    from rplib import builder, protocols
    from rplib.corpora.table import counterpart
    from rplib.runs import profiles
    from rplib.runs.execute import execute
    from rplib.runs.records import Store

    builder.check_writable(Path(out))
    name, table, target = prepare(corpus, columns, target)
    ready, targets = protocols.targets(table, target)
    protocols.classes(ready, targets)
    extra = [models] if isinstance(models, str) else models
    specs = profiles.study(name, targets[0], extra, counterpart(targets[0]) in ready)
    found, _ = execute(specs, Store.open(), {name: table})
    return builder.build_report([record.folder for record in found.values()], Path(out))


def prepare(corpus: Source, columns: Columns, target: str | None) -> tuple[str, pd.DataFrame, str]:
    """Return a corpus's name in records, its table, and the target that was given or is implied."""
    from rplib import corpora
    from rplib.corpora.sheets import column_name
    from rplib.corpora.table import attributes

    table = corpora.load(corpus, columns)
    likeliest = sorted(attributes(table), key=lambda n: (n[0] != "r", not n.endswith("_gender")))
    target = column_name(target) if target else next(iter(likeliest), "recipient_gender")
    return corpora.name_of(corpus), table, target


def run(
    profile: str = "default", dry_run: bool = False, keep_weights: bool = True
) -> dict[str, Any]:
    """Make the records that a profile lacks, resuming any training that was cut short.

    Returns the specs that are ``recorded`` and ``missing`` afterwards, and under ``unavailable``
    what to do about each corpus that could not be had. Without ``keep_weights``, a model is deleted
    from the cache once all its records exist.
    """
    from rplib.runs import profiles
    from rplib.runs.records import Store
    from rplib.runs.results import Results

    specs, store = profiles.profile(profile), Store.open(committed=profile == "default")
    results = Results.load(specs, store)
    unavailable: dict[str, str] = {}
    if results.missing and not dry_run:
        from rplib.runs.execute import execute

        # A corpus that gets downloaded may be another version than the one on record.
        needed = {name for spec in results.missing for name in spec.corpora}
        affected = [spec for spec in specs if needed.issuperset(spec.corpora)]
        _, unavailable = execute(affected, store, keep_weights=keep_weights)
        results = Results.load(specs, store)
    return {
        "profile": profile,
        "recorded": [spec.as_dict() for spec in specs if spec in results.found],
        "missing": [spec.as_dict() for spec in results.missing],
        "unavailable": unavailable,
    }


def book(profile: str = "default", out: str | Path = "_build/html") -> Path:
    """Execute the notebooks on a profile's records, build the book, and return its front page.

    Only ``smoke`` trains what it lacks. Elsewhere a missing record shows as "not run".
    """
    from rplib import builder

    run(profile, dry_run=profile != "smoke")
    return builder.build(profile, Path(out))
