"""A user's table gives the same result however it was saved, or a message that names the cause."""

import csv
import json
import unicodedata
from contextlib import nullcontext

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rplib
from rplib import InputError, corpora, protocols
from rplib.corpora import sheets, writing
from rplib.corpora.summary import summarise
from tests import designs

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
    "windows": CSV.replace("\n", "\r\n").encode(),
    "old mac": CSV.replace("\n", "\r").encode(),
    "semicolons": CLEAN.to_csv(index=False, sep=";").encode(),
    "decomposed accents": unicodedata.normalize("NFD", CSV).encode(),
    "title": f"Survey export, plain text only\n\n{CSV}".encode(),
    "two-line title": f'"Survey\nexport",,\n{CSV}'.encode(),
    "empty rows": (CSV.replace("NA,7", ",,\n\nNA,7") + ",,\n").encode(),
    "total": (CSV + "Total,,\n").encode(),
    "wide letters and a full stop": CSV.replace(",male", ",\uff4dale.").encode(),
    "index column": CLEAN.to_csv().encode(),
    "case": CSV.replace("text,recipient,recipient_g", " Text ,RECIPIENT,Recipient G")
    .replace(",male", ", Male ")
    .encode(),
}


def contents(table):
    return table.to_dict("list"), summarise(table)["digest"]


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
        ("body,recipient\nhi,a\n", "column named 'text'"),
        ("text,recipient\n", "no messages"),
        ("text,Text\na,b\n", "Two columns are named 'text'"),
        ("text,recipient\nhi,a\nyes, no,b\n", "line 3"),
        ('text,recipient\n"hi,a\nyes,b\n', "Cannot read"),
        ("text\nfine\n" + "x" * 100_001, "Message 2 is over the limit"),
    ],
    ids=range(6),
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


def column(name, cells):
    return corpora.load(pd.DataFrame({"text": "hi", name: cells}))[name].fillna("?").tolist()


@pytest.mark.parametrize(
    "spellings",
    [
        ["Kim Lee", "\u200eKim Lee", "Kim\u00a0Lee", "\u202aKim\u202f Lee\u202c", "['Kim Lee']"],
        ["7", "7.0", 7, 7.0, [7]],
        ["kim@example.org", "Kim@Example.org;"],
    ],
)
def test_one_person_has_one_id(spellings):
    assert column("recipient", spellings) == [spellings[0]] * len(spellings)


def test_a_message_to_several_people_is_to_none_of_them():
    single = ["a", "b", "Lee, Kim", "Marks and Sons"]
    lists = ["a; z", "a,z", "a and b", ["y", "z"], "['y', 'z']", "y@example.org z@example.org"]
    assert column("recipient", single + lists) == single + ["?"] * len(lists)
    for ids in ["Lee", "Lee, Kim", "Lee, Sam"], ["site|1", "site|2"]:
        assert column("recipient", ids) == ids


@pytest.mark.parametrize(
    "spellings",
    [
        ["30", "1250.5"],
        ["30,0", "1.250,5"],
        ["3E+01", "1,250.50"],
        [30.0, 1250.5],
        ["30", "1 250,5"],
    ],
)
def test_a_number_has_one_spelling(spellings):
    assert column("recipient_score", spellings) == ["30", "1250.5"]


@pytest.mark.parametrize(
    ("classes", "message"),
    [
        (["F", "female", "male"], "'f' and 'female' look like two spellings"),
        (["non-binary", "Non binary"], "two spellings"),
        (["woman", "female"], "two spellings"),
        (["1,250", "3"], "decimals or thousands"),
        (["1.5", "2", "3", "4", "5", "about 6"], "has numbers, and also 'about 6'"),
        (["a", "ab", "a+", "b"], None),
        (["north", "northeast", "female", "male"], None),
    ],
)
def test_doubtful_classes_are_refused_only_as_the_target(classes, message):
    table = corpora.load(pd.DataFrame({"text": "hi", "recipient_x": classes}))
    with pytest.raises(InputError, match=message) if message else nullcontext():
        assert protocols.targets(table, "recipient_x")[1] == ["recipient_x"]


def test_what_changes_within_a_person_is_a_covariate_and_no_target():
    table = designs.one_author(0).rename(columns={"recipient_gender": "recipient_team"})
    table.insert(0, "recipient_role", ["buyer", "seller"] * 200)
    table.insert(0, "recipient_mail", table["recipient"] + "@example.org")
    assert rplib.evaluate(table, control="recipient_role").spec["target"] == "recipient_team"
    with pytest.raises(InputError, match=r"more than one role: \w+ in message \d+"):
        rplib.evaluate(table, "recipient_role")


def test_people_can_come_in_a_second_file(tmp_path):
    whole = designs.homophily(0)
    people = whole[["recipient", "recipient_gender"]].set_axis(["ID", "Sex"], axis="columns")
    (path := tmp_path / "people.csv").write_text(
        "Staff list\n" + people.to_csv(sep=";", index=False)
    )
    bare, mapping = whole[["text", "author", "recipient"]], {"recipient_gender": "sex"}
    assert contents(corpora.load(bare, mapping, path)) == contents(corpora.load(whole))
    for messages, listed, message in (
        (bare, people.assign(ID="x" + people["ID"]), "No id in the table of people"),
        (bare, pd.concat([people, people.head(1).assign(Sex="x")]), "rows that differ"),
        (whole, people.assign(Sex="x"), "the table of people has 'x'"),
    ):
        with pytest.raises(InputError, match=message):
            corpora.load(messages, mapping, listed)


def convokit(folder, turns, people):
    keys = "id", "speaker", "conversation_id", "reply_to"
    lines = [json.dumps(dict(zip(keys, turn, strict=True)) | {"text": "hi"}) for turn in turns]
    (folder / "utterances.jsonl").write_text("\n".join(lines))
    (folder / "speakers.json").write_text(json.dumps({n: {"meta": m} for n, m in people.items()}))
    return corpora.load(folder)


def test_convokit_has_nested_metadata_placeholders_and_chains_of_replies(tmp_path):
    nested = {
        "demographics": {"gender": "F", "n": 1},
        "traits": {"big-five": {"open": 2.5}, "n": 2},
    }
    people = {"a": nested | {"vector": "<##bin{0}&&@**>"}, "b": {}, "c": {}, "d": {}}
    turns = [(1, "a", None, None), (2, "b", None, 1), (3, "c", None, None), (4, "d", None, 3)]
    table = convokit(tmp_path, turns, people)
    assert ("".join(table["recipient"]), "".join(table["conversation"])) == ("badc", "1133")
    found = table.filter(like="author_").iloc[0].to_dict()
    expected = {"gender": "f", "demographics_n": "1", "open": "2.5", "traits_n": "2"}
    assert found == {f"author_{name}": value for name, value in expected.items()}


def test_a_convokit_folder_with_no_recipients_says_so(tmp_path, caplog):
    convokit(tmp_path, [(1, "a", 1, None), (2, "b", 2, None)], {n: {"gender": n} for n in "ab"})
    assert "No message has a recipient" in caplog.text
    with pytest.raises(InputError, match="No message has a single known recipient"):
        rplib.evaluate(tmp_path, "recipient_gender")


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
    writing.write(cells.to_frame("cell"), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text(encoding="utf-8").splitlines() == ["cell", *lines]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    width=st.integers(1, 3),
    cells=st.lists(st.text('a,;"\t\n\r é', max_size=4), min_size=12, max_size=12),
    separator=st.sampled_from(",;|"),
)
def test_pythons_own_reader_gets_every_cell_of_a_csv_back(
    tmp_path_factory, width, cells, separator
):
    header, *rows = (cells[start : start + width] for start in range(0, 12, width))
    table, path = pd.DataFrame(rows, columns=header), tmp_path_factory.mktemp("csv") / "out.csv"
    table.attrs["separator"] = separator
    writing.write(table, path)
    with path.open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file, delimiter=separator, strict=True)) == [header, *rows]


def test_a_csv_spells_typed_cells_and_gaps(tmp_path):
    table = pd.DataFrame(
        {
            "p": [1.0, None],
            "long": [12345678901.0, -1e-5],
            "id": pd.array([2**60 + 1, None], "Int64"),
            "day": pd.to_datetime(["2020-02-01", None]),
            "yes": [True, False],
            "any": [None, -1.5],
            "none": [None, None],
        }
    )
    for rows in 2, 0:
        writing.write(table.head(rows), tmp_path / "out.csv")
        assert (tmp_path / "out.csv").read_text() == table.head(rows).to_csv(index=False)
