"""Train, predict and score in the formats of PAN 2015, from folders or zips."""

from __future__ import annotations

from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from rplib.commands.results import PanScores
from rplib.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from rplib.models.profiler import Profiler


def train(
    source: str | Path,
    out: str | Path | None = None,
    system: str = "ours",
    seed: int = 0,
    **hyperparameters: Any,
) -> Profiler:
    """Train a system on one language's authors, and save it.

    Parameters
    ----------
    source
        A folder or zip with one XML file for each author, and ``truth.txt``.
    out
        The file for the model.
    system
        Any model, such as ``ours:light``, ``content-words`` or ``caps``.
    seed
        Of every random choice.
    **hyperparameters
        Changes to the system's recipe, such as ``trees=500``.

    Returns
    -------
    Profiler
        The model, which :func:`predict` takes in place of a file.

    Examples
    --------
    >>> train("english-training", out="english.rplib")  # doctest: +SKIP
    """
    from rplib import models, protocols
    from rplib.authors import formats
    from rplib.files import destination
    from rplib.models import saving
    from rplib.models.counts import read_once
    from rplib.models.profiler import Profiler

    if out is not None:
        saving.check_writable(destination(out))
    models.recipe(system, hyperparameters)
    labels = formats.read(Path(source)).groupby("author").first().filter(like="author_")
    texts, language = _authors(Path(source))
    for name in labels.filter(["author_gender", "author_age"]):
        protocols.labelled(labels, str(name))
    numbers = labels.filter([f"author_{trait}" for trait in formats.TRAITS]).astype(float)
    profiler = Profiler(
        system, seed, None, **models.in_language(system, language) | hyperparameters
    )
    with read_once(texts):
        profiler.fit(texts, dict(labels.assign(**dict(numbers)).loc[texts.index]))
    profiler.language_ = language
    if out:
        saving.save(profiler, Path(out))
    return profiler


def predict(
    model: str | Path | Profiler, source: str | Path, out: str | Path | None = None
) -> pd.DataFrame:
    """Profile each author, and write an answer file for each.

    Parameters
    ----------
    model
        A file that ``rplib pan train`` saved or, in Python, what it returned.
    source
        A folder or zip with one XML file for each author.
    out
        The folder for the answers.

    Returns
    -------
    pandas.DataFrame
        A row of answers for each author.

    Examples
    --------
    >>> predict("english.rplib", "english-test", out="answers")  # doctest: +SKIP
    """
    from xml.etree.ElementTree import Element, tostring

    import pandas as pd

    from rplib.authors import formats
    from rplib.files import atomic, destination
    from rplib.models import saving

    texts, language = _authors(Path(source))
    if out is not None:
        _check_answers_folder(destination(out), Path(source))
    profiler = saving.load(model)
    if "author_gender" not in profiler.heads_:
        raise InputError("That model does not profile authors. Make one with `rplib pan train`.")
    if (trained := profiler.language_ or language) != language:
        raise InputError(f"The model was trained on {trained!r}, and {source} is in {language!r}.")
    answers = pd.DataFrame(
        {"type": "twitter", "lang": language, "age_group": formats.NO_AGE}, texts.index
    )
    for name, answer in profiler.profile(texts).items():
        field = "age_group" if name == "author_age" else name.removeprefix("author_")
        answers[field] = (answer.round(4) if answer.ndim == 1 else answer.idxmax(axis=1)).to_numpy()
    for author, row in answers.astype(str).iterrows() if out else ():
        with atomic(Path(str(out), f"{author}.xml")) as draft:
            element = Element("author", id=str(author), **dict(row))
            draft.write_bytes(tostring(element, encoding="utf-8") + b"\n")
    return answers


def score(truth: str | Path, answers: str | Path) -> PanScores:
    """Score answers as PAN 2015 did.

    Parameters
    ----------
    truth
        A truth file, or a folder or zip that holds one.
    answers
        A folder or zip of answer files.

    Returns
    -------
    PanScores
        Accuracy on ``gender``, ``age`` and both (``joint``), mean ``rmse``, and ``global``.

    Examples
    --------
    >>> score("english-test/truth.txt", "answers")["global"]  # doctest: +SKIP
    """
    import pandas as pd

    from rplib.authors import formats
    from rplib.authors.scoring import pan_scores

    labels, rows = formats.labels(Path(truth)), {}
    traits = [trait for trait in formats.TRAITS if trait in labels]
    needed = ["gender", "age_group", *traits] if "age" in labels else ["gender", *traits]
    for stem, element in formats.elements(Path(answers)):
        where, author = f"The answer {stem}.xml", element.get("id", stem).strip("{}")
        if author in rows:
            raise InputError(f"{where} is a second one for the author {author}.")
        for name in needed:
            if name not in element.attrib:
                raise InputError(f"{where} has no {name}. Give the folder of answers.")
        fields = (element.get(name, "").strip() for name in ("gender", "age_group", *traits))
        rows[author] = formats.profile(where, *fields)
    for author in labels.index.difference(pd.Index(rows)):
        raise InputError(f"{PurePath(answers)} has no answer for the author {author}.")
    given = pd.DataFrame.from_dict(rows, orient="index").loc[labels.index]
    scores = pan_scores(labels, given, pd.DataFrame(index=labels.index))
    return PanScores(authors=len(labels), **{name: each.value for name, each in scores.items()})


def _authors(source: Path) -> tuple[pd.Series, str]:
    """Return all that each author wrote, a document to a line, and their one language."""
    from rplib.authors import formats

    documents = formats.documents(source)
    if len(languages := sorted(set(documents["language"]))) > 1:
        raise InputError(f"{source} mixes {' and '.join(languages)}. Give one language at a time.")
    texts = documents.groupby("author")["text"].agg(lambda each: "\n".join(filter(None, each)))
    if not texts.str.len().any():
        raise InputError(f"No file in {source} has a <document> with any text.")
    return texts, languages[0]


def _check_answers_folder(out: Path, source: Path) -> None:
    """Answers have the same names as the authors' own files, and must never replace them."""
    documents = any(b"<document" in path.read_bytes() for path in out.glob("*.xml"))
    if documents or out.is_file() or out.resolve().is_relative_to(source.resolve()):
        raise InputError(f"Answers in {out} would overwrite or mix with data. Name a new folder.")
