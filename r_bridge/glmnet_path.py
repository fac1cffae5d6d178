"""What glmnet returns, as arrays, and its way of reading a path between two lambdas."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from r_bridge.checks import Floats, as_numbers
from r_bridge.errors import InputError

Family = Literal["gaussian", "binomial"]


@dataclass(frozen=True)
class Path:
    """Fits at falling lambdas, on the scale of the features as given."""

    family: Family
    lambdas: Floats
    intercepts: Floats
    coefficients: Floats  # lambdas x features
    names: tuple[Hashable, ...] | None  # of the columns, where x had them
    complete: bool  # false if it was cut at a depth, and glmnet might have gone on

    def at(self, penalty: float) -> tuple[float, Floats]:
        """The intercept and coefficients of `coef(fit, s = penalty)`."""
        intercept = interpolate(self.lambdas, self.intercepts[:, None], [penalty])
        return intercept.item(), interpolate(self.lambdas, self.coefficients, [penalty])[0]

    def predict(self, x: Any, penalty: float) -> Floats:
        """`predict(fit, x, s = penalty, type = "response")`, matching columns by name if any."""
        intercept, coefficients = self.at(penalty)
        if self.names is not None and hasattr(x, "columns"):
            if absent := [name for name in self.names if name not in x.columns]:
                raise InputError(f"x lacks the columns {absent}, which the model was fitted on.")
            x = x[list(self.names)]
        values = finite_matrix(x)
        if values.shape[1] != len(coefficients):
            raise InputError(f"x has {values.shape[1]} columns; the model has {len(coefficients)}.")
        link = intercept + values @ coefficients
        return probability(link) if self.family == "binomial" else link


@dataclass(frozen=True)
class HeldOut:
    """The path fitted without one fold, as its linear predictor for that fold's rows."""

    lambdas: Floats
    links: Floats  # lambdas x the fold's rows
    complete: bool


@dataclass(frozen=True)
class CrossValidation:
    """The result of `cv.glmnet`."""

    path: Path
    lambdas: Floats
    mean: Floats  # cvm
    se: Floats  # cvsd
    lambda_min: float
    lambda_1se: float


def interpolate(lambdas: Floats, values: Floats, wanted: ArrayLike) -> Floats:
    """The rows of `values` at other lambdas: linear in lambda, and held beyond the ends."""
    position = np.interp(np.negative(wanted), -lambdas, np.arange(len(lambdas)))
    before = position.astype(np.intp)
    after = np.minimum(before + 1, len(lambdas) - 1)
    return values[before] + (position - before)[:, None] * (values[after] - values[before])


def probability(link: Floats) -> Floats:
    """The inverse logit, rounded as glmnet rounds it."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-link))


def finite_matrix(x: ArrayLike) -> Floats:
    """`x` as rows x columns. glmnet would silently give a column with Inf the coefficient 0."""
    values = as_numbers(x, "x")
    if values.ndim != 2 or not values.size:
        raise InputError(f"x must be a table of rows and columns; got the shape {values.shape}.")
    if hasattr(x, "columns") and len(set(x.columns)) < values.shape[1]:
        raise InputError("Two columns of x have the same name. Rename or drop one.")
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        name = repr(x.columns[column]) if hasattr(x, "columns") else column + 1
        raise InputError(
            f"Column {name} holds {values[row, column]} in row {row + 1}. "
            "Impute NaN and inf, or leave the row out."
        )
    return values
