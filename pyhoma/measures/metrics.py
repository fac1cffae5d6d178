"""Measures of prediction, each with every row's influence on it. All honour sampling weights.

A measure's error is, to first order, the sum of the influences. Summing them within folds or
groups therefore gives one way to a standard error for all measures (see `estimate`).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyhoma.arrays import Floats
from pyhoma.models.regressions.likelihoods import Linear, Logistic, expit, logit
from pyhoma.models.regressions.newton import fit
from pyhoma.prepare.transform import constant_columns
from pyhoma.target import Target


class Measure(NamedTuple):
    """NaN where it is not defined."""

    value: float
    influence: Floats


Metric = Callable[[Target, Floats], Measure]


def mean(values: Floats, weights: Floats) -> Measure:
    """The mean of a value per row."""
    total = weights.sum()
    value = weights @ values / total
    return Measure(value, weights * (values - value) / total)


def auc(target: Target, predicted: Floats) -> Measure:
    """The AUC through each row's placement among the other class (DeLong et al. 1988)."""
    cases, controls = target.w * target.y, target.w * (1 - target.y)
    if not (cases.any() and controls.any()):
        return undefined(target)
    ranks = np.unique(predicted, return_inverse=True)[1]

    def share_below(weights: Floats) -> Floats:
        at = np.bincount(ranks, weights)
        return (at.cumsum() - at / 2)[ranks] / at.sum()

    of_cases, of_controls = mean(share_below(controls), cases), mean(share_below(cases), controls)
    return Measure(of_cases.value, of_cases.influence - of_controls.influence)


def sensitivity(target: Target, called: Floats) -> Measure:
    """The share of the positive rows that are called positive."""
    return mean(called, target.w * target.y)


def specificity(target: Target, called: Floats) -> Measure:
    """The share of the negative rows that are called negative."""
    return mean(1 - called, target.w * (1 - target.y))


def squared_error(target: Target, predicted: Floats) -> Measure:
    """The mean squared error, which for probabilities is the Brier score."""
    return mean((target.y - predicted) ** 2, target.w)


def calibration_intercept(target: Target, predicted: Floats) -> Measure:
    """Calibration in the large: `glm(y ~ 1, offset = logit(p))`."""
    from scipy.optimize import brentq  # slow to import; Newton's steps overshoot a large shift

    y, weights, link = target.y, target.w, logit(predicted)
    shift = brentq(lambda a: weights @ (y - expit(a + link)), -70, 70, xtol=1e-14)
    fitted = expit(shift + link)
    return Measure(shift, weights * (y - fitted) / (weights @ (fitted * (1 - fitted))))


def calibration_slope(target: Target, predicted: Floats) -> Measure:
    """The slope of `glm(y ~ logit(p))`."""
    link, likelihood = logit(predicted), Logistic(target.y, target.weights)
    if np.ptp(link) < 1e-9 or not (found := fit(likelihood, link[:, None])).converged:
        return undefined(target)
    fitted = expit(found.intercept + found.coefficients[0] * link)
    working = target.w * fitted * (1 - fitted)
    centred = link - np.average(link, weights=working)
    influence = target.w * centred * (target.y - fitted) / (working @ centred**2)
    return Measure(found.coefficients[0], influence)


def r2(target: Target, predicted: Floats) -> Measure:
    """One less the squared error over the cohort's variance; below 0 if its mean does better."""
    error = squared_error(target, predicted)
    spread = mean(_centred(target.y, target.w) ** 2, target.w)
    ratio = error.value / spread.value
    return Measure(1 - ratio, (ratio * spread.influence - error.influence) / spread.value)


def rmse(target: Target, predicted: Floats) -> Measure:
    """The root of the mean squared error."""
    error = squared_error(target, predicted)
    root = np.sqrt(error.value)
    return Measure(root, error.influence / (2 * root or 1))


def pearson(target: Target, predicted: Floats) -> Measure:
    """Pearson's r."""
    if constant_columns(predicted[:, None])[0]:
        return undefined(target)
    shares = target.w / target.w.sum()
    centred = (_centred(values, shares) for values in (target.y, predicted))
    a, b = (values / np.sqrt(shares @ values**2) for values in centred)
    value = np.clip(shares @ (a * b), -1, 1)
    return Measure(value, shares * (a * b - value * (a**2 + b**2) / 2))


def refit_adjusted_r2(x: Floats, observed: Floats) -> float:
    """The adjusted R² of `lm(y ~ x)`. It is in sample, so it says nothing of new people."""
    centred = x - x.mean(axis=0)
    residual_df = len(x) - 1 - (np.linalg.matrix_rank(centred) if x.size else 0)
    if residual_df < 1:
        return np.nan
    found = fit(Linear(observed), x)
    left = 1 - r2(Target(observed), found.intercept + x @ found.coefficients).value
    return float(1 - left * (len(x) - 1) / residual_df)


def undefined(target: Target) -> Measure:
    """What a measure gives where it has no value."""
    return Measure(np.nan, np.full(len(target), np.nan))


def _centred(values: Floats, weights: Floats) -> Floats:
    return values - np.average(values, weights=weights)
