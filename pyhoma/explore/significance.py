"""Tests of a difference between cohorts, from their summaries."""

import numpy as np
from scipy import special

from pyhoma.arrays import Floats


def welch_test(n: Floats, means: Floats, sds: Floats) -> float:
    """The p-value of Welch's (1951) test of equal means: R's `oneway.test`, and for two `t.test`.

    NaN where R has no answer: a cohort of under two, or too little variation.
    """
    k = len(n)
    if k < 2 or (n < 2).any():
        return np.nan
    errors = sds**2 / n
    if k == 2 and errors.any():  # This form allows one of the two to be constant.
        df = errors.sum() ** 2 / (errors**2 / (n - 1)).sum()
        return float(2 * special.stdtr(df, -abs(means[0] - means[1]) / np.sqrt(errors.sum())))
    if not errors.all():
        return np.nan
    shares = 1 / errors / (1 / errors).sum()
    between = ((means - shares @ means) ** 2 / errors).sum() / (k - 1)
    imbalance = ((1 - shares) ** 2 / (n - 1)).sum() / (k**2 - 1)
    f = between / (1 + 2 * (k - 2) * imbalance)
    return float(special.fdtrc(k - 1, 1 / (3 * imbalance), f))


def chi_squared_test(counts: Floats) -> tuple[float, float]:
    """The p-value of R's `chisq.test` on a table of counts, and the smallest expected count.

    As in R, a 2 x 2 table gets Yates's continuity correction. Empty rows and columns are ignored.
    """
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return np.nan, np.nan
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    gaps = np.abs(counts - expected)
    if counts.shape == (2, 2):
        gaps = np.maximum(gaps - 0.5, 0)
    df = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return float(special.chdtrc(df, (gaps**2 / expected).sum())), float(expected.min())
