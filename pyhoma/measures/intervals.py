"""The level of a signature's intervals, and the formulas that several of them share."""

from statistics import NormalDist

import numpy as np

from pyhoma.arrays import Floats

LEVEL = 0.95
TAILS = ((1 - LEVEL) / 2, (1 + LEVEL) / 2)


def normal_quantile(level: float) -> float:
    """The half-width, in standard errors, of a two-sided interval."""
    return NormalDist().inv_cdf((1 + level) / 2)


def separation_bound(pairs: int, level: float) -> float:
    """The lower limit of an AUC of 1: k disjoint pairs are all in order with probability AUC^k."""
    return float(((1 - level) / 2) ** (1 / pairs))


def effective_size(weights: Floats) -> float:
    """How many rows of equal weight would be as precise (Kish)."""
    return float(weights.sum() ** 2 / (weights @ weights))


def wilson(share: Floats, n: Floats | float, z: float) -> tuple[Floats, Floats]:
    """Wilson's interval for a `share` of `n`, at `z` standard errors."""
    middle = (n * share + z**2 / 2) / (n + z**2)
    half = z * np.sqrt(n * share * (1 - share) + z**2 / 4) / (n + z**2)
    return middle - half, middle + half
