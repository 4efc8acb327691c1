"""A user's table gives the same result however it was saved, or a message that names the cause."""

import json
import unicodedata

import pandas as pd
import pytest

from rplib import InputError, corpora
from rplib.corpora import sheets

CLEAN = pd.DataFrame(
    {
        "text": ["Café at 5, “maybe”; or not", "NA", "two\nlines", "null"],
        "recipient": ["007", "7", "007", "NA"],
        "recipient_gender": ["female", "male", "female", "male"],
    }
)
CSV = CLEAN.to_csv(index=False)
SAVED = {
    "clean": CSV.encode(),
    "bom": CSV.encode("utf-8-sig"),
    "utf-16": CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "windows": CSV.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CSV.replace("\n", "\r").encode(),
    "semicolons": CLEAN.to_csv(index=False, sep=";").encode(),
    "decomposed accents": unicodedata.normalize("NFD", CSV).encode(),
    "title": f"Survey export, plain text only\n\n{CSV}".encode(),
    "two-line title": f'"Survey\nexport",,\n{CSV}'.encode(),
    "empty rows": (CSV.replace("NA,7", ",,\n\nNA,7") + ",,\n").encode(),
    "index column": CLEAN.to_csv().encode(),
    "case": CSV.replace("text,recipient,recipient_g", " Text ,RECIPIENT,Recipient G")
    .replace(",male", ", Male ")
    .encode(),
}


def contents(table):
    return table.to_dict("list"), table.attrs["digest"]


@pytest.mark.parametrize("form", SAVED)
def test_text_files(tmp_path, form):
    (path := tmp_path / "messages.csv").write_bytes(SAVED[form])
    table = corpora.load(str(path))
    assert table.to_dict("list") == CLEAN.to_dict("list")
    assert contents(table) == contents(corpora.load(CLEAN))


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "jsonl"])
def test_other_formats(tmp_path, suffix):
    path = tmp_path / f"messages.{suffix}"
    if suffix == "xlsx":
        CLEAN.to_excel(path, index=False, startrow=2)
    elif suffix == "parquet":
        CLEAN.to_parquet(path)
    else:
        CLEAN.to_json(path, orient="records", lines=True, date_format="iso")
    assert contents(corpora.load(path)) == contents(corpora.load(CLEAN))


def test_only_text_is_needed(tmp_path):
    (path := tmp_path / "one.csv").write_text("text\nhello\ngood day\n")
    assert corpora.load(path)["text"].tolist() == ["hello", "good day"]


def test_numeric_ids_name_the_same_person_in_both_roles():
    table = corpora.load(
        pd.DataFrame({"text": ["a", "b"], "author": [1, None], "recipient": [2, 1]})
    )
    assert table["author"][0] == table["recipient"][1] == "1"


def test_rows_without_text_are_counted_and_unknowns_are_no_class():
    table = corpora.load(
        CLEAN.assign(text=["a", " ", "b", "c"], author_age=["?", "", "old", "N/A"])
    )
    assert table.attrs["dropped"] == 1
    assert table["author_age"].dropna().tolist() == ["old"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "column named 'text'"),
        ("body,recipient\nhi,a\n", "column named 'text'"),
        ("text,recipient\n", "no messages"),
        ("text,Text\na,b\n", "Two columns are named 'text'"),
        ("text,recipient\nhi,a\nyes, no,b\n", "line 3"),
        ('text,recipient\n"hi,a\nyes,b\n', "Cannot read"),
        ("text,recipient,recipient_age\nhi,a,old\nho,a,young\n", "'a' has more than one age"),
        ("text,author,author_x,recipient,recipient_x\nhi,a,1,b,2\nho,b,1,a,1\n", "'b' has more"),
        ("text\nfine\n" + "x" * 100_001, "Message 2 is over the limit"),
    ],
    ids=range(9),
)
def test_mistakes_are_named(tmp_path, content, message):
    (path := tmp_path / "messages.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        corpora.load(path)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(sheets.MAX_BYTES + 1)
    with pytest.raises(InputError, match="over the limit"):
        corpora.load(path)


def test_columns_can_be_mapped(tmp_path):
    theirs = CLEAN.set_axis(["Message Body", "To", "Sex"], axis="columns").assign(text="other")
    theirs.to_csv(path := tmp_path / "messages.csv", index=False)
    mapping = {"text": "message body", "recipient": "to", "Recipient Gender": "Sex"}
    assert contents(corpora.load(path, mapping)) == contents(corpora.load(CLEAN))
    with pytest.raises(InputError, match="No column is named 'from'"):
        corpora.load(path, mapping | {"author": "From"})
    with pytest.raises(InputError, match="OURS=YOURS"):
        corpora.load(CLEAN, {"body": "recipient"})


@pytest.mark.parametrize("older", [False, True])
def test_a_convokit_folder(tmp_path, older):
    keys = [
        "id",
        *(["user", "root", "reply-to"] if older else ["speaker", "conversation_id", "reply_to"]),
    ]
    turns = [
        ("1", "a", "1", None),
        ("2", "b", "1", "1"),
        ("3", "a", "3", None),
        ("4", "b", "3", "3"),
        ("5", "c", "3", "4"),
    ]
    lines = [json.dumps(dict(zip(keys, turn, strict=True)) | {"text": "hi"}) for turn in turns]
    (tmp_path / "utterances.jsonl").write_text("\n".join(lines))
    people = {"a": {"Sex": "F", "tags": [1]}, "b": {"Sex": "M"}, "c": {}}
    people = people if older else {n: {"meta": m, "vectors": []} for n, m in people.items()}
    (tmp_path / ("users.json" if older else "speakers.json")).write_text(json.dumps(people))
    table = corpora.load(tmp_path).fillna("?")
    assert "".join(table["recipient"]) == "ba?ab"
    assert ("".join(table["recipient_sex"]), "".join(table["author_sex"])) == ("mf?fm", "fmfm?")
    assert "author_tags" not in table


@pytest.mark.parametrize(
    ("cells", "lines"),
    [
        (pd.Series(["a", "\N{NO-BREAK SPACE}=1"]), ["a", "'\N{NO-BREAK SPACE}=1"]),
        (pd.Series(["a", "b"]), ["a", "b"]),
        (pd.Series(["=1", "b"], dtype="category"), ["'=1", "b"]),
        (pd.Series([b"\xff", ["-"], "+a"]), ["b'\\xff'", "['-']", "'+a"]),
    ],
)
def test_a_csv_takes_cells_of_any_type_and_disarms_only_formulas(tmp_path, cells, lines):
    sheets.write(cells.to_frame("cell"), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text(encoding="utf-8").splitlines() == ["cell", *lines]
