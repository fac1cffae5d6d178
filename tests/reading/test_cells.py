import numpy as np
import pandas as pd
import pytest

from pyhoma import DataError
from pyhoma.reading.cells import labels, measurements

NAN = np.nan


@pytest.mark.parametrize(
    "column",
    [
        [1.0, NAN, 0.0],
        pd.array([1, None, 0], dtype="Int64"),
        pd.array([True, None, False], dtype="boolean"),
        pd.array([1, None, 0], dtype="double[pyarrow]"),
        pd.array([" 1 ", "N/A", "0e3"], dtype="string"),
        pd.Categorical(["1", "-", "0"], categories=["-", "1", "0"]),
        pd.Categorical([1, None, 0], categories=[1, 0]),
        np.array([True, None, "0.0"], dtype=object),
    ],
)
def test_any_dtype_gives_its_values(column):
    table = pd.DataFrame({7: column, "b": 2}, index=["x", "x", "y"])
    before = table.copy()
    cells = measurements(table, ["b", "7"])
    np.testing.assert_array_equal(cells.values, [[2, 1], [2, NAN], [2, 0]])
    assert (cells.names, cells.below, cells.limits) == (("b", "7"), None, None)
    cells.values[:] = -1
    pd.testing.assert_frame_equal(table, before)


def test_cells_below_a_limit():
    table = pd.DataFrame({"a": 1, "b": ["<LOD", "< lloq", "<0.05", "BLQ", "2", None]})
    cells = measurements(table, ["a", "b"])
    np.testing.assert_array_equal(cells.values[:, 1], [NAN, NAN, NAN, NAN, 2, NAN])
    np.testing.assert_array_equal(cells.limits[:, 1], [NAN, NAN, 0.05, NAN, NAN, NAN])
    assert cells.below.T.tolist() == [[False] * 6, [True] * 4 + [False] * 2]


@pytest.mark.parametrize(
    "cell", ["high", "ND", ">100", "1,234", "1_000", "0x10", "inf", np.inf, 1j]
)
def test_anything_else_is_named(cell):
    table = pd.DataFrame({"a": 1, "b": [10.5, 9.1, cell]}, index=["p", "q", "r"], dtype=object)
    with pytest.raises(DataError, match=f"Column 'b', row with index r: '{cell}'"):
        measurements(table, ["a", "b"])


def test_dates_are_no_numbers():
    with pytest.raises(DataError, match="2024-01-01"):
        measurements(pd.DataFrame({"a": pd.to_datetime(["2024-01-01"])}), ["a"])


def test_a_wide_table_keeps_its_order():
    values = np.random.default_rng(1).normal(size=(200, 5000))
    cells = measurements(pd.DataFrame(values), range(4999, -1, -1))
    np.testing.assert_array_equal(cells.values, values[:, ::-1])


@pytest.mark.parametrize(
    ("column", "levels", "codes"),
    [
        ([" M", "F", "NA", "", "M", "none"], ["F", "M", "none"], [1, 0, -1, -1, 1, 2]),
        ([10.0, 2.0, NAN], ["2", "10"], [1, 0, -1]),
        (["e\u0301", "\u00e9"], ["\u00e9"], [0, 0]),
        (pd.Categorical(["aa", "AA"], categories=["aa", "Aa", "AA"]), ["aa", "AA"], [0, 1]),
    ],
)
def test_labels(column, levels, codes):
    found = labels(pd.DataFrame({"a": column}), "a")
    assert (found.cat.categories.tolist(), found.cat.codes.tolist()) == (levels, codes)


@pytest.mark.parametrize("slip", ["Male", "male."])
def test_a_slip_is_not_a_level_of_its_own(slip):
    with pytest.raises(DataError, match="differ only in"):
        labels(pd.DataFrame({"a": ["male", "female", slip]}), "a")
