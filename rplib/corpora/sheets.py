"""Read a user's table, cell for cell, from the formats that people save."""

import bz2
import gzip
import json
import logging
import lzma
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rplib.corpora import delimited
from rplib.corpora.table import decode
from rplib.corpora.values import INVISIBLE, whole_characters
from rplib.errors import InputError

MAX_BYTES, MAX_CELLS = 2 * 1024**3, 100_000_000
_PACKED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_JSON = (".json", ".jsonl", ".ndjson")
_OTHER_FORMATS = """.xls .xlsb .ods .numbers .doc .docx .pdf .rtf .html .xml .db .sqlite .pkl
.pickle .rds .rdata .sav .dta .feather .arrow .zst .7z .rar .tar .tgz .mbox .eml .pst""".split()
_DAMAGE = (ValueError, TypeError, LookupError, EOFError, SyntaxError, RecursionError)
_DAMAGE_IN_PACKING = (BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error, pa.ArrowException)


def column_name(header: object) -> str:
    """Spell a header as the message table does.

    >>> column_name(" Recipient Gender ")
    'recipient_gender'
    """
    return re.sub(r"[\s_-]+", "_", re.sub(INVISIBLE, "", str(header)).strip().lower())


@dataclass(frozen=True)
class Header:
    """A ``pattern`` for one of the header row's names, and what to say if it is ``absent``."""

    pattern: str
    absent: str

    @classmethod
    def naming(cls, text: str) -> "Header":
        """Look for the column of messages."""
        remedy = "Rename the messages' column, or name it with --column text=NAME."
        return cls(
            re.escape(column_name(text)), f"no header row has a column named {text!r}. {remedy}"
        )

    def __call__(self, cells: Sequence[object]) -> bool:
        """Say whether a row is the header."""
        return any(re.fullmatch(self.pattern, column_name(cell)) for cell in cells)


#: The header of a table of a model's answers.
ANSWERS = Header(
    r"predicted(?:_.+)?",
    "no header row has a column such as predicted_recipient_gender. Write the file with "
    "`rplib evaluate --predictions`, or put your own model's answers in such a column.",
)


def read(path: Path, header: Header | None = None, encoding: str | None = None) -> pd.DataFrame:
    """Return every row below the header, numbered from 0. A blank line is no row."""
    header, suffix = header or Header.naming("text"), path.suffix.lower()
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check its name and its folder.")
    try:
        _check_size(path.stat().st_size)
        if suffix == ".parquet":
            return _parquet(path)
        if suffix in (".xlsx", ".xlsm"):
            return _workbook(path, header)
        with _unpacked(path) as (file, suffix):
            if suffix in (*_OTHER_FORMATS, ".xlsx", ".parquet"):
                raise InputError(f"it holds a {suffix} file. Save the table as CSV or .xlsx.")
            _check_size(file.seek(MAX_BYTES + 1) if path.suffix.lower() != suffix else 0)
            file.seek(0)
            content = decode(file.read(), None, encoding)
        if not content.strip():
            raise InputError("it is empty.")
        if suffix in _JSON:
            return _json(content)
        return delimited.parse(content, header, header.absent, "," if suffix == ".csv" else "\t")
    except InputError as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    except (*_DAMAGE, *_DAMAGE_IN_PACKING) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{path} is damaged, or is not what its ending says: {cause}") from error


def _check_size(size: float, cells: int = 0) -> None:
    if size > MAX_BYTES or cells > MAX_CELLS:
        limit = f"{MAX_BYTES >> 30} GiB" if size > MAX_BYTES else f"{MAX_CELLS:,} cells"
        remedy = (
            "Take a sample of it" if size > MAX_BYTES else "Clear any stray cell, or take a sample"
        )
        raise InputError(f"unpacked, it is over the limit of {limit}. {remedy}.")


@contextmanager
def _unpacked(path: Path) -> Iterator[tuple[IO[bytes], str]]:
    """Yield a file's contents, and the ending that they would have in a file of their own."""
    suffix = path.suffix.lower()
    if suffix == ".zip":
        with ZipFile(path) as archive:
            members = [
                n for n in archive.infolist() if not n.is_dir() and "__MACOSX" not in n.filename
            ]
            if len(members) != 1 or members[0].flag_bits & 1:
                raise InputError("it needs a password, or holds other than one file. Unpack it.")
            _check_size(members[0].file_size)
            with archive.open(members[0]) as file:
                yield file, Path(members[0].filename).suffix.lower()
    else:
        with _PACKED.get(suffix, open)(path, "rb") as file:
            yield file, Path(path.stem).suffix.lower() if suffix in _PACKED else suffix


def _json(content: str) -> pd.DataFrame:
    """Read an array of objects, or one object a line. Whole numbers keep every digit."""
    is_array, rows = content.lstrip().startswith("["), []
    for number, line in enumerate([content] if is_array else content.split("\n")):
        try:
            rows += json.loads(line if is_array else f"[{line}]")
        except json.JSONDecodeError as error:
            where = f"line {number + error.lineno} is not valid JSON ({error.msg})"
            raise InputError(f"{where}. Give an array of objects, or one object a line.") from error
    if not all(isinstance(row, dict) for row in rows):
        raise InputError("each message must be a JSON object, with a key for each column.")
    _check_size(0, len(rows) * len({name for row in rows for name in row}))
    if re.search(r"\\u[dD][89a-fA-F]", content):  # JSON alone can spell half an emoji
        rows = json.loads(whole_characters(json.dumps(rows, ensure_ascii=False)))
    return pd.DataFrame(rows, dtype=object)


def _parquet(path: Path) -> pd.DataFrame:
    import pyarrow.parquet as pq

    facts = pq.read_metadata(path)
    groups = map(facts.row_group, range(facts.num_row_groups))
    chunks = [group.column(n) for group in groups for n in range(facts.num_columns)]
    _check_size(sum(c.total_uncompressed_size for c in chunks), sum(c.num_values for c in chunks))
    # A value that a dictionary holds once can be repeated in any number of rows.
    repeated = [c.path_in_schema for c in chunks if c.has_dictionary_page]
    size = 0
    for batch in pq.ParquetFile(path, read_dictionary=repeated).iter_batches(8192):
        _check_size(size := size + sum(map(_spelt_out, batch.columns)))
    table = pq.ParquetFile(path).read()
    plain = [
        f.with_type(f.type.value_type) if pa.types.is_dictionary(f.type) else f
        for f in table.schema
    ]
    frame = table.cast(pa.schema(plain)).to_pandas(ignore_metadata=True, types_mapper=pd.ArrowDtype)
    return pd.DataFrame(frame.loc[:, ~frame.columns.str.startswith("__index_level_")])


def _spelt_out(array: pa.Array) -> int:
    """Return an array's size with no value shared between rows."""
    if pa.types.is_dictionary(array.type):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(_spelt_out, array.flatten()))
    return _spelt_out(array.values) if pa.types.is_nested(array.type) else int(array.nbytes)


def _workbook(path: Path, header: Header) -> pd.DataFrame:
    """Read the first sheet that has the header."""
    import openpyxl

    with ZipFile(path) as archive:
        _check_size(sum(member.file_size for member in archive.infolist()))
    with path.open("rb") as file:
        found = []
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # a sheet can state a size that is far from the truth
            top = sheet.iter_rows(max_row=delimited.TITLE_ROWS, values_only=True)
            found += [(sheet, n) for n, row in enumerate(top, 1) if header(row)][:1]
        if not found:
            raise InputError(f"in any sheet, {header.absent}")
        sheet, first = found[0]
        if len(found) > 1:
            logging.getLogger("rplib").warning(
                "Of %d such sheets, reading %r.", len(found), sheet.title
            )
        names, *rows = _rows(sheet.iter_rows(min_row=first, values_only=True))
    return pd.DataFrame(rows, columns=names, dtype=object)


def _rows(sheet: Iterator[tuple[Any, ...]]) -> list[list[Any]]:
    """Return a sheet's rows, as far as the last cell that holds anything."""
    from openpyxl.utils.escape import unescape

    rows, size, width, height = [], 0, 0, 0
    for cells in sheet:
        filled = next((n for n in range(len(cells), 0, -1) if cells[n - 1] is not None), 0)
        rows.append([unescape(c) if type(c) is str else c for c in cells[:filled]])
        if filled:
            size += sum(len(cell) for cell in cells if type(cell) is str)
            width, height = max(width, filled), len(rows)
            _check_size(size, width * height)
    return [
        ["" if c is None else c for c in row] + [""] * (width - len(row)) for row in rows[:height]
    ]
