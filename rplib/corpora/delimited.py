"""Parse a table whose cells are parted by commas, semicolons, tabs or bars."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import pandas as pd
import pyarrow as pa

from rplib.errors import InputError

#: How far down a file its header may be.
TITLE_ROWS = 100
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
csv.field_size_limit(2**31 - 1)


def parse(
    content: str, is_header: Callable[[Sequence[str]], bool], absent: str, usual: str
) -> pd.DataFrame:
    """Return the rows below the header. A lone column is taken to have the ``usual`` separator."""
    file, above = io.StringIO(content), 0
    for line in islice(file, TITLE_ROWS):
        split = {
            s: next(csv.reader([line], delimiter=s, skipinitialspace=True), [])
            for s in usual + ",;\t|"
        }
        if fits := [separator for separator, cells in split.items() if is_header(cells)]:
            break
        above += 1
    else:
        raise InputError(absent)
    separator = max(fits, key=lambda s: len(split[s]))
    start = file.seek(file.tell() - len(line))
    literal = separator == "\t" and _quotes_are_text(content[start:])
    reader = csv.reader(
        file,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        skipinitialspace=f"{separator} " in line,
        strict=True,
    )
    names, flat, done = next(reader), [], 1
    named = max(place for place, name in enumerate(names, 1) if name.strip())
    try:
        for cells in reader:
            if len(cells) == len(names):
                flat += cells
            elif "".join(cells).strip():
                if len(cells) < named or "".join(cells[len(names) :]).strip():
                    raise InputError(
                        f"the header has {named} cells, and line {above + done + 1} has "
                        f"{len(cells)}. If a message holds a separator or a line break, put it in "
                        "quotation marks."
                    )
                flat += (cells + [""] * len(names))[: len(names)]
            done = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"a quotation mark in the row at line {above + done + 1} is out of place. Put the "
            "whole cell in quotation marks, and double each one inside it."
        ) from error
    every = pa.array(flat, pa.large_string())
    columns = [every[place :: len(names)] for place in range(len(names))]
    table = pa.table(columns, names).to_pandas()
    table.attrs["separator"] = separator
    return table


def _quotes_are_text(body: str) -> bool:
    """Say whether a TSV was written with no quoting, as its standard has it.

    Spreadsheets, R and pandas do quote, but only whole cells, and only all of them or for a reason.
    """
    if '"' not in body:
        return True
    lines = [line.split("\t") for line in body.split("\n") if line.strip()]
    if any(len(cells) != len(lines[0]) for cells in lines):
        return not _is_even(csv.reader(io.StringIO(body), delimiter="\t", strict=True))
    cells = [cell for line in lines for cell in line]
    marked = [cell for cell in cells if '"' in cell]
    if not all(map(_QUOTED.fullmatch, marked)):
        return True
    commas_are_a_reason = not any("," in cell for cell in cells if '"' not in cell)
    needed = (
        cell == '""' or '""' in cell[1:-1] or ("," in cell and commas_are_a_reason)
        for cell in marked
    )
    return '"' not in "".join(lines[0]) and not all(needed)


def _is_even(rows: Iterable[list[str]]) -> bool:
    try:
        return len({len(cells) for cells in rows if "".join(cells).strip()}) == 1
    except csv.Error:
        return False
