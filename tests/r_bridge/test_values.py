"""Values cross to R and back unchanged, and R sees what an R user would have typed."""

import datetime as dt
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse

from r_bridge import Handle, InputError, RList, as_matrix

TEXT = st.text(st.characters(exclude_characters="\0", codec="utf-8")) | st.sampled_from(
    ["NA", "", "a b", "TG(18:1/16:0)", "`x`", '"); stop("ran', "β-OHB", "1"]
)
INTEGERS = st.integers(-(2**53), 2**53)
SINGLE = st.none() | st.booleans() | INTEGERS | st.floats(allow_nan=False) | TEXT | st.dates()
TIMES = st.datetimes(dt.datetime(1900, 1, 1), dt.datetime(2100, 1, 1))
NESTED = st.recursive(
    SINGLE | TIMES | st.binary(),
    lambda inner: st.lists(inner).map(RList) | st.dictionaries(TEXT.filter(bool), inner),
    max_leaves=12,
)
COLUMNS = {
    "float64": st.floats(),
    "int64": st.integers(-(2**31) + 1, 2**31 - 1),
    "bool": st.booleans(),
    "Int64": st.none() | st.integers(-9, 9),
    "boolean": st.none() | st.booleans(),
    "object": st.none() | TEXT,
    "category": st.sampled_from([None, "NA", "b", "a"]),
    "datetime64[us]": st.none() | TIMES,
}


@st.composite
def tables(draw):
    n = draw(st.integers(0, 5))
    kinds = draw(st.lists(st.sampled_from(sorted(COLUMNS)), max_size=5))
    labels = st.one_of(st.lists(s, min_size=n, max_size=n, unique=True) for s in (TEXT, INTEGERS))
    index = pd.Index(draw(st.just(range(n)) | labels))
    cells = (draw(st.lists(COLUMNS[kind], min_size=n, max_size=n)) for kind in kinds)
    columns = (pd.Series(values, index, kind) for values, kind in zip(cells, kinds, strict=True))
    table = pd.DataFrame(dict(enumerate(columns)), index)
    table.columns = [draw(TEXT) for _ in kinds]
    return table


def cells(column):
    return [None if pd.isna(cell) else cell for cell in column]


@given(NESTED)
def test_single_values_and_nested_lists_return(one_r, value):
    assert one_r.call("identity", value) == value


@given(
    arrays(
        st.sampled_from([np.float64, np.int32, np.bool_]), array_shapes(min_side=0, max_dims=3)
    ).filter(lambda array: array.shape != (1,))
)
def test_arrays_return(one_r, array):
    back = one_r.call("identity", array)
    np.testing.assert_array_equal(back, array)
    assert back.shape == array.shape


@pytest.mark.parametrize("shape", [(9000,), (3000, 700), (20, 30, 40)])
def test_large_arrays_return_in_any_layout(one_r, shape):
    array = np.random.default_rng(0).normal(size=shape)
    array.flat[::7] = np.nan
    for layout in (array, array.T, array[::-1]):
        np.testing.assert_array_equal(one_r.call("identity", layout), layout, strict=True)
    assert one_r.eval("anyNA(x) && !any(is.nan(x))", x=array)


@given(tables())
def test_data_frames_return(one_r, table):
    back = one_r.call("identity", table)
    assert (list(back.columns), list(back.index)) == (list(table.columns), list(table.index))
    for (_, column), (_, sent) in zip(back.items(), table.items(), strict=True):
        assert cells(column) == cells(sent)
        assert column.dtype.kind == sent.dtype.kind


@given(st.lists(st.tuples(TEXT, st.floats()), min_size=1))
def test_named_vectors_return(one_r, pairs):
    named = pd.Series([value for _, value in pairs], [name for name, _ in pairs])
    pd.testing.assert_series_equal(one_r.call("identity", named), named)


@given(arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.sampled_from([0, 0, 1.5])))
def test_sparse_matrices_return(one_r, dense):
    back = one_r.eval("x * 2", x=sparse.coo_array(dense))
    np.testing.assert_array_equal(back.toarray(), 2 * dense)


@pytest.mark.parametrize(
    ("value", "in_r"),
    [
        ([1, None], "c(1L, NA)"),
        ([1, np.nan], "c(1, NA)"),
        ([True, pd.NA], "c(TRUE, NA)"),
        ([1, "a", True], "list(1L, 'a', TRUE)"),
        (2**40, "2^40"),
        (np.array([-(2**31), 0]), "c(-2^31, 0)"),
        (np.ma.masked_equal([1, 2], 2), "c(1L, NA)"),
        (pd.Series(["NA", None]), "c('NA', NA)"),
        (pd.Series([1.5, None], dtype="Float64"), "c(1.5, NA)"),
        (pd.Categorical([2, None], [2, 1], ordered=True), "ordered(c(2, NA), 2:1)"),
        (pd.to_datetime(["2020-02-29", None]), "as.Date(c('2020-02-29', NA))"),
        (
            dt.datetime(2020, 7, 1, 12, tzinfo=ZoneInfo("Europe/Oslo")),
            "as.POSIXct('2020-07-01 12:00', tz = 'Europe/Oslo')",
        ),
        (dt.timedelta(minutes=1), "as.difftime(60, units = 'secs')"),
        (pd.DataFrame({"a b": [1.0, 2.0]}), "data.frame(`a b` = c(1, 2), check.names = FALSE)"),
        (as_matrix(pd.DataFrame({"a": [1.5], "b": [True]})), "cbind(a = 1.5, b = 1)"),
    ],
)
def test_r_sees_its_own_types(one_r, value, in_r):
    assert one_r.eval(f"identical(x, {in_r})", x=value)


@pytest.mark.parametrize(
    "in_r",
    [
        "list(1, 2)",
        "list(a = 1, a = NULL, 3)",
        "matrix(c(1L, NA, 3L, 4L), 2, dimnames = list(sex = c('f', 'm'), arm = c('a', 'a')))",
        "matrix(c(TRUE, NA), 1)",
        "matrix(c('a', NA), 1, dimnames = list(NULL, c('x', 'y')))",
        "Matrix::sparseMatrix(1:2, 1:2, x = c(NA, 2), dimnames = list(c('a', 'b'), NULL))",
        "c(a = factor('x', c('y', 'x')))",
        "iconv('é', 'UTF-8', 'latin1')",
        "iris",
        "factor(c('x', NA))",
        "mtcars",
        "character()",
        "list(fit = lm(mpg ~ wt, mtcars), f = y ~ x, e = emptyenv(), s = quote(stop()))",
    ],
)
def test_rs_values_return_to_r(one_r, in_r):
    assert one_r.eval("identical(x, sent)", x=one_r.eval(f"sent <- {in_r}"))


def test_rows_chosen_in_r_keep_their_labels(one_r):
    for index in (range(3), [7, 1, 4], ["a", "b", "c"]):
        table = pd.DataFrame({"x": [1.0, 2.0, 3.0]}, index)
        back = one_r.eval("d[d$x > 1, , drop = FALSE]", d=table)
        assert list(back.index) == list(index)[1:]


def test_what_python_cannot_hold_stays_in_r(one_r):
    for code in (
        "survival::Surv(1, 1)",
        "addNA(factor(NA))",
        ".Date(Inf)",
        "data.frame(m = I(diag(2)))",
    ):
        assert isinstance(one_r.eval(code), Handle)
    assert np.asarray(one_r.eval("Titanic")).shape == (4, 2, 2, 2)


@pytest.mark.parametrize(
    ("value", "error", "message"),
    [
        (2**53 + 1, InputError, "pass it as text"),
        (np.array([2**60, 1]), InputError, "exactly"),
        ("a\0b", InputError, "NUL"),
        ({1: 2}, InputError, "names of an R list"),
        (pd.DataFrame({"a": [1, 2]}, [5, 5]), InputError, "reset_index"),
        ({1, 2}, TypeError, "like a set"),
    ],
)
def test_what_r_cannot_hold_is_refused_and_the_session_lives(one_r, value, error, message):
    with pytest.raises(error, match=message):
        one_r.call("identity", value)
    assert one_r.eval("1") == 1
