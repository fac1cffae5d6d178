"""What values a column can plausibly take, so that nothing in other units is scored.

The ranges rest on a column's mean and SD, mostly of its logs. That of a single value reaches
further down than up, as assays fail low.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pyhoma.arrays import Floats, Mask
from pyhoma.prepare.transform import standardise
from pyhoma.reading.cells import batches
from pyhoma.scoring.rounding import NUDGE, coarse_log_mean, coarse_mean, outwards

FEW = 5  # with fewer values, an unusual column may be the people and not the units
NEAR_ZERO = 4  # SDs from the mean
_FEWEST_FOR_MEDIAN = 10
_LINEAR_SDS = 10
_MARGIN = 1.5  # times the distance of the farthest training value
_SIDES = np.array([[-1], [1]])


@dataclass(frozen=True, eq=False)
class Ranges:
    """Each has a row of lower and a row of upper ends, of the value plus any log offset.

    An end is NaN where the model does not know it.
    """

    value: Floats  # of one person
    median: Floats  # of the sizes of a cohort's values, zeros aside

    @classmethod
    def learn(cls, values: Floats, logged: Mask) -> Self:
        """From training values that have their offset, and no log yet."""
        if len(columns := batches(*values.shape)) > 1:
            parts = [
                cls.learn(np.asfortranarray(values[:, some]), logged[some]) for some in columns
            ]
            return cls(np.hstack([p.value for p in parts]), np.hstack([p.median for p in parts]))
        z, mean, sd = standardise(values)
        log_z, log_mean, log_sd = standardise(np.log(_sizes(values)))
        linear = _around(coarse_mean(mean, sd), _LINEAR_SDS * sd, _farthest(z) * sd)
        log_mean = coarse_log_mean(log_mean, log_sd)
        ends = np.exp(_around(log_mean, _value_reach(log_sd), _farthest(log_z) * log_sd))
        lowest = np.fmin.reduce(values, axis=0, initial=np.inf)
        ends[0, lowest == 0] = 0
        # A column that was logged beforehand can be positive by chance.
        symmetrical = -_skew(log_z) > np.abs(_skew(z)) + NUDGE
        ends[0] = np.where(symmetrical & ~logged & (mean < NEAR_ZERO * sd), linear[0], ends[0])
        median = np.exp(log_mean + _SIDES * _median_reach(log_sd))
        return cls(outwards(np.where(lowest < 0, linear, ends)), outwards(median))

    @classmethod
    def of_moments(cls, mean: Floats, sd: Floats, logged: Mask) -> Self:
        """From no more than the means and SDs of the columns after their logs."""
        known = logged | (mean > NEAR_ZERO * sd)  # the logs' moments, at least roughly
        size = np.where(known & ~logged, mean, np.nan)
        log_mean, log_sd = np.where(logged, mean, np.log(size)), np.where(logged, sd, sd / size)
        linear = mean + _LINEAR_SDS * sd * np.array([[-1], [5]])  # a long tail is not ruled out
        ends = np.where(known, np.exp(log_mean + _SIDES * _value_reach(log_sd)), linear)
        return cls(outwards(ends), outwards(np.exp(log_mean + _SIDES * _median_reach(log_sd))))

    def beyond(self, seen: Floats) -> Self:
        """With room around the smallest and largest values that are known to have been `seen`."""
        wide = seen * np.where(_SIDES * seen > 0, 5, 0.2)
        value = np.array([np.fmin(self.value[0], wide[0]), np.fmax(self.value[1], wide[1])])
        return type(self)(value, self.median)

    def within(self, ends: Floats) -> Self:
        """With no end much past those of `ends` that are numbers."""
        low, high = outwards(ends)
        value = np.array([np.fmax(self.value[0], low), np.fmin(self.value[1], high)])
        return type(self)(value, self.median)

    def outside(self, values: Floats) -> Mask:
        """The cells that lie outside their column's range."""
        outside: Mask = (values < self.value[0]) | (values > self.value[1])
        return outside

    def median_outside(self, values: Floats) -> Mask:
        """The columns that have enough values for a median, and one outside its range."""
        sizes = _sizes(values)
        counts = np.count_nonzero(~np.isnan(sizes), axis=0)
        beyond = np.maximum((sizes < self.median[0]).sum(0), (sizes > self.median[1]).sum(0))
        outside: Mask = (beyond > counts / 2) & (counts >= _FEWEST_FOR_MEDIAN)
        return outside


def _sizes(values: Floats) -> Floats:
    return np.where(values == 0, np.nan, np.abs(values))


def _value_reach(log_sd: Floats) -> Floats:
    """8 SDs down and 7 up; and to a 20th and 5 times, unless that is more than 20 SDs."""
    fold = np.minimum(np.log([[20], [5]]), 20 * log_sd)
    reach: Floats = np.maximum(np.array([[8], [7]]) * log_sd, fold)
    return reach


def _median_reach(log_sd: Floats) -> Floats:
    """2 SDs; and a factor of 4, unless that is more than 8 SDs."""
    return np.maximum(2 * log_sd, np.minimum(np.log(4), 8 * log_sd))


def _skew(z: Floats) -> Floats:
    skew: Floats = np.nansum(z * z * z, axis=0)
    return skew


def _farthest(z: Floats) -> Floats:
    return np.array([-np.fmin.reduce(z, axis=0, initial=0), np.fmax.reduce(z, axis=0, initial=0)])


def _around(centre: Floats, reach: Floats, farthest: Floats) -> Floats:
    """An outlier multiplies the reach by a whole number, which hides the outlier's value."""
    ends: Floats = centre + _SIDES * reach * np.maximum(np.ceil(_MARGIN * farthest / reach), 1)
    return ends
