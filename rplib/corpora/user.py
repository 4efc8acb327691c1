"""Turn a user's own table into the message table."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from rplib.corpora import convokit, sheets
from rplib.corpora.sheets import column_name
from rplib.corpora.table import CONTEXT, ROLES, attributes, role_of
from rplib.errors import InputError

MAX_CHARACTERS = 100_000
#: How spreadsheets, R and databases spell an attribute that is not known.
UNKNOWN = ["", "?", "na", "n/a", "#n/a", "nan", "null", "unknown"]
Source: TypeAlias = str | Path | pd.DataFrame
#: From the message table's name for a column to the user's.
Columns = Mapping[str, str] | None


def read_cells(source: Source, columns: Columns = None) -> pd.DataFrame:
    """Return a frame, a file or a ConvoKit folder as it stands, with its rows numbered from 0."""
    if isinstance(source, pd.DataFrame):
        return source.reset_index(drop=True)
    if Path(source).is_dir():
        return convokit.read(Path(source))
    text = {column_name(ours): theirs for ours, theirs in (columns or {}).items()}.get("text")
    return sheets.read(Path(source), text or "text").reset_index(drop=True)


def renamed(cells: pd.DataFrame, columns: Columns = None) -> pd.DataFrame:
    """Give each column, in its place, the name that the message table has for it."""
    found = [column_name(name) for name in cells.columns]
    ours = {column_name(theirs): column_name(name) for name, theirs in (columns or {}).items()}
    if "text" not in ours.values():
        ours["text"] = "text"
    for theirs, name in ours.items():
        if name not in ("text", *CONTEXT) and role_of(name) not in ROLES:
            raise InputError(
                f"The message table has no column {name!r}. Write --column OURS=YOURS, as in "
                "--column text=body or --column recipient_gender=sex."
            )
        if theirs not in found:
            raise InputError(f"No column is named {theirs!r}. Found: {found}.")
    names = [ours.get(name, "" if name in ours.values() else name) for name in found]
    return cells.set_axis(names, axis="columns")


def read_table(source: Source, columns: Columns = None) -> pd.DataFrame:
    """Return the columns of the message table, all as strings, with attributes in lower case.

    Wholly empty rows are left out, and the rest keep the numbers that :func:`read_cells` gave them.
    """
    raw = renamed(read_cells(source, columns), columns)
    raw = raw.loc[:, raw.columns.isin(["text", *ROLES, *CONTEXT, *attributes(raw)])]
    if raw.columns.has_duplicates:
        name = raw.columns[raw.columns.duplicated()][0]
        raise InputError(f"Two columns are named {name!r}. Rename or remove one.")

    table = raw.convert_dtypes().astype("string").fillna("").astype(str)
    _check_lengths(table["text"])
    table = table.apply(_tidied)
    for name in attributes(table):
        table[name] = table[name].str.lower().replace(UNKNOWN, "")
    table = table.where(table != "").dropna(how="all")
    table = table.dropna(axis="columns", how="all").assign(text=table["text"])
    _check_people(table)
    return table


def _tidied(cells: pd.Series) -> pd.Series:
    # An accent can be spelt in two ways, which would make two people of one.
    accented = cells.str.contains(r"[^\x00-\x7f]").any()
    return cells.str.strip().str.normalize("NFC") if accented else cells.str.strip()


def _check_lengths(text: pd.Series) -> None:
    too_long = (text.str.len() > MAX_CHARACTERS).to_numpy()
    if too_long.any():
        raise InputError(
            f"Message {too_long.argmax() + 1} is over the limit of {MAX_CHARACTERS:,} characters. "
            "Split it, or look for an unclosed quotation mark."
        )


def _check_people(table: pd.DataFrame) -> None:
    stated = [
        table[[role_of(name), name]]
        .set_axis(["person", "value"], axis="columns")
        .drop_duplicates()
        .assign(attribute=name.partition("_")[2])
        for name in attributes(table)
        if role_of(name) in table
    ]
    if stated:
        facts = pd.concat(stated).dropna().drop_duplicates()
        conflicts = facts[facts.duplicated(["person", "attribute"], keep=False)]
        for (person, attribute), rows in conflicts.groupby(["person", "attribute"]):
            seen = ", ".join(map("{} in message {}".format, rows["value"].head(3), rows.index + 1))
            raise InputError(
                f"Person {person!r} has more than one {attribute}: {seen}. "
                "Correct the table, or give different people different ids."
            )
