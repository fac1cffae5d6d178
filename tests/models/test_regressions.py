"""The unpenalised fitter where it must fail, and its invariants. R's numbers are in validation/."""

import numpy as np
import pytest

from pyhoma.models.regressions import batch, each_feature
from pyhoma.models.regressions.each_feature import Status, regress_each
from pyhoma.models.regressions.likelihoods import Cox, Linear, Logistic
from pyhoma.models.regressions.newton import fit

N = 120
RNG = np.random.default_rng(0)
Z, X = RNG.normal(size=(N, 2)), RNG.normal(size=(N, 5))
Y = X[:, 0] + Z[:, 0] + RNG.normal(size=N)
EVENT, TIME = (Y > 0).astype(float), np.ceil(RNG.exponential(4, N))
MAKERS = {
    "linear": lambda rows=slice(None), w=None: Linear(Y[rows], w),
    "logistic": lambda rows=slice(None), w=None: Logistic(EVENT[rows], w),
    "cox": lambda rows=slice(None), w=None: Cox(EVENT[rows], TIME[rows], weights=w),
}
each_model = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)


@each_model
def test_a_feature_with_gaps_is_the_single_fit_of_its_people(make):
    x = X.copy()
    x[::3, 1] = np.nan
    rows = ~np.isnan(x[:, 1])
    slopes = regress_each(make(), x, Z)
    alone = fit(make(rows), np.column_stack([x[:, 1], Z])[rows])
    sd = x[rows, 1].std(ddof=1)
    assert list(slopes.n) == [N, rows.sum(), N, N, N]
    assert slopes.estimates[1, 0] == pytest.approx(alone.coefficients[0] * sd)
    assert slopes.se()[1] == pytest.approx(np.sqrt(alone.covariance[0, 0]) * sd)


@each_model
@pytest.mark.parametrize("groups", [None, np.arange(N) % 110, np.arange(N) // 10])
def test_units_batches_and_redundant_covariates_change_nothing(make, groups, monkeypatch):
    usual = regress_each(make(), X, Z, groups=groups)
    monkeypatch.setattr(each_feature, "_BATCH_CELLS", 1)
    monkeypatch.setattr(batch, "_MOST_PRODUCTS", 0)
    covariates = np.column_stack([Z * 1e9, Z.sum(axis=1), np.full(N, 0.1)])
    other = regress_each(make(), (X + 1e3) * [1e-170, 1, 1e170, 1, 1], covariates, groups=groups)
    np.testing.assert_allclose(other.estimates, usual.estimates, rtol=1e-7)
    np.testing.assert_allclose(other.p_values(), usual.p_values(), rtol=1e-5)


@each_model
@pytest.mark.parametrize("groups", [None, np.arange(N) // 10])
def test_features_with_no_estimate_say_why(make, groups):
    two = np.where(np.arange(N) < 2, X[:, 1], np.nan)
    x = np.column_stack([X[:, 0], np.full(N, np.nan), two, np.full(N, 0.1), Z @ [1, 2]])
    slopes = regress_each(make(), x, Z, groups=groups)
    reasons = [Status(code).name for code in slopes.status]
    assert reasons == ["FITTED", "TOO_FEW", "TOO_FEW", "CONSTANT", "COLLINEAR"]
    assert list(np.isnan(slopes.p_values())) == [False, True, True, True, True]


@pytest.mark.parametrize(
    ("model", "feature"),
    [
        ("linear", Y + Z[:, 1]),
        ("logistic", Y),
        ("logistic", Y + Z[:, 1]),
        ("logistic", EVENT * (np.arange(N) < 9)),
        ("cox", -TIME),
        ("cox", (1 - EVENT) * (np.arange(N) < 9)),
    ],
)
def test_separation_gets_no_p(model, feature):
    slopes = regress_each(MAKERS[model](), np.column_stack([feature, X[:, 1]]), Z)
    assert list(slopes.status) == [Status.SEPARATED, Status.FITTED]
    assert np.isnan(slopes.p_values()[0])


@pytest.mark.parametrize("model", ["logistic", "cox"])
def test_a_category_without_cases_costs_only_its_people(model):
    rare = (EVENT == 0) & (np.arange(N) < 12)
    covariates = np.column_stack([Z, rare])
    slopes = regress_each(MAKERS[model](), X, covariates)
    others = regress_each(MAKERS[model](~rare), X, Z[~rare], rows=np.flatnonzero(~rare))
    np.testing.assert_allclose(slopes.p_values(), others.p_values(), rtol=1e-5)
    assert not fit(MAKERS[model](), covariates).converged


@each_model
def test_a_fit_of_no_columns(make):
    empty = fit(make(), Z[:, :0])
    assert empty.converged
    assert empty.robust.shape == (0, 0)
    assert regress_each(make(), X, Z[:, :0]).p_values()[0] < 0.01


@each_model
def test_the_scale_of_weights_does_not_matter(make):
    weights = 1.0 + np.arange(N) % 3
    small, large = (regress_each(make(w=weights * scale), X, Z) for scale in (1, 1e6))
    np.testing.assert_allclose(small.se(), large.se())


def test_a_feature_that_varies_in_one_of_few_groups_gets_no_p():
    groups = np.arange(N) // 10
    x = np.column_stack([X[:, 1] * (groups == 0), X[:, 1]])
    for covariates in (Z[:, :0], np.column_stack([Z, groups[:, None] == np.arange(12)])):
        slopes = regress_each(Linear(Y), x, covariates, groups=groups)
        assert list(slopes.status) == [Status.TOO_FEW, Status.FITTED]
