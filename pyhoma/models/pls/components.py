"""How many components to keep (Kvalheim and others 2018, as mvpa applies it)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyhoma.arrays import Floats
from pyhoma.rng import RRandom

_RESAMPLES = 200


@dataclass(frozen=True, eq=False)
class Validation:
    """The splits' errors, and the count that they point to. Counts run from 0."""

    errors: Floats  # splits x counts
    q2: Floats  # per count: 1 - squared error / that of the calibration mean, over all splits
    threshold: float

    @cached_property
    def medians(self) -> Floats:
        """The median error per count."""
        return sorted_median(np.sort(self.errors.T).T)

    @cached_property
    def fractions(self) -> Floats:
        """From count 1: the share of splits at or above the median of the count before.

        It is not a p-value.
        """
        return (self.errors[:, 1:] >= self.medians[:-1]).mean(axis=0)

    @property
    def n_components(self) -> int:
        """From the lowest median downwards, the first count whose fraction meets the threshold."""
        counts = range(int(self.medians.argmin()), 0, -1)
        return next((a for a in counts if self.fractions[a - 1] <= self.threshold), 0)

    @cached_property
    def chances(self) -> Floats:
        """The chance that another seed chooses each count, from resamples of the splits.

        Both seeds scatter around the truth, so a resample takes half as many, for twice the
        variance.
        """
        rng, n_splits = RRandom(1), len(self.errors)
        half = (n_splits + 1) // 2
        draws = (rng.sample(n_splits, half, replace=True) - 1 for _ in range(_RESAMPLES))
        chosen = [Validation(self.errors[d], self.q2, self.threshold).n_components for d in draws]
        return np.bincount(chosen, minlength=self.errors.shape[1]) / _RESAMPLES


@np.errstate(invalid="ignore")  # Between infinite ratios of both signs there is no median.
def sorted_median(ordered: Floats) -> Floats:
    """The median of each column, already sorted. NumPy sorts faster than it finds medians."""
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2
