"""The Cornell Movie-Dialogs Corpus, in its publisher's layout."""

import re
from pathlib import Path
from zipfile import ZipFile

import pandas as pd

from rplib.corpora.table import GENDERS, with_attributes


def read(archive: Path) -> pd.DataFrame:
    """Return one row a line of dialogue. Its recipient is the conversation's other character."""
    with ZipFile(archive) as files:
        characters = _rows(files, "movie_characters_metadata.txt", 6)
        lines = {row[0]: row for row in _rows(files, "movie_lines.txt", 5)}
        conversations = _rows(files, "movie_conversations.txt", 4)
    messages = []
    for number, (first, second, film, line_ids) in enumerate(conversations):
        for line_id in re.findall(r"L\d+", line_ids):
            _, author, _, _, text = lines[line_id]
            messages.append((text, author, second if author == first else first, str(number), film))
    table = pd.DataFrame(messages, columns=["text", "author", "recipient", "conversation", "group"])
    gender = pd.Series({row[0]: GENDERS.get(row[4].upper()) for row in characters})
    return with_attributes(table, gender.to_frame("gender"))


def _rows(files: ZipFile, name: str, width: int) -> list[list[str]]:
    text = files.read(f"cornell movie-dialogs corpus/{name}").decode("latin-1")
    # Not splitlines(), which also breaks at the Latin-1 control character that is an ellipsis here.
    lines = filter(str.strip, text.split("\n"))
    return [[field.strip() for field in line.split("+++$+++", width - 1)] for line in lines]
