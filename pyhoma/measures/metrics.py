"""Measures of prediction, each with every row's influence on it.

A measure's error is, to first order, the sum of the influences. Summing them within folds or
groups therefore gives one way to a standard error for all measures (see `estimate`).
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.models.glm import expit, linear, logistic, logit
from pyhoma.prepare.transform import constant_columns


class Measure(NamedTuple):
    """NaN where it is not defined."""

    value: float
    influence: Floats


def mean(values: Floats) -> Measure:
    """The mean of a value per row."""
    return Measure(values.mean(), (values - values.mean()) / len(values))


def auc(observed: Floats, predicted: Floats) -> Measure:
    """The AUC through each row's placement among the other class (DeLong et al. 1988)."""
    scores = pd.Series(predicted)
    beaten = (scores.rank() - scores.groupby(observed).rank()).to_numpy()
    events, others = observed.sum(), (1 - observed).sum()
    placement = np.where(observed == 1, beaten / others, 1 - beaten / events)
    value = placement[observed == 1].mean()
    return Measure(value, (placement - value) / np.where(observed == 1, events, others))


def sensitivity(observed: Floats, called: Floats) -> Measure:
    """The share of the positive rows that are called positive."""
    value = observed @ called / observed.sum()
    return Measure(value, observed * (called - value) / observed.sum())


def specificity(observed: Floats, called: Floats) -> Measure:
    """The share of the negative rows that are called negative."""
    return sensitivity(1 - observed, 1 - called)


def squared_error(observed: Floats, predicted: Floats) -> Measure:
    """The mean squared error, which for probabilities is the Brier score."""
    return mean((observed - predicted) ** 2)


def calibration_intercept(observed: Floats, predicted: Floats) -> Measure:
    """Calibration in the large: `glm(y ~ 1, offset = logit(p))`."""
    from scipy.optimize import brentq  # slow to import; Newton's steps overshoot a large shift

    link = logit(predicted)
    shift = brentq(lambda a: (observed - expit(a + link)).sum(), -70, 70, xtol=1e-14)
    fitted = expit(shift + link)
    return Measure(shift, (observed - fitted) / (fitted @ (1 - fitted)))


def calibration_slope(observed: Floats, predicted: Floats) -> Measure:
    """The slope of `glm(y ~ logit(p))`."""
    link = logit(predicted)
    if np.ptp(link) < 1e-9 or not (fit := logistic(link[:, None], observed)).converged:
        return _undefined(observed)
    fitted = expit(fit.intercept + fit.coefficients[0] * link)
    weights = fitted * (1 - fitted)
    centred = link - np.average(link, weights=weights)
    return Measure(fit.coefficients[0], centred * (observed - fitted) / (weights @ centred**2))


def r2(observed: Floats, predicted: Floats) -> Measure:
    """One less the squared error over the cohort's variance; below 0 if its mean does better."""
    error, spread = squared_error(observed, predicted), mean((observed - observed.mean()) ** 2)
    ratio = error.value / spread.value
    return Measure(1 - ratio, (ratio * spread.influence - error.influence) / spread.value)


def rmse(observed: Floats, predicted: Floats) -> Measure:
    """The root of the mean squared error."""
    error = squared_error(observed, predicted)
    root = np.sqrt(error.value)
    return Measure(root, error.influence / (2 * root or 1))


def pearson(observed: Floats, predicted: Floats) -> Measure:
    """Pearson's r."""
    if constant_columns(predicted[:, None])[0]:
        return _undefined(observed)
    a, b = ((values - values.mean()) / values.std() for values in (observed, predicted))
    value = np.clip(a @ b / len(a), -1, 1)
    return Measure(value, (a * b - value * (a**2 + b**2) / 2) / len(a))


def refit_adjusted_r2(x: Floats, observed: Floats) -> float:
    """The adjusted R² of `lm(y ~ x)`. It is in sample, so it says nothing of new people."""
    centred = x - x.mean(axis=0)
    residual_df = len(x) - 1 - (np.linalg.matrix_rank(centred) if x.size else 0)
    if residual_df < 1:
        return np.nan
    fit = linear(x, observed)
    left = 1 - r2(observed, fit.intercept + x @ fit.coefficients).value
    return float(1 - left * (len(x) - 1) / residual_df)


def _undefined(observed: Floats) -> Measure:
    return Measure(np.nan, np.full(len(observed), np.nan))
