import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import parametrize_with_checks

from pyhoma import CovariateProjection, DataError


@parametrize_with_checks([CovariateProjection(), CovariateProjection([0])])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(30, 3)), columns=["age", "x", "y"], index=range(5, 35))
    return table.assign(site=["north", "south", "west"] * 10)


def test_residuals_are_those_of_least_squares_and_not_the_papers_typo():
    table = pd.DataFrame({"z": [-1, 0, 1], "y": [-2, -1, 3]})
    adjusted = CovariateProjection("z").fit_transform(table)
    np.testing.assert_allclose(adjusted, [[0, 0.5], [0, -1], [0, 0.5]])


def test_text_is_categorical_and_names_are_kept(table):
    adjusted = CovariateProjection(["site"]).set_output(transform="pandas").fit_transform(table)
    expected = table[["age", "x", "y"]] - table.groupby("site").transform("mean")
    pd.testing.assert_frame_equal(adjusted, expected.assign(site=0.0))


def test_constant_and_used_up_covariates_are_skipped(table):
    table = table.assign(months=12 * table["age"] + 3, one=1.0)
    projection = CovariateProjection(["one", "age", "months"]).fit(table.drop(columns="site"))
    assert projection.skipped_ == ("one", "months")
    assert projection.variance_partition_.loc["months"].tolist() == pytest.approx([0, 1, 0, 0])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"site": "east"}, "'east' is not among the levels"),
        ({"x": np.nan}, "'x', row with index 5 is missing"),
        ({"age": "old"}, "'age', row with index 5: 'old'"),
    ],
)
def test_bad_new_rows_are_named(table, change, message):
    projection = CovariateProjection(["age", "site"]).fit(table)
    with pytest.raises(DataError, match=message):
        projection.transform(table.assign(**change))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"covariates": ["agee"]}, "Did you mean 'age'"),
        ({"covariates": [4]}, "position 4"),
        ({"covariates": ["site"], "categorical": ["x"]}, "'x' is not among the covariates"),
    ],
)
def test_wrong_columns_are_named(table, parameters, message):
    with pytest.raises(DataError, match=message):
        CovariateProjection(**parameters).fit(table)


@given(st.integers(0, 10**6), st.integers(3, 30), st.integers(0, 6), st.integers(-8, 8))
def test_orthogonal_to_the_covariates_with_shares_that_sum_to_one(seed, rows, covariates, power):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rows, 8)) @ rng.normal(size=(8, 8))
    units = 10.0 ** (power * rng.choice([-1, 0, 1], 8))
    projection = CovariateProjection(range(covariates))
    adjusted = projection.fit_transform(values * units) / units
    np.testing.assert_allclose(values[:, :covariates].T @ adjusted, 0, atol=1e-8)
    np.testing.assert_allclose(projection.variance_partition_.sum(axis=1), 1)
    left = adjusted.var(axis=0) / values.var(axis=0)
    np.testing.assert_allclose(projection.variance_partition_["residual"], left, atol=1e-10)
