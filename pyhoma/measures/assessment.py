"""The performance of a model in a cohort, and its comparison with another model."""

import dataclasses
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from pyhoma.arrays import Floats
from pyhoma.measures import metrics
from pyhoma.measures.auc import compare_auc, cv_auc, roc
from pyhoma.measures.estimate import Estimate
from pyhoma.measures.intervals import LEVEL, normal_quantile, wilson
from pyhoma.measures.metrics import Measure
from pyhoma.measures.scores import Scores
from pyhoma.models.elastic_net.settings import Family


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


def performance(scores: Scores, family: Family) -> list[Figure]:
    """Every measure of the family, the main one first."""
    if family == "gaussian":
        return [
            _figure("r2", metrics.r2, scores, highest=1),
            _figure("rmse", metrics.rmse, scores, lowest=0),
            _correlation(scores),
        ]
    return [
        area(scores),
        _share("sensitivity", metrics.sensitivity, scores, scores.observed.sum()),
        _share("specificity", metrics.specificity, scores, (1 - scores.observed).sum()),
        _figure("brier", metrics.squared_error, scores, lowest=0, highest=1),
        _figure("calibration_intercept", metrics.calibration_intercept, scores),
        _figure("calibration_slope", metrics.calibration_slope, scores),
    ]


def area(scores: Scores) -> Figure:
    """The AUC: by pROC for a cohort, and by cvAUC over folds.

    cvAUC's own interval takes the folds as independent and is wrong under ties, so it is not used.
    """
    if scores.independent:
        found = roc(scores.observed, scores.predicted[0], level=LEVEL)
        return Figure("auc", found.auc, found.lower, found.upper, found.method)
    estimate = main_estimate(scores, "binomial")
    if scores.folds is not None:
        value = np.mean([cv_auc(*repeat).auc for repeat in scores.two_class_folds()])
        estimate = dataclasses.replace(estimate, value=float(value))
    if estimate.value > 1 - 1e-12:
        # With no spread to go by, the bound that `roc` gives for complete separation holds.
        found = roc(scores.observed, scores.observed, level=LEVEL)
        return Figure("auc", found.auc, found.lower, found.upper, found.method)
    return Figure("auc", estimate.value, *estimate.limits(0, 1), _method(scores))


def main_estimate(scores: Scores, family: Family) -> Estimate:
    """R², or the AUC.

    Over folds the AUCs are averaged. Pooling would rank people by their folds' intercepts, which
    are lowest where the held-out outcomes are highest.
    """
    if family == "gaussian":
        return Estimate.of(metrics.r2, scores, scores.predicted)
    if scores.folds is None:
        return Estimate.of(metrics.auc, scores, scores.predicted)
    return Estimate.over_folds(
        [
            np.array([metrics.auc(y[folds == k], p[folds == k]).value for k in np.unique(folds)])
            for y, p, folds in scores.two_class_folds()
        ]
    )


def compare(scores: Scores, other: Scores, family: Family) -> Iterator[Comparison]:
    """Two models on the same rows. The first test is on the figures of the performance table."""
    if family == "gaussian" or not scores.independent:
        ours, theirs = main_estimate(scores, family), main_estimate(other, family)
        gap, metric = ours - theirs, "r2" if family == "gaussian" else "auc"
        yield Comparison(
            metric, ours.value, theirs.value, gap.value, *gap.limits(), gap.p_value, _method(scores)
        )
    if family == "binomial" and scores.groups is None:
        test = compare_auc(scores.observed, scores.predicted[0], other.predicted[0], level=LEVEL)
        method = "paired DeLong" + ("" if scores.independent else ", first repeat pooled")
        gaps = test.difference, test.lower, test.upper
        yield Comparison("auc", test.auc, test.other_auc, *gaps, test.p_value, method)


def _figure(
    name: str,
    metric: Callable[[Floats, Floats], Measure],
    scores: Scores,
    lowest: float = -np.inf,
    highest: float = np.inf,
) -> Figure:
    estimate = Estimate.of(metric, scores, scores.predicted)
    return Figure(name, estimate.value, *estimate.limits(lowest, highest), _method(scores))


def _share(
    name: str, metric: Callable[[Floats, Floats], Measure], scores: Scores, count: float
) -> Figure:
    """Wilson's interval, on as many independent rows as would give the same standard error."""
    estimate = Estimate.of(metric, scores, scores.called.astype(float))
    share, critical, method = estimate.value, normal_quantile(LEVEL), "Wilson"
    if not scores.independent:
        critical, method = estimate.critical, f"Wilson, {_method(scores)}"
        if estimate.se > 0 and 0 < share < 1:
            count = min(count, share * (1 - share) / estimate.se**2)
    lower, upper = np.clip(wilson(np.array(share), math.ceil(count), critical), 0, 1)
    return Figure(name, share, lower, upper, method)


def _correlation(scores: Scores) -> Figure:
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
