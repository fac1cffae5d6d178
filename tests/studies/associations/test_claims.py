"""A study says no more than its data show."""

import numpy as np
import pandas as pd
import pytest

import pyhoma
from benchmarks.association_simulations import BLOCKS, cohort, shared_cohort, study
from pyhoma.report import plots
from tests.studies.associations.studies import ratios, run


def confounded():
    """Two correlated blocks cause x0 and y, which have nothing else in common."""
    table = cohort(0, 600, 8)
    for name, sign in {"x0": 1, "y": -1}.items():
        table[name] += sign * 2 * (table["a0"] - table["b0"]) + 3 * (table["a1"] + table["b1"])
    return table


def test_where_the_whole_blocks_disagree_they_are_the_result():
    found, whole = run(confounded(), n_bootstrap=20), run(confounded(), block_adjustment="span")
    assert not found.final.predictive
    assert "whole-block adjustment differ" in found.findings()[1]
    assert abs(found.whole_block.correlation) < 0.1 < 0.3 < abs(found.whole_block.expected)
    pd.testing.assert_frame_equal(found.tables()["summary"], whole.tables()["summary"])
    assert found.tables()["checks"]["check"][0] == "target scores"


def test_target_scores_can_be_asked_for_and_then_come_with_a_caution():
    found = run(confounded(), block_adjustment="target", n_permutations=99)
    assert found.final.model.predictive and not found.final.predictive
    assert "whole-block adjustment differ" in found.findings()[0]
    assert found.tables()["checks"]["agrees"].tolist()[1:] == [False, False]


def test_scores_that_stand_for_their_blocks_are_kept():
    table = cohort(0, 400, 8, effect=0.8)
    assert ratios(run(table)).equals(ratios(run(table, block_adjustment="target")))


@pytest.mark.parametrize("seed", range(8))
def test_the_default_gives_the_verdict_of_the_whole_blocks(seed):
    table = cohort(seed, 150, 20, effect=0.2)
    default, whole = (study(table, BLOCKS, block_adjustment=how) for how in ("auto", "span"))
    assert default.final.predictive == whole.final.predictive


def test_a_covariate_unrelated_to_wide_features_accounts_for_nothing():
    tables = (shared_cohort(seed, 120, 300, 0) for seed in range(10))
    options = {"adjustments": [[], ["c"]], "n_bootstrap": 40, "n_components": 2}
    changes = pd.concat(study(t, {"c": "c"}, **options).tables()["changes"] for t in tables)
    assert abs(changes["share"].median()) < 0.15
    assert (changes["lower"] < 0).sum() >= 9


def test_a_true_share_is_found_and_not_called_mediation():
    found = study(
        shared_cohort(0, 600, 20, 0.7), {"c": "c"}, adjustments=[[], ["c"]], n_bootstrap=99
    )
    [change] = found.tables()["changes"].itertuples()
    assert 0.5 < change.lower < 0.7 < change.upper < 0.9
    assert f"c accounts for {change.share:.0%} of the association out of sample" in found.summary()
    assert "does not tell confounding from mediation" in found.summary()


def test_the_share_out_of_sample_leads():
    found = study(shared_cohort(1, 120, 300, 0), {"c": "c"})
    [row] = found.tables()["summary"].itertuples()
    assert row.outcome_variance_predicted == pytest.approx(row.q2 * row.outcome_variance_left)
    assert row.outcome_variance_predicted < row.outcome_variance_explained - 0.1
    new, fitted = f"{row.outcome_variance_predicted:.1%}", f"{row.outcome_variance_explained:.1%}"
    for text in (found.findings()[0], plots.plot_selectivity(found).get_title("left")):
        assert text.index(new) < text.index("out of sample") < text.index(fitted)


def test_a_model_with_no_component_ranks_nothing():
    noise = pd.DataFrame(np.random.default_rng(3).normal(size=(60, 101))).add_prefix("x")
    found = pyhoma.net_associations(noise, outcome="x0", features="x*", n_components=0, n_splits=9)
    single = plots.plot_selectivity(found), plots.plot_predictive_variance(found)
    for ax in (*single, *plots.compare_stages([found.final]), *plots.compare_measures(found)):
        assert not ax.get_yticklabels()
        assert "largest" not in ax.get_title("left") + ax.get_ylabel()


def test_a_weak_association_is_never_called_both_found_and_absent():
    verdicts = set()
    for seed in range(12):
        found = study(cohort(seed, 100, 40, effect=0.22), {"u": "u", "v": "v"}, n_permutations=99)
        test, absent = found.final.permutation, "no evidence" in found.findings()[0]
        significant = min(test.p_value, test.feature_p_familywise.min()) <= 0.05
        assert absent == (not significant)
        verdicts.add((significant, found.final.predictive))
    assert (True, False) in verdicts
