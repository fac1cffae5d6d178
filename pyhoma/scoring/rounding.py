"""Rounding, so that a saved model's numbers describe a population and none of its people."""

import numpy as np

from pyhoma.arrays import Floats

NUDGE = 1e-6  # so that no tie is decided by a rounding error, here or in R


def unit_below(size: Floats) -> Floats:
    """The largest of ... 0.5, 1, 2, 5, 10 ... that is no more than `size`; 1 for a size of 0."""
    size = np.where(size == 0, 1, size) * (1 + NUDGE)
    power = 10.0 ** np.floor(np.log10(size))
    unit: Floats = power * np.select([size >= 5 * power, size >= 2 * power], [5, 2], 1)
    return unit


def nearest(values: Floats, unit: Floats | float) -> Floats:
    """The nearest multiples of `unit`."""
    return tidy(np.floor(values / unit + 0.5 + NUDGE) * unit)


def coarse_mean(mean: Floats, sd: Floats) -> Floats:
    """To about half an SD. Exact means of many columns would tell who was among the people."""
    return nearest(mean, unit_below(0.7 * sd))


def coarse_log_mean(mean: Floats, sd: Floats) -> Floats:
    """The same for logs, by rounding the geometric mean, so that a power of ten changes nothing."""
    geometric = np.exp(mean)
    return np.log(nearest(geometric, unit_below(np.minimum(0.7 * sd, 1) * geometric)))


def third_digit(values: Floats) -> Floats:
    """The unit of the third significant digit."""
    return 10.0 ** np.floor(np.log10(np.where(values == 0, 1, np.abs(values))) + NUDGE - 2)


def three_digits(values: Floats) -> Floats:
    """To three significant digits."""
    return nearest(values, third_digit(values))


def strictly_below(values: Floats, unit: Floats) -> Floats:
    """The next lower multiples of `unit`."""
    return tidy((np.ceil(values / unit - NUDGE) - 1) * unit)


def outwards(ends: Floats) -> Floats:
    """A row of lower ends and a row of upper ends, each moved out by a quarter at most."""
    unit, side = unit_below(np.abs(ends) / 4), np.array([[-1], [1]])
    return tidy(side * np.ceil(side * ends / unit - NUDGE) * unit)


def cutoff_near(median: float, values: Floats) -> float:
    """A cut-off between two round numbers, as a median is somebody's value, or nearly."""
    unit = np.minimum(third_digit(np.array(median)), unit_below(values.std() / 50))
    choices = tidy((np.floor(median / unit + NUDGE) + np.array([0.5, 0.55, 0.555])) * unit)
    return float(choices[np.argmin(np.isin(choices, values))])


def tidy(values: Floats) -> Floats:
    """0.3 for 0.30000000000000004."""
    return np.reshape([float(f"{value + 0:.12g}") for value in values.ravel()], values.shape)
