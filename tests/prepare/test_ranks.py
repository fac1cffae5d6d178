"""Normal scores: exact in a whole cohort, and learnt from training rows for a signature."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import pyhoma
from pyhoma.prepare.ranks import NormalCurve, normal_scores
from tests.crosscheck.folders import ASSOCIATIONS, NESTED, assert_agrees, cohort


@given(st.lists(st.sampled_from([-3, 0, 0.1, 0.3, 1e9]) | st.floats(-9, 9, width=16), max_size=80))
def test_a_curve_never_falls_and_keeps_gaps(values):
    curve = NormalCurve.learn(np.array([*values, np.nan]))
    scores = curve.apply(np.array([np.nan, -1e300, *sorted(values), 1e300]))
    assert np.isnan(scores[0])
    assert (np.diff(scores[1:]) >= 0).all()


def test_a_curve_follows_the_exact_scores_and_holds_nobody_s_value():
    values = np.random.default_rng(0).lognormal(0, 2, 500)
    curve, exact = NormalCurve.learn(values), normal_scores(values)
    np.testing.assert_allclose(exact, stats.norm.ppf((stats.rankdata(values) - 0.375) / 500.25))
    assert np.corrcoef(curve.apply(values), exact)[0, 1] > 0.997
    assert not np.isin(curve.knots, values).any()
    assert values.min() < curve.knots[0] < curve.knots[-1] < values.max()


def test_net_associations_agree_with_r(r, tmp_path):
    keywords = {"inverse_normal": ["HOMA", "m0:m3"], "impute": True}
    study = pyhoma.net_associations(cohort(gaps=True), **ASSOCIATIONS | keywords)
    assert "tables/features.csv selectivity_ratio" in assert_agrees(study, tmp_path / "out")


def test_a_signature_agrees_with_r_and_its_saved_model_scores_each_person_alone(r, tmp_path):
    other = cohort(seed=1)
    study = pyhoma.metabolite_signature(
        cohort(gaps=True), external=other, **NESTED, inverse_normal="m0:m3"
    )
    assert_agrees(study, tmp_path / "out")
    model = pyhoma.load_model(tmp_path / "out" / "model.json")
    assert "m0" in model.formula.curves
    np.testing.assert_array_equal(model.predict(other), study.model.predict(other))
    np.testing.assert_array_equal(model.predict(other[:1]), model.predict(other)[:1])


def test_a_signature_refuses_to_rank_its_outcome():
    with pytest.raises(pyhoma.DataError, match="no rank"):
        pyhoma.metabolite_signature(cohort(), **NESTED, family="gaussian", inverse_normal="HOMA")
