"""The improved kernel algorithm (Dayal and MacGregor 1997), advancing every fit together.

It meets the data only through products with X'X, so one recurrence serves all shapes of data.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pyhoma.arrays import Floats, Ints

# For directions r: X'Xr, and r'X'Xr with 0 where that is rounding noise.
Product = Callable[[Floats], tuple[Floats, Floats]]
# Divides by each feature's variance, which is PLS on scaled features in unscaled terms.
Metric = Callable[[Floats], Floats]

_NOTHING_GAINED = 1e-24  # as a share of the outcome's sum of squares


@dataclass(frozen=True, eq=False)
class Path:
    """The models with 0, 1, ... components. A fit that runs out of components stays as it is."""

    coefficients: Floats  # counts x fits x features
    covariances: Floats  # the same; X' times the outcome's residual
    gains: Floats  # components x fits; the outcome's sum of squares that each one explains

    @property
    def n_components(self) -> Ints:
        """How many components each fit has."""
        return np.count_nonzero(self.gains, axis=0)


def fit_path(
    product: Product, xy: Floats, yy: Floats, n_components: int, metric: Metric | None = None
) -> Path:
    """Every count up to `n_components`, from each fit's centred X'y and y'y."""
    coefficients = np.zeros((n_components + 1, *xy.shape))
    covariances = np.empty_like(coefficients)
    covariances[0] = xy
    directions, loadings = np.empty((2, len(xy), n_components, xy.shape[1]))
    gains = np.zeros((n_components, len(xy)))
    going = np.ones(len(xy), dtype=bool)
    for a, left in enumerate(covariances[:-1]):
        direction = metric(left) if metric else left
        length = np.sqrt(np.vecdot(direction, direction))
        direction = direction * inverse(length)[:, None]
        # Against every earlier component, not just the last, or rounding errors would grow.
        overlaps = np.vecdot(loadings[:, :a], direction[:, None])
        direction -= (overlaps[:, None] @ directions[:, :a])[:, 0]
        moved, squares = product(direction)
        along = np.vecdot(direction, left)
        going &= along * along * inverse(squares) > _NOTHING_GAINED * yy
        weight = inverse(squares) * going
        step = (along * weight)[:, None]
        directions[:, a], loadings[:, a] = direction, moved * weight[:, None]
        gains[a] = along * along * weight
        np.add(coefficients[a], step * direction, out=coefficients[a + 1])
        np.subtract(left, step * moved, out=covariances[a + 1])
    return Path(coefficients, covariances, gains)


def inverse(values: Floats) -> Floats:
    """One over each positive value, and 0 for the others."""
    return 1 / np.where(values > 0, values, np.inf)
