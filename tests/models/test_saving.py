"""`make test-oldest` runs this file under the oldest supported scikit-learn too."""

import io
import json
import pickle
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier

import rplib
from rplib import InputError, models
from rplib.corpora.simulated import Simulation
from rplib.models import saving
from rplib.models.profiler import Profiler
from rplib.models.saving.steps import STEPS

FIXTURES = Path(__file__).parents[1] / "fixtures"
#: What the release that wrote each file answered with it.
STORED = {each.parent: json.loads(each.read_text()) for each in FIXTURES.glob("*/answers.json")}
FILES = sorted(folder / name for folder in STORED for name in STORED[folder]["answers"])
DOWNLOADING = ("ours", "ours:light", "ours-light", "minilm-probe")
TABLE = Simulation(0.8, people=20, conversations=30, turns=4, extras=0.5).table()
KNOWN = {
    "gender": TABLE["recipient_gender"],
    "dialect": TABLE["recipient_dialect"],
    "open": TABLE["recipient_open"].astype(float),
}
UNSEEN = [*Simulation(0.8, people=20, conversations=10, extras=0.5, seed=1).table()["text"], "?"]
SMALL = {"trees": 10, "passes": 2, "topics": 3, "epochs": 1}


def case(value, name):
    return pytest.param(value, id=name, marks=[pytest.mark.hub] * (Path(name).name in DOWNLOADING))


def rewritten(file, copy, change):
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(copy, "w") as new:
        new.comment = old.comment
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return copy


@pytest.mark.parametrize(
    "model", [case(n, n) for n in [*models.MODELS, "tiny", "tiny:probe", "tiny:shared"]]
)
def test_every_model_answers_after_saving_as_scikit_learn_did_before(tmp_path, monkeypatch, model):
    monkeypatch.setenv("RPLIB_PRECISION", "float32")
    entry = models.look_up(model)
    known = {n: y for n, y in KNOWN.items() if entry.predicts_numbers or y.dtype != float}
    small = {name: value for name, value in SMALL.items() if name in entry.hyperparameters}
    trained = Profiler(model, 3, tmp_path, **small).fit(TABLE["text"], known)
    saving.save(trained, tmp_path / "model")
    before, after = (each.profile(UNSEEN) for each in (trained, saving.load(tmp_path / "model")))
    for name in known:
        np.testing.assert_allclose(after[name], before[name], atol=1e-4)
        assert list(after[name].keys()) == list(before[name].keys())
    with zipfile.ZipFile(tmp_path / "model") as archive:
        described = archive.read("model.json").decode()
    assert not re.search(rf"sklearn|rplib\.|{re.escape(str(tmp_path))}", described)


@pytest.mark.parametrize("file", [case(each, f"{each.parent.name}/{each.stem}") for each in FILES])
def test_each_stored_family_answers_as_it_did(file, monkeypatch):
    monkeypatch.setenv("RPLIB_PRECISION", "float32")
    stored = STORED[file.parent]
    answers = saving.load(file).profile(stored["texts"])
    assert list(answers) == list(stored["answers"][file.name])
    for name, expected in stored["answers"][file.name].items():
        assert answers[name].to_numpy().ravel().tolist() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", ["tfidf", "ours"])
def test_the_first_files_in_format_1_still_open(name):
    texts = pd.DataFrame({"text": ["amber olive", "indigo violet"]})
    answers = rplib.predict(FIXTURES / f"{name}-1.rplib", texts)
    assert answers["by_message"]["predicted_recipient_gender"].tolist() == ["female", "male"]


def test_every_kind_of_step_is_in_a_stored_file():
    found = set()
    for file in FIXTURES.glob("format-2/*.rplib"):
        with zipfile.ZipFile(file) as archive:
            found |= set(re.findall(r'"step": "([^"]+)"', archive.read("model.json").decode()))
    assert found == set(STEPS)


def test_a_mask_a_calibration_and_a_language_come_back(tmp_path):
    trained = rplib.train(TABLE, mask=["madam", "by train"])
    trained.language_ = "nl"
    saving.save(trained, tmp_path / "model")
    loaded = saving.load(tmp_path / "model")
    assert (loaded.hidden_, loaded.language_) == (("by train", "madam"), "nl")
    first, second = (rplib.predict(each, TABLE).by_person for each in (trained, loaded))
    pd.testing.assert_frame_equal(first, second)


def test_linear_models_train_and_answer_with_neither_scikit_learn_nor_torch(tmp_path):
    script = f"""
import sys, pandas as pd, rplib
rplib.train("planted", "model", mask="identifiers")
rplib.evaluate("planted", model="characters")
old = "tfidf tfidf-sklearn-1.6 ours-plain-sklearn-1.6 content-words".split()
for model in "model", *({str(FIXTURES)!r} + f"/format-1/{{name}}.rplib" for name in old):
    rplib.explain(model, "amber")
    rplib.predict(model, pd.DataFrame({{"text": ["yes sir"]}}), "out.csv")
assert not {{"sklearn", "torch"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_another_head_is_saved_if_it_has_a_plain_form_and_else_refused_by_name(tmp_path):
    model = Profiler("tfidf").fit(TABLE["text"], {"gender": KNOWN["gender"]})
    features = model.features_[0].transform(TABLE["text"])
    model.heads_["gender"] = 0, MultinomialNB().fit(features, KNOWN["gender"])
    saving.save(model, tmp_path / "model")
    expected = model.profile(UNSEEN)["gender"]
    model.heads_["gender"] = 0, KNeighborsClassifier().fit(features, KNOWN["gender"])
    with pytest.raises(InputError, match="KNeighborsClassifier has no plain form"):
        saving.save(model, tmp_path / "model")
    np.testing.assert_allclose(saving.load(tmp_path / "model").profile(UNSEEN)["gender"], expected)


@pytest.mark.parametrize(
    ("folder", "old", "new", "message"),
    [
        ("format-1", b'"TfidfTransformer"', b'"Popen"', "Popen has no plain form"),
        ("format-2", b'"tf-idf"', b'"os.system"', "kind 'os.system'"),
        ("format-2", b'"sublinear"', b'"transform"', "damaged"),
        ("format-2", b'"attributes"', b'"other"', "damaged"),
    ],
)
def test_a_file_that_names_anything_else_is_refused(tmp_path, folder, old, new, message):
    file = FIXTURES / folder / "tfidf.rplib"
    with pytest.raises(InputError, match=message):
        saving.load(rewritten(file, tmp_path / "model", lambda _, data: data.replace(old, new)))


@pytest.mark.parametrize("folder", ["format-1", "format-2"])
def test_a_pickle_among_the_arrays_is_not_opened(tmp_path, folder):
    np.save(pickled := io.BytesIO(), np.array([{}]), allow_pickle=True)
    file = rewritten(
        FIXTURES / folder / "tfidf.rplib",
        tmp_path / "model",
        lambda name, data: pickled.getvalue() if name.endswith(".npy") else data,
    )
    with pytest.raises(InputError, match=r"damaged.*allow_pickle"):
        saving.load(file)


def test_one_changed_byte_of_the_weights_is_noticed(tmp_path):
    rplib.train("planted", path := tmp_path / "model")
    content = bytearray(path.read_bytes())
    content[content.index(b"NUMPY") + 200] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        saving.load(path)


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
