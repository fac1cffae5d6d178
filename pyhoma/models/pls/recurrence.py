"""The improved kernel algorithm (Dayal and MacGregor 1997), advancing every fit together.

It meets the data only through products with X'X, so one recurrence serves all shapes of data.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from pyhoma.arrays import Floats, Ints

# For directions r it gives r'X'Xr, with 0 for rounding noise, and writes X'Xr into any array given.
Product = Callable[[Floats, Floats | None], Floats]
# Divides by each feature's variance, which is PLS on scaled features in unscaled terms.
Metric = Callable[[Floats], Floats]

_NOTHING_GAINED = 1e-24  # as a share of the outcome's sum of squares


@dataclass(frozen=True, eq=False)
class Path:
    """The models with 0, 1, ... components. A fit that runs out of components stays as it is."""

    xy: Floats  # fits x features
    directions: Floats  # components x fits x features; X times one is a component's score
    moved: Floats  # X'X times each direction
    steps: Floats  # components x fits; the outcome's regression on each score
    gains: Floats  # the same; the outcome's sum of squares that each score explains

    @property
    def n_components(self) -> Ints:
        """How many components each fit has."""
        return np.count_nonzero(self.gains, axis=0)

    def coefficients(self) -> Iterator[Floats]:
        """Fits x features, for each count from 0."""
        return _running(np.zeros_like(self.xy), self.steps, self.directions)

    def covariances(self) -> Iterator[Floats]:
        """X' times the outcome's residual, for each count from 0."""
        return _running(self.xy, -self.steps, self.moved)


def fit_path(
    product: Product,
    xy: Floats,
    yy: Floats,
    n_components: int,
    metric: Metric | None = None,
    *,
    to_predict: bool = False,
    uneven: bool = False,
) -> Path:
    """Every count up to `n_components`, from each fit's centred X'y and y'y.

    A path that is only `to_predict` saves a product, and lacks the last count's covariances.
    With features of `uneven` sizes, a second round takes out what rounding left of the largest.
    """
    directions, moved = np.empty((2, n_components, *xy.shape))
    steps, gains, weights = np.zeros((3, n_components, len(xy)))
    left, going = xy.copy(), np.ones(len(xy), dtype=bool)
    for a, direction in enumerate(directions):
        raw = metric(left) if metric else left
        # Against every earlier component, not just the last, or rounding errors would grow.
        for _ in range(1 + uneven):
            overlaps = (np.vecdot(moved[:a], raw) * weights[:a]).T[:, None]
            raw = np.subtract(raw, (overlaps @ directions[:a].swapaxes(0, 1))[:, 0], out=direction)
        done = to_predict and a == n_components - 1
        weight = inverse(product(direction, None if done else moved[a]))
        along = np.vecdot(direction, left)
        going &= along * along * weight > _NOTHING_GAINED * yy
        weights[a] = weight * going
        steps[a] = along * weights[a]
        gains[a] = along * steps[a]
        if done:
            return Path(xy, directions, moved[:a], steps, gains)
        left -= steps[a, :, None] * moved[a]
    return Path(xy, directions, moved, steps, gains)


def inverse(values: Floats) -> Floats:
    """One over each positive value, and 0 for the others."""
    return 1 / np.where(values > 0, values, np.inf)


def _running(total: Floats, steps: Floats, vectors: Floats) -> Iterator[Floats]:
    yield total
    for step, vector in zip(steps, vectors, strict=False):
        total = step[:, None] * vector + total
        yield total
