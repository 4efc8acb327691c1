"""Corpora for telling authors apart: Reuter_50_50, and PAN 2014's verification problems."""

import re
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from rplib.corpora.table import decode


def read_c50(archive: Path, part: str) -> pd.DataFrame:
    """Return the ``train`` or ``test`` articles. An author's ``identity`` is a number."""
    table = _texts(archive, rf"C50{part}/(?P<author>[^/]+)/[^/.][^/]*\.txt")
    number = pd.util.hash_pandas_object(table["author"], index=False).rank(method="dense")
    return table.assign(author_identity=[f"author {n:02.0f}" for n in number])


def read_verification(archive: Path, name: str) -> pd.DataFrame:
    """Return the documents of one set's training and test problems.

    The ``author`` is the problem, ``document`` is ``known`` or ``unknown``, and ``author_same`` is
    the answer. Problems that have a text in common share a ``group``. Where that would leave one
    group, as with the novels, only the unknown text counts.
    """
    place = rf"{name}/(?P<part>train|test)/"
    table = _texts(archive, place + r"(?P<author>\w+)/(?P<document>known|unknown)\d*\.txt")
    truths = _texts(archive, place + r"truth\.txt")
    answers = {
        f"{part} {problem}": answer.lower()
        for part, text in zip(truths["part"], truths["text"], strict=True)
        for problem, answer in re.findall(r"(\w+) ([YN])\b", text)
    }
    table["author"] = table["part"] + " " + table["author"]
    ties = table["part"] + table["text"]
    group = linked(table["author"], ties)
    if group[table["part"] == "test"].nunique() == 1:
        group = linked(table["author"], ties.where(table["document"] == "unknown", table["author"]))
    return table.assign(author_same=table["author"].map(answers), group=group)


def linked(members: pd.Series, ties: pd.Series) -> pd.Series:
    """Name the group of each member, where members with a tie in common are in one group.

    >>> linked(pd.Series(list("abbcd")), pd.Series(list("xxyyz"))).tolist()
    ['0', '0', '0', '0', '1']
    """
    member, tie = members.factorize()[0], ties.factorize()[0]
    has = sparse.csr_array((np.ones(len(member)), (member, tie)))
    return pd.Series(connected_components(has @ has.T)[1][member], members.index).astype(str)


def _texts(archive: Path, pattern: str) -> pd.DataFrame:
    with ZipFile(archive) as files:
        matches = (re.search(rf"(?:^|/){pattern}$", name) for name in sorted(files.namelist()))
        return pd.DataFrame(
            {"text": " ".join(decode(files.read(m.string), m.string).split()), **m.groupdict()}
            for m in filter(None, matches)
        )
