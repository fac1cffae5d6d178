import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyhoma import DataError
from pyhoma.families import BINOMIAL, COX, GAUSSIAN
from pyhoma.measures import survival
from pyhoma.measures.concordance import c_index
from pyhoma.measures.hazard import Baseline, at_horizon, incidence
from pyhoma.measures.scores import Scores
from pyhoma.target import Target

PERSON = st.tuples(*(st.integers(*ends) for ends in ((0, 1), (0, 3), (1, 4), (1, 3), (0, 5))))


def followed(n=400, seed=0, late=False):
    rng = np.random.default_rng(seed)
    score = rng.normal(size=n)
    onset, end = rng.exponential(10 / np.exp(score)), rng.uniform(2, 12, n)
    entry = rng.uniform(40, 60, n) if late else None
    time = np.minimum(onset, end) + (entry if late else 0)
    return Target((onset < end).astype(float), time, entry), score


@settings(max_examples=60)
@given(st.lists(PERSON, min_size=1, max_size=14))
def test_c_is_the_share_of_concordant_pairs(people):
    event, entry, length, weights, score = np.array(people, dtype=float).T
    time, at = entry + length, (entry + length)[:, None]
    pairs = (event[:, None] == 1) & (entry < at) & ((time > at) | (time == at) & (event == 0))
    pairs = pairs * np.outer(weights, weights)
    wins = (np.sign(score[:, None] - score) + 1) / 2
    expected = (pairs * wins).sum() / pairs.sum() if pairs.any() else np.nan
    found = c_index(Target(event, time, entry, weights), score).value
    assert found == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("family", [BINOMIAL, GAUSSIAN, COX])
def test_a_weight_counts_as_copies_and_its_unit_does_not_matter(family, r):
    target, score = followed()
    counts, predicted = np.arange(400) % 3 + 1, family.response(score)

    def figures(rows, weights):
        some = Target(target.y[rows], target.time[rows], weights=weights)
        scores = Scores(some, predicted[None, rows], 0.5, horizon=5)
        return np.array([figure[1:4] for figure in family.performance(scores)])

    weighted = figures(slice(None), counts * 1.0)
    assert figures(slice(None), counts * 1e4) == pytest.approx(weighted)
    # Copies are ties, to which Efron's rule gives a slightly different hazard ratio.
    copied = figures(np.arange(400).repeat(counts), None)
    assert weighted[:, 0] == pytest.approx(copied[:, 0], rel=0.01 if family is COX else 1e-9)
    assert np.ptp(weighted[0, 1:]) > 1.2 * np.ptp(copied[0, 1:])


def test_weights_for_censoring_give_kaplan_and_meiers_estimate():
    target, _ = followed()
    target = Target(target.y, np.ceil(target.time))
    known = at_horizon(target, 6)
    assert known.w.sum() == pytest.approx(400)
    assert known.w @ known.y / 400 == pytest.approx(incidence(target, np.array([6]), None)[0][0])


@pytest.mark.parametrize("late", [False, True])
def test_a_baseline_gives_the_true_risk_and_nobodys_time(late):
    target, score = followed(20_000, late=late)
    baseline = Baseline.of(target, score, 5)
    entry = np.array([43.7, 55.2]) if late else None
    truth = 1 - np.exp(-0.5 * np.exp([0, 1]))
    assert baseline.risk(np.array([0, 1]), entry) == pytest.approx(truth, abs=0.02)
    assert not np.isin(baseline.times, target.time).any()
    assert len(baseline.times) <= 102


def test_no_risk_is_given_beyond_the_follow_up():
    baseline = Baseline.of(*followed(late=True), 5)
    risks = baseline.risk(np.zeros(3), np.array([30, 50, 70]))
    assert np.isnan(risks).tolist() == [True, False, True]
    with pytest.raises(DataError, match="horizon must be above 0 and at most"):
        baseline.risk(np.zeros(1), np.array([50]), 60)


def test_a_cohort_that_ends_before_the_horizon_has_no_figure_there():
    target, score = followed()
    scores = Scores(target, score[None], horizon=20, risk=np.full((1, 400), 0.5))
    assert {f.metric for f in COX.performance(scores)}.isdisjoint({"auc", "brier"})
    assert survival.calibration_curve(scores).empty


def test_incidence_rises_with_the_quartile():
    target, score = followed()
    curve = survival.incidence_curve(Scores(target, score[None], horizon=5))
    assert curve.query("time == 0")["at_risk"].tolist() == [100] * 4
    assert curve.query("time == 5")["incidence"].is_monotonic_increasing
    assert not (curve["lower"] > curve["incidence"]).any()
