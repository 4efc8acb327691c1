"""Commands that measure a corpus, and that build books."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rplib.commands.results import Description, Evaluation, Progress

if TYPE_CHECKING:
    import pandas as pd

    from rplib.corpora.user import Columns, Source


def describe(corpus: Source, columns: Columns = None) -> Description:
    """Count a corpus's messages, people and attribute values.

    Parameters
    ----------
    corpus
        A built-in name such as ``simulated`` or ``mdc``, or your own message table: a file, a
        ConvoKit folder or, in Python, a data frame.
    columns
        The names that your table has for ours, as in ``{"text": "body"}``.

    Returns
    -------
    Description

    Examples
    --------
    >>> describe("simulated").messages
    4800
    """
    from rplib import corpora
    from rplib.corpora.summary import summarise

    return Description(summarise(corpora.load(corpus, columns)))


def evaluate(
    corpus: Source,
    target: str = "recipient_gender",
    model: str = "tfidf",
    protocol: str = "strict",
    seed: int = 0,
    columns: Columns = None,
    **hyperparameters: Any,
) -> Evaluation:
    """Train a model, and score it on held-out people.

    A run that has a record is not repeated.

    Parameters
    ----------
    corpus
        A built-in name such as ``simulated`` or ``mdc``, or your own message table: a file, a
        ConvoKit folder or, in Python, a data frame.
    target
        The attribute, such as ``author_age``, or several with commas between them.
    model
        Such as ``tfidf``, ``minilm``, ``bert:probe``, or a name on the Hugging Face Hub.
    protocol
        ``strict`` for new work, or ``published`` to follow the paper.
    seed
        Of every random choice.
    columns
        The names that your table has for ours, as in ``{"text": "body"}``.
    **hyperparameters
        Changes to the model's recipe, such as ``epochs=2``.

    Returns
    -------
    Evaluation
        Each metric has an ``estimate``, and the ``low`` and ``high`` ends of its 95% interval.

    Examples
    --------
    >>> result = evaluate("simulated", target="author_gender")
    >>> round(result.balanced_accuracy.estimate, 1), result["test_people"] > 200
    (0.8, True)
    """
    from rplib.analysis.evaluation import evaluation
    from rplib.models import recipe
    from rplib.runs.experiment import Experiment

    recipe(model, hyperparameters)  # refuses the names that an experiment would take as its own
    experiment = Experiment(
        corpus, target, model, protocol, seed, columns=columns, **hyperparameters
    )
    return Evaluation.of(evaluation(experiment.record()))


def study(
    corpus: Source,
    out: str | Path,
    target: str | None = None,
    models: Iterable[str] = (),
    columns: Columns = None,
) -> Path:
    """Build a report on one attribute of a corpus.

    The report is a small book, which quotes no message and no id.

    Parameters
    ----------
    corpus
        A built-in name such as ``simulated`` or ``mdc``, or your own message table: a file, a
        ConvoKit folder or, in Python, a data frame.
    out
        The folder for the report.
    target
        The attribute. By default a recipient's before an author's, and gender before the rest.
    models
        Models to train besides the usual ones, such as ``minilm:probe``.
    columns
        The names that your table has for ours, as in ``{"text": "body"}``.

    Returns
    -------
    pathlib.Path
        The report's front page.

    Examples
    --------
    >>> study("planted", "report").name  # doctest: +SKIP
    'index.html'
    """
    from rplib import protocols
    from rplib.corpora.table import counterpart
    from rplib.publishing import builder
    from rplib.runs.execute import execute
    from rplib.runs.records import Store
    from rplib.studies import report

    builder.check_writable(Path(out))
    name, table, target = prepare(corpus, columns, target)
    ready, targets = protocols.targets(table, target)
    protocols.classes(ready, targets)
    extra = [models] if isinstance(models, str) else models
    specs = report.runs(name, targets[0], extra, counterpart(targets[0]) in ready)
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


def run(profile: str = "default", dry_run: bool = False, keep_weights: bool = True) -> Progress:
    """Make the records that a profile lacks.

    A training that was cut short goes on where it stopped.

    Parameters
    ----------
    profile
        The list of runs.
    dry_run
        Only list what is missing.
    keep_weights
        Keep a fine-tuned model in the cache once all its records exist.

    Returns
    -------
    Progress
        The specs that are ``recorded`` and ``missing`` afterwards, and under ``unavailable`` what
        to do about each corpus that could not be had.

    Examples
    --------
    >>> run("smoke", dry_run=True).unavailable
    {}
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
    return Progress(
        profile=profile,
        recorded=[spec.as_dict() for spec in specs if spec in results.found],
        missing=[spec.as_dict() for spec in results.missing],
        unavailable=unavailable,
    )


def book(profile: str = "default", out: str | Path = "_build/html") -> Path:
    """Execute the notebooks, and build the book.

    Only ``smoke`` trains what it lacks. Elsewhere a missing record shows as "not run".

    Parameters
    ----------
    profile
        The list of runs whose records the book shows.
    out
        The folder for its pages.

    Returns
    -------
    pathlib.Path
        The book's front page.

    Examples
    --------
    >>> book("smoke", out="_build/smoke").name  # doctest: +SKIP
    'index.html'
    """
    from rplib.publishing import builder

    run(profile, dry_run=profile != "smoke")
    return builder.build(profile, Path(out))
