import json
import os
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from sklearn.preprocessing import FunctionTransformer

import rplib
from rplib import InputError
from rplib.corpora.simulated import Simulation
from rplib.models import saving

FIXTURES = Path(__file__).parents[1] / "fixtures/format-1"
#: What version 0.3.0, which wrote those files, answered with them.
STORED = json.loads((FIXTURES / "answers.json").read_text())
DOWNLOADING = ("ours.rplib", "minilm-probe.rplib")
TABLE = Simulation(0.8, people=20, conversations=30, turns=4).table()


@pytest.mark.parametrize(
    "model",
    [
        "tfidf",
        "characters",
        "delta",
        "prior",
        "style",
        "content-words:bayes",
        "tiny",
        "tiny:shared",
    ],
)
def test_a_loaded_model_answers_as_the_one_that_was_saved(tmp_path, model):
    trained = rplib.train(TABLE, tmp_path / "model", model=model)
    first, second = (
        each.profile(TABLE["text"]) for each in (trained, saving.load(tmp_path / "model"))
    )
    pd.testing.assert_frame_equal(first["recipient_gender"], second["recipient_gender"], atol=0.02)
    with zipfile.ZipFile(tmp_path / "model") as archive:
        assert str(tmp_path).encode() not in archive.read("schema.json")


@pytest.mark.parametrize("name", ["tfidf", "ours"])
def test_files_in_format_1_still_open(name):
    model = Path(__file__).parents[1] / f"fixtures/{name}-1.rplib"
    answers = rplib.predict(model, pd.DataFrame({"text": ["amber olive", "indigo violet"]}))
    assert answers["by_message"]["predicted_recipient_gender"].tolist() == ["female", "male"]


@pytest.mark.parametrize(
    "file",
    [
        pytest.param(n, marks=[pytest.mark.hub] if n in DOWNLOADING else [])
        for n in STORED["answers"]
    ],
)
def test_each_family_in_format_1_answers_as_it_did(file, monkeypatch):
    monkeypatch.setenv("RPLIB_PRECISION", "float32")
    answers = saving.load(FIXTURES / file).profile(STORED["texts"])
    assert list(answers) == list(STORED["answers"][file])
    for name, expected in STORED["answers"][file].items():
        assert answers[name].to_numpy().ravel().tolist() == pytest.approx(expected, abs=1e-3)


def test_a_class_that_has_moved_is_still_saved_under_its_stored_name(tmp_path):
    rplib.train(TABLE, tmp_path / "model", model="ours:plain")
    with zipfile.ZipFile(tmp_path / "model") as archive:
        schema = archive.read("schema.json").decode()
    assert ("rplib.models.heads" in schema, "rplib.authors" in schema) == (True, False)


def test_a_file_that_names_other_code_is_refused(tmp_path):
    model = rplib.train(TABLE)
    model.features_ = [FunctionTransformer(os.getcwd)]
    saving.save(model, tmp_path / "model")
    with pytest.raises(InputError, match=r"unsafe.*getcwd"):
        saving.load(tmp_path / "model")


def test_pickles_damaged_files_and_newer_formats_are_refused(tmp_path, monkeypatch):
    (path := tmp_path / "model").write_bytes(pickle.dumps([1]))
    with pytest.raises(InputError, match="not a saved model"):
        saving.load(path)
    with pytest.raises(InputError, match="Choose another name"):
        rplib.train(TABLE, path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.comment = b"rplib model, format 1"
    with pytest.raises(InputError, match="damaged"):
        saving.load(path)
    monkeypatch.setattr(saving, "FORMAT", 0)
    with pytest.raises(InputError, match="newer rplib"):
        saving.load(path)


def test_saving_and_loading_a_model_of_words_leaves_torch_unloaded_and_usable(tmp_path):
    script = """
import sys, rplib
rplib.train("simulated", "model")
rplib.explain("model", "amber")
assert "torch" not in sys.modules
import sklearn.externals.array_api_compat.torch
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
