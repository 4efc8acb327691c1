import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn import metrics as sk

from rplib.analysis.intervals import Estimate
from rplib.analysis.metrics import bootstrap, by_person, cells, metrics
from tests.chapters import methods


def predictions(classes=("a", "b"), size=600, people=40, seed=0):
    rng = np.random.default_rng(seed)
    recipient, author = rng.integers(people, size=(2, size))
    label = recipient**2 % 7 % len(classes)
    scores = rng.dirichlet(np.ones(len(classes)), size) + 0.2 * np.eye(len(classes))[label]
    scores = (scores / 1.2).round(2)
    table = pd.DataFrame(scores, columns=[f"p_{name}" for name in classes])
    return table.assign(
        recipient=recipient,
        author=author,
        label=np.take(classes, label),
        other=np.take(classes, author % len(classes)),
        predicted=np.take(classes, scores.argmax(1)),
    )


def balanced(rows):
    return sk.balanced_accuracy_score(rows["label"], rows["predicted"])


@pytest.mark.parametrize("classes", ["ab", "abc"])
def test_values_match_scikit_learn(classes):
    rows = predictions(tuple(classes))
    y, guess = rows["label"], rows["predicted"]
    assert {name: each.value for name, each in metrics(rows).items()} == pytest.approx(
        {
            "balanced_accuracy": balanced(rows),
            "accuracy": sk.accuracy_score(y, guess),
            "f1": sk.f1_score(y, guess, average="macro"),
            "precision": sk.precision_score(y, guess, average="macro"),
            "recall": sk.recall_score(y, guess, average="macro"),
            "auc": np.mean([sk.roc_auc_score(y == c, rows[f"p_{c}"]) for c in classes]),
        }
    )


def test_guessing_the_other_party_scores_chance_over_cells_but_not_pooled():
    rows = predictions(size=3000)
    rows = rows[(rows["label"] == rows["other"]) | (rows.index % 5 == 0)]
    scored = metrics(rows.assign(predicted=rows["other"]), "recipient")
    assert scored["balanced_accuracy"].value == pytest.approx(0.5)
    assert scored["recall"].value > 0.8


def test_cells_that_are_small_unknown_or_alone_are_left_out():
    def cell(label, other, people, right):
        ids = np.arange(people) + 100 * (label == "b")
        return pd.DataFrame({"recipient": ids, "label": label, "other": other}).assign(
            predicted=[label] * right + ["c"] * (people - right)
        )

    rows = pd.concat(
        [cell("a", "a", 10, 9), cell("a", "b", 5, 1), cell("a", None, 9, 0)]
        + [cell("b", "a", 4, 0)] * 3
        + [cell("b", "b", 8, 6)]
    )
    assert cells(rows, "recipient")["weight"].tolist() == [0, 0.5, 0, 0, 0.5]
    score = metrics(rows, "recipient")["balanced_accuracy"].value
    assert score == pytest.approx((0.2 + 0.75) / 2)
    thin = pd.concat([cell("a", "a", 10, 9), cell("b", "a", 4, 0), cell("b", "b", 2, 2)])
    assert metrics(thin, "recipient")["balanced_accuracy"].value == pytest.approx((0.9 + 2 / 6) / 2)


def test_the_standard_error_matches_leaving_people_out_one_by_one():
    rows = predictions(people=12, size=300)
    rows = rows[rows["author"] != rows["recipient"]]
    low, high = (getattr(rows[["author", "recipient"]], end)(axis=1) for end in ("min", "max"))
    people = [balanced(rows[(low != p) & (high != p)]) - balanced(rows) for p in range(12)]
    pairs = [
        balanced(rows[(low != p) | (high != q)]) - balanced(rows)
        for p, q in set(zip(low, high, strict=True))
    ]
    variance = max(
        11 / 12 * np.square(people).sum() - np.square(pairs).sum(), np.square(pairs).sum()
    )
    estimate = metrics(rows)["balanced_accuracy"]
    assert sorted(estimate.units) == pytest.approx(sorted(people))
    assert estimate.standard_error == pytest.approx(variance**0.5)


def test_with_films_the_standard_error_is_close_to_statsmodels_and_the_bootstrap():
    rows = methods("formalisation").simulate("many films", np.random.default_rng(0))
    right = (rows["label"] == rows["predicted"]).astype(float)
    fit = sm.OLS(right, np.ones(len(rows))).fit(
        cov_type="cluster", cov_kwds={"groups": rows["group"]}
    )
    ours = metrics(rows)["accuracy"].standard_error
    assert ours == pytest.approx(fit.bse.item(), rel=0.03)
    assert ours == pytest.approx(bootstrap(rows)["accuracy"].std(), rel=0.06)


def test_the_aucs_standard_error_matches_recomputing_it():
    rows = predictions(size=2000).drop(columns="author")

    def auc(kept):
        return sk.roc_auc_score(kept["label"] == "a", kept["p_a"])

    moves = [auc(rows[rows["recipient"] != person]) - auc(rows) for person in range(40)]
    expected = np.sqrt(39 / 40 * np.square(moves).sum())
    assert metrics(rows)["auc"].standard_error == pytest.approx(expected, rel=0.02)


def test_repeating_messages_or_seeds_buys_no_certainty():
    rows = predictions()
    once = metrics(rows)["balanced_accuracy"]
    for repeated in metrics(pd.concat([rows] * 5))["balanced_accuracy"], Estimate.mean([once] * 3):
        assert repeated.as_dict() == pytest.approx(once.as_dict())
    assert (once - once).standard_error == 0


def test_different_corpora_count_as_independent():
    here, there = predictions(), predictions()
    there["population"] = "elsewhere"
    first, second = (metrics(rows)["accuracy"] for rows in (here, there))
    assert (first - second).standard_error == pytest.approx(2**0.5 * first.standard_error, rel=0.03)


def test_without_people_there_is_no_interval():
    scored = metrics(predictions().drop(columns=["author", "recipient"]))["accuracy"].as_dict()
    assert scored["estimate"] > 0.5
    assert np.isnan(scored["low"])


def test_by_person_averages_probabilities_and_does_not_count_votes():
    rows = pd.DataFrame(
        {"recipient": [1, 1, 1, 2], "label": list("aaab"), "p_a": [0.45, 0.45, 0.9, 0.2]}
    )
    people = by_person(rows.assign(p_b=1 - rows["p_a"]), "recipient")
    assert people["p_a"].tolist() == pytest.approx([0.6, 0.2])
    assert people["predicted"].tolist() == ["a", "b"]


@pytest.mark.parametrize("design", ["calls", "few films", "many films"])
def test_intervals_cover_the_truth_93_to_97_percent_of_the_time(design):
    chapter = methods("formalisation")
    rng = np.random.default_rng(0)
    drawn = (metrics(chapter.simulate(design, rng))["balanced_accuracy"] for _ in range(1500))
    bounds = pd.DataFrame(each.as_dict() for each in drawn)
    assert 0.93 <= bounds.eval("low <= @chapter.TRUTH <= high").mean() <= 0.97
