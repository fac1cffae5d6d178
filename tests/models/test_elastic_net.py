import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    GroupShuffleSplit,
    RepeatedStratifiedKFold,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    parametrize_with_checks,
)

from pyhoma import DataError
from pyhoma import RepeatedElasticNetClassifier as Classifier
from pyhoma import RepeatedElasticNetRegressor as Regressor
from r_bridge import RWarning

pytestmark = pytest.mark.usefixtures("r")

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(60, 12)), columns=list("abcdefghijkl"))
Y = (X["a"] - 0.7 * X["b"] + rng.normal(size=60)).to_numpy()
LABELS = np.where(Y > 0.3, "resistant", "normal")
GROUPS = np.repeat(np.arange(20), 3)


@pytest.mark.filterwarnings("ignore::r_bridge.RWarning")
@parametrize_with_checks([Regressor(n_runs=2, n_folds=3), Classifier(n_runs=1)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_columns_are_matched_by_name():
    fitted = Regressor(n_runs=1).fit(X, Y)
    assert np.array_equal(fitted.predict(X[X.columns[::-1]]), fitted.predict(X))
    for wrong in (X.add_prefix("other"), X.iloc[:, 1:]):
        with pytest.raises(DataError, match="feature names should match"):
            fitted.predict(wrong)


def test_a_pipeline_can_be_searched_and_pickled():
    pipeline = make_pipeline(StandardScaler(), Classifier(n_runs=2, n_folds=3))
    grid = {"repeatedelasticnetclassifier__l1_ratio": [0.2, 0.5]}
    search = GridSearchCV(pipeline, grid, cv=3, scoring="roc_auc").fit(X, Y + 2 * X["a"] > 0)
    assert search.best_score_ > 0.7
    assert np.array_equal(pickle.loads(pickle.dumps(search)).predict(X), search.predict(X))


def test_the_model_drops_wavering_features_and_keeps_the_runs_centre():
    shifted = X + 50
    fitted = Regressor(n_runs=15, n_folds=4).fit(shifted, Y)
    wavering = (fitted.selection_frequency_ > 0) & (fitted.selection_frequency_ < 1)
    assert wavering.any() and not fitted.coef_[wavering].any()
    assert fitted.predict(shifted).mean() == pytest.approx(Y.mean())

    fitted = Classifier(n_runs=15, n_folds=4).fit(shifted, LABELS)
    assert fitted.classes_[1] == "resistant" and fitted.coef_[0] > 0
    centres = fitted.intercept_runs_ + fitted.coef_runs_ @ shifted.mean().to_numpy()
    assert fitted.decision_function(shifted).mean() == pytest.approx(np.median(centres))


def test_an_outcome_orthogonal_to_every_feature_gives_an_empty_model():
    x = np.tile([[1, 1], [1, -1], [-1, 1], [-1, -1]], (6, 1))
    fitted = Classifier(n_runs=3, n_folds=4).fit(x, x[:, 0] == x[:, 1])
    assert not fitted.coef_runs_.any()
    assert fitted.predict_proba(x) == pytest.approx(0.5)


def test_an_unpenalised_feature_is_always_selected():
    fitted = Regressor(1, n_runs=3, penalty_factors=[1] * 11 + [0]).fit(X, X["a"] + X["b"])
    assert fitted.selection_frequency_[-1] == 1
    assert not fitted.selection_frequency_[2:-1].any()


def test_the_number_of_workers_changes_nothing():
    one, two = (Classifier(n_runs=6, n_jobs=n).fit(X, LABELS) for n in (1, 2))
    assert np.array_equal(one.coef_runs_, two.coef_runs_)
    assert np.array_equal(one.lambda_1se_runs_, two.lambda_1se_runs_)


@given(st.lists(st.floats(1e-3, 1e3), min_size=12, max_size=12), st.floats(1e-2, 1e2))
def test_units_change_nothing(units, outcome_unit):
    plain = Regressor(1, n_runs=2, n_folds=3).fit(X, Y)
    scaled = Regressor(1, n_runs=2, n_folds=3).fit(X * units, Y * outcome_unit)
    assert scaled.coef_runs_ * units / outcome_unit == pytest.approx(plain.coef_runs_, abs=1e-9)


def test_folds_can_be_given_as_numbers_splitters_or_splits():
    splitter = RepeatedStratifiedKFold(n_splits=4, n_repeats=3, random_state=0)
    fitted = Classifier(cv=splitter).fit(X, LABELS)
    assert fitted.folds_.shape == (3, 60)
    for cv in (fitted.folds_, fitted.folds_ - 1, list(splitter.split(X, LABELS))):
        assert np.array_equal(Classifier(cv=cv).fit(X, LABELS).coef_runs_, fitted.coef_runs_)
    single = Classifier(cv=pd.Series(fitted.folds_[2])).fit(X, LABELS)
    assert single.lambda_runs_.tolist() == [fitted.lambda_runs_[2]]


@pytest.mark.parametrize("cv", [None, GroupKFold(5)])
def test_a_group_stays_in_one_fold(cv):
    folds = Classifier(n_runs=2, cv=cv).fit(X, LABELS, groups=GROUPS).folds_
    assert not np.ptp(folds.reshape(len(folds), 20, 3), axis=2).any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": np.arange(60) % 4}, "one group in different folds"),
        ({"cv": GroupShuffleSplit(random_state=0)}, "hold each row out once"),
        ({"cv": 5}, "set n_folds"),
        ({"cv": GroupKFold(21)}, "cv: Cannot have"),
        ({"cv": [(range(50), range(50, 61))]}, "positions below 60"),
        ({"cv": [1, 2, 3]}, "runs x 60 rows"),
        ({"cv": GROUPS % 4 - 1}, "whole fold number"),
        ({"cv": GROUPS % 2}, "3 or more folds"),
        ({"n_folds": 2}, "n_folds.*got 2"),
        ({"n_folds": 21}, "21 folds need as many groups"),
        ({"n_runs": 10**9}, "n_runs"),
        ({"l1_ratio": 2}, "l1_ratio"),
        ({"loss": "auc"}, "mse, deviance, mae; got 'auc'"),
        ({"sample_kind": "Rounding"}, "sample_kind"),
        ({"penalty_factors": [0] * 12}, "above 0"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(DataError, match=message):
        Regressor(**options).fit(X, Y, groups=GROUPS)


def with_cell(value):
    table = X.astype({"c": object})
    table.loc[4, "c"] = value
    return table


@pytest.mark.parametrize(
    ("estimator", "x", "y", "message"),
    [
        (Regressor, with_cell("haemolysed"), Y, "'c', row with index 4.*haemolysed"),
        (Regressor, with_cell(np.nan), Y, "'c', row with index 4 is missing"),
        (Regressor, with_cell(np.inf), Y, "'c', row with index 4"),
        (Regressor, X.rename(columns={"b": "a"}), Y, "'a'"),
        (Regressor, X, np.full(60, 0.1), "outcome is constant"),
        (Regressor, X * 0, Y, "every feature is constant"),
        (Regressor, np.eye(60)[:, :1], Y, r"Without fold \d+, every feature is constant"),
        (Classifier, X, np.ones(60), "1 class"),
        (Classifier, X, Y, "continuous"),
        (Classifier, X, np.arange(60) < 2, r"Without fold \d+, one class has [01] of the 2"),
    ],
)
def test_bad_data_are_refused(estimator, x, y, message):
    with pytest.raises(DataError, match=message):
        estimator().fit(x, y)


def test_a_class_of_three_fits_on_stratified_folds_with_glmnets_warning():
    cv = RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0)
    with pytest.warns(RWarning, match="fewer than 8"):
        fitted = Classifier(cv=cv).fit(X, np.sort(Y)[-3] <= Y)
    assert fitted.predict_proba(X)[:, 1].mean() == pytest.approx(0.05)


def test_auc_on_small_folds_gives_way_to_the_deviance_and_says_so():
    with pytest.warns(UserWarning, match="10 rows a fold"):
        assert Classifier(n_runs=1, loss="auc").fit(X, LABELS).cv_curve_.loss == "deviance"


def test_auc_is_refused_if_no_fold_holds_both_classes():
    folds = np.repeat([1, 2, 3, 4], 15)
    with pytest.raises(DataError, match="a fold that holds both classes"):
        Classifier(loss="auc", cv=folds).fit(X, folds > 2)


def test_the_same_labels_in_another_order_are_refused():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)))
    net, y = Regressor(n_runs=1, n_folds=3), x.sum(axis=1)
    with pytest.raises(DataError, match="X and y have the same labels in another order"):
        net.fit(x, y[::-1])
    assert np.array_equal(net.fit(x, y).predict(x[[2, 1, 0]]), net.predict(x))
