"""Read and write a user's table, cell for cell, in the formats that people save."""

import io
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import pandas as pd

from rplib.corpora.table import decode
from rplib.errors import InputError
from rplib.files import atomic

MAX_BYTES = 2 * 1024**3
_TYPED = {".parquet": "Parquet", ".jsonl": "JSON Lines, one object a line", ".xlsx": "Excel"}
_PLAIN = (".csv", ".tsv", ".txt")
_SIGN = r"[=+\-@]"
# What a spreadsheet would evaluate. A number, a lone sign and a bare @handle are harmless.
_FORMULA = re.compile(rf"^(?=\s*{_SIGN})(?!(?:[+-][\d .,]*(?:[eE][+-]?\d+)?|@\w+)\Z)")
_EXCEL_CHARACTERS = 32_767


def column_name(header: object) -> str:
    """Spell a header as the message table does.

    >>> column_name(" Recipient Gender ")
    'recipient_gender'
    """
    return re.sub(r"[\s_-]+", "_", str(header).strip().lower())


def read(path: Path, text: str = "text") -> pd.DataFrame:
    """Return every row below the header, which is the first row with a cell named as ``text``."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give a built-in corpus or a message table.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES >> 30} GiB. Take a sample of it.")
    try:
        match path.suffix.lower():
            case ".parquet":
                return pd.read_parquet(path, dtype_backend="pyarrow")
            case ".jsonl":
                lines = enumerate(decode(path.read_bytes(), "it").split("\n"), 1)
                return pd.DataFrame([_object(*n) for n in lines if n[1].strip()], dtype=object)
            case ".xlsx":
                cells = pd.read_excel(path, header=None, dtype=object, keep_default_na=False)
                named = (cells.head(100).map(column_name) == column_name(text)).any(axis="columns")
                if not named.any():
                    raise _no_header(text)
                return _under_header(cells.iloc[named.argmax() :])
        return _parse(decode(path.read_bytes(), "it"), text)
    except (ValueError, TypeError, BadZipFile) as error:
        form = _TYPED.get(path.suffix.lower(), "CSV")
        raise InputError(f"Cannot read {path} as {form}: {str(error).strip()}") from error


def check_writable(path: Path) -> None:
    """Refuse a name whose format cannot be written, before any work is done."""
    if path.suffix.lower() not in (*_PLAIN, *_TYPED) or path.is_dir():
        raise InputError(f"Name a file that ends in {', '.join([*_PLAIN, *_TYPED])}, not {path}.")


def write(table: pd.DataFrame, path: Path, verbatim: Iterable[object] = ()) -> None:
    """Save a table, whole or not at all, so that a spreadsheet takes none of it for a formula.

    Excel has a type for text. CSV has not, so there such a cell gains an apostrophe, unless its
    column is one of ``verbatim``.
    """
    with atomic(path) as draft:
        match path.suffix.lower():
            case ".parquet":
                mixed = [n for n in table if "mixed" in pd.api.types.infer_dtype(table[n])]
                table.astype(dict.fromkeys(mixed, "string")).to_parquet(draft)
            case ".jsonl":
                with draft.open("w", encoding="utf-8") as file:
                    for row in table.to_dict("records"):
                        # A key that a line lacked was read as NaN, which is not equal to itself.
                        known = {name: value for name, value in row.items() if value == value}
                        print(json.dumps(known, ensure_ascii=False, default=str), file=file)
            case ".xlsx":
                _write_excel(table, draft)
            case suffix:
                safe, verbatim = table.rename(columns=_inert), list(verbatim)
                for place, (name, cells) in enumerate(table.items()):
                    if name not in verbatim and _may_hold_formulas(cells):
                        safe.isetitem(place, cells.astype(object).map(_inert).to_numpy(object))
                theirs = table.attrs.get("separator", ",").replace("\t", ",")
                safe.to_csv(draft, sep="\t" if suffix == ".tsv" else theirs, index=False)


def _object(number: int, line: str) -> dict[str, object]:
    with suppress(ValueError):
        if isinstance(found := json.loads(line), dict):
            return found
    raise InputError(f"line {number} is not a JSON object.")


def _may_hold_formulas(cells: pd.Series) -> bool:
    if isinstance(cells.dtype, pd.StringDtype):
        return bool(cells.str.contains(_SIGN).any())
    return cells.dtype.kind in "OU"


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _write_excel(table: pd.DataFrame, path: Path) -> None:
    if len(table) >= 2**20 or (table.map(lambda c: len(str(c))) > _EXCEL_CHARACTERS).any(axis=None):
        raise InputError("The table has more rows or longer cells than Excel holds. Write a CSV.")
    options = {"strings_to_formulas": False, "strings_to_urls": False}
    table.to_excel(path, index=False, engine="xlsxwriter", engine_kwargs={"options": options})


def _parse(content: str, text: str) -> pd.DataFrame:
    name = r"[ _-]+".join(map(re.escape, column_name(text).split("_")))
    pattern = re.compile(rf'^(?:.*?([,;\t|]))?[ "]*{name}[ "]*(?:([,;\t|]).*)?$', re.I | re.M)
    if not (header := pattern.search(content, endpos=100_000)):
        raise _no_header(text)
    separator, above = header[1] or header[2] or ",", content.count("\n", 0, header.start())
    cells = pd.read_csv(
        # Blank lines stand in for the title, so that an error has the file's own line number.
        io.BytesIO(("\n" * above + content[header.start() :]).encode()),
        sep=separator,
        skiprows=above,
        skip_blank_lines=False,
        skipinitialspace=f"{separator} " in header[0],
        header=None,
        dtype=str,
        keep_default_na=False,
    )
    table = _under_header(cells)
    table.attrs["separator"] = separator
    return table


def _under_header(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.iloc[1:].set_axis(cells.iloc[0].tolist(), axis="columns").reset_index(drop=True)


def _no_header(text: str) -> InputError:
    return InputError(
        f"no header row has a column named {text!r}. Rename the messages' column, or name it with "
        "--column text=NAME."
    )
