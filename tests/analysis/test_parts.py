"""Taking a score apart, against a hand-worked case and against parts that were planted."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import rplib
from rplib import corpora, protocols
from rplib.analysis import parts, topics
from rplib.analysis.intervals import mean
from rplib.corpora.simulated import Simulation
from rplib.runs.experiment import Experiment
from rplib.runs.run import Run
from rplib.runs.spec import RunSpec
from rplib.studies.sources import PLANTINGS, SIZE

BLANK = Simulation(0, 0, 0, 0, people=100, conversations=600, seed=11)


def test_a_shared_source_is_split_evenly_and_the_order_is_reported(monkeypatch):
    people = pd.DataFrame({"recipient": range(4), "label": list("abab")})

    def score(rows, removed, role, topic):
        # The topic and the identifiers carry the same 0.2, so only the second to go costs anything.
        shared = 0.2 * (not {parts.TOPIC, parts.IDENTIFIERS} <= removed)
        value = 0.53 + shared + 0.05 * (parts.SPLIT not in removed)
        return mean(people, value + np.array([-0.1, 0.1, -0.1, 0.1]))

    monkeypatch.setattr(parts, "score", score)
    found = parts.parts(people, "recipient").set_index("part")
    assert found["estimate"].tolist() == pytest.approx([0.05, 0, 0.1, 0.1, 0.03])
    assert found.loc[parts.TOPIC, ["least", "most"]].tolist() == pytest.approx([0, 0.2])
    width = found["high"] - found["low"]
    assert (width[parts.TOPIC], width[parts.LEFT] > 0.1) == (pytest.approx(0), True)


@pytest.mark.parametrize("name", [name for name, p in PLANTINGS.items() if len(p.planted) == 1])
def test_a_planted_part_is_found_where_it_was_put(name):
    [planted] = PLANTINGS[name].planted
    rows = parts.answers(Run(RunSpec("table"), PLANTINGS[name].into(BLANK.table(), seed=3)))
    found = parts.parts(rows, "recipient").set_index("part")
    assert 0 < found.loc[planted, "low"] < SIZE
    assert found.loc[planted, "estimate"] > SIZE / 2
    assert found["estimate"].drop(planted).abs().max() < SIZE / 3
    assert found["estimate"].sum() == pytest.approx(parts.score(rows, []).value - 0.5)


def test_the_steps_between_are_the_scores_that_evaluate_gives():
    rows = parts.answers(Experiment("planted").run)
    strict = [parts.SPLIT, parts.PARTNERS]
    for removed, mask in (strict, None), ([*strict, parts.IDENTIFIERS], "identifiers"):
        expected = rplib.evaluate("planted", mask=mask).balanced_accuracy
        assert parts.score(rows, removed).as_dict() == pytest.approx(dict(expected))


def test_one_author_leaves_nothing_to_who_talks_to_whom():
    table = Simulation(0.5, people=60, conversations=150).table()
    rows = parts.answers(Experiment(table[["text", "recipient", "recipient_gender"]]).run)
    assert parts.parts(rows, "recipient").set_index("part").loc[parts.PARTNERS, "estimate"] == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": "tiny"}, "tfidf or a probe"),
        ({"mask": "identifiers"}, "no mask"),
        ({"target": "recipient_open"}, "with classes"),
    ],
)
def test_what_cannot_be_taken_apart_is_refused(options, cause):
    with pytest.raises(rplib.InputError, match=cause):
        parts.answers(Experiment("planted", **options).run)


@pytest.mark.parametrize("subjects", [("anchor sail", "oven flour"), ("船の帆は", "パンの粉は")])
def test_inferred_topics_are_the_planted_ones_in_either_script(subjects, monkeypatch):
    monkeypatch.setattr(topics, "TOPICS", 2)
    table = corpora.load("blank")
    truth = table["conversation"].astype(int) // 7 % 2
    table = table.assign(text=np.take(subjects, truth))
    splits = protocols.split(table, "recipient_gender", protocols.PROTOCOLS["strict"], 0)
    found = topics.inferred(table, splits)
    assert [adjusted_rand_score(truth[s.test], found[s.test]) for s in splits] == [1] * 5


def test_an_authors_attribute_in_texts_with_no_content_word_is_taken_apart():
    table = pd.DataFrame({"author": np.arange(200) % 40})
    table["author_kind"] = np.where(table["author"] % 2, "a", "b")
    table["text"] = np.where(table["author"] % 2, "oh no", "oh ok")
    found = parts.parts(parts.answers(Experiment(table).run), "author_kind")
    assert found["estimate"].tolist() == pytest.approx([0, 0, 0, 0, 0.5])
