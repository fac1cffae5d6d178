"""Unpenalised linear and logistic fits, as by R's `lm` and `glm`."""

from typing import NamedTuple

import numpy as np

from pyhoma.arrays import Floats
from pyhoma.prepare.transform import standardise

_STEPS = 25  # glm's maxit
_LARGEST_LINK = 30.0  # where glm's logistic link stops too


class Regression(NamedTuple):
    """A fit. A logistic one does not converge where a column separates the classes."""

    intercept: float
    coefficients: Floats
    converged: bool


def linear(x: Floats, y: Floats) -> Regression:
    """Fit `y` on the columns of `x`, which may be none, constant or linearly dependent."""
    z, means, sds = standardise(x)
    weights = np.linalg.lstsq(np.column_stack([np.ones(len(y)), z]), y)[0]
    return _in_own_units(weights, means, sds, converged=True)


def logistic(x: Floats, y: Floats) -> Regression:
    """As `linear`, for 0 and 1."""
    z, means, sds = standardise(x)
    design = np.column_stack([np.ones(len(y)), z])
    weights, converged = np.zeros(design.shape[1]), False
    for _ in range(_STEPS):
        fitted = expit(np.clip(design @ weights, -_LARGEST_LINK, _LARGEST_LINK))
        root = np.sqrt(fitted * (1 - fitted))
        step = np.linalg.lstsq(design * root[:, None], (y - fitted) / root)[0]
        weights += step
        if converged := bool(np.abs(step).max() < 1e-9):
            break
    return _in_own_units(weights, means, sds, converged=converged)


def _in_own_units(weights: Floats, means: Floats, sds: Floats, *, converged: bool) -> Regression:
    slopes = weights[1:] / sds
    return Regression(float(weights[0] - means @ slopes), slopes, converged)


def expit(link: Floats) -> Floats:
    """The probability, from the log odds."""
    return np.exp(-np.logaddexp(0, -link))


def logit(probabilities: Floats) -> Floats:
    """The log odds, finite even at 0 and 1."""
    held = np.clip(probabilities, 1e-15, 1 - 1e-15)
    return np.log(held) - np.log1p(-held)
