import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from rplib import InputError
from rplib.corpora.simulated import Simulation


def test_each_parameter_is_the_rate_it_names():
    table = Simulation(0.2, 0.7, homophily=0.6, quirks=0.4, conversations=3000).table()
    to_women, by_men = table["recipient_gender"] == "female", table["author_gender"] == "male"
    text = table["text"].str

    assert text.contains("amber|olive")[to_women].mean() == pytest.approx(0.2, abs=0.02)
    assert not text.contains("amber|olive")[~to_women].any()
    assert text.contains("cedar|pine")[by_men].mean() == pytest.approx(0.7, abs=0.02)
    assert (to_women != by_men).mean() == pytest.approx(0.8, abs=0.02)
    assert text.contains(r"\br\d").mean() == pytest.approx(0.4, abs=0.02)


@pytest.mark.parametrize("extras", [None, 0.0])
@pytest.mark.parametrize("role", ["author", "recipient"])
def test_the_spelling_of_a_quirk_says_nothing_about_gender(role, extras):
    table = Simulation(0, 0, homophily=0, quirks=1, extras=extras).table().drop_duplicates(role)
    last_digit = table["text"].str.extract(rf"\b{role[0]}\d*(\d)\b")[0]
    assert chi2_contingency(pd.crosstab(last_digit, table[f"{role}_gender"])).pvalue > 0.01


def test_people_stay_in_their_film_and_never_address_themselves():
    table = Simulation(films=10).table()
    assert table.groupby("recipient")["group"].nunique().max() == 1
    assert (table["author"] != table["recipient"]).all()


@pytest.mark.parametrize("setting", [{"quirks": 2}, {"classes": 9}, {"people": 10, "films": 5}])
def test_impossible_settings_are_refused(setting):
    with pytest.raises(InputError):
        Simulation(**setting)
