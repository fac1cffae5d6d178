"""The improved kernel algorithm (Dayal and MacGregor 1997, J. Chemometrics 11:73), in batches.

It is R's `kernelpls`. It needs X only through products with X'X, so one recurrence serves
splits, bootstrap draws and permutations alike.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pyhoma.arrays import Floats, Ints

# A score is rounding noise below this share of the squares that went into it: lm's 1e-7, squared.
USED_UP = 1e-14


@dataclass(frozen=True, eq=False)
class Moments:
    """Centred sums of squares and products, a row per model. A constant feature has squares 0."""

    xy: Floats  # models x features
    x_squares: Floats  # models x features
    y_squares: Floats
    times_xx: Callable[[Floats], Floats]  # each model's X'X times its own vector
    tolerance: float = USED_UP


@dataclass(frozen=True, eq=False)
class Components:
    """Models x components (x features), in the features' own units. Zeros past a model's rank."""

    moments: Moments
    rotations: Floats  # a score is t = X r, of arbitrary length
    loadings: Floats  # X't / t't
    y_loadings: Floats  # y't / t't
    score_squares: Floats  # t't

    @property
    def counts(self) -> Ints:
        """How many components each model has."""
        return np.count_nonzero(self.score_squares, axis=1)

    @property
    def explained(self) -> Floats:
        """Models x components: the outcome's sum of squares that each accounts for."""
        return self.y_loadings**2 * self.score_squares

    @property
    def coefficients(self) -> Floats:
        """Models x features, with every component."""
        return combine(self.y_loadings, self.rotations)

    @property
    def x_fitted(self) -> Floats:
        """Models x features: X' times the fitted outcome."""
        return combine(self.y_loadings * self.score_squares, self.loadings)

    def first(self, count: int) -> "Components":
        """The same models with at most `count` components."""
        parts = self.rotations, self.loadings, self.y_loadings, self.score_squares
        return Components(self.moments, *(part[:, :count] for part in parts))


def kernel_pls(moments: Moments, n_components: int, *, scale: bool = False) -> Components:
    """Fit each model. With `scale`, it is the model of features that have unit variance."""
    n_models, n_features = moments.xy.shape
    rotations, loadings = np.empty((2, n_models, n_components, n_features))
    y_loadings, score_squares = np.empty((2, n_models, n_components))
    metric = feature_metric(moments.x_squares, scale=scale)
    xy = moments.xy.copy()
    largest = np.vecdot(moments.x_squares, metric) * moments.y_squares
    going = (np.vecdot(xy * metric, xy) > USED_UP**2 * largest) & (largest > 0)
    for a in range(n_components):
        r = xy * metric
        noise = moments.tolerance * np.vecdot(r * moments.x_squares, r)
        if a:
            r -= combine(overlaps(loadings[:, :a], r), rotations[:, :a])
        xt = moments.times_xx(r)
        tt = np.vecdot(r, xt)
        going &= tt > noise
        inverse = np.divide(1, tt, out=np.zeros(n_models), where=going)
        rotations[:, a] = r
        np.multiply(xt, inverse[:, None], out=loadings[:, a])
        y_loadings[:, a] = np.vecdot(r, xy) * inverse
        score_squares[:, a] = tt * going
        xt *= y_loadings[:, a, None]
        xy -= xt
    return Components(moments, rotations, loadings, y_loadings, score_squares)


def feature_metric(x_squares: Floats, *, scale: bool) -> Floats:
    """What turns X'y into weights: the inverse variances, or ones. 0 for a constant feature."""
    return ratio(1, x_squares) if scale else (x_squares > 0).astype(float)


def ratio(top: Floats | float, bottom: Floats | float) -> Floats:
    """`top / bottom`, and 0 where `bottom` is not positive."""
    return top / np.where(bottom > 0, bottom, np.inf)


def overlaps(stacks: Floats, vectors: Floats) -> Floats:
    """Per model, the product of each vector of its stack with its one vector."""
    return (stacks @ vectors[:, :, None])[:, :, 0]


def combine(factors: Floats, stacks: Floats) -> Floats:
    """Per model, the sum of its stack's vectors, each times its factor."""
    if factors.shape[1] == 1:  # matmul would not reach BLAS
        return factors * stacks[:, 0]
    return (factors[:, None, :] @ stacks)[:, 0]
