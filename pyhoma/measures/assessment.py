"""Measures with their intervals, and paired tests between two models. The families choose."""

import dataclasses
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.measures import metrics
from pyhoma.measures.estimate import Estimate
from pyhoma.measures.intervals import (
    LEVEL,
    effective_size,
    normal_quantile,
    separation_bound,
    wilson,
)
from pyhoma.measures.metrics import Metric
from pyhoma.measures.scores import Scores, in_two_class_folds
from pyhoma.target import Target

# Each measure's name in words, and its value for a model that knows nothing.
NAMES = {
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "brier": "Brier score",
    "calibration_intercept": "Calibration intercept",
    "calibration_slope": "Calibration slope",
    "c_index": "C-index",
    "hazard_ratio": "Hazard ratio per SD",
    "adjusted_hazard_ratio": "Adjusted hazard ratio per SD of the features' score",
    "observed_to_expected": "Observed / expected risk",
    "r2": "R²",
    "rmse": "RMSE",
    "r": "Pearson r",
    "refit_adjusted_r2": "Adjusted R² of a refit",
}
CHANCE = {"auc": 0.5, "c_index": 0.5, "r2": 0.0, "r": 0.0}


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
    """The AUC: by pROC for a cohort of unrelated people, and by cvAUC over folds.

    cvAUC's own interval takes the folds as independent and is wrong under ties, so it is not used.
    """
    if scores.independent and scores.by_proc:
        from pyhoma.measures.auc import roc  # R's side, which other studies do without

        found = roc(scores.observed, scores.predicted[0], level=LEVEL)
        return Figure("auc", found.auc, found.lower, found.upper, found.method)
    estimate = within_folds(metrics.auc, scores)
    if scores.folds is not None and scores.target.weights is None:  # cvAUC takes no weights.
        from pyhoma.measures.auc import cv_auc, has_cvauc

        if has_cvauc():  # An R without it gets the same mean, as computed above.
            values = []
            for predicted, folds in zip(scores.predicted, scores.folds, strict=True):
                rows = in_two_class_folds(scores.observed, folds)
                values.append(cv_auc(scores.observed[rows], predicted[rows], folds[rows]).auc)
            estimate = dataclasses.replace(estimate, value=float(np.mean(values)))
    if estimate.value > 1 - 1e-12:
        y, weights = scores.observed, scores.target.w
        pairs = min(np.count_nonzero(weights * y), np.count_nonzero(weights * (1 - y)))
        return Figure("auc", 1.0, separation_bound(int(pairs), LEVEL), 1.0, "exact bound")
    return bounded("auc", estimate, scores, 0, 1)


def within_folds(metric: Metric, scores: Scores) -> Estimate:
    """A measure of ranking, averaged over the folds that have it.

    Pooling would rank people by their folds' intercepts, which are lowest where the held-out
    outcomes are highest.
    """
    if scores.folds is None:
        return Estimate.of(metric, scores, scores.predicted)
    repeats = zip(scores.predicted, scores.folds, strict=True)
    values = [by_fold(metric, scores.target, *repeat) for repeat in repeats]
    return Estimate.over_folds([repeat[~np.isnan(repeat)] for repeat in values])


def by_fold(metric: Metric, target: Target, predicted: Floats, folds: Ints) -> Floats:
    """The measure in each fold of one repeat."""
    members = (folds == fold for fold in np.unique(folds))
    return np.array([metric(target.take(rows), predicted[rows]).value for rows in members])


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
    name: str, metric: Metric, scores: Scores, lowest: float = -np.inf, highest: float = np.inf
) -> Figure:
    """A measure with its t interval. It pools the folds of each repeat."""
    return bounded(name, Estimate.of(metric, scores, scores.predicted), scores, lowest, highest)


def bounded(name: str, estimate: Estimate, scores: Scores, lowest: float, highest: float) -> Figure:
    """An estimate with its t interval, held within what is possible."""
    return Figure(name, estimate.value, *estimate.limits(lowest, highest), _method(scores))


def of_spread(name: str, metric: Metric, scores: Scores) -> Figure:
    """A slope on the scores. Those of empty fits differ only by who was held out, and get none."""
    if scores.mostly_empty:
        return Figure(name, np.nan, np.nan, np.nan, _method(scores))
    return figure(name, metric, scores)


def share(name: str, metric: Metric, scores: Scores, among: Floats) -> Figure:
    """Wilson's interval, on as many independent rows as would give the same standard error.

    `among` is 1 for the rows that it is a share of.
    """
    estimate = Estimate.of(metric, scores, scores.called.astype(float))
    value, critical, method = estimate.value, normal_quantile(LEVEL), "Wilson"
    count = effective_size(among * scores.target.w)
    if not scores.independent:
        critical, method = estimate.critical, f"Wilson, {_method(scores)}"
        if estimate.se > 0 and 0 < value < 1:
            count = min(among.sum(), value * (1 - value) / estimate.se**2)
    lower, upper = np.clip(wilson(np.array(value), math.ceil(count - 1e-9), critical), 0, 1)
    return Figure(name, value, lower, upper, method)


def correlation(scores: Scores) -> Figure:
    """On Fisher's scale; for independent rows, the interval of `cor.test`."""
    if scores.mostly_empty and scores.folds is not None:
        return of_spread("r", metrics.pearson, scores)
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
