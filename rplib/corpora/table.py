"""The message table that every reader returns and everything else consumes.

A row is a message. ``text`` is always there. ``recipient``, ``author``, ``conversation``,
``group`` (a film or novel), ``topic`` and ``<role>_<attribute>`` columns are there when known.
"""

import hashlib
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rplib.errors import InputError

ROLES = ("recipient", "author")
CONTEXT = ("conversation", "group", "topic")
#: The fewest people who make a class or a cell, or who must use a word before it is shown.
MIN_PEOPLE = 5
GENDERS = {"F": "female", "M": "male"}
#: Crowd workers must be adults, so a lower age is a slip of the keyboard.
ADULT = 18


def role_of(column: str) -> str:
    """Return whose attribute a column is.

    >>> role_of("recipient_birth_year")
    'recipient'
    """
    return column.partition("_")[0]


def counterpart(column: str) -> str:
    """Return the same column for the other party.

    >>> counterpart("recipient_gender"), counterpart("author")
    ('author_gender', 'recipient')
    """
    role = role_of(column)
    return ROLES[1 - ROLES.index(role)] + column.removeprefix(role)


def parts_of(target: str) -> list[str]:
    """Return the columns of an intersection.

    >>> parts_of("recipient_gender+age")
    ['recipient_gender', 'recipient_age']
    """
    role = role_of(target)
    return [f"{role}_{part.strip('_').removeprefix(f'{role}_')}" for part in target.split("+")]


def attributes(table: pd.DataFrame) -> list[str]:
    """Return the names of the attribute columns."""
    return [name for name in table if role_of(name) in ROLES and name not in ROLES]


def roles(table: pd.DataFrame) -> list[str]:
    """Return the roles whose people the table identifies."""
    return [role for role in ROLES if role in table]


def with_attributes(messages: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    """Attach the columns of ``people``, which is indexed by id, to both parties."""
    for role in ROLES:
        messages = messages.join(people.add_prefix(f"{role}_"), on=role)
    return messages.reset_index(drop=True)


def age_groups(years: pd.Series) -> pd.Series:
    """Cut ages in two, at the same place in every corpus of written messages.

    >>> age_groups(pd.Series([39, 40, None])).fillna("unknown").tolist()
    ['under 40', '40 and over', 'unknown']
    """
    return (years < 40).map({True: "under 40", False: "40 and over"}).where(years.notna())


def big_five(scores: pd.DataFrame, highest: int) -> pd.DataFrame:
    """Give five columns of scores, from 1 to ``highest``, the names of PAN's traits.

    They come in the order extroversion, neuroticism, agreeableness, conscientiousness and openness.
    Neuroticism is reversed.

    >>> big_five(pd.DataFrame([[1, 2, 3, 4, 5]]), highest=5)["stable"].item()
    '4.00'
    """
    traits = scores.set_axis(
        ["extroverted", "stable", "agreeable", "conscientious", "open"], axis=1
    )
    return traits.assign(stable=highest + 1 - traits["stable"]).map("{:.2f}".format, "ignore")


def join_runs(strings: pd.Series, starts: np.ndarray, between: str = " ") -> pd.Series:
    """Join each run of strings into one. ``starts`` holds where the runs begin."""
    column = pa.table({"strings": strings})["strings"].combine_chunks().cast(pa.large_string())
    runs = pa.LargeListArray.from_arrays(np.append(starts, len(strings)), column)
    return pc.binary_join(runs, pa.scalar(between, pa.large_string())).to_pandas()


def run_starts(keys: pd.DataFrame) -> np.ndarray:
    """Return the positions of the rows that differ from the row above."""
    codes = np.column_stack([keys[name].factorize()[0] for name in keys])
    return np.flatnonzero(np.diff(codes, axis=0, prepend=-2).any(axis=1))


def digest(table: pd.DataFrame) -> str:
    """Fingerprint a table's contents, whatever the column order or pandas version."""
    fingerprint = hashlib.sha256()
    for name in sorted(table):
        cells = join_runs(table[name].fillna(""), np.array([0]), "\x1f").item()
        fingerprint.update(f"{name}\x1f{cells}\x1f\x1e".encode())
    return fingerprint.hexdigest()[:16]


def decode(content: bytes, name: object, encoding: str | None = None) -> str:
    """Return a file's text, with every kind of line ending made a newline.

    Without an ``encoding`` it must be Unicode. Which other a file is in cannot be told for sure.
    """
    try:
        text = content.decode(encoding or json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = len((error.object[: error.start] + b".").splitlines())
        where = f"line {line} of {name}" if name else f"line {line}"
        raise InputError(
            f"{where} is not {encoding or 'UTF-8'} text. Mend that line, or give "
            "the file's encoding, as in --encoding cp1252 for Windows in western Europe."
        ) from error
    except LookupError as error:
        raise InputError(f"{encoding!r} is no encoding. Try one such as cp1252.") from error
    return with_newlines(text.removeprefix("\ufeff") if encoding else text)


def with_newlines(text: str) -> str:
    """Make every kind of line ending a newline."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def varying(table: pd.DataFrame, attribute: str) -> pd.DataFrame:
    """Return the first row for each ``value`` of any ``person`` who has several, in either role."""
    stated = [
        table[[role_of(name), name]].set_axis(["person", "value"], axis="columns").drop_duplicates()
        for name in (attribute, counterpart(attribute))
        if {name, role_of(name)} <= set(table)
    ]
    if not stated:
        return pd.DataFrame()
    facts = pd.concat(stated).dropna().drop_duplicates()
    return facts[facts.duplicated("person", keep=False)]


def is_numeric(table: pd.DataFrame, attribute: str) -> bool:
    """Say whether an attribute is a quantity, and not a code for classes.

    It is if all its values are numbers, and either one has a fraction, or there are over 12 and
    some have too few people to be a class.

    >>> table = pd.DataFrame({"author_a": ["0.1", "-0.2"], "author_b": ["0", "1"]})
    >>> is_numeric(table, "author_a"), is_numeric(table, "author_b")
    (True, False)
    """
    owners = table.filter([role_of(attribute), attribute]).dropna().drop_duplicates()
    people = owners[attribute].value_counts()
    numbers = pd.to_numeric(people.index.to_series(), errors="coerce")
    thin = len(people) > 12 and people.min() < MIN_PEOPLE
    return bool(np.isfinite(numbers).all() and (thin or (numbers % 1).any()))
