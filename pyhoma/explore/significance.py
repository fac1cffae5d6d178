"""SciPy's tests as R runs them, with NaN where R has no answer. SciPy loads on first use."""

import warnings
from collections.abc import Sequence

import numpy as np

from pyhoma.arrays import Floats


def q_values(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's, among the p-values that exist: R's `p.adjust(method = "BH")`."""
    from scipy.stats import false_discovery_control

    adjusted, known = np.full(len(p_values), np.nan), ~np.isnan(p_values)
    adjusted[known] = false_discovery_control(p_values[known])
    return adjusted


def welch_test(samples: Sequence[Floats]) -> float:
    """The p-value of Welch's test of equal means: R's `oneway.test`, and for two `t.test`."""
    if len(samples) < 2 or min(map(len, samples)) < 2:
        return np.nan
    # One of two samples may be constant, but none of three.
    if sum(np.ptp(sample) == 0 for sample in samples) > (1 if len(samples) == 2 else 0):
        return np.nan
    from scipy.stats import f_oneway, ttest_ind  # slow, and one cohort needs no test

    test = ttest_ind if len(samples) == 2 else f_oneway
    origin = samples[0][0]  # A large offset would round the means' differences.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Precision loss")  # said of any constant sample
        return float(test(*(sample - origin for sample in samples), equal_var=False).pvalue)


def chi_squared_test(counts: Floats) -> tuple[float, float]:
    """The p-value of R's `chisq.test` on a table of counts, and the smallest expected count.

    As in R, a 2 x 2 table gets Yates's continuity correction. Empty rows and columns are ignored.
    """
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return np.nan, np.nan
    from scipy.stats import chi2_contingency

    test = chi2_contingency(counts)
    return float(test.pvalue), float(test.expected_freq.min())
