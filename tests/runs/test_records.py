import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
import torch

import rplib
from rplib import corpora, models
from rplib.corpora.simulated import Simulation
from rplib.files import SOURCE
from rplib.runs import execute as executing
from rplib.runs.execute import execute
from rplib.runs.profiles import profile
from rplib.runs.records import Record, Store
from rplib.runs.results import Results
from rplib.runs.run import Run
from rplib.runs.spec import RunSpec
from tests.chapters import methods

SPEC = RunSpec("simulated", protocol="published")
TINY = replace(SPEC, model="tiny", hyperparameters={"epochs": 1})
COMMITTED = Store((SOURCE / "results",))


def make(*specs, **options):
    return execute(specs, Store.open(), **options)[0]


def worker(specs, results, **options):
    """Start another process on some specs."""
    code = (
        "import json, sys, logging; logging.basicConfig(level='INFO');"
        "from rplib.runs import execute, records, spec;"
        "specs = [spec.RunSpec(**s) for s in json.loads(sys.argv[1])];"
        "execute.execute(specs, records.Store.open())"
    )
    command = [sys.executable, "-c", code, json.dumps([spec.as_dict() for spec in specs])]
    environment = os.environ | {"RPLIB_RESULTS": str(results), "RPLIB_CHECKPOINT_SECONDS": "0.05"}
    return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True, **options)


def test_a_record_is_found_and_not_made_again(monkeypatch):
    first = make(SPEC)
    monkeypatch.setattr(executing, "Run", None)
    assert make(SPEC) == first == Store.open().select([SPEC, replace(SPEC, seed=1)])
    assert first[SPEC].spec == SPEC


@pytest.mark.parametrize(
    "change",
    [
        {"corpus": "mdc"},
        {"target": "author_gender"},
        {"protocol": "strict"},
        {"model": "chance"},
        {"seed": 1},
        {"train_seed": 1},
        {"hyperparameters": {"C": 2}},
        {"scored_on": "mdc"},
        {"kind": "statistics"},
    ],
)
def test_every_field_changes_the_key(change):
    assert replace(SPEC, **change).key != SPEC.key


def test_a_changed_recipe_changes_the_key_and_a_restated_default_does_not(monkeypatch):
    before = SPEC.key
    assert replace(SPEC, hyperparameters={"C": 1}).key == before
    monkeypatch.setitem(models.MODELS["tfidf"].hyperparameters, "C", 3.0)
    assert SPEC.key != before


def test_the_training_seed_changes_the_model_but_not_the_split():
    first, second = (r.predictions() for r in make(TINY, replace(TINY, train_seed=1)).values())
    assert first["message"].equals(second["message"])
    assert not first["p_female"].equals(second["p_female"])


def test_a_book_keeps_to_the_version_with_most_records_and_lists_the_others_apart():
    specs = [RunSpec("tic", seed=seed, model="chance") for seed in range(3)]
    usual, other = (corpora.load(Simulation(seed=seed).table()) for seed in (0, 1))
    make(*specs[:2], tables={"tic": usual})
    beside = make(specs[2], tables={"tic": other})
    results = Results.load(specs, Store.open())
    assert results.missing == specs[2:]
    [(versions, runs)] = results.other_versions().items()
    assert (versions, runs.found) == ((("tic", other.attrs["digest"]),), beside)
    assert Store.open().select(specs, {"tic": other.attrs["digest"]}) == beside


@pytest.mark.parametrize("seed", range(3))
def test_another_copy_of_a_corpus_never_displaces_the_books_records(tmp_path, monkeypatch, seed):
    spec = RunSpec("mdc", model="chance", protocol="published")
    theirs = corpora.load(Simulation(seed=seed).table())
    (tmp_path / "data/cornell_movie_dialogs_corpus.zip").touch()
    monkeypatch.setattr(corpora, "load", lambda *_: theirs)
    store = Store((tmp_path / "results", SOURCE / "results"))
    monkeypatch.setattr(Store, "open", lambda committed=False: store)
    assert rplib.evaluate("mdc", model="chance", protocol="published")["test_people"] < 50
    results = Results.load([spec], store)
    assert results.found == COMMITTED.select([spec]) != {}
    assert len(results.other_versions()) == 1


def test_records_of_an_earlier_simulation_do_not_count():
    make(SPEC, tables={"simulated": corpora.load(Simulation(seed=9).table())})
    results = Results.load([SPEC], Store.open())
    assert (results.missing, results.other_versions()) == ([SPEC], {})


def test_a_new_record_names_its_commit():
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=SOURCE, text=True).strip()
    assert make(SPEC)[SPEC].manifest["commit"].removesuffix("-dirty") == head


def test_records_merge_by_copying(tmp_path):
    elsewhere = execute([SPEC], Store((tmp_path / "colab",)))[0][SPEC]
    shutil.copytree(tmp_path / "colab", tmp_path / "results")
    assert Store.open().select([SPEC])[SPEC].table.equals(elsewhere.table)


def test_a_record_holds_no_text_id_or_path(tmp_path):
    table = Simulation(films=10).table()
    for column in "text", "author", "recipient", "group", "conversation":
        table[column] = "secret" + table[column]
    table.to_csv(path := tmp_path / "secret.csv")
    rplib.evaluate(path)
    [folder] = (tmp_path / "results").iterdir()
    assert (
        "secret"
        not in folder.name + json.dumps(Record(folder).manifest) + Record(folder).table.to_csv()
    )


def test_a_users_run_stays_out_of_the_checkout(monkeypatch):
    monkeypatch.delenv("RPLIB_RESULTS")
    assert not Store.open().folders[0].is_relative_to(SOURCE)
    assert Store.open(committed=True).folders[0] == SOURCE / "results"


@pytest.mark.parametrize("file", ["manifest.json", "predictions.parquet"])
def test_a_half_copied_record_is_named(file):
    folder = make(SPEC)[SPEC].folder
    (folder / file).write_bytes((folder / file).read_bytes()[:200])
    with pytest.raises(rplib.InputError, match=f"{folder.name} is damaged"):
        Record(folder).predictions()


def test_transfer_scores_the_other_corpuss_own_test_people():
    away, there = (
        replace(SPEC, scored_on="simulated-films"),
        replace(SPEC, corpus="simulated-films"),
    )
    records = make(away, there)
    assert records[away].predictions()["message"].equals(records[there].predictions()["message"])


def test_a_corpus_that_arrives_late_is_scored_with_the_kept_weights(tmp_path, monkeypatch):
    late = replace(TINY, scored_on="tennis-words")
    records, unavailable = execute([TINY, late], Store.open(), keep_weights=False)
    assert list(records) == [TINY]
    assert "tennis-content-words.csv.gz" in unavailable["tennis-words"]
    Simulation().table().to_csv(tmp_path / "data/tennis-content-words.csv.gz")
    monkeypatch.setattr("rplib.models.trainer.optimiser.MixedAdam.step", None)
    assert len(make(TINY, late, keep_weights=False)[late].predictions()) > 4000
    assert not list(tmp_path.glob("cache/checkpoints/*"))


def test_a_killed_run_resumes_to_the_same_record(tmp_path):
    spec = replace(TINY, hyperparameters={"epochs": 2})
    process = worker([spec], tmp_path / "results")
    while process.poll() is None and not list(tmp_path.glob("cache/checkpoints/*/*.pt")):
        time.sleep(0.01)
    process.kill()
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    assert not Store.open().select([spec])
    resumed = make(spec)[spec]
    shutil.rmtree(tmp_path / "cache")
    assert resumed.table.equals(execute([spec], Store((tmp_path / "unbroken",)))[0][spec].table)


@pytest.mark.parametrize("spec", [RunSpec("simulated"), TINY], ids=["record", "checkpoint"])
def test_a_full_disk_loses_nothing_and_leaves_nothing_half_written(tmp_path, spec):
    kept = make(SPEC)[SPEC]
    limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limit[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            make(spec)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    assert list((tmp_path / "results").iterdir()) == [kept.folder]
    assert not list(tmp_path.glob("cache/checkpoints/*/*"))
    assert len(make(spec)[spec].predictions()) > 0


def test_two_processes_share_the_work_and_one_folder(tmp_path):
    specs = [RunSpec("simulated", seed=seed) for seed in range(6)]
    processes = [worker(specs, tmp_path / "results") for _ in range(2)]
    logs = "".join(process.communicate()[1] for process in processes)
    assert [process.returncode for process in processes] == [0, 0]
    assert logs.count("Running") == len(list((tmp_path / "results").iterdir())) == 6


def test_a_record_written_twice_keeps_the_first():
    record = make(SPEC)[SPEC]
    again = Store.open().save(SPEC, record.manifest["digests"], record.table.head(1), {})
    assert again.table.equals(record.table)


def test_the_forecast_covers_fine_tuning_only():
    times = methods("paper_on_colab").forecast(
        [SPEC, TINY, replace(TINY, seed=1), replace(TINY, corpus="tennis-words")]
    )
    assert times["runs"].tolist() == [2, 1]
    assert times["minutes"][0] > 0
    assert np.isnan(times["minutes"][1])


def test_the_forecast_scales_steady_steps_and_not_the_start(monkeypatch):
    steps = []

    def step(*_):
        steps.append(10 if steps else 1000)
        return torch.tensor(0.5)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr("rplib.models.trainer.training._step", step)
    monkeypatch.setattr("rplib.models.trainer.training.time", Mock(monotonic=lambda: sum(steps)))
    run = Run(TINY, corpora.load("simulated"))
    epochs = models.recipe("tiny", dict(TINY.hyperparameters))["epochs"]
    batches = epochs * len(run.splits[0].train) / 16
    assert methods("paper_on_colab").forecast([TINY])["minutes"].item() == pytest.approx(
        10 * batches / 60
    )


def test_the_paper_profile_has_27_trainings():
    assert len({spec.training for spec in profile("paper") if spec.kind == "predictions"}) == 27


def test_every_committed_record_opens_and_belongs_to_the_default_profile():
    results = Results.load(profile("default"), COMMITTED)
    assert {r.folder for r in results.records} == set((SOURCE / "results").glob("[!.]*"))
    assert results.missing == []
    assert all(len(record.table) for record in results.records)
    core = results.basic().where(
        target="recipient_gender",
        corpus=["swda", "mdc", "pdnc"],
        model="tfidf",
        protocol=["published", "strict"],
    )
    assert len(core.records) == 18


@pytest.mark.parametrize("corpus", ["swda", "mdc", "pdnc"])
def test_a_committed_record_is_what_the_code_computes_today(real_data, corpus):
    specs = [RunSpec(corpus, protocol="published")]
    specs.append(replace(specs[0], model="chance", kind="statistics"))
    fresh, committed = make(*specs), COMMITTED.select(specs)
    pd.testing.assert_frame_equal(fresh[specs[1]].table, committed[specs[1]].table)
    ours, theirs = (records[specs[0]].table for records in (fresh, committed))
    pd.testing.assert_frame_equal(
        ours.drop(columns="predicted"), theirs.drop(columns="predicted"), atol=2e-3
    )
    assert (ours["predicted"] == theirs["predicted"]).mean() > 0.998


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"mask": "identifiers"},
        {"setting": "mask-identifiers"},
        {"protocol": "strict-message"},
        {"protocol": "published"},
        {"target": "author_gender"},
        {"model": "other-party"},
    ],
    ids=str,
)
def test_a_varied_run_answers_as_a_new_one_does(change):
    table, spec = corpora.load("planted"), RunSpec("planted")
    (used := Run(spec, table)).cross_fit()
    varied, new = used.varied(replace(spec, **change)), Run(replace(spec, **change), table)
    pd.testing.assert_frame_equal(varied.cross_fit()[0], new.cross_fit()[0])


def test_folds_that_train_side_by_side_answer_as_they_do_in_turn(monkeypatch):
    run, found = Run(RunSpec("planted", model="characters"), corpora.load("planted")), []
    for cores in 1, 5:
        monkeypatch.setattr(os, "cpu_count", lambda cores=cores: cores)
        found.append(run.cross_fit()[0])
    pd.testing.assert_frame_equal(*found, check_exact=True)
