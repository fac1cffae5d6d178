import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from benchmarks import shortened_path
from pyhoma.families import BINOMIAL, GAUSSIAN
from pyhoma.models.elastic_net.cv_curve import Curve
from pyhoma.models.elastic_net.paths import Net, Paths
from pyhoma.models.elastic_net.shortening import corrected_depth, is_past_minimum, safe_depth
from pyhoma.models.elastic_net.tuning import Tuner
from pyhoma.target import Target
from r_bridge import RWarning
from r_bridge.glmnet import Glmnet

rng = np.random.default_rng(1)
X = rng.normal(size=(80, 50))
Y = X[:, 0] + rng.normal(size=80)
TARGET, HIGH = Target(Y), Target(1.0 * (Y > 0))
FOLDS = np.arange(80) % 5 + 1
NET = Net(GAUSSIAN)


def curve(*corners, complete=True, paired=1.0):
    """Straight lines between the corners over 100 lambdas, with an SE of 1."""
    mean = np.interp(np.arange(100), np.linspace(0, 99, len(corners)), corners)
    se = np.ones(100)
    return Curve("mse", np.geomspace(1, 1e-4, 100), mean, se, se, paired * se, complete)


def agrees(run, x, y, folds, net=NET):
    return shortened_path.agrees(run, net, x, y, folds, np.ones(x.shape[1]))


def test_only_a_curve_that_rises_for_good_is_cut():
    assert 0.01 < safe_depth(curve(5, 0, 10, 20, 20)) < 0.1
    assert safe_depth(curve(5, 0, 1, 1.5, 1.9)) == 0
    assert safe_depth(curve(5, 0, 10, 20, 12)) == 0


def test_a_small_rise_that_nearly_every_row_shares_is_cut_too():
    assert 0.01 < safe_depth(curve(5, 0, 1, 1.5, 1.9, paired=0.1)) < 0.1
    assert safe_depth(curve(5, 0, 1, 1.5, 0.8, paired=0.1)) == 0


def test_the_cut_moves_down_only_if_several_trial_runs_went_past_it():
    assert corrected_depth(0.1, [0.1, 0.03, 0.1, 0.0]) < 0.1
    assert corrected_depth(0.1, [0.1, 0.03, 0.1, 0.1]) == corrected_depth(0.1, []) == 0.1


def test_only_a_run_that_ends_well_above_its_minimum_is_past_it():
    assert is_past_minimum(curve(5, 0, 3, complete=False))
    for unclear in ((5, 3, 0), (5, 0, 0.5), (5, 0, 6, 3)):
        assert not is_past_minimum(curve(*unclear, complete=False))


@pytest.mark.parametrize("kind", (*shortened_path.SIMULATED, *shortened_path.TALL))
def test_related_data_sets_get_what_cv_glmnet_gives(kind, r):
    counts = shortened_path.count(kind, range(100, 101))
    assert (counts["runs"], counts["mismatches"]) == (2 * len(shortened_path.RELATIVES), 0)


@pytest.mark.parametrize("kind", ["twins", "rounding", "constant where weighted", "one weight"])
def test_fits_that_rounding_decides_are_glmnets_own(kind, r):
    x, weights = X[:, :8].copy(), np.ones(80)
    if kind == "twins":
        x[:, 5:] = x[:, :3] * (1, 38.67, -1)
    elif kind == "rounding":
        x[:, 5] = np.where(Y > 0, 0.1 + 0.2, 0.3)
    elif kind == "one weight":
        weights[0] = 1e12
    else:
        weights[:20], x[20:, 5] = 0, 0.7
    ours = Paths(Net(GAUSSIAN, 1), x, Target(Y, weights=weights)).whole()
    theirs = Glmnet(x, Y, alpha=1, weights=weights).cross_validate(FOLDS).path
    assert np.array_equal(ours.lambdas, theirs.lambdas)


def test_a_run_stops_early_unless_its_minimum_lies_deeper(r):
    tuner = Tuner.from_pilot(NET, X, TARGET, FOLDS)
    run = tuner.tune(X[1:], Target(Y[1:]), FOLDS[1:])
    assert run.depth == tuner.depth > 0 and not run.curve.complete
    assert agrees(run, X[1:], Target(Y[1:]), FOLDS[1:])

    dense = Target(X.sum(axis=1) + 0.1 * Y)
    run = tuner.tune(X, dense, FOLDS)
    assert run.lambda_min < tuner.depth * run.curve.lambdas[0]
    assert agrees(run, X, dense, FOLDS)


def test_a_wide_pilot_does_not_cut_a_tall_relative(r):
    tuner = Tuner.from_pilot(
        Net(BINOMIAL, loss="deviance"), X[:45], HIGH.take(slice(45)), FOLDS[:45]
    )
    assert tuner.depth > 0
    assert tuner.tune(X, HIGH, FOLDS).depth == 0


@pytest.mark.parametrize("loss", ["mae", "class", "auc"])
def test_losses_that_wander_are_never_cut(loss, r):
    assert Tuner.from_pilot(Net(BINOMIAL, loss=loss), X, HIGH, FOLDS).depth == 0


def test_a_fold_with_one_class_is_left_out_of_the_auc(r):
    net, y = Net(BINOMIAL, loss="auc"), (Y > 0) & (FOLDS > 1)
    curve = Tuner.from_pilot(net, X[:, :3], Target(1.0 * y), FOLDS).pilot.curve
    cv = Glmnet(X[:, :3], y, family="binomial", alpha=0.5).cross_validate(FOLDS, "auc")
    assert np.r_[curve.mean, curve.se] == pytest.approx(np.r_[cv.mean, cv.se])


def test_the_one_se_rule_reads_the_fit_at_lambda_1se(r):
    run = Tuner.from_pilot(Net(GAUSSIAN, rule="1se"), X, TARGET, FOLDS).tune(X, TARGET, FOLDS)
    cv = Glmnet(X, Y, alpha=0.5).cross_validate(FOLDS)
    assert run.lambda_1se > run.lambda_min
    assert np.r_[run.intercept, run.coefficients] == pytest.approx(
        np.hstack(cv.path.at(cv.lambda_1se))
    )


def test_a_path_that_does_not_converge_warns_and_still_agrees(r):
    rng = np.random.default_rng(4)
    x = rng.normal(size=(40, 1)) + 10 ** -rng.uniform(1, 2.5) * rng.normal(size=(40, 25))
    net, y = Net(BINOMIAL, 1), Target(1.0 * (rng.random(40) > 0.5))
    with pytest.warns(RWarning, match="Convergence for"):
        assert agrees(Tuner.from_pilot(net, x, y, FOLDS[:40]).pilot, x, y, FOLDS[:40], net)


def test_a_pickled_tuner_serves_several_threads(r):
    tuner = pickle.loads(pickle.dumps(Tuner.from_pilot(NET, X, TARGET, FOLDS)))

    def tune(start):
        return tuner.tune(X[start:], Target(Y[start:]), FOLDS[start:]).coefficients

    with ThreadPoolExecutor(2) as pool:
        assert np.array_equal(list(pool.map(tune, range(6))), list(map(tune, range(6))))
