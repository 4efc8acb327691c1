"""Tagging and word lists. Taggers and WordNet come with the ``language`` extra."""

import importlib
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from sys import intern
from typing import Any, NamedTuple

from tqdm import tqdm

from rplib.errors import InputError, check_name
from rplib.models.text import clean

LISTS = tomllib.loads(Path(__file__).with_name("wordlists.toml").read_text(encoding="utf-8"))
TAGGERS = {
    "en": "en_core_web_sm",
    "es": "es_core_news_md",
    "it": "it_core_news_md",
    "nl": "nl_core_news_md",
}
_WORDNETS = {"en": "eng", "es": "spa", "it": "ita", "nl": "nld"}
_MOST_REMEMBERED = 100_000


class Parse(NamedTuple):
    """A cleaned text's tokens, with their lemmas and universal part-of-speech tags."""

    words: list[str]
    lemmas: list[str]
    tags: list[str]


_parses: dict[tuple[str, str], Parse] = {}


def entries(name: str, language: str = "en") -> list[str]:
    """Return one of the project's word lists. A language that it lacks has no entries."""
    return LISTS[name][language].split(", ") if language in LISTS[name] else []


@cache
def pattern(name: str, language: str = "en") -> re.Pattern[str]:
    """Match any entry of a word list, as whole words in lower case."""
    words = sorted(entries(name, language), key=len, reverse=True)
    return re.compile(rf"(?<![\w'])(?:{'|'.join(map(re.escape, words)) or '(?!)'})(?!\w)")


@contextmanager
def installed() -> Iterator[None]:
    """Turn the absence of an optional package or of its data into a message with the remedy."""
    try:
        yield
    except (ImportError, LookupError) as error:
        name = getattr(error, "name", None) or "NLTK's WordNet and sentiment data"
        raise InputError(
            f"This needs {name}. In a clone run `make language`, or see Taggers and lexicons in "
            "the manual's Getting started."
        ) from error


def optional(module: str) -> Any:
    """Import a module of the ``language`` extra."""
    with installed():
        return importlib.import_module(module)


@cache
def tagger(language: str, dependencies: bool = False) -> Any:
    """Load spaCy's pipeline for a language."""
    check_name("language", language, TAGGERS)
    return optional(TAGGERS[language]).load(exclude=["ner"] if dependencies else ["ner", "parser"])


def parse(texts: Sequence[str], language: str) -> list[Parse]:
    """Tag texts line by line. Each is tagged once, however many systems and folds ask for it."""
    if len(_parses) > _MOST_REMEMBERED:
        _parses.clear()
    new = {text: Parse([], [], []) for text in texts if (language, text) not in _parses}
    lines = [(line, text) for text in new for line in clean(text).split("\n")]
    # The tagger would take a placeholder's brackets for punctuation.
    lines = [(re.sub(r"\[(URL|USER)\]", r"\1", line), text) for line, text in lines]
    tagged = tagger(language).pipe(lines, as_tuples=True, batch_size=64) if lines else []
    for tokens, text in tqdm(tagged, "Tagging", len(lines), delay=5, mininterval=5, leave=False):
        for token in tokens:
            new[text].words.append(intern(token.lower_))
            new[text].lemmas.append(intern(token.lemma_.lower()))
            new[text].tags.append(token.pos_)
    _parses.update({(language, text): each for text, each in new.items()})
    return [_parses[language, text] for text in texts]


@cache
def senses(word: str, language: str = "en") -> list[Any]:
    """Return a word's synsets, which the Open Multilingual Wordnet shares across languages."""
    with installed():
        return list(wordnet().synsets(word, lang=_WORDNETS[language]))


@cache
def wordnet() -> Any:
    """Load NLTK's reader."""
    # NLTK's own loader names a release of the multilingual data that changes between versions.
    nltk = optional("nltk.corpus")
    others = nltk.LazyCorpusLoader("omw-1.4", nltk.CorpusReader, r".*/wn-data-.*\.tab")
    reader = nltk.LazyCorpusLoader("wordnet", nltk.WordNetCorpusReader, others)
    with installed():
        reader.ensure_loaded()
    return reader
