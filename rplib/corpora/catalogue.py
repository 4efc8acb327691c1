"""The built-in corpora: where each comes from, and how the paper prepares and splits it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from rplib.corpora import casino, darwin, mdc, pdnc, persuasion, realpersonachat, swda, tic
from rplib.corpora.archives import Archive
from rplib.corpora.simulated import Simulation, Transcripts
from rplib.registry import Registry

#: The names under which records know a user's tables. Their digests tell one file from another.
USER_TABLE, SECOND_USER_TABLE = "table", "table-2"
_USER_TITLES = {USER_TABLE: "Your table", SECOND_USER_TABLE: "Your other table"}


@dataclass(frozen=True)
class Corpus:
    """A corpus's card.

    Parameters
    ----------
    source, reader
        A simulation, or an archive and the function that makes a message table of it.
    chunk
        The limit for :func:`rplib.protocols.chunk`.
    shares
        Of the people: for training and for validation, under the published protocol.
    people
        A name that corpora share if an id means the same person in each.
    cleaner
        Takes the source's markup out of a column of texts.
    """

    title: str
    source: Archive | Simulation
    reader: Callable[[Path], pd.DataFrame] | None = None
    chunk: int | None = 0
    shares: tuple[float, float] = (0.80, 0.04)
    language: str = "en"
    people: str | None = None
    cleaner: Callable[[pd.Series], pd.Series] | None = None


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
_PDNC = Archive.of_commit(
    "pdnc.zip", "Priya22/project-dialogism-novel-corpus", "6fda0a78bda5e9da0854f7befb5dab268abefb7e"
)
_DARWIN = Archive.of_commit(
    "darwin.zip",
    "cambridge-collection/darwin-correspondence-data",
    "d7b81f7f4d137eaad330602d071b8f080cf9ba62",
)
_REALPERSONACHAT = Archive.of_commit(
    "realpersonachat.zip",
    "nu-dialogue/real-persona-chat",
    "28d0b6b3865b29cabc26c230a2db37cdf315e937",
)
_PERSUASION = Archive.of_commit(
    "persuasionforgood.zip",
    "ohyj1002/persuasionforgood",
    "3fbc0df7bd2a081413cad6e6092e7c712efc26c4",
)
_CASINO = Archive.of_commit(
    "casino.zip", "kushalchawla/CaSiNo", "2f6ed4a6a55110152a7699fbaa8150d6036314be"
)
_LETTERS = Corpus("Darwin", _DARWIN, darwin.read, people="darwin")
_CHAT = Corpus(
    "RealPersonaChat",
    _REALPERSONACHAT,
    realpersonachat.read,
    chunk=1000,
    language="ja",
    people="realpersonachat",
    cleaner=realpersonachat.without_ids,
)
_CALLS = Corpus("SWDA", _SWDA, swda.read, chunk=1000, people="swda", cleaner=swda.strip_markup)

CORPORA = Registry(
    "corpora",
    {
        "swda": _CALLS,
        "swda-swapped": replace(
            _CALLS, title="SWDA, swapped", reader=partial(swda.read, next_speaker=True)
        ),
        "mdc": Corpus("MDC", _MDC, mdc.read),
        "tic": Corpus("TIC", _TIC, tic.read, shares=(0.70, 0.09)),
        "pdnc": Corpus("PDNC", _PDNC, pdnc.read),
        "darwin": _LETTERS,
        # The short versions have all the people, and suit an encoder on a CPU.
        "darwin-short": replace(
            _LETTERS, title="Darwin, short", reader=partial(darwin.read, most=10)
        ),
        "realpersonachat": _CHAT,
        "realpersonachat-short": replace(
            _CHAT, title="RealPersonaChat, short", reader=partial(realpersonachat.read, most=2)
        ),
        "persuasion": Corpus("Persuasion", _PERSUASION, persuasion.read, chunk=1000),
        "casino": Corpus("CaSiNo", _CASINO, casino.read, chunk=1000),
        "tennis-words": Corpus(
            "Tennis content words", Archive("tennis-content-words.csv.gz"), tic.read_content_words
        ),
        "simulated": Corpus("Simulated calls", Simulation()),
        "simulated-films": Corpus("Simulated films", Simulation(0.2, 0.2, 0.2, films=30, seed=1)),
        "simulated-transcripts": Corpus(
            "Simulated transcripts", Transcripts(seed=5), chunk=150, cleaner=swda.strip_markup
        ),
        "planted": Corpus("Planted", Simulation(0.45, seed=2, extras=0.4)),
        "planted-2": Corpus("Planted, other people", Simulation(0.45, seed=4, extras=0.4)),
        "unplanted": Corpus("Nothing planted", Simulation(0, 0, seed=3, extras=0.0)),
        "blank": Corpus("Blank", Simulation(0, 0, 0, 0, conversations=800, turns=12, seed=6)),
    },
)


def card(corpus: str) -> Corpus:
    """Return a built-in corpus's settings, or the defaults under a user's name for theirs."""
    return CORPORA.get(corpus) or Corpus(_USER_TITLES.get(corpus, corpus), Archive(corpus))


def population(corpus: str) -> str:
    """Name the people of a corpus."""
    return card(corpus).people or corpus


def is_simulated(corpus: str) -> bool:
    """Say whether a corpus is drawn by the code, and so has only today's version."""
    return isinstance(card(corpus).source, Simulation)
