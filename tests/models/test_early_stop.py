import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

import pyhoma
from pyhoma.families import BINOMIAL, COX, GAUSSIAN
from pyhoma.models.elastic_net.cross_products import CrossProducts
from pyhoma.models.elastic_net.early_stop import left_out_error, search
from pyhoma.models.elastic_net.paths import Net, Paths
from pyhoma.models.elastic_net.tuning import Tuner
from pyhoma.target import Target

rng = np.random.default_rng(3)
X = rng.normal(size=(200, 20))
NOISE = rng.normal(size=200)
FOLDS = np.arange(200) % 5 + 1


def target_of(family, value):
    if family is COX:
        return Target(1.0 * (np.arange(200) % 4 > 0), time=np.exp(-value))
    return Target(1.0 * (value > 0) if family is BINOMIAL else value)


@pytest.mark.parametrize("family", [GAUSSIAN, BINOMIAL, COX], ids=lambda family: family.name)
def test_the_search_stops_early_wherever_it_was_expected_to(family, r):
    net, target = Net(family, loss="deviance"), target_of(family, X[:, 0] + 2 * NOISE)
    whole = Tuner.from_pilot(net, X, target, FOLDS).pilot
    for expected in (0.9, 0.0):
        found = search(Paths(net, X, target), FOLDS, expected)
        assert found.curve.lambdas[-1] <= found.lambda_min / 2 < found.curve.lambdas[-2]
        assert found.curve.mean == pytest.approx(whole.curve.mean[: len(found.curve.mean)])
        assert found.coefficients == pytest.approx(whole.coefficients)


@pytest.mark.parametrize("family", [GAUSSIAN, BINOMIAL, COX], ids=lambda family: family.name)
@pytest.mark.filterwarnings("ignore:.*Convergence for")
def test_a_minimum_at_the_end_of_the_path_is_found(family, r):
    x = X.copy()
    x[:, 1] = X[:, 0] + 0.02 * X[:, 1]
    net, target = Net(family, 1, "deviance"), target_of(family, 1.5 * X[:, 1] + NOISE)
    whole = Tuner.from_pilot(net, x, target, FOLDS).pilot
    assert whole.curve.mean[:15].argmin() < 5 and whole.curve.index_min > 40
    assert search(Paths(net, x, target), FOLDS).lambda_min == pytest.approx(whole.lambda_min)


def test_with_more_features_than_people_the_whole_path_is_searched(r):
    data = Paths(Net(GAUSSIAN), X[:18], Target(NOISE[:18]))
    assert search(data, FOLDS[:18]).curve.complete


def test_the_left_out_error_is_that_of_refits_even_with_dependent_columns():
    x = np.column_stack([X[:40, :3], X[:40, 0] + X[:40, 1], np.full(40, 0.1)])
    predicted = cross_val_predict(LinearRegression(), x[:, :3], NOISE[:40], cv=LeaveOneOut())
    assert left_out_error(x, NOISE[:40]) == pytest.approx(np.mean((predicted - NOISE[:40]) ** 2))


def test_made_up_rows_have_the_weighted_covariances_of_the_rows_kept():
    x = np.column_stack([1e6 + X[:, :3], X[:, 0] - X[:, 1], np.full(200, 0.1)])
    weights, held = np.exp(X[:, 9]), np.arange(40)
    rows = CrossProducts.of(x, NOISE, weights).without(x, NOISE, weights, held).rows()
    expected = np.cov(np.column_stack([x, NOISE])[40:].T, aweights=weights[40:], bias=True)
    assert np.cov(rows.T, bias=True) == pytest.approx(expected, abs=1e-9)
    assert not rows[:, 4].any()
    x[40:, 0] = 1
    assert CrossProducts.of(x, NOISE, None).without(x, NOISE, None, held) is None


def test_resamples_keep_the_signal_and_call_no_noise_stable(r):
    table = pd.DataFrame(X).add_prefix("x").assign(y=X[:, 0] + NOISE)
    study = pyhoma.metabolite_signature(
        table, outcome="y", features="x*", n_repeats=1, outer_folds=2, n_bootstrap=40, n_jobs=1
    )
    frequency = study.coefficients.set_index("feature")["selection_frequency"]
    assert frequency.pop("x0") == 1 and frequency.median() < 0.3
