import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyhoma import DataError, read_table
from pyhoma.prepare import transform


def test_log_changes_the_named_columns_only():
    table = pd.DataFrame({"a": [0, np.nan, 3], "b": [-5.0, 0, 5]})
    values, logged = table.to_numpy(copy=True), np.array([True, False])
    transform.check_logs(values, ["a", "b"], logged, 1, table)
    transform.take_logs(values, logged, 1)
    np.testing.assert_allclose(values, [[0, -5], [np.nan, 0], [np.log(4), 5]])


def test_a_value_without_a_log_is_located(tmp_path):
    (tmp_path / "lipids.csv").write_text("a,b\n1,2\n3,4\n5,0\n")
    table = read_table(tmp_path / "lipids.csv")
    with pytest.raises(DataError, match=r"lipids\.csv.*'b'.*row 4.*log_offset above 0,"):
        transform.check_logs(table.to_numpy(dtype=float), "ab", np.array([True, True]), 0, table)


@given(st.integers(0, 1000), st.sampled_from([0, 1e8, -1e12]))
def test_standardising_does_not_feel_an_offset(seed, offset):
    small = np.random.default_rng(seed).permutation(600).reshape(200, 3) / 64
    values = small + offset
    z, means, sds = transform.standardise(values, in_place=True)
    assert z is values
    np.testing.assert_allclose(z, (small - small.mean(0)) / small.std(0, ddof=1), atol=1e-13)
    np.testing.assert_allclose(means, small.mean(0) + offset, rtol=1e-15)
    np.testing.assert_allclose(sds, small.std(0, ddof=1), rtol=1e-13)


def test_constant_columns_are_found_and_become_zeros():
    values = np.array([[0.3, 1e-20, np.nan, 7], [0.1 + 0.2, 3e-20, np.nan, np.nan]])
    assert transform.constant_columns(values).tolist() == [True, False, True, True]
    z, _, sds = transform.standardise(values)
    np.testing.assert_allclose(z[0], [0, -(0.5**0.5), np.nan, 0])
    np.testing.assert_allclose(sds, [1, 2**0.5 * 1e-20, 1, 1])


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["b", "é", "Z", None, "a"], ("Z", "a", "b", "é")),
        ([10, 2, np.nan, 2.5], ("2", "2.5", "10")),
        ([True, False], ("False", "True")),
        (pd.Categorical(["x", "y"], ["z", "y", "x"]), ("y", "x")),
    ],
)
def test_levels_have_one_order(cells, levels):
    assert transform.levels_of(pd.Series(cells)) == levels


def test_dummies_follow_the_training_levels():
    table = pd.DataFrame({"site": [3, np.nan, 1]})
    dummies, names = transform.dummy_code(table, "site", ("1", "2", "3"))
    np.testing.assert_array_equal(dummies, [[0, 1], [np.nan, np.nan], [0, 0]])
    assert names == ("site=2", "site=3")
    with pytest.raises(DataError, match=r"'site'.*'3' is not among the levels '1', '2'"):
        transform.dummy_code(table, "site", ("1", "2"))


def test_numbers_with_a_stray_word_are_not_categories():
    assert transform.is_categorical(pd.Series(["f", "m", None]))
    assert not transform.is_categorical(pd.Series(["10.5", "9.1", "haemolysed"]))


@pytest.mark.parametrize("convert", [pd.to_datetime, pd.to_timedelta])
def test_dates_and_durations_are_categories_only_if_declared(convert):
    table = pd.DataFrame({"visit": convert([1, 2], unit="D"), "sex": ["f", "m"], "age": 40})
    assert transform.categories(table, table.columns, ["visit"]) == ("visit", "sex")
    with pytest.raises(DataError, match="holds dates or durations"):
        transform.categories(table, table.columns, [])
