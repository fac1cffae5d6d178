"""Rows that come in groups, in simulated cohorts."""

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import sqrtm

from benchmarks.association_simulations import SINGLE, cohort, study
from pyhoma.models.projection import orthonormal_bases, project_out
from pyhoma.prepare.transform import standardise
from pyhoma.studies.associations.groups import design_effect, restored
from tests.studies.associations.studies import assert_same, run


def adjusted(y, covariates):
    [basis] = orthonormal_bases([standardise(covariates)[0]])
    return project_out(standardise(y[:, None])[0], basis)[:, 0], basis


def test_groups_keep_copies_of_a_person_from_validating_each_other():
    people = pd.DataFrame(np.random.default_rng(0).normal(size=(25, 31))).add_prefix("x")
    copies = people.loc[people.index.repeat(6)].assign(person=lambda t: t.index)
    options = {"outcome": "x0", "features": "x*", "covariates": None}
    assert run(copies.drop(columns="person"), groups=False, **options).final.predictive
    assert not run(copies.drop(columns="person"), **options).final.predictive
    assert not run(copies, groups="person", **options).final.predictive


def test_labels_equal_a_column_and_leave_the_table_alone():
    table = cohort(0, 90, 8, effect=0.8, n_groups=20).assign(groups=1)
    before, expected, labels = table.copy(), run(table, groups="group"), table["group"]
    for groups in (labels, labels[::-1].rename(None), labels.to_numpy(), list(map(str, labels))):
        assert_same(run(table, groups=groups), expected)
    assert run(table, groups=labels).settings.groups == "group"
    pd.testing.assert_frame_equal(table, before)


def test_restored_residuals_follow_their_definition():
    rng = np.random.default_rng(0)
    groups, z = rng.permutation(np.arange(40) % 7), rng.normal(size=(40, 3))
    y, basis = adjusted(rng.normal(size=40), z)
    left = np.eye(40) - 1 / 40 - basis @ basis.T
    root = sqrtm(left * (groups[:, None] == groups))
    np.testing.assert_allclose(restored(y, basis, groups), np.linalg.solve(root, y))


def test_groups_that_are_adjusted_for_cost_nothing():
    groups = np.arange(60) % 6
    y, basis = adjusted(groups + np.random.default_rng(0).normal(size=60), np.eye(6)[groups])
    np.testing.assert_allclose(restored(y, basis, groups), y, atol=1e-12)
    assert design_effect(y, basis, groups) == 1


@pytest.mark.parametrize(("effect", "fewest", "most"), [(0, 0, 3), (0.8, 36, 40)])
def test_a_few_schools_that_differ_are_no_finding(effect, fewest, most):
    tables = (cohort(seed, n_groups=10, effect=effect) for seed in range(40))
    found = [study(table, SINGLE, groups="group").final.predictive for table in tables]
    assert fewest <= sum(found) <= most


def test_the_test_holds_its_level_with_a_few_schools():
    options = {"groups": "group", "n_permutations": 99, "n_splits": 1}
    studies = (study(cohort(seed, n_groups=8), SINGLE, seed=seed, **options) for seed in range(80))
    assert sum(found.final.permutation.p_value <= 0.05 for found in studies) <= 8
