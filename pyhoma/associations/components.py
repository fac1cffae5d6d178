"""How many components to keep (Kvalheim et al. 2018, J. Chemometrics 32:e2993), and how surely."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyhoma.arrays import Floats, Ints

_RESAMPLES = 200


@dataclass(frozen=True, eq=False)
class Validation:
    """The held-out errors, and what the component rule makes of them."""

    errors: Floats  # splits x counts from 0
    q2: Floats  # per count from 0: 1 - the held-out squares over those of zero components
    threshold: float

    @cached_property
    def medians(self) -> Floats:
        """The median error per count from 0."""
        return np.median(self.errors, axis=0)

    @cached_property
    def fractions(self) -> Floats:
        """Per count from 1, the share of splits at or above the median of one component fewer."""
        return (self.errors[:, 1:] >= self.medians[:-1]).mean(axis=0)

    @property
    def chosen(self) -> int:
        """The count that the rule gives."""
        return int(choose_count(self.medians, self.fractions, self.threshold))

    @cached_property
    def count_shares(self) -> Floats:
        """Per count from 0, the share of bootstrap resamples of the splits that choose it.

        It tells how far another seed could change the count, not how far other people could.
        """
        medians, fractions = _resampled(self.errors)
        counts = choose_count(medians, fractions, self.threshold)
        return np.bincount(counts, minlength=len(self.medians)) / len(counts)


def choose_count(medians: Floats, fractions: Floats, threshold: float) -> Ints:
    """From the lowest median, step down to the first fraction within the threshold, or to 0."""
    counts = np.arange(1, medians.shape[-1])
    allowed = (counts <= medians.argmin(axis=-1)[..., None]) & (fractions <= threshold)
    return (counts * allowed).max(axis=-1, initial=0)


def _resampled(errors: Floats) -> tuple[Floats, Floats]:
    """Each resample's medians and fractions, read off running totals of the sorted splits."""
    n_splits, n_counts = errors.shape
    resamples = np.arange(_RESAMPLES)
    drawn = np.random.default_rng(0).integers(n_splits, size=(n_splits, _RESAMPLES))
    times = np.bincount((drawn * _RESAMPLES + resamples).ravel(), minlength=drawn.size)
    times = times.reshape(drawn.shape).astype(np.int32)
    medians, fractions = np.empty((n_counts, _RESAMPLES)), np.empty((n_counts - 1, _RESAMPLES))
    below = np.zeros((n_splits + 1, _RESAMPLES), dtype=np.int32)
    for count, column in enumerate(errors.T):
        order = column.argsort()
        ordered = column[order]
        np.cumsum(times[order], axis=0, out=below[1:])
        middle = [
            (below[1:] > rank).argmax(axis=0) for rank in ((n_splits - 1) // 2, n_splits // 2)
        ]
        medians[count] = ordered[middle].mean(axis=0)
        if count:
            better = below[ordered.searchsorted(medians[count - 1]), resamples]
            fractions[count - 1] = (n_splits - better) / n_splits
    return medians.T, fractions.T
