"""How far our numbers lie from R's."""

import numpy as np
from numpy.typing import ArrayLike

_ROUNDING_NOISE = 1e-12


def largest_difference(ours: ArrayLike, theirs: ArrayLike) -> float:
    """The largest difference: relative for values above 1 and absolute below.

    Where all of R's values are small, it is relative to the largest of them, so that small units
    hide nothing. Another shape, or a value that is missing on one side only, is infinitely far.
    """
    a, b = (np.atleast_1d(np.squeeze(np.asarray(v, dtype=float))) for v in (ours, theirs))
    if a.shape != b.shape:
        return np.inf
    finite = np.isfinite(a) & np.isfinite(b)
    if not np.array_equal(a[~finite], b[~finite], equal_nan=True):
        return np.inf
    a, b = a[finite], b[finite]
    largest = np.abs(b).max(initial=0)
    floor = largest if _ROUNDING_NOISE < largest < 1 else 1
    return float((np.abs(a - b) / np.maximum(np.abs(b), floor)).max(initial=0))
