"""The all-splits kernel on simulated data that are hard on rounding, against a plain fit each."""

import numpy as np
import pytest

from pyhoma import TargetProjection, TargetProjectionCV
from pyhoma.models.pls.fit import fit_validated
from pyhoma.models.pls.settings import ModelSettings
from validation.inputs import hard

pytestmark = pytest.mark.parametrize("scale", [False, True])


def nipals(x, y, rows, count, scale):
    """The error on the other rows for each count, and the last one's selectivity fractions."""
    varies = np.ptp(x[rows], axis=0) > 0
    x, y = (x - x[rows].mean(axis=0)) * varies, y - y[rows].mean()
    sds = np.where(varies, x[rows].std(axis=0), 1)
    left, residuals, weights = x / (sds if scale else 1), [y], []
    for _ in range(count):
        w = residuals[-1][rows] @ left[rows]
        for earlier in 2 * weights:  # Only rounding is taken out, here and in the second deflation.
            w -= earlier * (earlier @ w)
        weights.append(w / np.linalg.norm(w))
        t = left @ weights[-1]
        fit = t[rows] / (t[rows] @ t[rows])
        residuals.append(residuals[-1] - t * (fit @ residuals[-1][rows]))
        for _ in range(2):
            left = left - np.outer(t, fit @ left[rows])
    fitted = (y - residuals[-1])[rows]
    r = fitted @ x[rows] / (sds * fitted.std() * len(fitted))
    return np.sqrt(np.square(residuals)[:, ~rows].mean(axis=1)), r * abs(r)


def assert_plain(x, y, scale):
    splits = np.random.default_rng(0).random((60, len(y))) < 0.6
    settings = ModelSettings(max_components=4, scale=scale)
    model = fit_validated(x, y, splits, settings, n_components=4, per_split=True)
    errors, fractions = zip(*(nipals(x, y, rows, 4, scale) for rows in splits), strict=True)
    np.testing.assert_allclose(model.validation.errors, errors, rtol=1e-9)
    np.testing.assert_allclose(model.per_split.selectivity_fraction, fractions, atol=1e-9)
    return model, splits


@pytest.mark.parametrize("kind", ["wide", "tied"])
def test_a_feature_that_is_constant_in_some_splits_is_left_out_of_those(kind, scale):
    x, y = hard(kind)
    x[:, 0] = 0.1 + 0.001 * (np.arange(len(y)) == 0)
    model, splits = assert_plain(x, y, scale)
    assert ((model.per_split.vip[:, 0] > 0) == splits[:, 0]).all()


@pytest.mark.parametrize("kind", ["wide", "tied"])
@pytest.mark.parametrize("powers", [[-6, 0, 6, 3, -3], [0] * 199 + [12]], ids=["many", "one"])
def test_columns_of_very_different_sizes_keep_their_digits(kind, powers, scale):
    x, y = hard(kind)
    assert_plain(x * 10.0 ** np.resize(powers[::-1], x.shape[1])[::-1], y, scale)


@pytest.mark.parametrize("n_features", [6, 200])
@pytest.mark.parametrize("copies", [True, False], ids=["duplicated", "dependent"])
def test_the_rounding_of_a_large_offset_is_no_component(n_features, copies, scale):
    x, y = hard("tied")
    mixed = np.random.default_rng(0).normal(size=(2, n_features))
    x = x[:, :2] / 3 @ (np.tile(np.eye(2), n_features // 2) if copies else mixed)
    offset = x + 1e8 * (1 + np.arange(n_features) % 3)
    model = TargetProjection(5, scale=scale).fit(offset, y)
    assert model.n_components_ == 2
    expected = TargetProjection(2, scale=scale).fit(x, y).predict(x)
    np.testing.assert_allclose(model.predict(offset), expected, atol=1e-5)  # 1e8 takes 8 digits
    assert TargetProjectionCV(n_splits=50, scale=scale).fit(offset, y).cv_errors_.shape == (50, 3)


@pytest.mark.parametrize("n_features", [1, 200])
def test_with_no_usable_feature_the_mean_is_predicted(n_features, scale):
    y = hard("tied")[1]
    x = np.full((len(y), n_features), 0.1)
    model = TargetProjectionCV(n_splits=20, scale=scale, bands=True).fit(x, y)
    assert (model.n_components_, len(model.constant_features_)) == (0, n_features)
    assert not (model.at_ceiling_ or np.any(model.bands_["selectivity_ratio"]))
    np.testing.assert_allclose(model.predict(x + 1), y.mean())


def test_no_column_at_all_gives_zero_components(scale):
    y = hard("tied")[1]
    splits = np.random.default_rng(0).random((5, len(y))) < 0.5
    model = fit_validated(np.empty((len(y), 0)), y, splits, ModelSettings(scale=scale))
    assert model.validation.errors.shape == (5, 1)
    assert model.target.intercept == pytest.approx(y.mean())
