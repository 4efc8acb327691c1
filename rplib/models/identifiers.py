"""Find the words that say who someone is outright, and mask them. The rules are for English."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from rplib.models.text import UNSPACED

LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
ADDRESS, PRONOUNS, KIN = (LISTS[name].split(", ") for name in ("address", "pronouns", "kin"))
WORD = re.compile(r"[Mm]a['\N{RIGHT SINGLE QUOTATION MARK}]am|\w+")
MASK = "_"
_LETTER = rf"[^\W{UNSPACED}]"
#: What to :func:`hide`.
Hidden = str | tuple[str, ...]
_CLASSES = {
    **dict.fromkeys(ADDRESS, "address"),
    **dict.fromkeys(PRONOUNS + KIN, "gendered"),
}
_SENTENCE_OPENS = re.compile(r"(?:^|[.!?\"\N{LEFT DOUBLE QUOTATION MARK}\n]|--)\W*$")
_AFTER_TITLE = re.compile(r"\b(?:Mrs?|Ms|Dr)\. $")


@cache
def first_names() -> frozenset[str]:
    """Return the American and British first names that Faker lists, less Bill."""
    from faker.providers.person import en_GB, en_US

    names = {*en_US.Provider.first_names, *en_GB.Provider.first_names}
    return frozenset(names - {"Bill"})


def class_of(word: re.Match[str]) -> str | None:
    """Return ``"address"``, ``"gendered"`` or ``"names"`` if a word of a text is an identifier.

    A name is a capitalised word inside a sentence, or a first name at its start.
    """
    if found := _CLASSES.get(word[0].lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")):
        return found
    if len(word[0]) < 2 or not word[0].istitle():
        return None
    before = word.string[max(word.start() - 12, 0) : word.start()]
    inside = not _SENTENCE_OPENS.search(before) or _AFTER_TITLE.search(before)
    return "names" if inside or word[0] in first_names() else None


def mask(texts: Iterable[str], what: str, at_random: bool = False, seed: int = 0) -> list[str]:
    """Mask a class of identifier, all ``"identifiers"``, ``"content"`` or ``"function"`` words.

    With ``at_random``, each text loses as many of its other words instead.

    >>> text = ["Well, sir, tell Mr. Grey that she left."]
    >>> mask(text, "address") + mask(text, "identifiers") + mask(text, "content")
    ['Well, _, tell _. Grey that she left.', 'Well, _, tell _. _ that _ left.', \
'Well, _, _ _. _ that she _.']
    """
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    rng = np.random.default_rng(seed)

    def chosen(word: re.Match[str]) -> bool:
        if what in ("content", "function"):
            return (word[0].lower() in ENGLISH_STOP_WORDS) == (what == "function")
        return bool(found := class_of(word)) and what in (found, "identifiers")

    def masked(text: str) -> str:
        words = list(WORD.finditer(text))
        hidden = [word for word in words if chosen(word)]
        if at_random and hidden:
            others = [word for word in words if not class_of(word)]
            hidden = [others[i] for i in sorted(rng.permutation(len(others))[: len(hidden)])]
        return replaced(text, [(*word.span(), MASK) for word in hidden])

    return list(map(masked, texts))


def hide(texts: Iterable[str], words: Hidden) -> list[str]:
    """Delete all ``"identifiers"``, or the words and phrases of a list in any letter case.

    Unlike :func:`mask` it leaves no mark, which could say as much as the word did.

    >>> hide(["Dear Sir, sirens!", "my  Lady"], ("sir", "my lady"))
    ['Dear , sirens!', '']
    >>> hide(["今日は奥様です"], ("奥様",))
    ['今日はです']
    """
    if isinstance(words, str):
        return [WORD.sub(lambda word: "" if class_of(word) else word[0], text) for text in texts]
    single = {word.lower() for word in words if re.fullmatch(f"{_LETTER}+", word)}
    rest = sorted((word for word in words if word.lower() not in single), key=len, reverse=True)
    # Phrases go first. So do words of a script without spaces, which can begin anywhere.
    edge = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
    phrases = "|".join(r"\s+".join(map(re.escape, each.split())) for each in rest)
    pattern, word = re.compile(rf"{edge}(?:{phrases}){edge}", re.I), re.compile(f"{_LETTER}+")
    texts = (pattern.sub("", text) for text in texts) if rest else texts
    return [word.sub(lambda m: "" if m[0].lower() in single else m[0], text) for text in texts]


def identifiers_of(language: str) -> Hidden:
    """Return what to :func:`hide` in a language. Japanese has a list, and any other the rules."""
    return tuple(LISTS["japanese"].split(", ")) if language == "ja" else "identifiers"


def replaced(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """Put new text in place of spans. Of spans that overlap, the first and longest counts.

    >>> replaced("one two three", [(8, 13, "3"), (0, 3, "1"), (2, 7, "?")])
    '1 two 3'
    """
    parts, done = [], 0
    for start, end, new in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
        if start >= done:
            parts += [text[done:start], new]
            done = end
    return "".join(parts) + text[done:]
