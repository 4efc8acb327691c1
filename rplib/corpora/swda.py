"""The Switchboard Dialog Act Corpus, from Christopher Potts's distribution."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd

from rplib.corpora.table import join_runs, run_starts, with_attributes

# Noises, the opening of a tagged span, the dashes of an interruption, and every kind of bracket.
MARKUP = r"<+[^>]*>+|\{[A-Za-z]\s|-/|--|\s-(?:\s|$)|[][{}()+/#]"
EDUCATION = {
    "0": "no high school",
    "1": "no college",
    "2": "college",
    "3": "beyond college",
}
RECORDED_IN = 1991
AGE_BANDS = {"under 30": 0, "30 to 39": 30, "40 to 49": 40, "50 and over": 50}


def strip_markup(text: pd.Series) -> pd.Series:
    """Remove the disfluency annotation and keep every spoken word.

    >>> strip_markup(pd.Series(["{F Oh, } [ we, + we ] sold it <Cough>. /"])).item()
    'Oh, we, we sold it.'
    """
    text = text.astype("string[pyarrow]").str.replace(MARKUP, " ", regex=True)
    text = text.str.replace(r"  +", " ", regex=True)
    for mark in ".,?":
        text = text.str.replace(f" {mark}", mark, regex=False)
    return text.str.strip().str.lstrip(".,? ")


def read(archive: Path, next_speaker: bool = False) -> pd.DataFrame:
    """Return one row a turn, with its markup.

    With ``next_speaker``, each turn is filed under the caller who speaks after it, and a call's
    last turn is lost. That is what ConvoKit's converter does, and the audit measures its effect.
    """
    with ZipFile(archive) as files:
        calls = pd.read_csv(files.open("swda/swda-metadata.csv"), dtype=str)
        names = sorted(n for n in files.namelist() if re.fullmatch(r"swda/.*\.utt\.csv", n))
    # Unzipping and parsing release the interpreter, so threads share them.
    blocks = [names[start : start + 300] for start in range(0, len(names), 300)]
    with ThreadPoolExecutor() as pool:
        turns = pd.concat(pool.map(partial(_turns, archive), blocks), ignore_index=True)
    calls = calls.set_index("conversation_no")
    if next_speaker:
        turns["caller"] = turns.groupby("conversation_no")["caller"].shift(-1)
        turns = turns.dropna(subset="caller")
    turns = turns.join(calls[["from_caller", "to_caller", "topic_description"]], "conversation_no")
    a_speaks = turns["caller"] == "A"
    messages = pd.DataFrame(
        {
            "text": turns["text"],
            "author": turns["from_caller"].where(a_speaks, turns["to_caller"]),
            "recipient": turns["to_caller"].where(a_speaks, turns["from_caller"]),
            "conversation": turns["conversation_no"],
            "topic": turns["topic_description"].str.lower(),
        }
    )
    transcribed = calls.loc[messages["conversation"].unique()]
    return with_attributes(messages, _callers(transcribed))


def _turns(archive: Path, names: list[str]) -> pd.DataFrame:
    # The transcripts share a header, and one parse of many is far faster than one each.
    with ZipFile(archive) as files:
        parts = [files.read(name).partition(b"\n") for name in names]
    units = pd.read_csv(
        io.BytesIO(b"\n".join([parts[0][0], *(body for _, _, body in parts)])),
        usecols=["conversation_no", "act_tag", "caller", "text"],
        dtype=str,
        keep_default_na=False,
    )
    # The annotators marked badly segmented units with "@", and the standard reader drops them.
    units = units[~units["act_tag"].str.contains("@", regex=False)]
    # A comment runs to the end of its unit, so it must go before units are joined.
    text = units["text"].str.replace(r"\*\[\[.*", "", regex=True)
    starts = run_starts(units[["conversation_no", "caller"]])
    turns = units.iloc[starts].reset_index(drop=True)
    return turns.assign(text=join_runs(text, starts))


def _callers(calls: pd.DataFrame) -> pd.DataFrame:
    sides = [
        calls.set_index(side).filter(like=side).rename(columns=lambda n: n.partition("caller_")[2])
        for side in ("from_caller", "to_caller")
    ]
    callers = pd.concat(sides).groupby(level=0).first()
    age = RECORDED_IN - callers["birth_year"].astype(int)
    bands = pd.cut(age, [*AGE_BANDS.values(), np.inf], labels=list(AGE_BANDS), right=False)
    return pd.DataFrame(
        {
            "gender": callers["sex"].str.lower(),
            "age": bands.astype(str),
            "birth_year": callers["birth_year"],
            "education": callers["education"].map(EDUCATION),
            "dialect": callers["dialect_area"].str.lower().where(lambda area: area != "unk"),
        }
    )
