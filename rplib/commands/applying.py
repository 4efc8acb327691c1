"""Commands that save a model, and that apply one to new messages."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rplib.commands.marked import Explanation, Protection
from rplib.commands.results import Predictions
from rplib.commands.studying import prepare
from rplib.defaults import SIMILARITY
from rplib.errors import InputError, check_name

if TYPE_CHECKING:
    import pandas as pd

    from rplib.corpora.user import Columns, Source
    from rplib.models.profiler import Profiler

MAX_EXPLAINED = 10_000


def train(
    corpus: Source,
    out: str | Path | None = None,
    target: str | None = None,
    model: str = "tfidf",
    seed: int = 0,
    columns: Columns = None,
    **hyperparameters: Any,
) -> Profiler:
    """Train a model on a whole corpus, and save it.

    Classes and cells are weighted alike. Nobody is held out, so use ``evaluate`` for a score.

    Parameters
    ----------
    corpus
        A built-in name such as ``simulated`` or ``mdc``, or your own message table: a file, a
        ConvoKit folder or, in Python, a data frame.
    out
        The file for the model.
    target
        The attribute. By default a recipient's before an author's, and gender before the rest.
    model
        Such as ``tfidf``, ``minilm``, ``bert:probe``, or a name on the Hugging Face Hub.
    seed
        Of every random choice.
    columns
        The names that your table has for ours, as in ``{"text": "body"}``.
    **hyperparameters
        Changes to the model's recipe, such as ``epochs=2``.

    Returns
    -------
    Profiler
        The model, which the other calls take in place of a file.

    Examples
    --------
    >>> list(train("planted").profile(["yes sir"]))
    ['recipient_gender']
    """
    from rplib.files import cache
    from rplib.models import saving
    from rplib.runs.records import record_name
    from rplib.runs.run import Run
    from rplib.runs.spec import RunSpec

    if out:
        saving.check_writable(Path(out))
    name, table, target = prepare(corpus, columns, target)
    spec = RunSpec(name, target, "everyone", model, seed, None, tuple(hyperparameters.items()))
    run = Run(spec, table)
    checkpoints = cache("checkpoints") / record_name(spec, {name: table.attrs["digest"]})
    profiler = run.for_use(checkpoints)
    if out:
        saving.save(profiler, Path(out))
    shutil.rmtree(checkpoints, ignore_errors=True)
    return profiler


def predict(
    model: str | Path | Profiler,
    file: Source,
    out: str | Path | None = None,
    columns: Columns = None,
) -> Predictions:
    """Profile each message of a table, and each person that it names.

    Parameters
    ----------
    model
        A file that ``rplib train`` saved or, in Python, what it returned.
    file
        A table with a ``text`` column: a file, a ConvoKit folder or, in Python, a data frame.
    out
        The file for the answers. Those by person go beside it, in a name with ``-by-person``.
    columns
        The names that your table has for ours, as in ``{"text": "body"}``.

    Returns
    -------
    Predictions
        The frames ``by_message`` and ``by_person``, and the ``files`` written.

    Examples
    --------
    >>> import pandas as pd
    >>> answers = predict(train("planted"), pd.DataFrame({"text": ["yes sir"]}))
    >>> answers.by_message["predicted_recipient_gender"].tolist()
    ['male']
    """
    from rplib.corpora import sheets, user
    from rplib.corpora.table import role_of
    from rplib.models import saving

    paths = [Path(out), Path(out).with_stem(f"{Path(out).stem}-by-person")] if out else []
    for path in paths:
        _check_output(path, model, file)
    profiler, cells = saving.load(model), user.read_cells(file, columns)
    role = role_of(next(iter(profiler.heads_)))
    named = user.renamed(cells, columns)
    table = user.read_table(named.loc[:, named.columns.isin(["text", role])]).dropna(subset="text")
    if table.empty:
        raise InputError("The table has no messages: its 'text' column is empty.")
    answers = {n: a.set_axis(table.index) for n, a in profiler.profile(table["text"]).items()}
    found = _columns(answers)
    frames = [cells.drop(columns=list(found), errors="ignore").assign(**found)]
    if role in table:
        means = {name: answer.groupby(table[role]).mean() for name, answer in answers.items()}
        sizes = table.groupby(role).size().to_frame("messages")
        frames.append(sizes.assign(**_columns(means)).reset_index())
    for frame, path in zip(frames, paths, strict=False):
        sheets.write(frame, path)
    by_person = frames[1] if role in table else None
    return Predictions(by_message=frames[0], by_person=by_person, files=paths[: len(frames)])


def explain(model: str | Path | Profiler, text: str, target: str | None = None) -> Explanation:
    """Highlight the evidence in one message.

    A fine-tuned encoder is explained by integrated gradients, and any other model by deletion.

    Parameters
    ----------
    model
        A file that ``rplib train`` saved or, in Python, what it returned.
    text
        The message.
    target
        Which attribute, for a model of several. By default the first.

    Returns
    -------
    Explanation
        The answer and each word's weight. Print it, or show it in a notebook.

    Examples
    --------
    >>> explain(train("planted"), "good morning, madam").predicted
    'female'
    """
    from rplib.models import evidence, look_up, saving
    from rplib.models.identifiers import WORD

    if not WORD.search(text) or len(text) > MAX_EXPLAINED:
        raise InputError(f"Give a text with some words, of at most {MAX_EXPLAINED:,} characters.")
    profiler = saving.load(model)
    target = target or next(iter(profiler.heads_))
    check_name("target", target, profiler.heads_)
    tuned = look_up(profiler.model).family == "fine-tuned"
    weights = (evidence.by_gradients if tuned else evidence.by_deletion)(profiler, text, target)
    answer: Any = profiler.profile([text])[target].iloc[0]
    numeric = target in profiler.numeric_
    return Explanation(
        text=text,
        target=target,
        predicted=float(answer) if numeric else str(answer.idxmax()),
        probability=None if numeric else float(answer.max()),
        method="integrated gradients" if tuned else "deletion",
        words=[
            {"word": word[0], "start": word.start(), "end": word.end(), "weight": float(weight)}
            for word, weight in zip(WORD.finditer(text), weights, strict=True)
        ],
    )


def protect(
    model: str | Path | Profiler,
    file: Source,
    out: str | Path | None = None,
    method: str = "ours",
    similarity: float = SIMILARITY,
    using: str | None = None,
    seed: int = 0,
    columns: Columns = None,
) -> Protection:
    """Rewrite a table's English messages against a model, and measure what risk is left.

    Parameters
    ----------
    model
        A file that ``rplib train`` saved or, in Python, what it returned.
    file
        A table with a ``text`` column: a file, a ConvoKit folder or, in Python, a data frame.
    out
        The file for the rewritten table.
    method
        How to rewrite.
    similarity
        The least similarity of meaning that our method keeps, from 0 to 1.
    using
        The model that paraphrases or translates, or ``OUT,BACK`` for two translators.
    seed
        Of every random choice.
    columns
        The names that your table has for ours, as in ``{"text": "body"}``.

    Returns
    -------
    Protection
        The ``changes`` and the ``risk``. Its ``table`` is what ``out`` holds.

    Examples
    --------
    >>> import pandas as pd
    >>> messages = pd.DataFrame({"text": ["Thank you, madam."]})
    >>> protect(train("planted"), messages, method="identifiers").table["text"].tolist()
    ['Thank you.']
    """
    import joblib
    import pandas as pd

    from rplib import rewriting
    from rplib.corpora import sheets, user
    from rplib.files import cache
    from rplib.models import saving
    from rplib.rewriting.risk import remaining_risk

    if out:
        _check_output(Path(out), model, file)
    cells = user.read_cells(file, columns)
    named = user.renamed(cells, columns)
    rows = user.read_table(named[["text"]]).index
    before = pd.Series(
        {n: t for n, t in named["text"][rows].items() if isinstance(t, str)}, dtype=object
    )
    profiler, how = saving.load(model), (method, similarity, using, seed)
    log_odds = rewriting.log_odds_of(profiler)
    progress = cache("rewriting") / joblib.hash([profiler, how, before.tolist()])
    after = pd.Series(rewriting.rewrite(before, log_odds, *how, progress), before.index, object)
    changed = before.index[before != after]

    table, place = cells.copy(), list(named).index("text")
    if len(changed):
        table.isetitem(place, table.iloc[:, place].astype(object).to_numpy())
        table.iloc[changed, place] = after[changed].to_numpy()
    if out:
        # What a CSV already held is passed on as it was. Only the messages are ours to vouch for.
        theirs = table.columns.delete(place) if "separator" in cells.attrs else []
        sheets.write(table, Path(out), verbatim=theirs)
    shutil.rmtree(progress, ignore_errors=True)
    result = Protection(
        method=method,
        messages=len(before),
        changed=len(changed),
        changes=[{"row": int(n) + 1, "before": before[n], "after": after[n]} for n in changed],
        risk=remaining_risk(profiler, named, before, after),
    )
    result.table = table
    return result


def _check_output(out: Path, *inputs: object) -> None:
    from rplib.corpora import sheets

    for source in (Path(each) for each in inputs if isinstance(each, str | Path)):
        same = out.exists() and source.exists() and out.samefile(source)
        if same or out.resolve().is_relative_to(source.resolve()):
            raise InputError(f"Writing {out} would overwrite the input. Choose another name.")
    sheets.check_writable(out)


def _columns(answers: dict[str, Any]) -> dict[str, pd.Series]:
    found = {}
    for name, answer in answers.items():
        found[f"predicted_{name}"] = answer.round(4) if answer.ndim == 1 else answer.idxmax(axis=1)
        for label, probability in answer.items() if answer.ndim == 2 else ():
            prefix = f"p_{name}_" if len(answers) > 1 else "p_"
            found[f"{prefix}{label}"] = probability.astype(float).round(4)
    return found
