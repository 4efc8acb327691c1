"""The verdict, over many draws of tables whose truth is known."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import rplib
from rplib import corpora, protocols
from rplib.analysis.intervals import Estimate
from rplib.analysis.verdict import Evidence, verdict
from rplib.corpora.simulated import Simulation
from rplib.runs.run import Run
from rplib.runs.spec import RunSpec
from tests import designs


def evidence(table):
    table = corpora.load(table)
    spec = RunSpec("table", protocols.default_target(table))
    rows, _, facts = Run(spec, table).cross_fit()
    return Evidence(spec, spec.target, rows, facts["checks"])


def verdicts(design, draws, signal=0.0):
    return Counter(verdict(evidence(design(seed, signal))).verdict for seed in range(draws))


@pytest.mark.parametrize("design", designs.DECIDABLE)
def test_no_signal_is_seldom_revealed_and_a_clear_one_nearly_always(design):
    assert verdicts(design, 20)["revealed"] <= 1
    assert verdicts(design, 10, signal=0.9)["revealed"] >= 9


def test_a_handful_of_messages_between_classes_raises_no_alarm():
    assert verdicts(lambda seed, _: designs.homophily(seed, alike=0.98), 20)["revealed"] <= 1


@pytest.mark.parametrize("design", designs.UNDECIDABLE)
@pytest.mark.parametrize("signal", [0, 0.9])
def test_a_table_that_cannot_tell_the_roles_apart_is_confounded(design, signal):
    assert verdicts(design, 5, signal) == {"confounded": 5}


def test_only_a_tight_interval_rules_a_signal_out():
    assert rplib.evaluate("unplanted").verdict == "not found"
    few = rplib.evaluate(designs.homophily(0, alike=0.5, people=14, size=100))
    assert few.verdict == "cannot judge"
    assert "too few people" in few.reasons[2]


@pytest.mark.parametrize(
    ("options", "word", "reason"),
    [
        ({"model": "other-party"}, "cannot judge", "reads no text"),
        ({"protocol": "strict-message"}, "confounded", "same people are in training"),
        ({"protocol": "published"}, "revealed", "author's gender held fixed"),
    ],
)
def test_the_model_and_the_protocol_bear_on_the_verdict(options, word, reason):
    result = rplib.evaluate("planted", **options)
    assert result.verdict == word
    assert reason in " ".join(result.reasons)


def test_the_published_protocol_keeps_copies_and_is_confounded_by_them():
    table = Simulation(0, 0, quirks=0).table()
    twins = table.assign(author="x" + table["author"], recipient="x" + table["recipient"])
    result = rplib.evaluate(pd.concat([table, twins]), protocol="published")
    assert (result.verdict, result.dropped_copies) == ("confounded", 0)
    assert "copies of training" in result.reasons[-1]


def test_two_groups_that_agree_by_luck_prove_nothing():
    run = evidence(designs.one_author(0))
    assert not run.beats_chance(Estimate(0.6, pd.Series([0.0, 0.0])))
    assert run.beats_chance(Estimate(0.6, pd.Series([0.0] * 40)))


def test_a_further_model_decides_only_by_revealing():
    blind, seeing = (evidence(designs.one_author(0, signal)) for signal in (0, 0.9))
    assert verdict(blind, seeing).verdict == verdict(seeing, blind).verdict == "revealed"
    assert verdict(blind, evidence(designs.no_author(0))) == verdict(blind)


def test_two_favourites_neither_hide_a_signal_nor_go_unmentioned():
    result = rplib.evaluate(designs.two_favourites(0, signal=1))
    assert result.balanced_accuracy.estimate > 0.9
    assert "Two of the 30 people in the class 'female' account for 53%" in result.reasons[-1]


def test_the_owner_of_a_mailbox_is_a_constant():
    result = rplib.evaluate(designs.mailbox(0, signal=1))
    assert (result.dropped_constant, result.test_messages) == (200, 200)
    assert result.verdict == "revealed"
    assert 0.8 < result.by_person.balanced_accuracy.low < 1


def test_a_class_of_two_people_is_set_aside_and_named_only_to_the_user(tmp_path):
    table = designs.homophily(0, signal=0.9, alike=0.5)
    for role in "author", "recipient":
        table.loc[table[role].isin(["p0", "p1"]), f"{role}_gender"] = "non-binary"
    result, theirs = rplib.evaluate(table), int((table["recipient_gender"] == "non-binary").sum())
    assert result.classes_left_out == [{"label": "non-binary", "people": 2, "messages": theirs}]
    assert (result.chance, result.test_people, result.verdict) == (0.5, 38, "revealed")
    assert "'non-binary' (2 of them" in str(result)
    [record] = (tmp_path / "results").iterdir()
    assert "non-binary" not in pd.read_parquet(record / "predictions.parquet").to_csv()


def test_no_interval_leaves_the_range_of_its_measure():
    result = rplib.evaluate(designs.one_author(0, signal=0.97))
    intervals = [each for table in (result, result.by_person) for each in table.values()]
    ends = np.array(
        [[n["low"], n["high"]] for n in intervals if isinstance(n, dict) and "low" in n]
    )
    assert ends.max() == 1
    assert (ends[:, 0] < ends[:, 1]).all()
