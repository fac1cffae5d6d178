"""A feature's unit changes no result, even if no float can hold the squares of its values."""

import numpy as np
import pytest

from pyhoma import metabolite_signature, net_associations
from tests.studies.signature.studies import people

SHARED = {"outcome": "y", "features": "x*", "covariates": "age", "n_jobs": 1}


def tables(unit):
    table = people()
    table.loc[3, "x1"] = np.nan
    return table, table.assign(x1=table["x1"] * unit)


@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_net_associations(unit):
    usual, extreme = (
        net_associations(table, **SHARED, impute=True, n_splits=20).tables()["features"]
        for table in tables(unit)
    )
    np.testing.assert_allclose(extreme["selectivity_ratio"], usual["selectivity_ratio"], rtol=1e-8)


@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_signatures(r, unit):
    quick = {"n_folds": 3, "outer_folds": 3, "n_repeats": 1, "n_bootstrap": 0}
    usual, extreme = (
        metabolite_signature(table, **SHARED, **quick).model.score_table(table.dropna())["score"]
        for table in tables(unit)
    )
    np.testing.assert_allclose(extreme, usual, rtol=1e-8)
