"""The publishers' formats, on files written for these tests."""

import functools
import hashlib
import http.server
import json
import threading
from dataclasses import replace
from zipfile import ZipFile

import pandas as pd
import pytest

import rplib
from rplib import corpora
from rplib.corpora.archives import Archive
from rplib.corpora.swda import strip_markup

SWDA = {
    "swda/swda-metadata.csv": (
        "conversation_no,topic_description,"
        "from_caller,from_caller_sex,from_caller_education,from_caller_birth_year,"
        "from_caller_dialect_area,"
        "to_caller,to_caller_sex,to_caller_education,to_caller_birth_year,to_caller_dialect_area\n"
        "1,KITES,11,FEMALE,3,1961,NYC,22,MALE,9,1962,UNK\n"
        "2,NEVER TRANSCRIBED,33,MALE,2,1940,NYC,44,MALE,2,1950,NYC\n"
    ),
    "swda/sw00utt/sw_0001_1.utt.csv": (
        "conversation_no,act_tag,caller,text,pos,trees\n"
        '1,sd,A,"{F Um, } [ my, + my ] kite tore / *[[check]]",x,y\n'
        "1,sd,A,on a fence <Cough>. /,x\n"
        "1,sd@,A,badly segmented /,x,y\n"
        "1,b,B,# Oh no. # /,x,y\n"
        "1,x,A,<Laughter>.,x,y\n"
        "1,qy,B,Was it (( red ))? -/,x,y\n"
    ),
    "__MACOSX/swda/sw00utt/._sw_0001_1.utt.csv": "\x00\x05",
}
_FOLDER = "cornell movie-dialogs corpus"
MDC = {
    f"{_FOLDER}/movie_characters_metadata.txt": (
        "u0|PILOT|m0|t|F|1\nu1|COOK|m0|t|m|2\nu2|X|m0|t|?|?\n"
    ),
    f"{_FOLDER}/movie_lines.txt": (
        'L2|u1|m0|COOK|Caf\xe9 \x85 "closed\nL1|u0|m0|PILOT|NA\nL3|u2|m0|X|\nL4|u0|m0|PILOT|Who?\n'
    ),
    f"{_FOLDER}/movie_conversations.txt": "u0|u1|m0|['L1', 'L2']\nu0|u2|m0|['L3', 'L4']\n",
}
TIC = {
    "transcripts_matchinfo.json": json.dumps(
        {
            "0": {"QandA": [["Tired?", "No."], ["Why?", "Nap."]], "player": "P1", "gender": "F"},
            "1": {"QandA": [["Windy?", "Yes."]], "player": "P2", "gender": "M", "opponent": "P3"},
        }
    )
}
_CAST = (
    "Main Name,Aliases,Gender\n"
    "Baker,\"{'Baker', 'Boss', 'Friend'}\",F\n"
    "Miller,\"['Miller', 'Friend']\",M\n"
    "Crowd,\"{'Crowd'}\",X\n"
)
_QUOTES = (
    "quoteText,speaker,addressees\n"
    "\"More\nflour.\",Boss,['Miller']\n"
    "To both.,Baker,\"['Miller', 'Crowd']\"\n"
    "To nobody.,Baker,[]\n"
    "To myself.,Baker,['Boss']\n"
    "Ambiguous.,Crowd,['Friend']\n"
    "Hush.,Miller,['Crowd']\n"
)
PDNC = {
    f"any-top-folder/data/{novel}/{name}_info.csv": text
    for novel in ("One", "Two")
    for name, text in (("character", _CAST), ("quotation", _QUOTES))
}


def pack(path, files, encoding="utf-8"):
    path.parent.mkdir(exist_ok=True)
    with ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text.replace("|", " +++$+++ ").encode(encoding))
    return path


def rows(table, *columns):
    return table[list(columns)].fillna("?").to_numpy().tolist()


def test_swda_joins_turns_and_gives_them_to_their_speaker(tmp_path):
    pack(tmp_path / "data/swda.zip", SWDA)
    table = corpora.load("swda")
    assert rows(table, "text", "author", "recipient", "author_gender", "recipient_gender") == [
        ["Um, my, my kite tore on a fence.", "11", "22", "female", "male"],
        ["Oh no.", "22", "11", "male", "female"],
        ["Was it red?", "22", "11", "male", "female"],
    ]
    assert rows(table, "topic", "author_age", "author_education", "author_dialect")[:2] == [
        ["kites", "30 to 39", "beyond college", "nyc"],
        ["kites", "under 30", "?", "?"],
    ]
    assert table.attrs["dropped"] == 1


def test_swapped_swda_files_each_turn_under_the_next_speaker(tmp_path):
    pack(tmp_path / "data/swda.zip", SWDA)
    assert rows(corpora.load("swda-swapped"), "text", "author", "recipient_gender") == [
        ["Um, my, my kite tore on a fence.", "22", "female"],
        ["Oh no.", "11", "male"],
    ]


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("{D Well, } uh-huh -- /", "Well, uh-huh"),
        ("<<very faint>> [ th-, + the ] end - /", "th-, the end"),
        ("-- {C and } so {A I think } . /", "and so I think."),
    ],
)
def test_markup_goes_and_words_stay(raw, clean):
    assert strip_markup(pd.Series([raw])).item() == clean


def test_mdc_addresses_each_line_to_the_other_character(tmp_path):
    pack(tmp_path / "data/cornell_movie_dialogs_corpus.zip", MDC, "latin-1")
    assert rows(corpora.load("mdc"), "text", "recipient", "recipient_gender", "group") == [
        ["NA", "u1", "male", "m0"],
        ['Caf\xe9 \x85 "closed', "u0", "female", "m0"],
        ["Who?", "u2", "?", "m0"],
    ]


def test_pdnc_keeps_quotations_to_one_other_and_tells_novels_apart(tmp_path):
    pack(tmp_path / "data/pdnc.zip", PDNC)
    table = corpora.load("pdnc")
    assert rows(table, "text", "author", "recipient", "recipient_gender") == [
        [text, f"{novel}/{author}", f"{novel}/{recipient}", gender]
        for novel in ("One", "Two")
        for text, author, recipient, gender in (
            ("More flour.", "Baker", "Miller", "male"),
            ("Hush.", "Miller", "Crowd", "?"),
        )
    ]


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Serve TIC from loopback, and return the function that points rplib at it."""
    served = pack(tmp_path / "site/tennis_data.zip", TIC)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served.parent)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def point(path="tennis_data.zip", sha256=None):
        sha256 = sha256 or hashlib.sha256(served.read_bytes()).hexdigest()
        source = Archive(served.name, f"http://127.0.0.1:{server.server_port}/{path}", sha256)
        monkeypatch.setitem(
            corpora.CORPORA._core, "tic", replace(corpora.CORPORA["tic"], source=source)
        )
        return served

    yield point
    server.shutdown()
    server.server_close()


def test_tic_is_downloaded_once_and_keeps_the_questions(publish):
    served = publish()
    assert corpora.needs_download("tic")
    first = corpora.load("tic")
    served.unlink()
    assert not corpora.needs_download("tic")
    assert corpora.load("tic").equals(first)
    assert rows(corpora.load("tic"), "text", "recipient", "recipient_gender") == [
        ["Tired?", "P1", "female"],
        ["Why?", "P1", "female"],
        ["Windy?", "P2", "male"],
    ]


def test_a_damaged_download_is_fetched_again(publish, tmp_path):
    publish()
    corpora.load("tic")
    (tmp_path / "cache/downloads/tennis_data.zip").write_bytes(b"cut short")
    assert len(corpora.load("tic")) == 3


@pytest.mark.parametrize(
    ("fault", "cause"), [({"sha256": "0" * 64}, "checksum"), ({"path": "gone.zip"}, "failed")]
)
def test_a_bad_download_says_which_file_goes_where(publish, tmp_path, fault, cause):
    publish(**fault)
    with pytest.raises(rplib.InputError, match=f"{cause}.* as tennis_data.zip in {tmp_path}/data"):
        corpora.load("tic")
    assert corpora.needs_download("tic")


def test_a_local_copy_comes_first_and_needs_no_checksum(publish, tmp_path):
    publish(path="gone.zip", sha256="0" * 64)
    pack(tmp_path / "data/tennis_data.zip", TIC)
    assert rplib.describe("tic")["recipients"] == 2


@pytest.mark.parametrize(
    "corpus", "swda mdc tic pdnc tennis-words darwin realpersonachat persuasion casino".split()
)
@pytest.mark.parametrize("damage", ["garbage", "truncated", "other contents"])
def test_a_damaged_archive_is_named(tmp_path, corpus, damage):
    name = corpora.CORPORA[corpus].source.name
    path = pack(tmp_path / "data" / name, {"unrelated.txt": "words " * 100})
    if damage != "other contents":
        path.write_bytes(b"<html>" if damage == "garbage" else path.read_bytes()[:80])
    with pytest.raises(rplib.InputError, match=f"{name} is damaged.* as {name} in"):
        corpora.load(corpus)


def test_a_replaced_archive_is_parsed_again(tmp_path):
    path = pack(tmp_path / "data/tennis_data.zip", TIC)
    before = corpora.load("tic").attrs["digest"]
    pack(path, {name: text.replace("Windy", "Sunny") for name, text in TIC.items()})
    assert corpora.load("tic").attrs["digest"] != before


def test_the_real_corpora_have_their_documented_sizes(real_data):
    swda, mdc, swapped = (rplib.describe(name) for name in ("swda", "mdc", "swda-swapped"))
    assert swda["people"]["recipient_gender"] == {"female": 207, "male": 233}
    assert swda["conversations"] == 1155
    assert swapped["messages"] + swapped["dropped_empty"] == 122_646
    assert mdc["groups"] <= 617
    assert rplib.describe("pdnc")["groups"] == 28
