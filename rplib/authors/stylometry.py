"""The feature families of the author profilers: ways to see one text, as tokens or as measures."""

import re
import string
from collections import Counter
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from statistics import fmean
from typing import Any

from rplib.authors.language import (
    LISTS,
    Parse,
    entries,
    installed,
    optional,
    parse,
    pattern,
    senses,
)
from rplib.models.counts import FeatureFamily, each_text
from rplib.models.text import LINK, USER, clean

Measures = dict[str, float]
DICTIONARIES = ["connectives", "emotions", "contractions", "family", "slang", "abbreviations"]
_WORD = re.compile(r"\w+")
_LETTERS = re.compile(r"[^\W\d_]+")
_SENTENCE = re.compile(r"\w[^.!?\n]*")


def _words(text: str) -> list[str]:
    return _LETTERS.findall(clean(text).lower())


def _rates(counts: dict[str, Any], words: int) -> Measures:
    return {name: 100 * count / max(words, 1) for name, count in counts.items()}


def _listed(names: list[str], text: str, language: str) -> Measures:
    lowered = clean(text).lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    counts = {name: len(pattern(name, language).findall(lowered)) for name in names}
    return _rates(counts, len(_LETTERS.findall(lowered)))


def tweet_tokens(text: str, language: str) -> list[str]:
    """Split as NLTK's tokeniser for Twitter does, keeping emoticons, links and hashtags whole."""
    tokens = optional("nltk.tokenize").casual_tokenize(text, preserve_case=False)
    return [token.replace(" ", "") for token in tokens]


def punctuation(text: str, language: str) -> Measures:
    """Count each punctuation mark, for every hundred words."""
    text = re.sub(r"\[(URL|USER)\]", r"\1", clean(text))
    return _rates(
        {mark: text.count(mark) for mark in string.punctuation + "¿¡…"}, len(text.split())
    )


def emoticons(text: str, language: str) -> Measures:
    """Count each emoji, and each emoticon that AFINN lists."""
    faces = Counter(token for token in text.split() if token in _afinn("emoticons"))
    faces.update(match["emoji"] for match in optional("emoji").emoji_list(text))
    return {"any": faces.total(), **faces}


def links(text: str, language: str) -> Measures:
    """Count the links to each domain.

    >>> links("see https://www.example.org/a and http://example.org", "en")
    {'any': 2, 'example.org': 2}
    """
    domains = Counter(host.lower().removeprefix("www.") for host in LINK.findall(text))
    return {"any": domains.total(), **domains}


def tweet_statistics(text: str, language: str) -> Measures:
    """Count words, kinds of character, sentences, retweets, mentions and hashtags a line."""
    words = text.split()
    counts = {
        "words": len(words),
        "letters": sum(map(str.isalpha, text)),
        "capitals": sum(map(str.isupper, text)),
        "initial capitals": sum(word[0].isupper() for word in words),
        "lower case": sum(map(str.islower, text)),
        "numbers": len(re.findall(r"\d+", text)),
        "sentences": len(_SENTENCE.findall(text)),
        "retweets": words.count("RT"),
        "mentions": len(USER.findall(text)),
        "hashtags": sum(word.startswith("#") for word in words),
    }
    return {name: count / (text.count("\n") + 1) for name, count in counts.items()}


def structure(text: str, language: str) -> Measures:
    """Measure the variety and the length of words and sentences."""
    words = _words(text) or [""]
    return {
        "type-token ratio": len(set(words)) / len(words),
        "word length": fmean(map(len, words)),
        "sentence length": len(words) / max(len(_SENTENCE.findall(clean(text))), 1),
    }


def readability(text: str, language: str) -> Measures:
    """Apply four formulas, which were all fitted to English.

    Syllables are counted by hyphenation, and a familiar word is one of the 3,000 commonest.
    """
    words, shape = _words(text) or [""], structure(text, language)
    syllables = [_syllables(word, language) for word in words]
    length, familiar = shape["sentence length"], _familiar(language)
    hard = 100 * fmean(word not in familiar for word in words)
    return {
        "Flesch": 206.835 - 1.015 * length - 84.6 * fmean(syllables),
        "ARI": 4.71 * shape["word length"] + 0.5 * length - 21.43,
        "SMOG": 1.043 * (30 * length * fmean(n >= 3 for n in syllables)) ** 0.5 + 3.1291,
        "Dale-Chall": 0.1579 * hard + 0.0496 * length + 3.6365 * (hard > 5),
    }


def dictionaries(text: str, language: str) -> Measures:
    """Count the words of each dictionary, and spaCy's stop words."""
    words, stops = _words(text), optional(f"spacy.lang.{language}.stop_words").STOP_WORDS
    stopped = _rates({"stop words": sum(word in stops for word in words)}, len(words))
    return _listed(DICTIONARIES, text, language) | stopped


def suffixes(text: str, language: str) -> Measures:
    """Count the longer words that have each adjectival ending."""
    words = _words(text)
    long = " ".join(word for word in words if len(word) > 4) + " "
    counts = {end: long.count(f"{end} ") for end in entries("suffixes", language)}
    return _rates({"any": sum(counts.values()), **counts}, len(words))


def taboo(text: str, language: str) -> Measures:
    """Count each word of better-profanity's English list."""
    found = Counter(word for word in _words(text) if word in _taboo())
    return {"any": found.total(), **found}


def self_description(text: str, language: str) -> Measures:
    """Weigh the phrases that suggest a female writer against those that suggest a male one.

    >>> self_description("Sono stanca. Sono già tornata.", "it")["balance"] == 2 / 3
    True
    """
    female, male = (
        len(re.findall(phrases.get(language, "(?!)"), text.lower()))
        for phrases in LISTS["self"].values()
    )
    return {"balance": (female - male) / (female + male + 1)}


def formality(tagged: Parse, language: str) -> Measures:
    """Return Heylighen and Dewaele's F. Determiners stand for articles.

    >>> formality(Parse([], [], ["DET", "NOUN", "VERB", "NOUN", "PUNCT"]), "en")
    {'F': 75.0}
    """
    tags = Counter(tag for tag in tagged.tags if tag not in ("PUNCT", "SYM", "SPACE"))
    explicit = sum(tags[tag] for tag in ("NOUN", "PROPN", "ADJ", "ADP", "DET"))
    implicit = sum(tags[tag] for tag in ("PRON", "VERB", "AUX", "ADV", "INTJ"))
    return {"F": 50 + 50 * (explicit - implicit) / max(tags.total(), 1)}


def _totals(lexicon: str) -> Callable[[Parse, str], Measures]:
    def family(tagged: Parse, language: str) -> Measures:
        scores = [_valence(lexicon, lemma, language) for lemma in tagged.lemmas]
        return {"positive": sum(s[0] for s in scores), "negative": sum(s[1] for s in scores)}

    return family


@cache
def _valence(lexicon: str, lemma: str, language: str) -> tuple[float, float]:
    """Return a lemma's positive and negative score. WordNet translates it into English."""
    if lexicon == "sentiwordnet":
        with installed():
            reader = optional("nltk.corpus").sentiwordnet
            scored = [reader.senti_synset(sense.name()) for sense in senses(lemma, language)]
        pairs = [(each.pos_score(), each.neg_score()) for each in scored if each]
    else:
        english = [lemma]
        if language != "en":
            english = [name for sense in senses(lemma, language) for name in sense.lemma_names()]
        listed = _afinn("en") if lexicon == "afinn" else _vader()
        pairs = [(max(listed[w], 0), max(-listed[w], 0)) for w in english if w in listed]
    return (fmean(p for p, _ in pairs), fmean(n for _, n in pairs)) if pairs else (0.0, 0.0)


@cache
def _afinn(name: str) -> dict[str, float]:
    reader = optional("afinn").Afinn()
    file = "AFINN-emoticon-8.txt" if name == "emoticons" else "AFINN-en-165.txt"
    return dict(reader.read_word_file(reader.full_filename(file)))


@cache
def _vader() -> dict[str, float]:
    return dict(optional("vaderSentiment.vaderSentiment").SentimentIntensityAnalyzer().lexicon)


@cache
def _taboo() -> set[str]:
    listing = files(optional("better_profanity")) / "profanity_wordlist.txt"
    return set(listing.read_text(encoding="utf-8").split("\n"))


@cache
def _familiar(language: str) -> set[str]:
    return set(optional("wordfreq").top_n_list(language, 3000))


@cache
def _hyphenator(language: str) -> Any:
    return optional("pyphen").Pyphen(lang=language, left=1)


def _syllables(word: str, language: str) -> int:
    return len(_hyphenator(language).positions(word)) + 1


def _each_parse(family: Callable[[Parse, str], list[str] | Measures]) -> FeatureFamily:
    return lambda texts, language: [family(each, language) for each in parse(texts, language)]


#: Families of a text. Each returns tokens, which are counted in n-grams, or named measures.
_OF_TEXT: dict[str, Callable[[str, str], list[str] | Measures]] = {
    "clean words": lambda text, _: _WORD.findall(clean(text).lower()),
    "words and marks": lambda text, _: re.findall(r"\w+|\S", clean(text).lower()),
    "tweet tokens": tweet_tokens,
    "irony": lambda text, language: _listed(["counterfactual", "sudden"], text, language),
    "taboo": taboo,
    "emoticons": emoticons,
    "punctuation": punctuation,
    "links": links,
    "tweet statistics": tweet_statistics,
    "structure": structure,
    "readability": readability,
    "dictionaries": dictionaries,
    "suffixes": suffixes,
    "self-description": self_description,
}
#: Families of a tagged text.
_OF_PARSE: dict[str, Callable[[Parse, str], list[str] | Measures]] = {
    "lemmas": lambda tagged, _: [lemma.replace(" ", "_") for lemma in tagged.lemmas],
    "tags": lambda tagged, _: tagged.tags,
    "tagged words": lambda tagged, _: list(map("{}/{}".format, tagged.words, tagged.tags)),
    "formality": formality,
    "sentiment": _totals("afinn"),
    "sentiwordnet": _totals("sentiwordnet"),
    "affect": _totals("vader"),
}
FEATURE_FAMILIES = {
    **{name: each_text(family) for name, family in _OF_TEXT.items()},
    **{name: _each_parse(family) for name, family in _OF_PARSE.items()},
}
