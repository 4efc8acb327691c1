"""Thresholds and probabilities for new people, against scikit-learn and planted truth."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import rplib
from rplib.models.calibration import Calibration, scores_of
from rplib.runs.calibrating import calibrated, pooled


def as_scores(odds):
    return scores_of(np.column_stack([expit(-odds), expit(odds)]))


def test_by_message_it_is_a_logistic_regression_on_the_log_odds():
    rng = np.random.default_rng(0)
    truth, weights = rng.integers(2, size=5000), rng.uniform(0.5, 2, 5000)
    odds = 2 * rng.normal(truth) + 1
    ours = Calibration.of_messages(as_scores(odds), truth, weights).apply(as_scores(odds))
    theirs = LogisticRegression(C=1e9).fit(odds[:, None], truth, weights)
    assert ours == pytest.approx(theirs.predict_proba(odds[:, None]), abs=0.003)


def test_noise_makes_the_answers_unsure_and_never_reverses_them():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=500)
    odds = np.sort(rng.normal(size=500) * 3)
    p = Calibration.of_messages(as_scores(odds), np.sort(truth)[::-1], np.ones(500)).apply(
        as_scores(odds)
    )
    assert (np.diff(p[:, 1]) >= 0).all()
    assert np.abs(p - 0.5).max() < 0.1


@pytest.mark.parametrize("overlap", [0.05, 0.5])
def test_the_overlap_of_one_persons_messages_is_recovered(overlap):
    rng = np.random.default_rng(0)
    truth, size = rng.integers(2, size=20_000), rng.integers(1, 30, 20_000)
    mean = rng.normal(0.5 * (truth - 0.5), np.sqrt(overlap + (1 - overlap) / size))
    found = Calibration.of_people(as_scores(0.5 * mean), truth, np.ones(20_000), size)
    assert found.overlap == pytest.approx(overlap, rel=0.15)


def leaning(folds):
    """Answers for 300 people, which rank them well and call nearly everyone 'b'."""
    person = np.arange(6000) % 300
    p = expit(np.random.default_rng(0).normal(0.4 * (person % 2) + 0.8))
    rows = {"recipient": person, "fold": person // 2 % folds, "p_a": 1 - p, "p_b": p}
    return pd.DataFrame(rows).assign(label=np.take(["a", "b"], person % 2))


@pytest.mark.parametrize("folds", [1, 5])
def test_a_lean_is_taken_out_by_message_and_by_person(folds):
    rows = calibrated(leaning(folds), "recipient")
    people = calibrated(pooled(rows, "recipient", []), "recipient")
    for table, expected in (rows, 0.58), (people, 0.81):
        recalls = (table["label"] == table["predicted"]).groupby(table["label"]).mean()
        assert recalls.tolist() == pytest.approx([expected] * 2, abs=0.05)


def test_no_folds_own_labels_set_its_threshold():
    rows = leaning(5)
    own = rows["fold"] == 0
    flipped = rows.assign(label=rows["label"].mask(own, rows["label"].map({"a": "b", "b": "a"})))
    before, after = (calibrated(each, "recipient")["p_a"] for each in (rows, flipped))
    assert before[own].equals(after[own])
    assert not before[~own].equals(after[~own])


def letters(seed):
    """Few are to women, and each has its reader's nickname, which a model learns by heart."""
    rng, person = np.random.default_rng(seed), np.arange(6000) % 300
    male = person % 5 > 0
    cue = np.where(rng.random(6000) < np.where(male, 0.6, 0.4), "indigo", "amber")
    text = [
        f"{c} n{seed}x{p} w{w}"
        for c, p, w in zip(cue, person, rng.integers(50, size=6000), strict=True)
    ]
    gender = np.where(male, "male", "female")
    return pd.DataFrame({"text": text, "recipient": person, "recipient_gender": gender})


def test_a_saved_model_suits_new_people(tmp_path):
    rplib.train(letters(0), tmp_path / "model")
    new = letters(1)
    found = rplib.predict(tmp_path / "model", new)
    people = found.by_person.set_index(found.by_person["recipient"].astype(int))
    truth = new.groupby("recipient")["recipient_gender"].first()
    recalls = (people["predicted_recipient_gender"].sort_index() == truth).groupby(truth).mean()
    assert recalls.tolist() == pytest.approx([0.81, 0.81], abs=0.1)
    stated = found.by_message["p_male"].groupby(new["text"].str.contains("indigo")).mean()
    assert stated.tolist() == pytest.approx([0.4, 0.6], abs=0.04)
    assert people["p_male"].std() > 2 * found.by_message["p_male"].std()
