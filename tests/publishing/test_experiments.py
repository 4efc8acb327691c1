"""The experiments of the study's chapters, under plain papermill."""

import re

import nbformat
import papermill
import pytest
from sklearn.metrics import cohen_kappa_score

import rplib
from rplib import corpora
from rplib.analysis.gaps import gaps
from rplib.corpora.simulated import Simulation
from rplib.files import SOURCE
from rplib.publishing import chapter
from rplib.runs.experiment import Experiment
from rplib.runs.results import Results


def shown(name, until="## The recorded", **parameters):
    """Run a chapter as far as some heading, and return the text of its outputs."""
    notebook = nbformat.read(SOURCE / f"notebooks/{name}.ipynb", 4)
    del notebook.cells[next(n for n, cell in enumerate(notebook.cells) if until in cell.source) :]
    done = papermill.execute_notebook(notebook, None, parameters, progress_bar=False)
    outputs = [output for cell in done.cells for output in cell.get("outputs", [])]
    kinds = ("text/html", "text/markdown")
    texts = [o.get("text") or "".join(o.data.get(kind, "") for kind in kinds) for o in outputs]
    return " ".join(re.sub(r"<[^>]*>", " ", " ".join(texts)).split())


@pytest.fixture
def table(tmp_path):
    """A user's file, with three classes of an attribute that is not gender."""
    rows = Simulation(0.5, classes=3, seed=11).table()
    rows = rows.replace({"female": "north", "male": "south", "other": "west"})
    rows.rename(columns=lambda name: name.replace("gender", "home")).to_csv(tmp_path / "mine.csv")
    return {"corpus": str(tmp_path / "mine.csv"), "target": "recipient_home"}


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("amount", {"model": "bert"}, "Choose from: profile, train"),
        ("kappa", {"other_modle": "bert"}, "Did you mean 'other_model'"),
        ("kappa", {"profile": "smok"}, "Did you mean 'smoke'"),
        ("kappa", {"other_model": "./absent", "profile": "smoke"}, "Cannot load the model"),
        ("formalisation", {"signal": "high", "profile": "smoke"}, "signal is a probability"),
        ("fine_tuning", {"epochs": 0}, "epochs must be a positive int"),
        ("transfer", {"other_corpus": "mcd"}, "Did you mean 'mdc'"),
    ],
)
def test_a_wrong_parameter_is_refused_before_any_work(tmp_path, name, parameters, message):
    with pytest.raises(papermill.PapermillExecutionError, match=message):
        shown(name, "## Exercises", **parameters)
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"corpus": 7}, "Unknown corpus 7"),
        ({"target": "recipient_gendr"}, "Did you mean 'recipient_gender'"),
        ({"corpus": "planted", "target": "author_open"}, "one attribute with classes"),
        ({"corpus": "planted", "target": "author_*"}, "one attribute with classes"),
        ({"protocol": "everyone"}, "holds nobody out"),
        ({"seed": 1.5}, "whole number"),
        ({"corpus": Simulation(people=8).table()}, "Too few people"),
        ({"scored_on": "simulated"}, "Choose another"),
        ({"scored_on": Simulation().table()}, "same messages"),
        ({"scored_on": Simulation().table().replace("male", "m")}, "Spell them alike"),
        ({"scored_on": Simulation(people=8).table()}, "Too few people"),
    ],
)
def test_an_experiment_is_checked_without_training(arguments, message):
    with pytest.raises(rplib.InputError, match=message):
        Experiment(**{"corpus": "simulated"} | arguments).check()


def test_one_of_the_books_runs_needs_no_corpus(monkeypatch):
    monkeypatch.setenv("RPLIB_RESULTS", str(SOURCE / "results"))
    monkeypatch.setattr(corpora, "load", None)
    experiment = Experiment("mdc", model="bert", protocol="published", scored_on="swda")
    experiment.check()
    assert experiment.record().spec.scored_on == "swda"
    assert experiment.record_at_home().spec == experiment.spec.training


def test_formalisation_finds_the_signal_that_was_asked_for():
    text = shown("formalisation", "Try `signal", signal=0.8, homophily=0.2, seed=3)
    best, found = re.search(r"Best possible: (\S+) Found: (\S+)", text).groups()
    assert (best, float(found)) == ("0.900", pytest.approx(0.9, abs=0.02))


def test_preprocessing_shows_each_step_and_keeps_test_people_out_under_strict():
    text = shown("preprocessing", "Under `published`, a test", protocol="strict")
    raw, cleaned, chunks = (int(n.replace(",", "")) for n in re.findall(r"([\d,]+) rows", text))
    assert raw > cleaned == rplib.describe("simulated-transcripts")["messages"] > chunks
    assert "{F uh, }" in text
    assert "{F" not in text.partition(f"{cleaned:,} rows")[2]
    assert re.search(r"train \S+ \d+ 0 0 validation", text)


def test_fine_tuning_leaves_the_record_that_evaluate_asks_for(table, monkeypatch):
    settings = {"seed": 4, "epochs": 1, "learning_rate": 0.003, "batch_size": 32}
    text = shown("fine_tuning", **table, **settings)
    monkeypatch.setattr("rplib.runs.experiment.execute", None)
    score = rplib.evaluate(**table, model="tiny", protocol="published", **settings)
    assert f"Balanced accuracy: {chapter.interval(score.balanced_accuracy)}" in text
    assert float(re.search(r"Step 8: loss (\S+)", text)[1]) < float(
        re.search(r"Step 1: loss (\S+)", text)[1]
    )


def test_transfer_between_two_files_finds_the_weaker_signal(tmp_path):
    for name, signal in ("strong", 0.8), ("weak", 0.3):
        Simulation(signal, 0, seed=len(name)).table().to_csv(tmp_path / f"{name}.csv")
    files = {"corpus": str(tmp_path / "strong.csv"), "other_corpus": str(tmp_path / "weak.csv")}
    scores = re.search(r"Your table (0\S+) .* Your other table (0\S+)", shown("transfer", **files))
    assert list(map(float, scores.groups())) == pytest.approx([0.9, 0.65], abs=0.025)


@pytest.mark.parametrize("protocol", ["published", "strict"])
def test_the_visible_regression_is_the_one_behind_the_grid(table, protocol):
    text = shown("gender_gaps", "The two rows have", **table, protocol=protocol)
    [row] = gaps(Results.of(Experiment(**table, protocol=protocol).record()), "north").iloc
    assert f"Clustered on recipient and author {chapter.interval(row)}" in text


def test_kappa_by_hand_is_scikit_learns_on_the_messages_in_common(table):
    text = shown("kappa", "There are two things", **table, protocol="strict", other_model="tiny")
    first, second = (Experiment(**table, model=m).record().predictions() for m in ("tfidf", "tiny"))
    both = first.merge(second, on=["message", "label"])
    expected = cohen_kappa_score(both.label == both.predicted_x, both.label == both.predicted_y)
    assert f"kappa = {expected:.3f} On correctness: {expected:.3f}" in text
