"""A pointwise confidence band for a ROC curve, with no resampling."""

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.measures.intervals import normal_quantile, wilson

_POINTS = 101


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
