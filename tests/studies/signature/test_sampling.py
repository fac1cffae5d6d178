"""Sampling weights, and the test set."""

import dataclasses

import numpy as np
import pytest

from pyhoma import DataError
from tests.crosscheck.folders import assert_agrees
from tests.studies.signature.studies import figure, internal_scores, people, quick


def test_weights_undo_an_oversampling_of_cases(r):
    everyone = people(3000).assign(y=lambda table: (table["y"] > 2).astype(int))
    sample = everyone[(everyone["y"] == 1) | (np.arange(3000) % 10 == 0)]
    sample, new = sample.assign(w=10 - 9 * sample["y"]), people(3000, 1)
    new = new.assign(y=(new["y"] > 2).astype(int))
    weighted, plain = (quick(sample, sample_weight=w, external=new) for w in ("w", None))
    assert abs(figure(weighted, "external", "calibration_intercept")["value"]) < 0.4
    assert figure(plain, "external", "calibration_intercept")["value"] < -1.5
    assert weighted.model.threshold == pytest.approx(everyone["y"].mean(), abs=0.005)
    assert "weigh the same" in weighted.summary()


def test_the_unit_of_the_weights_does_not_matter(r):
    table = people().assign(w=np.arange(60) % 4 + 1.0)
    ours, theirs = (quick(table.assign(w=table["w"] * k), sample_weight="w") for k in (1, 1000))
    assert internal_scores(ours) == pytest.approx(internal_scores(theirs))


def test_bad_weights_are_refused():
    table = people().assign(w=np.arange(60) - 1.5)
    with pytest.raises(
        DataError, match=r"index 0: a weight cannot be negative; got -1\.5 and 1 more"
    ):
        quick(table, sample_weight="w")
    with pytest.raises(DataError, match="only with protocol='nested'"):
        quick(table, "published", sample_weight="age")


@pytest.mark.parametrize("family", ["binomial", "gaussian"])
def test_r_redoes_a_weighted_study_with_a_test_set(family, r, tmp_path):
    table = people(100).assign(w=np.arange(100) % 4 + 1.0, later=people(100, 1)["y"])
    study = quick(table, family=family, sample_weight="w", test_fraction=0.3, followup="later")
    assert {"tables/performance.csv value", "tables/change.csv auc"} <= assert_agrees(
        study, tmp_path
    )
    assert set(study.performance.query("cohort == 'test'")["method"]) <= {
        "robust t",
        "Wilson, robust t",
        "Fisher, robust t",
    }


def test_nothing_is_learnt_from_the_test_set(r):
    table = people(100)
    study = quick(table, test_fraction=0.25)
    train, test = study.rows["internal"], study.rows["test"]
    assert (len(train), len(test), len(train.union(test))) == (75, 25, 100)
    assert (table.loc[test, "y"] > table["y"].median()).sum() in (12, 13)
    learnt = dataclasses.replace(study.model, drawn_from=None)  # which only recognises the table
    assert learnt.to_json() == quick(table.loc[train]).model.to_json()
    assert "In the test set" in study.summary()
    assert "external" not in study.summary()
    assert not test.equals(quick(table, test_fraction=0.25, seed=2).rows["test"])


def test_a_test_set_keeps_groups_whole(r):
    table = people(120).assign(home=np.arange(120) // 3)
    rows = quick(table, groups="home", test_fraction=0.25).rows
    assert len(rows["test"]) == 30
    assert set(table.loc[rows["test"], "home"]).isdisjoint(table.loc[rows["internal"], "home"])


def test_a_test_set_needs_people_and_its_name():
    with pytest.raises(DataError, match="leaves 59 to train on and 1 to test on"):
        quick(people(), test_fraction=0.01)
    with pytest.raises(DataError, match="stands for the test set"):
        quick(people(), test_fraction=0.3, external={"test": people(seed=1)})


def test_mostly_empty_fits_have_no_calibration_slope(r, tmp_path):
    table = people(90).assign(y=people(90, 5)["y"])
    study = quick(table, outer_folds=10, lambda_rule="min")
    assert 5 < study.n_empty_fits < 10
    assert np.isnan(figure(study, metric="calibration_slope")["value"])
    assert_agrees(study, tmp_path)
