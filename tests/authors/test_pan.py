"""PAN's formats, on invented authors."""

import json
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest

import rplib
from rplib import InputError
from rplib.authors.formats import TRAITS
from rplib.cli import main
from rplib.corpora.simulated import FILLER

CUES = {"F": "amber", "M": "indigo", "18-24": "granite", "25-34": "marble", "XX-XX": ""}


def authors(folder, seed=0, language="en", count=16):
    rng, lines = np.random.default_rng(seed), []
    folder.mkdir()
    for n in range(count):
        gender, trait = "FM"[n % 2], 0.3 * (n // 4 % 2)
        age = ["18-24", "25-34"][n // 2 % 2] if language == "en" else "XX-XX"
        cues = f"{CUES[gender]} {CUES[age]} {'velvet' if trait else 'linen'}"
        tweets = [f"{' '.join(rng.choice(FILLER, 4))} {cues}" for _ in range(8)]
        body = "".join(f"<document><![CDATA[{tweet}]]></document>" for tweet in tweets)
        (folder / f"u{n}.xml").write_text(f'<author id="u{n}" lang="{language}">{body}</author>')
        lines.append(":::".join([f"u{n}", gender, age, *[str(trait)] * 5]))
    (folder / "truth.txt").write_text("\n".join(lines))
    return folder


def answer(folder, name, gender, age, trait):
    folder.mkdir(exist_ok=True)
    traits = " ".join(f'{each}="{trait}"' for each in TRAITS)
    text = f'<author id="{name}" gender="{gender}" age_group="{age}" {traits}/>'
    (folder / f"{name}.xml").write_text(text)


@pytest.mark.parametrize(
    ("system", "language"),
    [
        ("ours:plain", "en"),
        ("content-words", "it"),
        ("forest --set trees=30", "en"),
        ("forest --set trees=30", "es"),
        ("ngram-topics", "en"),
        ("caps", "nl"),
        pytest.param("ours", "en", marks=pytest.mark.hub),
    ],
)
def test_each_system_finds_planted_labels_through_a_saved_file(tmp_path, capsys, system, language):
    train = authors(tmp_path / "train", 0, language)
    test = shutil.make_archive(tmp_path / "test", "zip", authors(tmp_path / "test", 1, language))
    model, out = tmp_path / "model", tmp_path / "answers"
    assert main(f"pan train {train} --out {model} --system {system}".split()) == 0
    assert main(f"pan predict {model} {test} --out {out}".split()) == 0
    capsys.readouterr()
    assert main(f"pan score {tmp_path}/test/truth.txt {out} --json".split()) == 0
    scores = json.loads(capsys.readouterr().out)
    assert scores["gender"] >= 0.8
    assert scores["rmse"] < 0.149  # the mean would score 0.15
    assert (scores["age"] is None) == (language != "en")
    written = ElementTree.parse(out / "u0.xml").getroot()
    assert set(written.attrib) == {"id", "type", "lang", "age_group", "gender", *TRAITS}
    assert (written.tag, written.get("lang")) == ("author", language)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_scores_worked_by_hand(tmp_path, encoding):
    lines = ["a:::F:::18-24", "b::: male :::50-xx", "c:::M:::25-34", "d:::f:::25-34"]
    truth = tmp_path / "labels.txt"
    truth.write_bytes("\r\n\r\n".join(f"{line}{':::0.1' * 5}" for line in lines).encode(encoding))
    answer(tmp_path / "out", "a", "female", "18-24", 0.1)
    answer(tmp_path / "out", "b", "male", "50-XX", 0.1)
    answer(tmp_path / "out", "c", "male", "18-24", 0.1)
    answer(tmp_path / "out", "d", "male", "18-24", 0.5)
    scores = rplib.pan.score(truth, tmp_path / "out")
    expected = {"gender": 0.75, "age": 0.5, "joint": 0.5, "rmse": 0.2, "global": 0.65}
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    (tmp_path / "out/c.xml").unlink()
    with pytest.raises(InputError, match="no answer for the author c"):
        rplib.pan.score(truth, tmp_path / "out")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<author><document>hi</author>", "u3.xml is not well-formed"),
        ('<!DOCTYPE a [<!ENTITY x "y">]><author>&x;</author>', "u3.xml declares XML entities"),
        ("<page/>", "u3.xml holds <page>"),
        ('<author lang="nl"><document>hoi</document></author>', "mixes en and nl"),
        (None, "has no u3.xml"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    file = authors(tmp_path / "train") / "u3.xml"
    file.write_text(content) if content else file.unlink()
    with pytest.raises(InputError, match=message):
        rplib.pan.train(tmp_path / "train", system="content-words")


def test_answers_never_replace_documents_and_a_model_keeps_to_its_language(tmp_path):
    train, test = authors(tmp_path / "train"), authors(tmp_path / "test")
    model = rplib.pan.train(train, system="content-words")
    for out in test, test / "answers", train:
        with pytest.raises(InputError, match="overwrite"):
            rplib.pan.predict(model, test, out)
    with pytest.raises(InputError, match="trained on 'en'"):
        rplib.pan.predict(model, authors(tmp_path / "dutch", language="nl"))
