"""Find the words of a corpus that may be someone's name, number, address or handle.

It errs towards finding too many, since its use is to keep words out of a report.
"""

import importlib
import pkgutil
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from rplib.models.identifiers import ADDRESS, KIN, LISTS
from rplib.models.text import words

_BEFORE_A_NAME = {*LISTS["greetings"].split(", "), *ADDRESS}
# Anything with a digit, and whatever is joined as in a handle, a link or an e-mail address.
_CODED = re.compile(r"[\d@#_/\\]|\w[.:]\w")
_STREETS = LISTS["streets"].replace(", ", "|")
_STREET = re.compile(rf"\b\d+[a-z,]*((?: +[^\W\d]+){{1,3}}) +(?:{_STREETS})\b", re.I)
_WORD = re.compile(r"([-~\n\N{EN DASH}\N{EM DASH}] *)?(\w+)")


def personal(texts: Iterable[str], few_authors: bool) -> set[str]:
    """Return words in lower case. With ``few_authors``, a usual last word counts as a signature.

    >>> sorted(personal(["hi zuzu, ring 555 or ask Okafor at ab@corp.example now"], False))
    ['555', 'ab', 'corp', 'example', 'okafor', 'zuzu']
    """
    uses, coded, placed = Counter[str](), Counter[str](), Counter[str]()
    names = _first_names()
    for text in texts:
        for token in *filter(_CODED.search, text.split()), *_STREET.findall(text):
            coded.update(words(token))
        before, found = "", _WORD.findall(text)
        for place, (mark, word) in enumerate(found, 1):
            lower = word.lower()
            signs = place == len(found) and (few_authors or bool(mark))
            uses[lower] += 1
            placed[lower] += word != lower or before in _BEFORE_A_NAME or before in names or signs
            before = lower
    hidden = {word for word, n in coded.items() if 4 * n >= uses[word]}
    hidden |= {word for word, n in uses.items() if 2 * placed[word] > n or word in names}
    return hidden - _never()


def _never() -> set[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return {*ENGLISH_STOP_WORDS, *KIN, *_BEFORE_A_NAME} - {"bill"}


@cache
def _first_names() -> frozenset[str]:
    """Return Faker's first names in every language, less those that are everyday English words."""
    from faker.providers import person

    locales = (f"{person.__name__}.{each.name}" for each in pkgutil.iter_modules(person.__path__))
    lists = (importlib.import_module(locale).Provider.first_names for locale in locales)
    names = {name.lower() for each in lists if isinstance(each, Iterable) for name in each}
    return frozenset(names - _never() - set(LISTS["everyday"].split(", ")))
