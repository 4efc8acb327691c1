"""The CLiPS Stylometry Investigation corpus: Dutch essays and reviews by the same students."""

import re
from pathlib import Path
from zipfile import ZipFile

import pandas as pd

from rplib.corpora.table import decode


def read(archive: Path, genre: str) -> pd.DataFrame:
    """Return one row for each of the ``essays`` or ``reviews``. Only gender is read."""
    with ZipFile(archive) as files:
        [listing] = (name for name in files.namelist() if "/List.CSI.AuthorData" in name)
        rows = [
            (" ".join(decode(files.read(name), name).split()), match[1])
            for name in sorted(files.namelist())
            if (match := re.search(rf"/{genre}/(\d+)_[^/]*\.txt$", name))
        ]
        people = pd.read_csv(files.open(listing), sep="\t", header=None, usecols=[0, 2], dtype=str)
    gender = people.drop_duplicates().set_index(0)[2].str.lower()
    table = pd.DataFrame(rows, columns=["text", "author"])
    return table.assign(author_gender=table["author"].map(gender))
