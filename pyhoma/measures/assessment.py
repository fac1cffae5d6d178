"""Measures with their intervals, and paired tests between two models. The families choose."""

import dataclasses
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyhoma.arrays import Floats
from pyhoma.measures import metrics
from pyhoma.measures.estimate import Estimate
from pyhoma.measures.intervals import LEVEL, normal_quantile, wilson
from pyhoma.measures.metrics import Measure
from pyhoma.measures.scores import Scores

# Each measure's name in words, and its value for a model that knows nothing.
NAMES = {
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "brier": "Brier score",
    "calibration_intercept": "Calibration intercept",
    "calibration_slope": "Calibration slope",
    "r2": "R²",
    "rmse": "RMSE",
    "r": "Pearson r",
    "refit_adjusted_r2": "Adjusted R² of a refit",
}
CHANCE = {"auc": 0.5, "r2": 0.0, "r": 0.0}


class Figure(NamedTuple):
    """A row of the performance table."""

    metric: str
    value: float
    lower: float
    upper: float
    method: str  # of the interval


class Comparison(NamedTuple):
    """A paired test. The interval is that of `difference`, which is `value - other_value`."""

    metric: str
    value: float
    other_value: float
    difference: float
    lower: float
    upper: float
    p_value: float
    method: str


def area(scores: Scores) -> Figure:
    """The AUC: by pROC for a cohort, and by cvAUC over folds.

    cvAUC's own interval takes the folds as independent and is wrong under ties, so it is not used.
    """
    from pyhoma.measures.auc import cv_auc, roc  # R's side, which scoring and the scan do without

    if scores.independent:
        found = roc(scores.observed, scores.predicted[0], level=LEVEL)
        return Figure("auc", found.auc, found.lower, found.upper, found.method)
    estimate = mean_auc(scores)
    if scores.folds is not None:
        value = np.mean([cv_auc(*repeat).auc for repeat in scores.two_class_folds()])
        estimate = dataclasses.replace(estimate, value=float(value))
    if estimate.value > 1 - 1e-12:
        # With no spread to go by, the bound that `roc` gives for complete separation holds.
        found = roc(scores.observed, scores.observed, level=LEVEL)
        return Figure("auc", found.auc, found.lower, found.upper, found.method)
    return Figure("auc", estimate.value, *estimate.limits(0, 1), _method(scores))


def mean_auc(scores: Scores) -> Estimate:
    """Over folds the AUCs are averaged.

    Pooling would rank people by their folds' intercepts, which are lowest where the held-out
    outcomes are highest.
    """
    if scores.folds is None:
        return Estimate.of(metrics.auc, scores, scores.predicted)
    return Estimate.over_folds(
        [
            np.array([metrics.auc(y[folds == k], p[folds == k]).value for k in np.unique(folds)])
            for y, p, folds in scores.two_class_folds()
        ]
    )


def paired(
    metric: str, estimate: Callable[[Scores], Estimate], scores: Scores, other: Scores
) -> Comparison:
    """A t test of the difference between two models' estimates on the same rows."""
    ours, theirs = estimate(scores), estimate(other)
    gap = ours - theirs
    return Comparison(
        metric, ours.value, theirs.value, gap.value, *gap.limits(), gap.p_value, _method(scores)
    )


def delong(scores: Scores, other: Scores) -> Comparison:
    """DeLong's paired test, on the first repeat."""
    from pyhoma.measures.auc import compare_auc  # R's side, which scoring and the scan do without

    test = compare_auc(scores.observed, scores.predicted[0], other.predicted[0], level=LEVEL)
    method = "paired DeLong" if scores.independent else "paired DeLong, first repeat pooled"
    gaps = test.difference, test.lower, test.upper
    return Comparison("auc", test.auc, test.other_auc, *gaps, test.p_value, method)


def figure(
    name: str,
    metric: Callable[[Floats, Floats], Measure],
    scores: Scores,
    lowest: float = -np.inf,
    highest: float = np.inf,
) -> Figure:
    """A measure with its t interval."""
    estimate = Estimate.of(metric, scores, scores.predicted)
    return Figure(name, estimate.value, *estimate.limits(lowest, highest), _method(scores))


def share(
    name: str, metric: Callable[[Floats, Floats], Measure], scores: Scores, count: float
) -> Figure:
    """Wilson's interval, on as many independent rows as would give the same standard error."""
    estimate = Estimate.of(metric, scores, scores.called.astype(float))
    value, critical, method = estimate.value, normal_quantile(LEVEL), "Wilson"
    if not scores.independent:
        critical, method = estimate.critical, f"Wilson, {_method(scores)}"
        if estimate.se > 0 and 0 < value < 1:
            count = min(count, value * (1 - value) / estimate.se**2)
    lower, upper = np.clip(wilson(np.array(value), math.ceil(count), critical), 0, 1)
    return Figure(name, value, lower, upper, method)


def correlation(scores: Scores) -> Figure:
    """On Fisher's scale; for independent rows, the interval of `cor.test`."""
    estimate = Estimate.of(metrics.pearson, scores, scores.predicted)
    r = np.clip(estimate.value, -1 + 1e-15, 1 - 1e-15)
    if scores.independent:
        spare = len(scores.observed) - 3
        reach, method = normal_quantile(LEVEL) / np.sqrt(spare) if spare > 0 else np.inf, "Fisher"
    else:
        reach, method = estimate.critical * estimate.se / (1 - r**2), f"Fisher, {_method(scores)}"
    lower, upper = np.tanh(np.arctanh(r) + np.array([-reach, reach]))
    return Figure("r", estimate.value, lower, upper, method)


def _method(scores: Scores) -> str:
    if scores.folds is not None:
        return "corrected resampled t"
    return "robust t" if scores.groups is None else "robust t over groups"
