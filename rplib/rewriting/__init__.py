"""Rewrite English messages so that they say less about their author or recipient."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from tqdm import tqdm

from rplib.defaults import SIMILARITY
from rplib.errors import InputError, check_name, check_seed
from rplib.files import DAMAGED, atomic
from rplib.models.profiler import Profiler
from rplib.rewriting.edits import facts
from rplib.rewriting.guided import LogOdds
from rplib.rewriting.methods import METHODS, Job

# Each word's evidence costs a reading of its whole passage, so a long message is taken in parts.
_PASSAGE = re.compile(r".{1,8000}\Z|.{4000,8000}[.!?\n]\s|.{4000,8000}\s|.{1,8000}", re.S)
_BLOCK_CHARACTERS = 60_000


def log_odds_of(profiler: Profiler) -> LogOdds:
    """Measure how far a profiler's answers are from even odds.

    Parameters
    ----------
    profiler
        A model with at least one attribute that has classes.

    Returns
    -------
    callable
        From texts to a row of log-odds for each, which is zero for a text that says nothing.

    Examples
    --------
    >>> import rplib
    >>> log_odds_of(rplib.train("planted"))(["Yes, sir."]).shape
    (1, 2)
    """
    if len(profiler.numeric_) == len(profiler.heads_):
        raise InputError("Protection needs a model of classes, and this one estimates numbers.")

    def log_odds(texts: list[str]) -> np.ndarray:
        answers = [each for each in profiler.profile(texts).values() if each.ndim == 2]
        logs = [np.log(each.to_numpy(float).clip(1e-9)) for each in answers]
        # With two classes, the length of a row is then the size of the log-odds.
        return np.sqrt(2) * np.hstack([each - each.mean(axis=1, keepdims=True) for each in logs])

    return log_odds


def rewrite(
    texts: Iterable[str],
    lean: LogOdds,
    method: str = "ours",
    similarity: float = SIMILARITY,
    using: str | None = None,
    seed: int = 0,
    folder: Path | None = None,
) -> list[str]:
    """Rewrite texts. One whose negations or numbers would change is left as it is.

    Parameters
    ----------
    texts
        Messages in English.
    lean
        A function from texts to a row of log-odds for each, such as :func:`log_odds_of` returns.
    method, similarity, using, seed
        As in :func:`rplib.protect`.
    folder
        Where finished blocks are kept, so that the same call resumes from them.

    Returns
    -------
    list of str

    Examples
    --------
    >>> import rplib
    >>> rewrite(["Yes, sir."], log_odds_of(rplib.train("planted")), "identifiers")
    ['Yes.']
    """
    check_name("method", method, METHODS)
    check_seed(seed)
    if not 0 <= similarity <= 1:
        raise InputError(f"The similarity to keep is from 0 to 1, not {similarity}.")
    passages = [_PASSAGE.findall(text) for text in texts]
    distinct = pd.Series([p for each in passages for p in each if p.strip()], dtype=object)
    distinct = distinct.drop_duplicates()
    done: dict[str, str] = {}
    blocks = distinct.groupby(distinct.map(len).cumsum() // _BLOCK_CHARACTERS)
    for number, block in tqdm(blocks, "Rewriting", delay=5, mininterval=5, leave=False):
        old = block.tolist()
        kept = folder / f"{joblib.hash(old)}.json" if folder else None
        new = []
        with suppress(*DAMAGED):
            new = list(json.loads(kept.read_bytes())) if kept else []
        if len(new) != len(old):
            rng = np.random.default_rng([seed, hash(number)])
            new = METHODS[method].rewrite(Job(old, lean, similarity, using, rng))
            if kept:
                with atomic(kept) as draft:
                    draft.write_text(json.dumps(new))
        done |= {a: b for a, b in zip(old, new, strict=True) if facts(a) == facts(b)}
    return ["".join(done.get(passage, passage) for passage in each) for each in passages]
