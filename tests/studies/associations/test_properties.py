"""What must not change a study's results."""

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.association_simulations import cohort
from tests.studies.associations.studies import COVARIATES, FEATURES, assert_same, ratios, run


@pytest.fixture
def table():
    return cohort(0, 150, 8, effect=0.8)


def test_workers_change_nothing(table):
    options = {"n_permutations": 300, "n_bootstrap": 70, "adjustments": [[], ["first"]]}
    serial = run(table, n_jobs=1, **options)
    assert_same(serial, run(table, n_jobs=3, **options))
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        assert_same(serial, run(table, n_jobs=2, **options))


@settings(max_examples=8)
@given(st.integers(0, 1000), st.permutations(FEATURES), st.integers(-9, 9))
def test_order_and_units_change_nothing_and_shares_sum_to_one(seed, order, power):
    table = cohort(seed, 60, 8, effect=0.8)
    study = run(table, n_components=2)
    units = {name: (table[name] + 3) * 10.0**power for name in ("x1", "y", "a0", "age")}
    other = run(table.assign(**units).iloc[:, ::-1], features=order, n_components=2)
    np.testing.assert_allclose(ratios(other)[FEATURES], ratios(study), rtol=1e-7, atol=1e-10)
    np.testing.assert_allclose(study.final.partition.sum(axis=1), 1)
    covariates = [table["age"], *(block.scores for block in study.blocks.values())]
    np.testing.assert_allclose(study.final.model.score @ np.column_stack(covariates), 0, atol=1e-9)


@settings(max_examples=6)
@given(
    st.permutations(["age", "first", "second"]),
    st.permutations(["b0", "b1", "b2", "b3", "b4"]),
    st.sampled_from(["target", "components", "span"]),
)
def test_the_order_of_covariates_does_not_change_the_final_stage(order, second, adjustment):
    table, given = cohort(0, 60, 8, effect=0.8), COVARIATES | {"second": second}
    options = {"block_adjustment": adjustment, "n_components": 2, "n_permutations": 19}
    study = run(table, covariates={name: given[name] for name in order}, **options)
    expected = run(table, **options)
    np.testing.assert_allclose(ratios(study), ratios(expected), rtol=1e-7)
    np.testing.assert_allclose(study.final.permutation.null, expected.final.permutation.null)


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.set_axis([7, 8, 9] * 50),
        lambda t: t.set_axis(pd.MultiIndex.from_product([range(50), list("abc")])),
        lambda t: t.convert_dtypes(),
        lambda t: t.astype(str),
        lambda t: t.astype({"x0": "category"}),
    ],
    ids=["repeated index", "two-level index", "nullable", "text", "category"],
)
def test_the_index_and_the_dtypes_change_nothing(table, change):
    assert_same(run(table), run(change(table)))
