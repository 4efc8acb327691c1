"""The English words that rewriting may drop or exchange, from ``wordlists.toml``."""

import tomllib
from pathlib import Path

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
TITLES = set(_LISTS["titles"]["en"].split(", "))
INTENSIFIERS = set(_LISTS["intensifiers"]["en"].split(", "))
FILLERS = _LISTS["fillers"]["en"].split(", ")
#: From a gendered word to the neutral one that takes its place.
NEUTRAL_WORDS = {old: new for new, olds in _LISTS["neutral"].items() for old in olds.split(", ")}
#: From a word or phrase to all the ways of saying it, the plainest first.
ALIKE = {word: row.split(", ") for row in _LISTS["alike"]["en"] for word in row.split(", ")}
