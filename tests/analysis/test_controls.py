"""Scores within strata, masks, and the comparison of two files of predictions."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.metrics import balanced_accuracy_score

import rplib
from rplib import InputError
from rplib.analysis import controls, numbers
from rplib.analysis.comparisons import balanced_accuracy, equally_many
from rplib.analysis.metrics import metrics
from rplib.cli import main
from rplib.runs.experiment import Experiment
from tests import designs


def answers(size=3000, classes="ab"):
    rng = np.random.default_rng(0)
    place = rng.integers(8, size=size)
    label = (rng.random(size) * len(classes) * (0.65 + place / 20)).astype(int)
    guess = np.where(rng.random(size) < 0.3, label, place % len(classes))
    names = np.array(list(classes))
    return pd.DataFrame(
        {"recipient": range(size), "place": place, "label": names[label], "predicted": names[guess]}
    )


def test_the_score_within_strata_is_a_regression_with_fixed_effects():
    rows = answers().eval("y = (label == 'a') * 1\nx = (predicted == 'a') * 1")
    weight = 1 / rows.groupby("label")["y"].transform("size")
    fit = smf.wls("x ~ y + C(place)", rows, weights=weight).fit(cov_type="HC0")
    found = balanced_accuracy(rows, "recipient", ["place"])
    assert found.value == pytest.approx(0.5 + fit.params["y"] / 2)
    assert found.standard_error == pytest.approx(fit.bse["y"] / 2, rel=0.01)


@pytest.mark.parametrize("classes", ["ab", "abcd"])
def test_reading_only_the_control_scores_exactly_chance(classes):
    rows = answers(classes=classes)
    expected = balanced_accuracy_score(rows["label"], rows["predicted"])
    assert balanced_accuracy(rows, "recipient").value == pytest.approx(expected)
    blind = rows.assign(predicted=np.take(list(classes), rows["place"] * len(classes) // 8))
    assert balanced_accuracy(blind, "recipient").value > 1 / len(classes) + 0.03
    assert balanced_accuracy(blind, "recipient", ["place"]).value == pytest.approx(1 / len(classes))


def test_a_missing_cell_does_not_let_the_author_back_in():
    cells = pd.DataFrame({"label": list("aab"), "other": list("aba"), "predicted": list("bab")})
    rows = cells.sample(300, replace=True, random_state=0).assign(recipient=range(300))
    assert balanced_accuracy(rows, "recipient").value == pytest.approx(0.5)


def test_pools_are_cut_to_the_sizes_that_every_class_has():
    sizes = {"a1": 8, "a2": 2, "b1": 3, "b2": 3}
    people = pd.Series(np.repeat(list(sizes), list(sizes.values())))
    rows = pd.DataFrame({"recipient": people, "label": people.str[0]})
    kept = equally_many(rows, "recipient", np.zeros(len(rows), int))["recipient"].value_counts()
    assert (kept["a1"], kept["a2"], sorted(kept[["b1", "b2"]])) == (3, 2, [2, 3])


def test_a_partial_correlation_is_that_of_two_residuals():
    rng = np.random.default_rng(0)
    place, other, own, noise = rng.integers(5, size=500), *rng.normal(size=(3, 500))
    rows = pd.DataFrame({"recipient": range(500), "place": place, "other_value": other})
    rows = rows.assign(value=place + other + own, estimate=place + other + own / 3 + noise)
    left = [
        smf.ols(f"{n} ~ other_value + C(place)", rows).fit().resid for n in ("value", "estimate")
    ]
    found = numbers.partial_correlation(rows, "recipient", ["place"])
    assert found.value == pytest.approx(np.corrcoef(*left)[0, 1])
    assert found.standard_error == pytest.approx((1 - found.value**2) / 500**0.5, rel=0.15)


def test_the_folds_own_means_do_not_reverse_a_correlation():
    rows = pd.DataFrame(
        {"recipient": range(50), "fold": np.arange(50) // 10, "value": np.arange(50.0)}
    )
    others = (rows["value"].sum() - rows.groupby("fold")["value"].transform("sum")) / 40
    rows["estimate"] = others + rows["value"] % 10 / 100
    assert numbers.regression(rows)["correlation"].value < -0.9
    assert numbers.partial_correlation(rows, "recipient").value > 0


@pytest.mark.parametrize("numeric", [False, True])
def test_a_model_of_the_control_alone_does_not_score_below_chance_across_folds(numeric):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"recipient": range(600), "topic": rng.integers(20, size=600)})
    rows = rows.assign(fold=rows["recipient"] % 5, value=rng.normal(size=600))
    rows["value"] = rows["value"] if numeric else np.sign(rows["value"])
    total, own = (rows.groupby(by)["value"].transform("sum") for by in ("topic", ["topic", "fold"]))
    rows["estimate"] = total - own + rng.normal(scale=0.01, size=600)
    if not numeric:
        called = {"label": rows.pop("value") > 0, "predicted": rows.pop("estimate") > 0}
        rows = rows.assign(**{name: each.astype(str) for name, each in called.items()})
    score = controls.by_message(rows, "recipient", ["topic"]).value
    assert score == pytest.approx(controls.chance(rows), abs=0.1 if numeric else 0.02)


def test_a_topic_is_held_fixed_without_being_asked():
    result = rplib.evaluate(designs.topics(0))
    assert result.verdict == "confounded"
    assert result.balanced_accuracy.low > 0.65
    assert result.within_topics.low < 0.5 < result.within_topics.high


def test_any_column_can_be_a_control(tmp_path, capsys):
    designs.topics(0).rename(columns={"topic": "Label"}).to_csv(path := tmp_path / "m.csv")
    assert main(["evaluate", str(path), "--control", "label", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["verdict"], result["controls"]) == ("confounded", ["label"])
    assert result["balanced_accuracy"]["estimate"] == pytest.approx(0.5, abs=0.05)
    assert result["controls_alone"]["estimate"] == pytest.approx(0.8, abs=0.05)
    assert result["without_controls"]["low"] > 0.65
    assert [each["value"] for each in result["strata"]] == list("012345")
    assert sum(each["messages"] for each in result["strata"]) == result["test_messages"]


def test_a_signal_outlasts_controls_that_vary_by_message_and_by_person():
    table = designs.topics(0, signal=0.9)
    table["century"] = 18 + table["recipient"].str[1:].astype(int) // 2 % 2
    assert rplib.evaluate(table, control="topic,century").verdict == "revealed"
    assert rplib.evaluate(table, control=["author"]).verdict == "revealed"


def test_a_control_that_fixes_the_answer_leaves_nothing_to_compare():
    table = designs.one_author(0, signal=0.9)
    result = rplib.evaluate(table.assign(title=table["recipient_gender"]), control="title")
    assert result.verdict == "confounded"
    assert np.isnan(result.balanced_accuracy.estimate)
    for name, message in ("recipient_gender", "nothing would be left"), ("tpic", "Unknown control"):
        with pytest.raises(InputError, match=message):
            rplib.evaluate(table, control=name)


def test_a_mask_hides_its_words_and_leaves_no_trace_of_them(tmp_path):
    table = designs.one_author(0, signal=1)
    table["text"] = table["text"].str.replace("madam", "Zebra").str.replace(" sir", "")
    (words := tmp_path / "words.txt").write_text("zebra\n\nsome phrase\n")
    assert rplib.evaluate(table).verdict == "revealed"
    assert rplib.evaluate(table, mask=words).balanced_accuracy.low < 0.5
    assert rplib.evaluate(table, mask="identifiers").balanced_accuracy.low < 0.5
    assert not any("zebra" in f.read_text() for f in tmp_path.glob("results/*/manifest.json"))
    rplib.train(table, tmp_path / "model", mask=["w0"])
    found = rplib.explain(tmp_path / "model", "w0 Zebra").words
    assert found[0]["weight"] == 0 < found[1]["weight"]
    with pytest.raises(InputError, match="is neither"):
        rplib.evaluate(table, mask="identifers")


@pytest.fixture
def file(tmp_path):
    table = designs.homophily(0, signal=0.5, alike=0.5).rename(columns={"recipient": "To"})
    table.loc[[3, 50], "text"] = ""
    table.assign(note=[f"n{n}" for n in range(400)]).to_csv(
        path := tmp_path / "in.csv", index=False
    )
    return path


def test_held_out_answers_land_on_the_users_own_rows(tmp_path, file):
    mapping, out = {"recipient": "To"}, tmp_path / "out.csv"
    result = rplib.evaluate(file, columns=mapping, predictions=out)
    given, rows = pd.read_csv(file), pd.read_csv(out)
    assert rows[given.columns].equals(given)
    assert rows.index[rows["predicted_recipient_gender"].isna()].tolist() == [3, 50]
    assert (rows.groupby("To")["test_fold"].nunique() == 1).all()
    known = rows.dropna(subset="p_male")
    expected = balanced_accuracy_score(
        known["recipient_gender"], known["predicted_recipient_gender"]
    )
    assert result.pooled_balanced_accuracy.estimate == pytest.approx(expected, abs=0.005)
    tested = Experiment(file, columns=mapping).record().predictions()
    assert tested["label"].tolist() == given["recipient_gender"][tested["message"]].tolist()
    with pytest.raises(InputError, match="overwrite the input"):
        rplib.evaluate(file, columns=mapping, predictions=file)


def test_a_record_is_not_reused_for_a_table_with_other_empty_rows():
    table = designs.one_author(0)
    longer = pd.concat([table, table.head(3).assign(text="")])
    assert [rplib.evaluate(each).dropped_empty for each in (longer, table, longer)] == [3, 0, 3]


def test_two_files_of_answers_are_compared_on_the_same_people(tmp_path, file, capsys):
    first, second = tmp_path / "a.csv", tmp_path / "b.parquet"
    whole = rplib.evaluate(file, columns={"recipient": "To"}, predictions=first)
    masked = rplib.evaluate(
        file, columns={"recipient": "To"}, mask="identifiers", predictions=second
    )
    assert main(["compare", str(first), str(second), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["first"] == pytest.approx(whole.balanced_accuracy)
    assert found["second"] == pytest.approx(masked.balanced_accuracy)
    assert found["difference"]["low"] > 0
    assert found["p"] < 0.01
    assert rplib.compare(first, first).p == 1


def test_ones_own_model_may_have_fewer_rows_in_another_order(tmp_path, file):
    rplib.evaluate(file, columns={"recipient": "To"}, predictions=(ours := tmp_path / "a.csv"))
    rows = pd.read_csv(ours).dropna(subset="p_male").sample(300, random_state=0)
    mine = rows[["text", "author", "recipient", "recipient_gender"]]
    found = rplib.compare(
        ours, mine.assign(predicted=rows["predicted_recipient_gender"].str.title())
    )
    assert (found.messages, found.unpaired, found.difference.estimate) == (300, 98, 0)
    assert "auc" not in found
    for table, message in (
        (mine, "needs a column 'predicted_recipient_gender'"),
        (mine.assign(predicted=1), "Spell them alike"),
        (mine.assign(predicted="male", recipient="x" + mine["recipient"]), "same ids"),
    ):
        with pytest.raises(InputError, match=message):
            rplib.compare(ours, table)


def test_estimates_of_a_number_are_compared_too(tmp_path):
    for name, signal in ("a.csv", 0.9), ("b.csv", 0):
        rplib.evaluate(designs.ages(0, signal), predictions=tmp_path / name)
    found = rplib.compare(tmp_path / "a.csv", tmp_path / "b.csv")
    assert found.measure == "correlation"
    assert found.rmse.difference.high < 0 < found.difference.low


def test_two_tables_are_paired_if_they_have_the_same_people_and_refused_if_not():
    def score(table):
        return metrics(Experiment(table).record().predictions(), "recipient")["balanced_accuracy"]

    table = designs.one_author(0, signal=0.3)
    first, second = score(table), score(table[::-1].assign(text=table["text"] + " ok"))
    assert (first - second).standard_error < first.standard_error / 2
    with pytest.raises(InputError, match="rplib compare"):
        first - score(table[table["recipient"] != "p0"])
