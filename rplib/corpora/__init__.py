"""The built-in corpora, and the way from any corpus's name to its message table."""

import hashlib
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from zipfile import BadZipFile

import pandas as pd

from rplib.corpora import csi, identification, mdc, pan, pdnc, swda, tic
from rplib.corpora.archives import Archive
from rplib.corpora.simulated import Simulation, Transcripts
from rplib.corpora.table import digest
from rplib.corpora.user import Columns, Source, read_table
from rplib.errors import InputError, unknown
from rplib.files import atomic, cache


@dataclass(frozen=True)
class Corpus:
    """A built-in corpus, and how the paper prepares and splits it."""

    title: str
    source: Archive | Simulation
    reader: Callable[[Path], pd.DataFrame] | None = None
    chunk: int | None = 0
    shares: tuple[float, float] = (0.80, 0.04)  # of people: for training, for validation
    language: str = "en"
    people: str | None = None  # a name shared by corpora in which an id is the same person
    cleaner: Callable[[pd.Series], pd.Series] | None = None  # takes a source's markup out of texts


_SWDA = Archive(
    "swda.zip",
    "https://github.com/cgpotts/swda/raw/master/swda.zip",
    "0a08b8dd3992b446c8a920cacf7d246abe1e8a092a1ef7b5a2ed0352de9ccad2",
)
_MDC = Archive(
    "cornell_movie_dialogs_corpus.zip",
    "https://www.cs.cornell.edu/~cristian/data/cornell_movie_dialogs_corpus.zip",
    "3bde8a571f615201bc2d2453e22878090719638592f774720eddec739de8c900",
)
_TIC = Archive(
    "tennis_data.zip",
    "https://www.cs.cornell.edu/~liye/tennis_data.zip",
    "0e1c147dd5b4e15185399a1eef6b772370022c94c9a258b3a2dee5d9301aa638",
)
# GitHub builds this zip on demand and promises no checksum. The commit fixes its contents.
_PDNC = Archive(
    "pdnc.zip",
    "https://github.com/Priya22/project-dialogism-novel-corpus/archive/"
    "6fda0a78bda5e9da0854f7befb5dab268abefb7e.zip",
)
_CSI = Archive("csi.zip")
_C50 = Archive("c50.zip", "https://archive.ics.uci.edu/static/public/217/reuter+50+50.zip")
VERIFICATION = {
    "pan14-en-essays": ("English essays", "en_essays", "en"),
    "pan14-en-novels": ("English novels", "en_novels", "en"),
    "pan14-nl-essays": ("Dutch essays", "du_essays", "nl"),
    "pan14-nl-reviews": ("Dutch reviews", "du_reviews", "nl"),
    "pan14-es-articles": ("Spanish articles", "sp_articles", "es"),
}
LANGUAGES = {"en": "English", "es": "Spanish", "it": "Italian", "nl": "Dutch"}


def _pan15(code: str, test: bool) -> Corpus:
    part = "test-dataset2" if test else "training-dataset"
    file = f"pan15/pan15-author-profiling-{part}-{LANGUAGES[code].lower()}-2015-04-23.zip"
    return Corpus(LANGUAGES[code] + ", test" * test, Archive(file), pan.read, None, language=code)


def _csi(genre: str) -> Corpus:
    reader = partial(csi.read, genre=genre)
    return Corpus(f"CSI {genre}", _CSI, reader, None, language="nl", people="csi")


def _problems(title: str, folder: str, language: str) -> Corpus:
    reader = partial(identification.read_verification, name=folder)
    return Corpus(title, Archive("pan14-verification.zip"), reader, language=language)


CORPORA = {
    "swda": Corpus("SWDA", _SWDA, swda.read, chunk=1000, cleaner=swda.strip_markup),
    "swda-swapped": Corpus(
        "SWDA, swapped",
        _SWDA,
        partial(swda.read, next_speaker=True),
        chunk=1000,
        people="swda",
        cleaner=swda.strip_markup,
    ),
    "mdc": Corpus("MDC", _MDC, mdc.read),
    "tic": Corpus("TIC", _TIC, tic.read, shares=(0.70, 0.09)),
    "pdnc": Corpus("PDNC", _PDNC, pdnc.read),
    "tennis-words": Corpus(
        "Tennis content words", Archive("tennis-content-words.csv.gz"), tic.read_content_words
    ),
    **{f"pan15-{code}": _pan15(code, test=False) for code in LANGUAGES},
    **{f"pan15-{code}-test": _pan15(code, test=True) for code in LANGUAGES},
    "pan14-blogs": Corpus("Blogs", Archive("pan14-blogs.zip"), pan.read_blogs, None),
    "csi-essays": _csi("essays"),
    "csi-reviews": _csi("reviews"),
    "c50": Corpus("C50", _C50, partial(identification.read_c50, part="train")),
    "c50-test": Corpus("C50, test", _C50, partial(identification.read_c50, part="test")),
    **{name: _problems(*facts) for name, facts in VERIFICATION.items()},
    "simulated": Corpus("Simulated calls", Simulation()),
    "simulated-films": Corpus("Simulated films", Simulation(0.2, 0.2, 0.2, films=30, seed=1)),
    "simulated-transcripts": Corpus(
        "Simulated transcripts", Transcripts(seed=5), chunk=150, cleaner=swda.strip_markup
    ),
    "planted": Corpus("Planted", Simulation(0.45, seed=2, extras=0.4)),
    "planted-2": Corpus("Planted, other people", Simulation(0.45, seed=4, extras=0.4)),
    "unplanted": Corpus("Nothing planted", Simulation(0, 0, seed=3, extras=0.0)),
}


#: The names under which records know a user's tables. Their digests tell one file from another.
USER_TABLE, SECOND_USER_TABLE = "table", "table-2"
_USER_TITLES = {USER_TABLE: "Your table", SECOND_USER_TABLE: "Your other table"}


def card(corpus: str) -> Corpus:
    """Return a built-in corpus's settings, or the defaults under a user's name for theirs."""
    return CORPORA.get(corpus) or Corpus(_USER_TITLES.get(corpus, corpus), Archive(corpus))


def population(corpus: str) -> str:
    """Name the people of a corpus."""
    return card(corpus).people or corpus


def is_built_in(corpus: Source) -> bool:
    """Say whether a corpus is one of the book's, and not a user's file or frame."""
    return isinstance(corpus, str) and corpus in CORPORA


def is_simulated(corpus: str) -> bool:
    """Say whether a corpus is drawn by the code, and so has only today's version."""
    return isinstance(card(corpus).source, Simulation)


def name_of(corpus: Source) -> str:
    """Return the name that specs and records have for a corpus, which is never a user's path."""
    return str(corpus) if is_built_in(corpus) else USER_TABLE


def load(corpus: Source, columns: Columns = None) -> pd.DataFrame:
    """Return the message table of a built-in corpus, a file, a ConvoKit folder or a data frame.

    ``columns`` maps the table's names to a user's own, as in ``{"text": "body"}``.
    The table's ``attrs`` hold its ``digest``, and the number of rows ``dropped`` for lack of text.
    """
    if (
        is_built_in(corpus)
        and not columns
        and isinstance(source := card(str(corpus)).source, Archive)
    ):
        return pd.read_parquet(_parsed(str(corpus), source))
    return clean(read(corpus, columns), name_of(corpus))


def read(corpus: Source, columns: Columns = None) -> pd.DataFrame:
    """Return a corpus's rows as its source has them, before :func:`clean`."""
    if not is_built_in(corpus):
        if not isinstance(corpus, pd.DataFrame | Path) and not _could_be_a_path(str(corpus)):
            raise unknown("corpus", corpus, [*CORPORA, "or the path of a message table"])
        table = read_table(corpus, columns)
        if table["text"].isna().all():
            raise InputError("The table has no messages: its 'text' column is empty.")
        return table
    if columns:
        raise InputError(f"The columns of {corpus} are fixed. Only your own table can be mapped.")
    source, reader = CORPORA[str(corpus)].source, CORPORA[str(corpus)].reader
    if isinstance(source, Simulation):
        return source.table()
    assert reader is not None
    archive = source.fetch()
    try:
        return reader(archive)
    except (BadZipFile, zlib.error, EOFError, OSError, LookupError, ValueError) as error:
        raise InputError(f"{archive} is damaged ({error}). {source.remedy}") from error


def clean(rows: pd.DataFrame, corpus: str) -> pd.DataFrame:
    """Remove a corpus's markup, drop the rows that have no text, and fingerprint the rest."""
    if cleaner := card(corpus).cleaner:
        rows = rows.assign(text=cleaner(rows["text"]))
    kept = rows[rows["text"].fillna("").str.strip() != ""].reset_index(drop=True)
    kept.attrs = {"digest": digest(kept), "dropped": len(rows) - len(kept)}
    return kept


def digest_at_hand(corpus: str) -> str | None:
    """Return the digest of a built-in corpus that needs no download, and otherwise None."""
    source = card(corpus).source
    absent = corpus not in CORPORA or (isinstance(source, Archive) and not source.find())
    return None if absent else load(corpus).attrs["digest"]


def _could_be_a_path(name: str) -> bool:
    return bool(Path(name).suffix) or Path(name).exists()


def _parsed(corpus: str, source: Archive) -> Path:
    """Parse an archive once for each version of the file and of the readers."""
    version = hashlib.sha256(source.fetch().read_bytes())
    for module in sorted(Path(__file__).parent.glob("*.py")):
        version.update(module.read_bytes())
    parsed = cache("tables") / f"{corpus}-{version.hexdigest()[:16]}.parquet"
    if not parsed.exists():
        table = clean(read(corpus), corpus)
        with atomic(parsed) as draft:
            table.to_parquet(draft)
    return parsed
