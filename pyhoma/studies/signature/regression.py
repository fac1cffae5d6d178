"""Linear and logistic models: predictions, and unpenalised fits as by R's `lm` and `glm`."""

from typing import NamedTuple

import numpy as np

from pyhoma.arrays import Floats, Mask
from pyhoma.models.elastic_net.settings import Family
from pyhoma.prepare.transform import standardise

_STEPS = 25  # glm's maxit
_LARGEST_LINK = 30.0  # where glm's logistic link stops too
# An empty model scores everyone at the prevalence, give or take rounding. Nobody is above it.
_ROUNDING = 1e-9


class Regression(NamedTuple):
    """A fit. A logistic one does not converge where a column separates the classes."""

    intercept: float
    coefficients: Floats
    converged: bool


def regress(x: Floats, y: Floats, family: Family) -> Regression:
    """Fit `y` on the columns of `x`, which may be none, constant or linearly dependent."""
    z, means, sds = standardise(x)
    design = np.column_stack([np.ones(len(y)), z])
    weights, converged = np.zeros(design.shape[1]), False
    for _ in range(_STEPS):
        link = design @ weights
        if family == "binomial":
            link = np.clip(link, -_LARGEST_LINK, _LARGEST_LINK)
        fitted = response(link, family)
        root = np.sqrt(fitted * (1 - fitted)) if family == "binomial" else np.ones(len(y))
        step = np.linalg.lstsq(design * root[:, None], (y - fitted) / root)[0]
        weights += step
        if converged := bool(family == "gaussian" or np.abs(step).max() < 1e-9):
            break
    slopes = weights[1:] / sds
    return Regression(float(weights[0] - means @ slopes), slopes, converged)


def predict(x: Floats, intercept: float, coefficients: Floats, family: Family) -> Floats:
    """Probabilities or values. A sum per row, so that not even rounding depends on other rows."""
    used = np.flatnonzero(coefficients)
    terms = np.ascontiguousarray(x[:, used] * coefficients[used])
    return response(intercept + terms.sum(axis=1), family)


def is_above(scores: Floats, threshold: Floats | float) -> Mask:
    """Who is called positive."""
    return scores > threshold + _ROUNDING


def response(link: Floats, family: Family) -> Floats:
    """The inverse link."""
    return np.exp(-np.logaddexp(0, -link)) if family == "binomial" else link


def logit(probabilities: Floats) -> Floats:
    """The log odds, finite even at 0 and 1."""
    held = np.clip(probabilities, 1e-15, 1 - 1e-15)
    return np.log(held) - np.log1p(-held)
