"""A table that is written in any supported form reads back the same."""

import bz2
import csv
import gzip
import json
import lzma
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rplib import InputError, corpora
from rplib.corpora import sheets, writing


def as_csv(separator, **options):
    return lambda table, path: table.to_csv(path, sep=separator, index=False, **options)


def packed(pack):
    return lambda table, path: path.write_bytes(pack(table.to_csv(index=False).encode()))


def zipped(table, path):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("inside.jsonl", table.to_json(orient="records", lines=True))


def second_sheet(table, path):
    options = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}
    with pd.ExcelWriter(path, "xlsxwriter", engine_kwargs=options) as book:
        pd.DataFrame({"Notes": ["none"]}).to_excel(book, sheet_name="About")
        table.to_excel(book, sheet_name="Data", startrow=3, index=False)


FORMS = {
    "comma.csv": as_csv(","),
    "windows.CSV": as_csv(";", lineterminator="\r\n", encoding="utf-8-sig"),
    "quoted.tsv": as_csv("\t", quoting=csv.QUOTE_ALL),
    "minimal.tsv": as_csv("\t"),
    "unicode.txt": as_csv("\t", encoding="utf-16"),
    "bars.txt": as_csv("|"),
    "a.csv.gz": packed(gzip.compress),
    "a.csv.bz2": packed(bz2.compress),
    "a.csv.xz": packed(lzma.compress),
    "a.zip": zipped,
    "array.json": lambda table, path: table.to_json(path, orient="records", indent=1),
    "lines.json": lambda table, path: table.to_json(path, orient="records", lines=True),
    "categories.parquet": lambda table, path: table.astype("category").to_parquet(path),
    "index.parquet": lambda table, path: table.set_index("recipient").to_parquet(path),
    "second.xlsx": second_sheet,
    **{f"ours.{ending}": writing.write for ending in ("ndjson", "json", "parquet", "xlsx")},
}
texts = st.lists(st.sampled_from([*'"",;|\t\n\' =aé語😀', "NA", "_x000A"]), max_size=8).map("".join)
rows = st.tuples(
    texts.map(lambda text: text + "x") | texts.map(lambda text: f'"{text}x"'),
    st.sampled_from(["007", "7", "1234567890123456789", "1234567890123456790", "NA", "Zoë A", ""]),
    st.sampled_from(["female", "non-binary", "männlich", ""]),
)
tables = st.lists(rows, min_size=1, max_size=6).map(
    lambda found: pd.DataFrame(found, columns=["text", "recipient", "recipient_gender"])
)


@pytest.mark.parametrize("name", FORMS)
@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(tables)
def test_every_form_reads_back_the_same(name, table):
    with tempfile.TemporaryDirectory() as folder:
        FORMS[name](table, path := Path(folder, name))
        found = corpora.load(path).reindex(columns=table.columns).astype(object).fillna("")
    assert found.to_dict("list") == table.assign(text=table["text"].str.strip()).to_dict("list")


def load(tmp_path, name, content, **options):
    (path := tmp_path / name).write_bytes(content if type(content) is bytes else content.encode())
    return corpora.load(path, **options)


@pytest.mark.parametrize(
    "texts",
    [
        ['"so it begins', "second", 'he said "no"'],
        ['"so it begins', "second", 'and ends"'],
        ['"Never again" was all I said', "b"],
        ['"Never again"', "b"],
        ['"Well, no"', "yes, well"],
    ],
)
def test_a_tsv_without_quoting_keeps_its_quotation_marks(tmp_path, texts):
    content = "text\trecipient\n" + "".join(f"{text}\tp\n" for text in texts)
    assert load(tmp_path, "m.tsv", content)["text"].tolist() == texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.tsv", 'text\tauthor\nhi\ta\nfirst line\nsecond\tb\n"No" I said\tc\n', "line 3 has 1"),
        ("m.csv", "Title\n\ntext,author\nhi,a\nshort\n", "line 5 has 1"),
        ("m.csv", 'text,author\n"No" I said,a\n', "quotation mark in the row at line 2"),
        ("m.csv", "text\ncafé\n".encode() + b"caf\xe9\n", "line 3 is not UTF-8.*--encoding"),
        ("m.csv", "", "it is empty"),
        ("m.csv", "text,recipient\nhi,1.23457E+18\n", "was rounded"),
        ("m.csv.gz", b"text\nhi\n", "is not what its ending says"),
        ("m.csv.gz", gzip.compress(b"text\nhi\n")[:-9], "is damaged"),
        ("m.xlsx", b"text\nhi\n", "is not what its ending says"),
        ("m.parquet", b"text\nhi\n", "is not what its ending says"),
        ("m.xls", b"\xd0\xcf\x11\xe0", "holds a .xls file"),
        ("m.jsonl", '{"text": "a"}\n\n{"text": \n', "line 3 is not valid JSON"),
        ("m.json", '[{"text": "a"},\n{"text"}]', "line 2 is not valid JSON"),
        ("m.json", '["a", "b"]', "must be a JSON object"),
        ("m.json", '{"text": {"0": "a", "1": "b"}}', "holds nested values"),
        ("m.json", "[" * 100_000, "is damaged"),
    ],
    ids=range(16),
)
def test_what_is_refused_is_refused_for_its_true_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, name, content)


@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1250", "Dziękuję"), ("cp1252", "Café “x”"), ("cp932", "今日は")]
)
def test_another_encoding_is_read_only_when_it_is_named(tmp_path, encoding, text):
    content = f"text\n{text}\n".encode(encoding)
    assert load(tmp_path, "m.csv", content, encoding=encoding)["text"].tolist() == [text]
    with pytest.raises(InputError, match="--encoding"):
        load(tmp_path, "m.csv", content)
    with pytest.raises(InputError, match="is no encoding"):
        load(tmp_path, "m.csv", content, encoding="polish")


def test_json_keeps_long_ids_beside_a_null_and_mends_half_an_emoji(tmp_path):
    ids = [1234567890123456789, 1234567890123456790, None]
    content = "\n".join(json.dumps({"text": "cut \ud83d", "recipient": n}) for n in ids)
    table = load(tmp_path, "m.jsonl", content)
    assert table["recipient"].dropna().tolist() == [str(n) for n in ids[:2]]
    assert set(table["text"]) == {"cut \N{REPLACEMENT CHARACTER}"}


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", "jsonl"])
def test_awkward_cells_are_written_whole(tmp_path, ending):
    when = datetime(2024, 1, 1, tzinfo=UTC)
    cells = [["a", 1234567890123456789, when, "x", 2**70], ["b", None, when, "y", 1]]
    table = pd.DataFrame(cells, columns=["text", "id", "when", "same", "same"], dtype=object)
    writing.write(table, path := tmp_path / f"out.{ending}")
    first = [str(cell) for cell in sheets.read(path).astype(object).iloc[0]]
    assert first == ["a", "1234567890123456789", "2024-01-01 00:00:00+00:00", "x", str(2**70)]


def test_excels_mark_for_a_carriage_return_is_a_line_break(tmp_path):
    book = openpyxl.Workbook()
    for row in ["text"], ["one_x000D_\ntwo"]:
        book.active.append(row)
    book.save(path := tmp_path / "m.xlsx")
    assert corpora.load(path)["text"].tolist() == ["one\ntwo"]


def far_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"], book.active["XFD100000"] = "text", "hi", "x"
    book.save(path)


def repeated(path, nested=False):
    column = pa.DictionaryArray.from_arrays([0] * 100_000, ["x" * 90_000])
    column = pa.ListArray.from_arrays([0, 100_000], column) if nested else column
    pq.write_table(pa.table({"text": column}), path, compression="zstd", store_schema=False)


@pytest.mark.parametrize(
    ("name", "write"),
    [("m.xlsx", far_cell), ("m.parquet", repeated), ("n.parquet", lambda p: repeated(p, True))],
)
def test_a_small_file_that_unpacks_to_too_much_is_refused(tmp_path, name, write):
    write(path := tmp_path / name)
    assert path.stat().st_size < 10_000
    with pytest.raises(InputError, match="over the limit"):
        corpora.load(path)


def test_the_limit_is_on_what_a_compressed_file_holds(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="over the limit"):
        load(tmp_path, "m.csv.gz", gzip.compress(b"text\n" + b"hi\n" * 4000))
