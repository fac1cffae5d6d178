"""Covariates whose numbers are codes, such as batches, and no dose, count or grade.

A quantity moves the features and the outcome along a smooth curve. Codes move them in jumps.
"""

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.prepare.guards.profiles import Adjustment, level_means, some_rows, squares

_FEW = 12  # values, of which no curve is expected
_PER_LEVEL = 3  # participants, on average
_MOST_ROWS = 10_000  # in which the least share shows
_AXES = 8
_SURE, _LIKELY = 4.3, 2.3  # normal deviates
_LEAST_SHARE = 0.002  # of the variance, to matter in a very large cohort


def may_be_codes(column: Floats) -> bool:
    """Whether there are few enough values, each shared by enough participants."""
    sample = column[some_rows(len(column))]
    sample = sample[~np.isnan(sample)]
    if (sample % 1).any() and len(np.unique(sample)) > _FEW:
        return False
    counts = np.unique(column[~np.isnan(column)], return_counts=True)[1]
    return bool(2 < len(counts) <= counts.sum() / _PER_LEVEL and np.median(counts) >= 2)


def are_codes(
    column: Floats, y: Floats, z: Floats, others: Adjustment, groups: Ints | None = None
) -> bool:
    """Whether the outcome `y` or the profiles `z` jump from each of its values to the next."""
    rows = np.flatnonzero(~np.isnan(column))
    rows = rows[some_rows(len(rows), _MOST_ROWS)]
    values, codes = np.unique(column[rows], return_inverse=True)
    if groups is not None:  # A person's own level would pass for that of their age.
        once = np.unique(groups[rows] * len(values) + codes, return_index=True)[1]
        rows, codes = rows[once], codes[once]
    if len(rows) < 2 * len(values):
        return False
    if len(rows) < len(column):
        y, z, others = y[rows], z[rows], others.take(rows)
    left = others.residuals(np.column_stack([y, z]))
    sample = left[some_rows(len(left), 5000), 1:]
    axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, : min(_AXES, len(rows) // 4)]
    left = np.column_stack([left[:, 0], left[:, 1:] @ axes])
    line = values[:, None] - values[0]
    outcome, features = _jumps(left, codes, _curve(values))
    if max(outcome, features) > _SURE or min(outcome, features) > _LIKELY + 0.5:
        return True
    # Among a few values a curve is no simpler than categories, and a line would leave it in both.
    outcome, features = _jumps(left, codes, line / line[-1])
    return len(values) <= _FEW and outcome > _LIKELY and features > _LIKELY + 1


def _curve(values: Floats) -> Floats:
    """Terms for whatever a quantity may do, with a step at its lowest value, such as 'none'."""
    scaled = 2 * (values - values[0]) / (values[-1] - values[0]) - 1
    if len(values) <= _FEW:
        return np.column_stack([scaled, scaled**2][: 1 + (len(values) > 3)])
    ranks = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(values)), 4)[:, 1:]
    return np.column_stack([scaled, ranks, values == values[0]])


def _jumps(left: Floats, codes: Ints, curve: Floats) -> tuple[float, float]:
    """How far the levels' means lie from the curve: for the first column, and for the others."""
    counts, means = np.bincount(codes), level_means(left, codes)
    weights = np.sqrt(counts)[:, None]
    terms = np.column_stack([np.ones(len(counts)), curve]) * weights
    slopes, _, rank, _ = np.linalg.lstsq(terms, means * weights, rcond=1e-9)
    rough, total = squares(means * weights - terms @ slopes), squares(left)
    between, within = len(counts) - int(rank), len(left) - len(counts)
    noise = np.maximum(total - squares(means * weights), 1e-9 * total.max() + 1e-300) / within
    ratios = np.where(rough > _LEAST_SHARE * total, rough / max(between, 1) / noise, 0)
    each = _deviate(ratios, max(between, 1), within)
    n_axes = len(ratios) - 1
    together = _deviate(ratios[1:].mean(), max(between, 1) * n_axes, within * n_axes)
    return float(each[0]), float(max(together, each[1:].max() - 0.5))


def _deviate(ratio: Floats, first: int, second: int) -> Floats:
    """The normal deviate of an F ratio, by the cube root, which spares loading SciPy."""
    a, b, root = 2 / (9 * first), 2 / (9 * second), np.cbrt(ratio)
    return np.asarray(((1 - b) * root - (1 - a)) / np.sqrt(a + b * root**2))
