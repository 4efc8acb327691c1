"""Write a table for a user, so that every cell stays what it was."""

import json
import os
import re
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rplib.errors import InputError
from rplib.files import atomic

_ENDINGS = (".csv", ".tsv", ".txt", ".parquet", ".jsonl", ".ndjson", ".json", ".xlsx")
_SIGN = r"[=+\-@]"
# What a spreadsheet would evaluate. A number, a lone sign and a bare @handle are harmless.
_FORMULA = re.compile(rf"^(?=\s*{_SIGN})(?!(?:[+-][\d .,]*(?:[eE][+-]?\d+)?|@\w+)\Z)")
_SIGNED = rf"^[\pZ\pC]*{_SIGN}"  # a quick first look, in Arrow's spelling of any space
_TEXT = pa.large_string()
_EXCEL_CHARACTERS, _EXCEL_DIGITS = 32_767, 15


def check_writable(path: Path, *inputs: object) -> None:
    """Refuse, before any work is done, a format that cannot be written or one of the ``inputs``."""
    for source in (Path(each) for each in inputs if isinstance(each, str | Path)):
        same = path.exists() and source.exists() and path.samefile(source)
        if same or (source.is_dir() and path.resolve().is_relative_to(source.resolve())):
            raise InputError(f"Writing {path} would overwrite the input. Choose another name.")
    if path.suffix.lower() not in _ENDINGS or path.is_dir():
        raise InputError(f"Name a file that ends in {', '.join(_ENDINGS)}, not {path}.")


def write(table: pd.DataFrame, path: Path, verbatim: Iterable[object] = ()) -> None:
    """Save a table, whole or not at all, so that a spreadsheet takes none of it for a formula.

    Excel has a type for text. CSV has not, so there such a cell gains an apostrophe, unless its
    column is one of ``verbatim``.
    """
    with atomic(path) as draft:
        match path.suffix.lower():
            case ".parquet":
                table = _distinct_names(table)
                table.apply(_of_one_type).to_parquet(draft, index=False)
            case ".jsonl" | ".ndjson":
                draft.write_text("".join(f"{row}\n" for row in _objects(table)), "utf-8")
            case ".json":
                draft.write_text("[\n" + ",\n".join(_objects(table)) + "\n]\n", "utf-8")
            case ".xlsx":
                _write_excel(table, draft)
            case suffix:
                theirs = table.attrs.get("separator", ",").replace("\t", ",")
                lines = _lines(table, "\t" if suffix == ".tsv" else theirs, list(verbatim))
                draft.write_bytes(lines)


def _lines(table: pd.DataFrame, separator: str, verbatim: list[object]) -> bytes:
    """Quote cells as ``to_csv`` does, but a column at a time, which is several times quicker."""
    special = f'[{separator}"\n\r]' if len(table.columns) > 1 else f'[{separator}"\n\r]|^$'

    def joined(*parts: Any, between: str = "") -> pa.Array:
        texts = (pa.scalar(n, _TEXT) if isinstance(n, str) else n for n in (*parts, between))
        return pc.binary_join_element_wise(*texts)

    def spelt(cells: pd.Series, guarded: bool = True) -> pa.Array:
        encoded = _strings(cells).dictionary_encode()
        text = encoded.dictionary
        if guarded:
            signed = pc.match_substring_regex(text, _SIGNED)
            inert = pa.array(map(_inert, text.filter(signed).to_pylist()), _TEXT)
            text = pc.replace_with_mask(text, signed, inert)
        quoted = joined('"', pc.replace_substring(text, '"', '""'), '"')
        text = pc.if_else(pc.match_substring_regex(text, special), quoted, text)
        return text.take(encoded.indices)

    header = separator.join(spelt(table.columns.to_series()).to_pylist())
    columns = [spelt(cells, name not in verbatim) for name, cells in table.items()]
    rows = joined(*columns, between=separator).to_pylist()
    return os.linesep.join([header, *rows, ""]).encode()


def _strings(cells: pd.Series) -> pa.Array:
    if cells.dtype == float:  # probabilities recur, and are slow to spell
        codes, distinct = cells.factorize()
        return pa.array(["", *map(repr, distinct.tolist())], _TEXT).take(codes + 1)
    if cells.dtype == object:
        cells = pd.Series(_changed(cells, str), cells.index).mask(cells.isna())
    cells = cells.astype("string")
    return pa.table({"": cells})[0].combine_chunks().cast(_TEXT).fill_null("")


def _changed(cells: pd.Series, change: Callable[[object], object]) -> Any:
    """Change each cell. Pandas' own ``map`` would round long whole numbers beside a gap."""
    return pd.Series([change(cell) for cell in cells.tolist()], dtype=object).to_numpy()


def _distinct_names(table: pd.DataFrame) -> pd.DataFrame:
    """Add a number to each repeated name, lest one column replace another."""
    names: list[str] = []
    for name in map(str, table.columns):
        options = (f"{name}.{n}" if n else name for n in range(len(table.columns)))
        names.append(next(each for each in options if each not in names))
    return table.set_axis(names, axis="columns")


def _of_one_type(cells: pd.Series) -> pd.Series:
    if cells.dtype != object:
        return cells
    try:
        return pd.Series(
            pd.arrays.ArrowExtensionArray(pa.array(cells, from_pandas=True)), cells.index
        )
    except (pa.ArrowException, OverflowError):
        return cells.astype("string")


def _objects(table: pd.DataFrame) -> list[str]:
    # A key that a line lacked was read as NaN, which is not equal to itself.
    rows = _distinct_names(table).to_dict("records")
    known = (
        {n: value for n, value in row.items() if value is not pd.NA and value == value}
        for row in rows
    )
    return [json.dumps(row, ensure_ascii=False, default=str) for row in known]


def _inert(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _for_excel(cell: object) -> object:
    """Make text of what Excel would round, or has no type for."""
    too_long = isinstance(cell, int) and abs(cell) >= 10**_EXCEL_DIGITS
    zoned = isinstance(cell, datetime) and cell.tzinfo
    cell = str(cell) if too_long or zoned or isinstance(cell, list | dict) else cell
    if isinstance(cell, str) and len(cell) > _EXCEL_CHARACTERS:
        raise InputError("The table has longer cells than Excel holds. Write a CSV.")
    return cell


def _write_excel(table: pd.DataFrame, path: Path) -> None:
    if len(table) >= 2**20 or len(table.columns) > 2**14:
        raise InputError("The table has more rows or columns than Excel holds. Write a CSV.")
    safe = pd.DataFrame(
        {n: _changed(c, _for_excel) for n, (_, c) in enumerate(table.items())}, dtype=object
    )
    options = {"strings_to_formulas": False, "strings_to_urls": False}
    safe.set_axis(table.columns, axis="columns").to_excel(
        path, index=False, engine="xlsxwriter", engine_kwargs={"options": options}
    )
