import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rplib.runs import calibrating, packing


def predictions(classes, seed, rows=50):
    p = np.random.default_rng(seed).dirichlet([0.3] * classes, rows)
    table = pd.DataFrame(p).add_prefix("p_").assign(message=range(rows), label="a")
    return calibrating.rounded(table)


@settings(derandomize=True, max_examples=20, deadline=None, database=None)
@given(st.integers(1, 6), st.integers(0, 99), st.sampled_from([0.5, np.nan, 0.123456]))
def test_a_table_comes_back_exactly(tmp_path_factory, classes, seed, odd_one):
    table, file = predictions(classes, seed), tmp_path_factory.mktemp("packed") / "table"
    table.loc[0, "p_0"] = np.float32(odd_one)
    packing.write(table, file)
    pd.testing.assert_frame_equal(packing.read(file), table, check_exact=True)


def test_two_probabilities_take_the_room_of_one(tmp_path):
    packing.write(predictions(2, 0, 50_000), tmp_path / "table")
    assert (tmp_path / "table").stat().st_size / 50_000 == pytest.approx(1.6, abs=0.2)


def test_format_1s_plain_floats_are_read_as_they_are(tmp_path):
    predictions(3, 0).to_parquet(tmp_path / "table")
    pd.testing.assert_frame_equal(packing.read(tmp_path / "table"), predictions(3, 0))
