"""missForest: imputation by random forests (Stekhoven and Bühlmann 2012), as in version 1.4."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from r_bridge import runtime, session
from r_bridge.checks import Floats, SampleKind, as_numbers, check_seed
from r_bridge.errors import InputError


@dataclass(frozen=True, eq=False)
class Imputation:
    """The filled table, and missForest's out-of-bag estimate of its normalised RMSE."""

    values: Floats
    nrmse: float


def impute(x: ArrayLike, *, seed: int, sample_kind: SampleKind = "rejection") -> Imputation:
    """Fill the NaNs of `x` (rows by columns), as 1.4 does after `set.seed(seed)`.

    Every row informs every other, and no model is kept for new rows.
    """
    check_seed(seed, sample_kind)
    table = _table(x)
    runtime.require("missForest")
    found = session.call("missforest_impute", x=table, seed=seed, sample_kind=sample_kind)
    return Imputation(found["values"], found["nrmse"].item())


def _table(values: ArrayLike) -> Floats:
    x = as_numbers(values, "x")
    if x.ndim != 2 or min(x.shape) < 2:  # one column would be filled with its mean
        raise InputError(f"x must have two or more rows and columns; got shape {x.shape}.")
    if (infinite := np.argwhere(np.isinf(x))).size:
        raise InputError("x is infinite at row {}, column {}.".format(*infinite[0]))
    if (empty := np.flatnonzero(np.isnan(x).all(axis=0))).size:  # missForest would drop it
        raise InputError(f"Column {empty[0]} of x has no value at all. Leave it out.")
    return x
