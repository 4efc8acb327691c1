"""What is kept on disk, who can read it, and what a command may replace."""

import json
import os
import stat

import pandas as pd
import pytest

import rplib
from rplib import InputError, corpora
from rplib.cli import main
from rplib.corpora.archives import Archive
from rplib.corpora.catalogue import CORPORA, Corpus
from rplib.files import cache
from rplib.runs.execute import execute
from rplib.runs.experiment import Experiment
from rplib.runs.records import Store
from rplib.runs.spec import RunSpec
from rplib.studies import report
from tests import designs

SECRETS = {
    "Regards, Okafor": "okafor",
    "thanks\nbrzezinski": "brzezinski",
    "-- oyelaran": "oyelaran",
    "ask priya about it": "priya",
    "Tell Thistlewood it came": "thistlewood",
    "ring 020 7946 0018 now": "7946|0018",
    "write to helpdesk@zorpcorp.example today": "helpdesk|zorpcorp",
    "follow @quibbler there": "quibbler",
    "see www.blorf.example/xyzzy first": "blorf|xyzzy",
    "come to 12 snargle road soon": "snargle",
}


def read(file):
    return pd.read_csv(file)


def records(table):
    specs = report.runs(RunSpec("table"))
    return execute(specs, Store.open(), {"table": corpora.load(table)})[0]


@pytest.mark.parametrize("authors", [True, False])
def test_telling_words_hold_no_name_number_address_or_handle(authors):
    table = designs.homophily(0, signal=0.9, alike=0.5, size=2000)
    secret = pd.Series(list(SECRETS)).sample(2000, replace=True, random_state=0, ignore_index=True)
    ending = secret.where(table["recipient_gender"] == "female", "a plain ending")
    table["text"] += (
        " "
        + ending
        + ("" if authors else table["recipient_gender"].map({"female": " zedd", "male": ""}))
    )
    table = table if authors else table.drop(columns=["author", "author_gender"])
    spec = RunSpec("table", model="chance", kind="words")
    words = execute([spec], Store.open(), {"table": corpora.load(table)})[0][spec].table
    assert not words["word"].str.fullmatch("|".join([*SECRETS.values(), "zedd"])).any()
    assert {"madam", "sir", "plain"} <= set(words["word"])
    madam = words.set_index(["label", "word"]).loc["female", "madam"]
    assert madam["low"] < 0.9 < madam["high"]
    assert (madam["rest"], madam["estimate"]) == (0, madam["share"])


def test_records_hold_no_value_that_the_analysis_does_not_need(tmp_path):
    table = designs.homophily(0)
    table = table.assign(
        recipient_email="canary" + table["recipient"] + "@example.org",
        recipient_office="canary street",
        author_phone="+1555" + table["author"].str[1:],
        topic="canary topic",
    )
    found = records(table).values()
    kept = "".join(r.table.to_csv() + json.dumps(r.manifest) for r in found)
    assert "canary" not in kept
    assert "+1555" not in kept
    assert "people by recipient_gender,female,20" in kept


def test_only_the_user_can_read_their_records_and_cache(tmp_path):
    old = os.umask(0)
    try:
        rplib.evaluate(designs.one_author(0), model="tiny", epochs=1)
    finally:
        os.umask(old)
    paths = [
        *tmp_path.glob("results/**/*"),
        *tmp_path.glob("cache/*"),
        *cache("checkpoints").rglob("*.pt"),
    ]
    assert len(paths) > 5
    assert {stat.S_IMODE(path.stat().st_mode) & 0o77 for path in paths} == {0}


@pytest.fixture
def model():
    return rplib.train(designs.one_author(0, signal=1))


def test_predict_touches_only_its_own_file_by_person(tmp_path, model):
    table, out, beside = designs.one_author(1), tmp_path / "p.csv", tmp_path / "p-by-person.csv"
    beside.write_text("my,notes\n1,2\n")
    with pytest.raises(InputError, match="would replace"):
        rplib.predict(model, table, out)
    assert not out.exists()
    rplib.predict(model, table[["text"]], out)
    assert beside.read_text() == "my,notes\n1,2\n"

    beside.unlink()
    assert (
        rplib.predict(model, table, out).files
        == rplib.predict(model, table, out).files
        == [out, beside]
    )
    rplib.predict(model, table[["text"]], out)
    assert not beside.exists()


def test_a_file_that_is_replaced_keeps_its_permissions(tmp_path, model):
    (out := tmp_path / "p.csv").touch(0o600)
    rplib.predict(model, designs.one_author(1), out)
    assert stat.S_IMODE(out.stat().st_mode) == 0o600
    assert stat.S_IMODE((tmp_path / "p-by-person.csv").stat().st_mode) == 0o600


@pytest.mark.parametrize("out", ["", "."])
@pytest.mark.parametrize(
    "command", ["train m.csv", "predict model m.csv", "protect model m.csv", "study m.csv"]
)
def test_no_name_is_no_place_to_write(tmp_path, monkeypatch, capsys, command, out):
    monkeypatch.chdir(tmp_path)
    designs.one_author(0).to_csv("m.csv")
    assert main([*command.split(), "--out", out]) == 1
    said = capsys.readouterr()
    assert (said.out, said.err.count("\n")) == ("", 1)


def test_a_damaged_file_in_the_cache_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setitem(CORPORA._core, "mine", Corpus("Mine", Archive("mine.csv"), read))
    (tmp_path / "data/mine.csv").write_text("text\nhello\n")
    corpora.load("mine")
    [parsed] = cache("tables").iterdir()
    parsed.write_text("cut short")
    assert corpora.load("mine")["text"].tolist() == ["hello"]


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"format": "1"}', '{"format": 1, "spec": 3}'])
def test_a_damaged_manifest_is_named(content):
    (Experiment("simulated", model="chance").record().folder / "manifest.json").write_text(content)
    with pytest.raises(InputError, match="is damaged"):
        rplib.evaluate("simulated", model="chance")
