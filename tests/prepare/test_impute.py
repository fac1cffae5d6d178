import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_set_output_transform_pandas,
    parametrize_with_checks,
)

from pyhoma import DataError, Imputer
from pyhoma.prepare.imputation import ConditionalMean
from validation import real_data
from validation.gaps import with_gaps

seeds = st.integers(0, 1000)
shapes = st.sampled_from([(40, 6), (12, 30), (3, 4), (25, 1)])


def concentrations(seed=0, shape=(40, 6)):
    rng = np.random.default_rng(seed)
    values = np.exp(rng.normal(rng.normal(size=(shape[0], 1)), 0.5, shape))
    values[2:] = with_gaps(values[2:], 0.15, seed)
    return values


@parametrize_with_checks([Imputer()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
def test_names_are_kept_and_checked():
    check_dataframe_column_names_consistency("Imputer", Imputer())
    check_set_output_transform_pandas("Imputer", Imputer())


@given(seeds, shapes)
def test_gaps_are_filled_within_the_range_and_nothing_else_moves(seed, shape):
    values = concentrations(seed, shape)
    before, filled = values.copy(), Imputer().fit_transform(values)
    np.testing.assert_array_equal(values, before)
    np.testing.assert_array_equal(np.where(np.isnan(values), np.nan, filled), values)
    assert ((filled >= np.nanmin(values, axis=0)) & (filled <= np.nanmax(values, axis=0))).all()


@given(seeds, shapes)
def test_a_row_does_not_depend_on_the_others(seed, shape):
    train = concentrations(seed, shape)
    imputer = Imputer().fit(train)
    shifted = concentrations(seed + 1, (20, shape[1])) * 50 - 10
    together = imputer.transform(np.asfortranarray(np.vstack([train, shifted])))
    alone = [imputer.transform(row[None])[0] for row in (*train, *shifted)]
    np.testing.assert_array_equal(together, alone)
    assert np.isfinite(together).all()


@given(seeds, shapes)
def test_column_order_and_units_do_not_matter(seed, shape):
    values, rng = concentrations(seed, shape), np.random.default_rng(seed)
    order, units = rng.permutation(shape[1]), 10.0 ** rng.integers(-9, 9, shape[1])
    changed = Imputer().fit_transform(((values - 3) * units)[:, order])
    restored = changed[:, np.argsort(order)] / units + 3
    np.testing.assert_allclose(restored, Imputer().fit_transform(values), rtol=1e-9)


def test_constant_copied_and_wholly_missing_cells():
    values = concentrations()
    values = np.column_stack([values, values[:, 0], np.full(40, 0.1)])
    filled = Imputer().fit(values).transform(np.full((1, 8), np.nan))[0]
    assert filled[7] == 0.1
    assert filled[0] == pytest.approx(filled[6])


def test_what_is_stored_does_not_grow_with_the_people_or_span_them():
    sizes = {ConditionalMean.learn(concentrations(1, (n, 6))).axes.shape for n in (50, 500)}
    assert sizes == {(6, 5)}
    assert ConditionalMean.learn(concentrations(1, (20, 300))).axes.shape == (300, 10)


@pytest.mark.parametrize("source", [real_data.singapore, real_data.metahit])
def test_real_values_are_recovered_far_better_than_by_the_median(shared, source):
    table, names = source()
    truth = table[names].to_numpy()[:289]
    hidden = with_gaps(truth, 0.05)
    ours, median = (
        np.linalg.norm(((guess - truth) / truth.std(axis=0))[np.isnan(hidden)])
        for guess in (Imputer().fit_transform(hidden), np.nanmedian(hidden, axis=0))
    )
    assert ours < 0.8 * median


@pytest.mark.parametrize("form", [np.exp, np.positive, lambda x: x + 12, lambda x: x - 12])
def test_values_below_the_limit_are_low_but_no_outliers(form):
    measured = form(np.sort(np.random.default_rng(1).normal(size=40)))
    table = pd.DataFrame({"x": ["<LOD"] * 6 + list(measured[6:]), "other": np.arange(40.0)[::-1]})
    low = Imputer().fit_transform(table)[:6, 0]
    assert (low < measured[6]).all()
    assert (low > measured[6] - measured.std()).all()
    assert (np.sign(low) == np.sign(measured[6])).all()


def test_a_new_persons_limit_is_learnt_from_training_rows_and_their_own_cell():
    imputer = Imputer().fit(pd.DataFrame({"x": [1.0, 4, 20]}))
    new = pd.DataFrame({"x": ["< LOD", "<0.05", "<3", "0.001"]})
    assert imputer.transform(new)[:, 0].tolist() == [0.5, 0.025, 0.5, 0.001]


def test_a_limit_stated_in_training_bounds_a_bare_cell():
    imputer = Imputer().fit(pd.DataFrame({"x": ["<0.2", "4", "20"]}))
    assert imputer.transform(pd.DataFrame({"x": ["<LOD"]})) == 0.1


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([np.nan] * 3, "'x' has no measured value"),
        (["<LOD"] * 3, "'x' has no measured value"),
        (["10.5", "9.1", "clotted"], "'x'.*clotted"),
        ([1, 2, np.inf], "'x'"),
        ([1, 2, -99], "'x'.*looks like a code"),
    ],
)
def test_a_column_that_cannot_be_used_is_named(cells, message):
    with pytest.raises(DataError, match=message):
        Imputer().fit(pd.DataFrame({"a": [1, 2, 3], "x": cells}))


def test_the_array_level_code_imports_nothing_slow():
    modules = "prepare.imputation prepare.detection prepare.homa explore.cohort explore.correlation"
    code = "".join(f"import pyhoma.{name};" for name in modules.split())
    code += "import sys; print({'sklearn', 'scipy.stats'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
