import numpy as np
import pandas as pd
import pytest

from pyhoma import DataError, correlations, homa_ir, simulate_cohorts
from pyhoma.families import COX
from pyhoma.target import Target


def test_a_cohort_depends_on_the_seed_and_its_own_size_only():
    first = simulate_cohorts(seed=3).train
    pd.testing.assert_frame_equal(first, simulate_cohorts(seed=3, n_external=1).train)
    assert not first.equals(simulate_cohorts(seed=-3).train)
    with pytest.raises(DataError, match="at least 1 person"):
        simulate_cohorts(n_train=0)


def test_shaped_like_the_papers():
    cohorts = simulate_cohorts()
    train = cohorts.train
    assert (len(train), len(cohorts.external)) == (236, 102)
    assert pd.concat([train, cohorts.external])["ID"].is_unique
    assert tuple(train.loc[:, "Alanine":"TG 54:6"]) == cohorts.metabolites
    assert tuple(train.loc[:, "BMI":"Vigorous_min"]) == cohorts.adiposity + cohorts.activity
    assert (train.isna().mean() > 0.2).sum() == 1
    assert 3 < (train["Palmitoylcarnitine"] == "<LOD").sum() < 30
    homa = homa_ir(train["Glucose"], train["Insulin"], glucose_unit="mg/dL", insulin_unit="uU/mL")
    np.testing.assert_allclose(train["HOMA_IR"], homa, atol=5.1e-4)


def test_a_large_sample_shows_the_stated_truth():
    cohorts = simulate_cohorts(n_train=20_000)
    table, truth = cohorts.train, cohorts.truth.set_index("feature")
    direct = truth.query("role == 'direct'")
    logs = np.log(table[direct.index])
    others = table[["Age", *cohorts.adiposity, *cohorts.activity]].assign(
        male=table["Sex"] == "male", constant=1
    )
    design = np.column_stack([logs / logs.std(), others.astype(float)])
    effects = np.linalg.lstsq(design, np.log(table["HOMA_IR"]))[0]
    np.testing.assert_allclose(effects[: len(direct)], direct["effect"], atol=0.015)

    confounded = list(truth.query("role == 'adiposity only'").index)
    raw, net = (
        correlations(table, columns=confounded, against="HOMA_IR", covariates=covariates).pairs["r"]
        for covariates in ((), ("Sex", *cohorts.adiposity))
    )
    assert (raw > 0.2).all()
    assert (net.abs() < 0.04).all()


def test_diabetes_follows_the_stated_hazard_ratio():
    cohorts = simulate_cohorts(n_train=20_000)
    table, direct = cohorts.train, cohorts.truth.query("role == 'direct'")
    logs = np.log(table[direct["feature"]])
    score = (logs / logs.std()).to_numpy() @ direct["effect"]
    x = np.column_stack([score / score.std(), table["Age"], table["Sex"] == "male", table["BMI"]])
    fit = COX.fit(x, Target(table["Diabetes"].to_numpy(float), table["Years"].to_numpy()))
    assert np.exp(fit.coefficients[0]) == pytest.approx(cohorts.diabetes_hazard_ratio, abs=0.06)
