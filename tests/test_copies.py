import numpy as np
import pandas as pd
import pytest

from rplib.protocols.copies import copies
from tests import designs

TABLE = designs.homophily(0)


def marked(texts, people):
    table = pd.concat([TABLE, pd.DataFrame({"text": texts, "recipient": people})])
    found = copies(table["text"], table["recipient"])
    assert not found[: len(TABLE)].any()
    return found[len(TABLE) :]


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text,
        lambda text: text.str.upper().str.replace(" ", ",  "),
        lambda text: "Fwd: " + text + "\nSent from my phone",
        lambda text: text.str.replace(r"^((?:\w+ ){5})\w+", r"\1changed", regex=True),
    ],
)
def test_copies_and_near_copies_are_found(edit):
    assert marked(edit(TABLE["text"]), "x" + TABLE["recipient"]).mean() > 0.97


def test_one_person_may_have_the_same_message_twice():
    assert not marked(TABLE["text"], TABLE["recipient"]).any()


def test_stock_phrases_forms_and_signatures_stay():
    form = "we are sorry to tell you that your parcel has been delayed again"
    assert not marked(["ok thanks"] * 3, ["p0", "p1", "p2"]).any()
    assert not marked([form] * 11, [f"p{n}" for n in range(11)]).any()
    assert marked([form] * 10, [f"p{n}" for n in range(10)]).sum() == 9
    signed = [f"about item{n} then. {form}" for n in range(30)]
    assert not marked(signed, [f"p{n % 6}" for n in range(30)]).any()


def test_a_second_id_loses_its_short_messages_too():
    short = pd.Series(np.tile([f"note {n}" for n in range(40)], 2))
    people = pd.Series([f"{prefix}{n % 10}" for prefix in "ax" for n in range(40)])
    assert copies(short, people).tolist() == [False] * 40 + [True] * 40
