"""Missing values, planted at random."""

import numpy as np

from pyhoma.arrays import Floats


def with_gaps(values: Floats, share: float, seed: int = 1) -> Floats:
    """A copy with NaN in about `share` of the cells."""
    return np.where(np.random.default_rng(seed).random(values.shape) < share, np.nan, values)
