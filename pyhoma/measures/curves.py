"""The ROC, calibration and decision curves of a binary outcome. Repeats are averaged."""

import numpy as np
import pandas as pd

from pyhoma.measures.intervals import LEVEL, normal_quantile, wilson
from pyhoma.measures.scores import Scores

_MOST_BINS = 10
_ROWS_PER_BIN = 20
_THRESHOLDS = np.arange(1, 100) / 100


def roc_curve(scores: Scores) -> pd.DataFrame:
    """Sensitivity with a pointwise band, on a grid of specificities."""
    from pyhoma.measures.auc import roc  # R's side, which scoring and the scan do without

    bands = [roc(scores.observed, repeat, level=LEVEL).band for repeat in scores.predicted]
    return pd.DataFrame(np.mean(bands, axis=0), columns=bands[0].columns)


def calibration_curve(scores: Scores) -> pd.DataFrame:
    """The observed share of positives, with Wilson's interval, in bins of rising probability."""
    n_repeats, n_rows = scores.predicted.shape
    n_bins = np.clip(n_rows // _ROWS_PER_BIN, 2, _MOST_BINS)
    rows = pd.DataFrame(
        {"predicted": scores.predicted.ravel(), "observed": np.tile(scores.observed, n_repeats)}
    )
    # Equal scores share a bin, so that the order of the rows does not matter.
    bins = rows.groupby((rows["predicted"].rank(method="min") - 1) * n_bins // len(rows))
    curve = bins.mean().assign(n=bins.size() / n_repeats).reset_index(drop=True)
    lower, upper = np.clip(wilson(curve["observed"], curve["n"], normal_quantile(LEVEL)), 0, 1)
    return curve.assign(lower=lower, upper=upper)


def decision_curve(scores: Scores) -> pd.DataFrame:
    """Net benefit per threshold (Vickers and Elkin 2006), beside that of treating everyone."""
    y, odds = scores.observed, _THRESHOLDS / (1 - _THRESHOLDS)
    benefit = [
        np.mean((scores.predicted >= threshold) * (y - (1 - y) * harm))
        for threshold, harm in zip(_THRESHOLDS, odds, strict=True)
    ]
    everyone = y.mean() - (1 - y.mean()) * odds
    return pd.DataFrame({"threshold": _THRESHOLDS, "net_benefit": benefit, "treat_all": everyone})
