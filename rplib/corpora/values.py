"""Give each text, id and attribute value one spelling, however a file stored it."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rplib.corpora.table import decode, with_newlines
from rplib.errors import InputError

#: How spreadsheets, R and databases spell an attribute that is not known.
UNKNOWN = {"", "?", "na", "n/a", "#n/a", "nan", "null", "unknown"}
UNKNOWN |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
#: Soft hyphens, spaces of no width, and the marks of writing direction that chat exports have.
INVISIBLE = "[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
_UNSEEN, _FIXED_SPACE = re.compile(INVISIBLE), re.compile("[\u00a0\u2007\u202f]")
_POINT = re.compile(r"[+-]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?")
_PLAIN_ID = re.compile(r"[\w:-]*", re.A)
_SWAP = str.maketrans(".,", ",.")
_SYNONYMS = {"woman": "female", "women": "female", "man": "male", "men": "male"}


def whole_characters(text: str) -> str:
    """Put the replacement character for half of one, as where an emoji was cut."""
    return re.sub(r"[\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text)


def strings(cells: pd.Series) -> pd.Series:
    """Spell out cells of any type. What is missing becomes empty."""
    if isinstance(cells.dtype, pd.StringDtype):
        return cells.fillna("").astype(str)
    return pd.Series([_string(cell) for cell in cells.tolist()], cells.index, str)


def texts(cells: pd.Series) -> pd.Series:
    """Return messages with plain spaces and line breaks, and nothing blank at their ends."""
    if cells.dtype != "string" and any(isinstance(cell, dict) for cell in cells.tolist()):
        raise InputError(f"The column {cells.name!r} holds nested values. Give a row a message.")
    found = strings(cells)
    if (odd := found.str.contains(r"[^\x00-\x0c\x0e-\x7f]")).any():
        found = found.mask(odd, found[odd].map(_plain))
    return found.str.strip()


def ids(cells: pd.Series, exact: bool = True) -> pd.Series:
    """Return ids, in which ``7.0`` is ``7`` and an e-mail address has no capitals.

    If they have to be ``exact``, one that was rounded is refused.
    """
    floats = cells.tolist() if cells.dtype.kind in "fO" and cells.dtype != "string" else []
    found = _each_distinct(cells, _id)
    rounded = found[found.str.fullmatch(r"\d\.\d+[eE]\+\d\d")].tolist()
    rounded += [n for n in floats if isinstance(n, float) and abs(n) >= 2**53]
    for value in rounded if exact else ():
        raise InputError(
            f"The id {value} in the column {cells.name!r} was rounded before it came here, so it "
            "may stand for several people. Store the ids as text."
        )
    return found


def attribute(cells: pd.Series) -> pd.Series:
    """Return values in lower case. If all are numbers, each gets its shortest spelling.

    >>> attribute(pd.Series(["30,0", "1.250,5", "N/A"])).tolist()
    ['30', '1250.5', '']
    """
    found = _each_distinct(cells, _value)
    values = {
        v: re.sub(r"(?<=\d)[ '\u2019](?=\d{3})", "", v).replace("\u2212", "-")
        for v in found.unique()
        if v
    }
    with_point = all(map(_POINT.fullmatch, values.values()))
    with_comma = all(_POINT.fullmatch(value.translate(_SWAP)) for value in values.values())
    if with_point == with_comma and (not with_point or any("," in value for value in values)):
        return found
    numbers = {
        v: (n if with_point else n.translate(_SWAP)).replace(",", "") for v, n in values.items()
    }
    return found.map(
        {"": ""} | {v: n if n.isdigit() else _string(float(n)) for v, n in numbers.items()}
    )


def banded(values: pd.Series) -> pd.Series:
    """Cut numbers into tenths, if they are so fine that few rows would agree on one.

    >>> banded(pd.Series(range(100)).astype(str))[[9, 10]].tolist()
    ['0 to 9', '10 to 19']
    """
    numbers = pd.to_numeric(values[values != ""], errors="coerce")
    distinct = numbers.nunique()
    fine = distinct > 20 and ((numbers % 1).any() or distinct > len(numbers) / 10)
    if numbers.isna().any() or not np.isfinite(numbers).all() or not fine:
        return values
    tenths = numbers.groupby(pd.qcut(numbers, 10, labels=False, duplicates="drop"))
    names = tenths.transform("min").map(_string) + " to " + tenths.transform("max").map(_string)
    return names.reindex(values.index, fill_value="")


def several(people: pd.Series, known: set[str]) -> pd.Series:
    """Mark the cells that name more than one person.

    A semicolon always parts people. A comma, a bar or an "and" may be part of one id, so it counts
    only beside an id that is ``known``, and not where such cells are the rule and none is all ids.
    """
    marked = people[people.str.contains(r"[;|,&@]| and ")]
    parts = {cell: re.split(r" ?[,|&] ?| and ", cell) for cell in marked.unique()}
    joined = {cell: names for cell, names in parts.items() if len(names) > 1}
    lists = {cell for cell in parts if ";" in cell or cell.count("@") > 1 or len(parts[cell]) > 3}
    if any(map(known.issuperset, joined.values())) or people.isin(joined).mean() < 0.5:
        lists |= {cell for cell, names in joined.items() if not known.isdisjoint(names)}
    return people.isin(lists)


def check_classes(name: str, values: list[str]) -> None:
    """Refuse classes that look like two spellings of one, or like numbers that are unclear."""
    if any("," in value for value in values) and all(map(_POINT.fullmatch, values)):
        raise InputError(
            f"In {name}, the comma of {next(v for v in values if ',' in v)} could mark decimals or "
            "thousands. Save it with a decimal point, and nothing between thousands."
        )
    words = [value for value in values if not _POINT.fullmatch(value)]
    numbers = [value for value in values if _POINT.fullmatch(value)]
    if 0 < len(words) < len(numbers) / 4 and (len(numbers) > 12 or "." in "".join(numbers)):
        raise InputError(
            f"{name} has numbers, and also {words[0]!r}. Make that a number, or empty."
        )
    bare = {value: re.sub(r"(?<=[a-z])[ _-]+(?=[a-z])", "", value) for value in values}
    spelt: dict[str, str] = {}
    for value, word in bare.items():
        if (first := spelt.setdefault(_SYNONYMS.get(word, word), value)) != value:
            raise _two_spellings(name, first, value)
    letters = [value for value, word in bare.items() if re.fullmatch("[a-z]", word)]
    for letter in letters:
        for value, word in bare.items():
            if (
                len(word) > 2
                and word.isalpha()
                and bare[letter] in (word[0], _SYNONYMS.get(word, "-")[0])
            ):
                raise _two_spellings(name, letter, value)


def _two_spellings(name: str, first: str, second: str) -> InputError:
    return InputError(
        f"In {name}, {first!r} and {second!r} look like two spellings of one class. Spell them "
        "alike, or less alike if they do differ."
    )


def _string(cell: Any) -> str:
    if isinstance(cell, str):
        return cell if cell.isascii() else whole_characters(cell)
    if isinstance(cell, bytes):
        return decode(cell, "a cell")
    if isinstance(cell, list | tuple | np.ndarray):
        return "; ".join(map(_string, cell))
    if pd.isna(cell):
        return ""
    return f"{cell:z.15g}" if isinstance(cell, float) and cell % 1 else str(cell).removesuffix(".0")


def _plain(text: str) -> str:
    # An accent can be spelt in two ways, which would make two words, or two people, of one.
    text = _FIXED_SPACE.sub(" ", unicodedata.normalize("NFC", text))
    return _UNSEEN.sub("", with_newlines(text))


def _name(value: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", _plain(value)).split())


def _value(value: str) -> str:
    value = _name(value).lower().removesuffix(".")
    return "" if value in UNKNOWN else value


def _id(value: str) -> str:
    if _PLAIN_ID.fullmatch(value):
        return value
    value = _name(value).strip(";, ")
    if re.fullmatch(r"\[(?:['\"].*['\"]|[\d, ]*)\]", value):  # a list, as pandas writes it in a CSV
        value = re.sub(r"['\"]?, ?['\"]|(?<=\d), ?(?=\d)", "; ", value[1:-1]).strip("'\"")
    return re.sub(
        r"^(-?\d+)\.0+$", r"\1", value.lower() if re.fullmatch(r"\S+@\S+\.\S+", value) else value
    )


def _each_distinct(cells: pd.Series, spell: Callable[[str], str]) -> pd.Series:
    codes, distinct = strings(cells).factorize()
    return (
        pd.Series([spell(each) for each in distinct.tolist()], dtype=str)
        .take(codes)
        .set_axis(cells.index)
    )
