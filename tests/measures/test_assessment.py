import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from pyhoma.families import BINOMIAL, GAUSSIAN
from pyhoma.measures import assessment, curves, metrics
from pyhoma.measures.scores import Scores
from pyhoma.resampling import group_codes
from pyhoma.rng import RRandom
from pyhoma.studies.signature.protocols.permutation import shuffle
from pyhoma.target import Target

RNG = np.random.default_rng(0)
P = expit(RNG.normal(size=400))
Y = (RNG.random(400) < P).astype(float)


@pytest.mark.parametrize(
    "metric",
    [
        metrics.auc,
        metrics.sensitivity,
        metrics.specificity,
        metrics.calibration_intercept,
        metrics.calibration_slope,
        metrics.r2,
        metrics.rmse,
        metrics.pearson,
    ],
)
def test_influence_is_what_leaving_a_row_out_changes(metric):
    value, influence = metric(Target(Y), P)
    changes = [value - metric(Target(np.delete(Y, i)), np.delete(P, i)).value for i in range(20)]
    assert influence[:20] == pytest.approx(changes, abs=0.05 * np.abs(changes).max())


def test_a_large_shift_has_a_calibration_intercept():
    shifted = 1 / (1 + np.exp(-6) * (1 - P) / P)
    expected = metrics.calibration_intercept(Target(Y), P).value - 6
    assert metrics.calibration_intercept(Target(Y), shifted).value == pytest.approx(
        expected, abs=1e-9
    )


def test_an_interval_is_right_under_ties(r):
    y = np.repeat([0.0, 1.0], 20)
    score = np.where(np.arange(40) % 4 == 0, 1 - y, y)  # 15 of 20 right in each class
    area = assessment.area(Scores(Target(y), score[None]))
    assert (area.value, round((area.upper - area.lower) / 2 / 1.96, 3)) == (0.75, 0.070)
    folds = np.array(
        [RNG.permuted(np.tile(np.arange(20) % 10 + 1, (2, 1)), axis=1).ravel() for _ in range(50)]
    )
    repeated = BINOMIAL.main_estimate(Scores(Target(y), np.tile(score, (50, 1)), folds=folds))
    assert 0.070 < repeated.se < 0.081  # no narrower for its repeats; cvAUC's is 0.119


def test_an_empty_model_scores_chance_over_folds(r):
    folds = np.arange(400) % 10 + 1
    prevalence = np.array([Y[folds != fold].mean() for fold in folds])
    scores = Scores(Target(Y), prevalence[None], prevalence[None] - 1e-15, folds[None])
    figures = {f.metric: f.value for f in BINOMIAL.performance(scores)}
    assert metrics.auc(Target(Y), prevalence).value < 0.47
    assert (figures["auc"], figures["sensitivity"], figures["specificity"]) == (0.5, 0, 1)


def test_perfect_folds_still_leave_doubt(r):
    y = np.tile([0.0, 1.0], 10)
    area = assessment.area(Scores(Target(y), y[None], folds=np.arange(20)[None] // 4 + 1))
    assert (area.value, area.lower) == (1, pytest.approx(0.025 ** (1 / 10)))


def test_copies_within_a_group_do_not_narrow_an_interval(r):
    once = Scores(Target(Y), P[None], 0.5)
    thrice = Scores(Target(Y.repeat(3)), P.repeat(3)[None], 0.5, groups=np.arange(400).repeat(3))
    for family in (BINOMIAL, GAUSSIAN):
        figures = [[f[1:4] for f in family.performance(s)] for s in (once, thrice)]
        assert np.array(figures[1]) == pytest.approx(np.array(figures[0]), abs=0.01)


def test_separated_classes_have_no_calibration_slope():
    assert np.isnan(metrics.calibration_slope(Target((P > 0.5) * 1.0), P).value)


def test_the_calibration_curve_bins_by_score():
    curve = curves.calibration_curve(Scores(Target(Y), P[None]))
    assert list(curve["n"]) == [40] * 10
    assert list(curve["observed"]) == pytest.approx(Y[np.argsort(P)].reshape(10, 40).mean(axis=1))
    assert len(curves.calibration_curve(Scores(Target(Y), np.full((1, 400), 0.5)))) == 1


@given(st.lists(st.integers(0, 6), min_size=2, max_size=30), st.integers(1, 100))
def test_a_permutation_moves_whole_groups(labels, seed):
    groups = group_codes(labels)
    order = shuffle(RRandom(seed), len(groups), groups)
    assert sorted(order) == list(range(len(groups)))
    assert len(set(zip(groups, groups[order], strict=True))) == groups.max() + 1
