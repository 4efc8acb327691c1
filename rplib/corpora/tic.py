"""Post-match tennis interviews, and a content-words extract of their questions."""

import json
from pathlib import Path
from zipfile import ZipFile

import pandas as pd

from rplib.corpora.table import GENDERS


def read(archive: Path) -> pd.DataFrame:
    """Return one row a question. The journalists are anonymous, so there is no author."""
    with ZipFile(archive) as files:
        interviews = json.loads(files.read("transcripts_matchinfo.json"))
    return pd.DataFrame(
        [
            (question, interview["player"], key, GENDERS[interview["gender"]])
            for key, interview in interviews.items()
            for question, _answer in interview["QandA"]
        ],
        columns=["text", "recipient", "conversation", "recipient_gender"],
    )


def read_content_words(file: Path) -> pd.DataFrame:
    """Return the extract. It names no player, so it can be scored but never split."""
    return pd.read_csv(file, dtype=str, keep_default_na=False)[["text", "recipient_gender"]]
