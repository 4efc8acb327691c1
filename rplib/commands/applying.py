"""Commands that save a model, and that apply one to new messages."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rplib.commands.marked import Explanation, Protection
from rplib.commands.studying import prepare
from rplib.errors import InputError, unknown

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
    """Train on a whole corpus, with classes and cells weighted alike, and save it as ``out``.

    The ``target`` by default is a recipient's before an author's, and gender before the rest.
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
    run = Run(spec, name, table)
    checkpoints = cache("checkpoints") / record_name(spec, {name: table.attrs["digest"]})
    profiler, _ = run.fit(run.splits[0], checkpoints)
    if out:
        saving.save(profiler, Path(out))
    shutil.rmtree(checkpoints, ignore_errors=True)
    return profiler


def predict(
    model: str | Path | Profiler,
    file: Source,
    out: str | Path | None = None,
    columns: Columns = None,
) -> dict[str, Any]:
    """Profile each message of a table and, if the table says whose they are, each person.

    Returns the frames ``by_message`` and ``by_person``, and the ``files`` written: ``out``, and
    beside it one whose name ends in ``-by-person``.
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
    return {"by_message": frames[0], "by_person": by_person, "files": paths[: len(frames)]}


def explain(model: str | Path | Profiler, text: str, target: str | None = None) -> Explanation:
    """Weigh each word's part in a model's answer. Print the result, or show it in a notebook.

    A fine-tuned encoder is explained by integrated gradients, and any other model by deletion.
    """
    from rplib.models import evidence, recipe, saving
    from rplib.models.identifiers import WORD

    if not WORD.search(text) or len(text) > MAX_EXPLAINED:
        raise InputError(f"Give a text with some words, of at most {MAX_EXPLAINED:,} characters.")
    profiler = saving.load(model)
    if (target := target or next(iter(profiler.heads_))) not in profiler.heads_:
        raise unknown("target", target, profiler.heads_)
    tuned = recipe(profiler.model)["family"] == "fine-tuned"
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
    similarity: float = 0.85,
    using: str | None = None,
    seed: int = 0,
    columns: Columns = None,
) -> Protection:
    """Rewrite the English messages of a table against a model, and measure what risk is left.

    The result lists the ``changes`` and the ``risk``, and its ``table`` is what ``out`` holds.
    """
    import joblib
    import pandas as pd

    from rplib import rewriting
    from rplib.analysis.protection import remaining_risk
    from rplib.corpora import sheets, user
    from rplib.files import cache
    from rplib.models import saving

    if out:
        _check_output(Path(out), model, file)
    cells = user.read_cells(file, columns)
    named = user.renamed(cells, columns)
    rows = user.read_table(named[["text"]]).index
    before = pd.Series(
        {n: t for n, t in named["text"][rows].items() if isinstance(t, str)}, dtype=object
    )
    profiler, how = saving.load(model), (method, similarity, using, seed)
    lean = rewriting.lean_of(profiler)
    progress = cache("rewriting") / joblib.hash([profiler, how, before.tolist()])
    after = pd.Series(rewriting.rewrite(before, lean, *how, progress), before.index, object)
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
