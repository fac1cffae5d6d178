"""A small study of a simulated cohort, for the tests to vary."""

import pandas as pd

import pyhoma
from pyhoma.studies.associations import tables

COVARIATES = {"age": "age", "first": "a?", "second": ["b0", "b1", "b2", "b3", "b4"]}
FEATURES = [f"x{j}" for j in range(8)]


def run(table, **options):
    defaults = {"outcome": "y", "features": FEATURES, "covariates": COVARIATES, "n_splits": 40}
    return pyhoma.net_associations(table, **defaults | options)


def ratios(study):
    return study.final.model.features["selectivity_ratio"]


def assert_same(study, other):
    theirs = tables.of_study(other)
    for name, ours in tables.of_study(study).items():
        pd.testing.assert_frame_equal(ours, theirs[name], check_exact=True)
