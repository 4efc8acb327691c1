"""From a corpus's name, or a user's file, to its message table."""

import hashlib
import inspect
import zlib
from contextlib import suppress
from functools import partial
from pathlib import Path
from zipfile import BadZipFile

import pandas as pd

from rplib.corpora.archives import Archive
from rplib.corpora.catalogue import CORPORA, USER_TABLE, card
from rplib.corpora.simulated import Simulation
from rplib.corpora.table import digest
from rplib.corpora.user import Columns, File, Source, UserTable
from rplib.errors import InputError, unknown
from rplib.files import DAMAGED, atomic, cache


def load(
    corpus: Source, columns: Columns = None, people: File | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """Return a corpus's message table: :func:`read` it, and :func:`clean` it.

    Parameters
    ----------
    corpus
        A built-in name, a file, a ConvoKit folder or a data frame.
    columns
        The names that your own table has for the message table's, as in ``{"text": "body"}``.
    people
        A second table of yours, with a row for each person: an ``id``, then attributes.
    encoding
        That of your text files, such as ``cp1252``, if they are not Unicode.

    Returns
    -------
    pandas.DataFrame
        A row for each message. Those of your own table keep their row numbers as the index. Its
        ``attrs`` hold its ``digest``, and the number of rows ``dropped`` for lack of text.

    Examples
    --------
    >>> load(pd.DataFrame({"body": ["Hello", ""]}), {"text": "body"})["text"].tolist()
    ['Hello']
    """
    corpus, name = located(corpus, columns, people, encoding), name_of(corpus)
    source = card(name).source
    if is_built_in(corpus) and isinstance(source, Archive):
        return _parsed(name, source)
    return clean(read(corpus), name)


def located(
    corpus: Source, columns: Columns = None, people: File | None = None, encoding: str | None = None
) -> str | UserTable:
    """Return a built-in corpus's name, or else a user's table with the options for reading it."""
    if is_built_in(corpus):
        if columns or people is not None or encoding:
            raise InputError(
                f"{corpus} is built in. --column, --people and --encoding are for your own table."
            )
        return str(corpus)
    path = Path(str(corpus)) if not isinstance(corpus, pd.DataFrame | Path | UserTable) else None
    if path and not (path.suffix or path.exists()):
        raise unknown("corpus", corpus, [*CORPORA, "or the path of a message table"])
    return corpus if isinstance(corpus, UserTable) else UserTable(corpus, columns, people, encoding)


def read(corpus: Source, columns: Columns = None) -> pd.DataFrame:
    """Return a corpus's rows as its source has them, before :func:`clean`.

    Parameters
    ----------
    corpus, columns
        As in :func:`load`.

    Returns
    -------
    pandas.DataFrame
        The message table's columns, with any markup and empty rows still there.

    Examples
    --------
    >>> int(read("simulated-transcripts")["text"].str.contains("<Laughter>").sum())
    485
    """
    corpus = located(corpus, columns)
    if isinstance(corpus, UserTable):
        if corpus.table["text"].isna().all():
            raise InputError("The table has no messages: its 'text' column is empty.")
        return corpus.table
    source, reader = CORPORA[corpus].source, CORPORA[corpus].reader
    if isinstance(source, Simulation):
        return source.table()
    assert reader is not None
    archive = source.fetch()
    try:
        return reader(archive)
    except (BadZipFile, zlib.error, EOFError, OSError, LookupError, ValueError) as error:
        raise InputError(f"{archive} is damaged ({error}). {source.remedy}") from error


def clean(rows: pd.DataFrame, corpus: str) -> pd.DataFrame:
    """Remove a corpus's markup, drop the rows that have no text, and fingerprint the rest.

    Parameters
    ----------
    rows
        What :func:`read` returned.
    corpus
        Its built-in name, or ``"table"`` for your own.

    Returns
    -------
    pandas.DataFrame
        The message table.

    Examples
    --------
    >>> clean(pd.DataFrame({"text": ["{F Oh, } no. /", "<Cough>."]}), "swda")["text"].tolist()
    ['Oh, no.']
    """
    if cleaner := card(corpus).cleaner:
        rows = rows.assign(text=cleaner(rows["text"]))
    kept = rows[rows["text"].fillna("").str.strip() != ""]
    dropped, identity = len(rows) - len(kept), kept
    if is_built_in(corpus):
        kept = kept.reset_index(drop=True)
    elif dropped or not kept.index.equals(pd.RangeIndex(len(kept))):
        # A record names a user's messages by their rows, so it fits no table with other gaps.
        identity = kept.assign(row=kept.index.astype(str), dropped=str(dropped))
    kept.attrs = {"digest": digest(identity), "dropped": dropped}
    return kept


def is_built_in(corpus: Source) -> bool:
    """Say whether a corpus is one of the book's, and not a user's file or frame."""
    return isinstance(corpus, str) and corpus in CORPORA


def name_of(corpus: Source) -> str:
    """Return the name that specs and records have for a corpus, which is never a user's path."""
    return str(corpus) if is_built_in(corpus) else USER_TABLE


def needs_download(corpus: Source) -> bool:
    """Say whether a corpus is a built-in one of which there is no copy at hand."""
    source = card(name_of(corpus)).source
    return is_built_in(corpus) and isinstance(source, Archive) and not source.find()


def _parsed(corpus: str, source: Archive) -> pd.DataFrame:
    """Parse an archive once for each version of the file and of the readers."""
    version = hashlib.sha256(source.fetch().read_bytes())
    reader = CORPORA[corpus].reader
    assert reader is not None
    function = reader.func if isinstance(reader, partial) else reader
    folders = {Path(__file__).parent, Path(inspect.getfile(function)).parent}
    for module in sorted(file for folder in folders for file in folder.glob("*.py")):
        version.update(module.read_bytes())
    parsed = cache("tables") / f"{corpus}-{version.hexdigest()[:16]}.parquet"
    with suppress(*DAMAGED):
        return pd.read_parquet(parsed)
    with atomic(parsed) as draft:
        clean(read(corpus), corpus).to_parquet(draft)
    return pd.read_parquet(parsed)
