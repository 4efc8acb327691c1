"""The experiments on real messages, where the answer is known."""

import pandas as pd
import pytest
from scipy.stats import binom

from rplib.analysis import planted
from rplib.analysis.comparisons import balanced_accuracy
from rplib.corpora.simulated import Simulation
from rplib.runs.execute import execute
from rplib.runs.records import Store
from rplib.runs.results import Results
from rplib.runs.run import Run
from rplib.runs.spec import RunSpec
from rplib.studies import echo, questions, real
from tests.chapters import methods

GENDER = {"a": "f", "b": "m", "c": "f", "d": "f", "e": "f", "g": "m"}


def turns(*conversations):
    rows = [
        (str(number), pair[n % 2], pair[1 - n % 2], text)
        for number, (pair, *texts) in enumerate(conversations)
        for n, text in enumerate(texts)
    ]
    table = pd.DataFrame(rows, columns=["conversation", "author", "recipient", "text"])
    return table.assign(**{f"{r}_gender": table[r].map(GENDER) for r in ("author", "recipient")})


def test_only_words_that_were_already_said_are_hidden():
    table = turns(
        ("ab", "kite", "Rain, kite", "rain sun owl fox late kite", "late"),
        ("cd", "owl", "owl", "sun", "sun"),
        ("eg", "hello", "fox", "yes", "sun"),
    )
    left = echo.hidden(table, "recipient_gender")
    assert left.loc[0, "echo hidden"] == "kite"
    assert left.loc[2].to_dict() == {
        "nothing hidden": "rain sun owl fox late kite",
        "strangers' words hidden": "rain sun late kite",
        "echo hidden": "sun fox late",
        "recipient's words alone hidden": "sun owl fox late",
        "stage": "third quarter",
    }


def test_japanese_is_hidden_by_the_word_and_not_by_the_character():
    table = turns(("ab", "日本に行きます", "本を読みます"))
    assert echo.hidden(table, "recipient_gender", "ja").loc[1, "echo hidden"] == "本 を 読み"


@pytest.mark.parametrize(("habit", "survives"), [("habit-echo", False), ("habit-adaptation", True)])
def test_adaptation_outlasts_the_hiding_and_echo_does_not(habit, survives):
    table = Simulation(0, 0, 0, 0, people=120, conversations=500, turns=10, seed=12).table()
    rows = echo.answers(Run(RunSpec("blank", kind="echo", setting=habit), table))
    rows = rows[rows["stage"] == "last quarter"]
    low = {
        name: balanced_accuracy(rows.assign(predicted=rows[name]), "recipient").as_dict()["low"]
        for name in echo.HIDDEN
    }
    assert low["strangers' words hidden"] > 0.52
    assert (low["echo hidden"] > 0.5) == survives


def test_the_auc_from_several_messages_follows_the_binomial():
    rows = planted.trial(Simulation(0.3, 0, homophily=0, quirks=0, people=400, conversations=1500))
    found = methods("opting_out").from_several(rows, "recipient", [1, 4])
    # A pair is ranked at random only if neither person was sent a cue.
    expected = [1 - binom.pmf(0, 2 * size, 0.3) / 2 for size in (1, 4)]
    assert found["estimate"].tolist() == pytest.approx(expected, abs=0.03)
    assert found["people"].nunique() == 1


def test_a_run_that_is_missing_still_counts_in_the_correction():
    specs = [RunSpec("unplanted", "recipient_education"), RunSpec("planted", "recipient_open")]
    specs.insert(0, RunSpec("planted", "recipient_age"))
    execute(specs[:2], Store.open())
    table = real.tested(Results.load(specs, Store.open()), specs)
    assert table["p_holm"][0] == pytest.approx(3 * table["p"][0], abs=0)
    assert table["p_holm"][1] == pytest.approx(min(2 * table["p"][1], 1))
    assert table["p_holm"].isna().tolist() == [False, False, True]


def test_every_role_attribute_and_family_is_in_the_list_of_tests():
    table = real.tested(Results((), {}), real.tests())
    sizes = table.drop_duplicates(["corpus", "role", "attribute", "family"]).value_counts("corpus")
    assert sizes.to_dict() == {"darwin": 6, "realpersonachat": 42, "persuasion": 42, "casino": 42}


def test_exposure_on_a_single_fold_sets_its_threshold_on_other_people():
    rows = planted.trial(Simulation(0, 0, quirks=0, people=600, conversations=900)).assign(fold=0)
    found = questions.exposure(rows, (0.1,))
    assert found["false_alarms"].tolist() == pytest.approx([0.1, 0.1], abs=0.02)
    assert ((found["low"] < 0.15) & (found["high"] > 0.05)).all()
