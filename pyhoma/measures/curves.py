"""The ROC, calibration and decision curves of a binary outcome. Repeats are averaged."""

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints
from pyhoma.measures.intervals import LEVEL, effective_size, normal_quantile, wilson
from pyhoma.measures.scores import Scores

_POINTS = 101  # of a ROC band
_MOST_BINS = 10
_ROWS_PER_BIN = 20
_THRESHOLDS = np.arange(1, 100) / 100


def roc_curve(scores: Scores) -> pd.DataFrame:
    """Sensitivity with a pointwise band, on a grid of specificities."""
    classes = scores.target.w * np.array([scores.observed, 1 - scores.observed])
    bands = []
    for repeat in scores.predicted:
        ranks = np.unique(-repeat, return_inverse=True)[1]
        true, false = (np.append(0, np.bincount(ranks, w).cumsum()) / w.sum() for w in classes)
        curve = pd.DataFrame({"specificity": 1 - false, "sensitivity": true})
        bands.append(roc_band(curve, effective_size(classes[0]), effective_size(classes[1]), LEVEL))
    return pd.DataFrame(np.mean(bands, axis=0), columns=bands[0].columns)


def roc_band(
    curve: pd.DataFrame, n_positive: float, n_negative: float, level: float
) -> pd.DataFrame:
    """Sensitivity and its limits at each specificity from 1 to 0, from a curve in that order.

    Two errors add as squares (Zou and Donner 2008): that of the sensitivity at a known threshold,
    and how far the curve moves within the interval of the specificity. Both intervals are Wilson's.
    """
    z = normal_quantile(level)
    grid = np.linspace(0, 1, _POINTS)

    def height(false_positive_rates: Floats) -> Floats:
        return np.interp(false_positive_rates, 1 - curve["specificity"], curve["sensitivity"])

    centre = height(grid + 1e-12)  # the top of a step, however its place was rounded
    (low, high), (left, right) = wilson(centre, n_positive, z), wilson(grid, n_negative, z)
    lower = centre - np.hypot(centre - low, centre - height(left))
    upper = centre + np.hypot(high - centre, height(right) - centre)
    lower[grid * n_negative < 1] = 0  # the sample cannot resolve less than one false positive
    return pd.DataFrame(
        {
            "specificity": grid[::-1],
            "sensitivity": centre,
            # A ROC curve never falls, so neither do its limits.
            "lower": np.minimum.accumulate(lower[::-1])[::-1].clip(0, 1),
            "upper": np.maximum.accumulate(upper).clip(0, 1),
        }
    )


def calibration_curve(scores: Scores) -> pd.DataFrame:
    """The observed share of positives, with Wilson's interval, in bins of rising probability."""
    n_repeats, n_rows = scores.predicted.shape
    predicted = scores.predicted.ravel()
    observed, weights = (np.tile(part, n_repeats) for part in (scores.observed, scores.target.w))
    numbers = np.unique(bins(predicted, weights, bin_count(n_rows)), return_inverse=True)[1]
    total, squares = np.bincount(numbers, weights), np.bincount(numbers, weights**2)
    share = np.bincount(numbers, weights * observed) / total
    limits = wilson(share, total**2 / squares / n_repeats, normal_quantile(LEVEL))
    lower, upper = np.clip(limits, 0, 1)
    curve = {"predicted": np.bincount(numbers, weights * predicted) / total, "observed": share}
    return pd.DataFrame(curve).assign(n=np.bincount(numbers) / n_repeats, lower=lower, upper=upper)


def decision_curve(scores: Scores) -> pd.DataFrame:
    """Net benefit per threshold (Vickers and Elkin 2006), beside that of treating everyone."""
    y, odds = scores.observed, _THRESHOLDS / (1 - _THRESHOLDS)
    shares = scores.target.w / scores.target.w.sum()
    benefit = [
        np.mean((scores.predicted >= threshold) @ (shares * (y - (1 - y) * harm)))
        for threshold, harm in zip(_THRESHOLDS, odds, strict=True)
    ]
    everyone = shares @ y - (1 - shares @ y) * odds
    return pd.DataFrame({"threshold": _THRESHOLDS, "net_benefit": benefit, "treat_all": everyone})


def bin_count(n_rows: int) -> int:
    """How many bins so many rows can fill."""
    return min(max(n_rows // _ROWS_PER_BIN, 2), _MOST_BINS)


def bins(values: Floats, weights: Floats, count: int) -> Ints:
    """From 0, bins of about equal weight. Equal values share one, whatever the rows' order."""
    ranks = np.unique(values, return_inverse=True)[1]
    at = np.bincount(ranks, weights)
    numbers = ((at.cumsum() - at) * count / at.sum() + 1e-9).astype(np.intp)
    return np.minimum(numbers, count - 1)[ranks]
