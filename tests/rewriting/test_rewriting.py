import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rplib import rewriting
from rplib.rewriting import edits, rewrite

QUICK = ["identifiers", "thorough", "synonyms", "errors", "punctuation", "random"]


def lean(texts):
    """Read "really" and "big" as evidence one way, and "perhaps" the other."""
    weights = {"really": 1.0, "big": 1.0, "perhaps": -1.0, "very": 3.0, "quite": -3.0}
    return np.array(
        [[sum(w * text.lower().count(n) for n, w in weights.items())] for text in texts]
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "Yes, sir, I will tell him that she has left.",
            "Yes, I will tell them that they have left.",
        ),
        ("Does he work here? She doesn't know.", "Do they work here? They don't know."),
        (
            "She's reading, and he's never been wrong.",
            "They're reading, and they've never been wrong.",
        ),
        ("I gave her the keys to her car.", "I gave them the keys to their car."),
        ("Mary, ask an aunt.", "Ask a relative."),
        ("Mr. and Mrs. Hale met John.", "Mx. and Mx. Hale met J."),
        (
            "You will miss the train to London, England.",
            "You will miss the train to London, England.",
        ),
        ("Sir?", "Friend?"),
    ],
)
def test_identifiers_are_neutralised_grammatically(before, after):
    assert rewrite([before], lean, "identifiers") == [after]


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.sampled_from("he not really two 3.5 1,000 , . sir never Oh, isn't \n".split(" "))),
    st.sampled_from(QUICK),
)
def test_negations_and_numbers_survive_every_method(words, method):
    [new] = rewrite([" ".join(words)], lean, method)
    tokens = new.lower().replace(",", " ").replace(".", " ").split()
    assert [tokens.count(w) for w in ("not", "never", "two")] == list(
        map(words.count, ("not", "never", "two"))
    )
    assert (new.count("3.5"), new.count("1,000")) == (words.count("3.5"), words.count("1,000"))
    assert new.count("n't") == words.count("isn't")


@pytest.mark.hub
def test_ours_stops_at_even_odds_and_does_not_flip():
    texts = [
        "We really hope so, and we are all still waiting here for the last train home.",
        "The road is very long and quite steep, and we will walk all of it today.",
        "The road is very long and quite really steep, and we will walk all of it today.",
        "They live in a big house by the river, with a garden and a view of the town.",
    ]
    new = rewrite(texts, lean)
    assert np.abs(lean(new)).max() == 0
    assert new[:3] == [texts[0].replace("really ", ""), texts[1], texts[2].replace("really ", "")]
    assert len(new[3].split()) == len(texts[3].split())


@pytest.mark.parametrize("method", [*QUICK, pytest.param("ours", marks=pytest.mark.hub)])
def test_empty_and_very_long_messages_are_handled(method):
    long = "He said that the big film is really awful today, and so we stayed. " * 400
    empty, blank, unbroken, new = rewrite(["", " \n", "x" * 20_000, long], lean, method)
    assert (empty, blank) == ("", " \n")
    assert len(unbroken) > 10_000
    assert new != long
    assert new.count(".") > 350


@pytest.mark.hub
def test_a_round_trip_uses_the_model_that_is_named():
    text = "The house is small. The weather is very good."
    [new] = rewrite([text], lean, "translate", using="google-t5/t5-small,google/flan-t5-small")
    assert {"house", "weather"} <= set(new.split())
    with pytest.raises(rewriting.InputError, match="no/such-model"):
        rewrite([text], lean, "translate", using="./no/such-model")


@pytest.mark.hub
def test_the_judges_prefer_a_faithful_rewriting():
    from rplib.rewriting.judges import judge

    before = pd.Series(["The train leaves the station at noon."] * 2)
    good, bad = judge(before, pd.Series(["The train departs at noon.", "Noon cat of purple."])).iloc
    assert good["similarity"] > bad["similarity"]
    assert good["entailment"] > 0.5 > bad["entailment"]
    assert good["surprise"] < bad["surprise"]


def test_an_interrupted_rewriting_resumes(tmp_path, monkeypatch):
    texts = ["one long sentence about nothing much at all"] * 2
    first = rewrite(texts, lean, "errors", folder=tmp_path)
    monkeypatch.setattr(rewriting, "Job", pytest.fail)
    assert rewrite(texts, lean, "errors", folder=tmp_path) == first


def test_deleting_everything_keeps_the_text():
    assert edits.apply("Oh.", edits.change("Oh.", 0, 2, "")) == "Oh."
