"""The PLS estimators, on simulated data unless a test says otherwise."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from pyhoma import CovariateProjection, DataError, TargetProjection, TargetProjectionCV
from validation import real_data
from validation.inputs import hard


@parametrize_with_checks([TargetProjection(), TargetProjectionCV(n_splits=10)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_grid_search_over_a_pipeline_keeps_names():
    x, y = hard("tied")
    table = pd.DataFrame(x).add_prefix("m")
    steps = make_pipeline(StandardScaler(), TargetProjection()).set_output(transform="pandas")
    best = GridSearchCV(steps, {"targetprojection__n_components": [0, 2]}).fit(table, y)
    assert best.best_estimator_[-1].n_components_ == 2
    assert list(best.best_estimator_[-1].feature_names_in_) == list(table)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("n_features", [6, 90])
def test_rank_two_stops_at_two(scale, n_features):
    x, y = hard("tied")
    x = x[:, :2] @ np.random.default_rng(0).normal(size=(2, n_features))
    assert TargetProjection(3, scale=scale).fit(x, y).n_components_ == 2
    assert TargetProjectionCV(3, n_splits=50, scale=scale).fit(x, y).cv_errors_.shape == (50, 3)


@pytest.mark.parametrize("kind", ["tied", "wide"])
@pytest.mark.parametrize("scale", [False, True])
def test_constant_features_are_named_and_change_nothing(kind, scale):
    x, y = hard(kind)
    table = pd.DataFrame(x).add_prefix("m").assign(rare=np.arange(len(y)) == 0).astype(float)
    model = TargetProjectionCV(n_splits=30, scale=scale, bands=True)
    errors, vip = model.fit(table, y).cv_errors_, model.vip_
    model.fit(table.assign(flat=0.1), y)
    assert model.constant_features_ == ("flat",)
    np.testing.assert_allclose(model.cv_errors_, errors)
    np.testing.assert_allclose(model.vip_, [*vip, 0])
    assert all(np.isfinite(values).all() for values in model.split_values_.values())


def test_noise_gives_zero_components_and_the_error_curve():
    rng = np.random.default_rng(0)
    model = TargetProjectionCV().fit(rng.normal(size=(100, 26)), rng.normal(size=100))
    assert model.n_components_ == 0
    assert not model.selectivity_ratio_.any()
    assert (model.q2_[1:] < 0).all()
    assert model.median_errors_.shape == (9,)


@given(st.lists(st.integers(-8, 8), min_size=10, max_size=10), st.permutations(range(10)))
def test_units_and_order_change_nothing(powers, order):
    x, y = hard("tied")
    other = (x * 10.0 ** np.array(powers))[:, order]
    model = TargetProjection(3).fit(other, y)
    r = np.corrcoef(model.transform(other).T, other.T)[0, 1:]
    np.testing.assert_allclose(model.selectivity_ratio_, r * abs(r) / (1 - r**2))
    np.testing.assert_allclose(model.predict(other), TargetProjection(3).fit(x, y).predict(x))


def test_every_form_of_cv_gives_the_same_errors():
    x, y = hard("tied")
    pairs = list(KFold(3).split(x))
    mask = np.array([np.isin(np.arange(len(y)), train) for train, _ in pairs])
    forms = 3, KFold(3), iter(pairs), mask, mask * 1, mask.tolist(), list(mask), pd.DataFrame(mask)
    expected = TargetProjectionCV(cv=pairs).fit(x, y).cv_errors_
    for cv in forms:
        np.testing.assert_allclose(TargetProjectionCV(cv=cv).fit(x, y).cv_errors_, expected)


def test_test_rows_need_not_be_all_the_others():
    x, y = hard("tied")
    cv = ShuffleSplit(2, train_size=30, test_size=10, random_state=0)
    errors = TargetProjectionCV(cv=cv).fit(x, y).cv_errors_[:, 2]
    for error, (train, test) in zip(errors, cv.split(x), strict=True):
        left = y[test] - TargetProjection(2).fit(x[train], y[train]).predict(x[test])
        assert error == pytest.approx(np.sqrt(np.mean(left**2)))


def test_leaking_splits_are_refused():
    x, y = hard("tied")
    with pytest.raises(DataError, match="both sides"):
        TargetProjectionCV(cv=[(range(50), range(40, 80))]).fit(x, y)
    with pytest.raises(DataError, match="parts a group"):
        TargetProjectionCV(cv=list(KFold(4).split(x))).fit(x, y, groups=np.arange(80) % 8)


def test_a_count_of_folds_keeps_groups_whole_and_the_model_travels():
    x, y = hard("tied")
    groups = np.array(list("abcdefgh") * 10)
    model = clone(TargetProjectionCV(cv=4)).fit(x, y, groups)
    expected = TargetProjectionCV(cv=GroupKFold(4)).fit(x, y, groups)
    np.testing.assert_array_equal(model.cv_errors_, expected.cv_errors_)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(x), model.predict(x))


@pytest.mark.parametrize("names", [list("abc"), [0, 1, 2], ["a", 1, 2]])
def test_swapped_columns_are_refused_whatever_their_names(names):
    x, y = hard("tiny")
    table = pd.DataFrame(x, columns=names)
    with pytest.raises(DataError, match="same order"):
        TargetProjection().fit(table, y).predict(table.iloc[:, ::-1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: {"X": X.assign(b=[10.5, 9.1, "high"] * 4)}, "'b', row with index 2: 'high'"),
        (lambda X, y: {"X": X.convert_dtypes().shift()}, "'a', row with index 0 is missing"),
        (lambda X, y: {"X": X.assign(c=pd.Timestamp("2020"))}, "'c', row with index 0"),
        (lambda X, y: {"y": [*y[:-1], None]}, "no finite number in row 12"),
        (lambda X, y: {"y": np.array(["low", "high"] * 6)}, "y must hold numbers"),
        (lambda X, y: {"y": y[::-1]}, "X and y have the same labels in another order"),
        (lambda X, y: {"groups": y[::-1]}, "X and groups have the same labels"),
        (lambda X, y: {"groups": X}, "one label per row"),
        (lambda X, y: {"cv": 13}, "cv: Cannot have"),
        (lambda X, y: {"cv": np.arange(12) % 3}, "PredefinedSplit"),
        (lambda X, y: {"cv": [(np.arange(8) < 4, np.arange(8) >= 4)]}, "split 1 is not a pair"),
    ],
)
def test_bad_input_is_named(change, message):
    x, y = hard("tiny")
    given = {"X": pd.DataFrame(x, columns=list("abc")), "y": pd.Series(y)}
    given |= change(**given)
    with pytest.raises(DataError, match=message):
        TargetProjectionCV(n_splits=5, cv=given.pop("cv", None)).fit(**given)


def test_six_or_seven_components_is_a_coin_toss_on_ask(shared):
    table, blocks = real_data.ask()
    projection = CovariateProjection("Age").set_output(transform="pandas")
    adjusted = projection.fit_transform((table - table.mean()) / table.std())
    x = adjusted[blocks["adiposity"] + blocks["activity"]]
    model = TargetProjectionCV(seed=55, scale=False).fit(x, adjusted["HOMA_IR"])
    assert model.component_chances_[6:8].min() > 0.25
