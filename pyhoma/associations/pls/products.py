"""Products with each fit's X'X: from weighted rows of one matrix, or from given cross-products."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhoma.arrays import Floats
from pyhoma.associations.pls.recurrence import Metric, Path, fit_path, inverse

RANK_TOLERANCE = 1e-10  # a direction shorter than this, relative to its columns, is not there
_CANCELLED = 1e-13  # what a difference of two sums of squares cannot resolve
_BLOCK_CELLS = 2**16  # fits times rows at once, to stay in the cache


class Features:
    """Centred features. Wide ones are turned to as many axes as rows, which PLS cannot notice."""

    def __init__(self, x: Floats) -> None:
        self.x = x
        self.axes: Floats | None = None
        self.coordinates = x
        if x.shape[1] > len(x):
            self.axes, triangle = np.linalg.qr(x.T)
            self.coordinates = np.ascontiguousarray(triangle.T)
        self.squares = np.einsum("ij,ij->j", self.coordinates, self.coordinates)

    def per_feature(self, vectors: Floats) -> Floats:
        """Vectors on the axes, with an entry per feature instead."""
        return vectors if self.axes is None else vectors @ self.axes.T

    def on_axes(self, vectors: Floats) -> Floats:
        """The way back from `per_feature`."""
        return vectors if self.axes is None else vectors @ self.axes

    @cached_property
    def cross_products(self) -> Floats:
        """X'X of all rows, on the axes."""
        return self.coordinates.T @ self.coordinates


class WeightedFits:
    """Fits to the same features, each centred on its own rows.

    `weights` is fits x rows: a mask of calibration rows, or a bootstrap's counts. `y` is one
    outcome, or fits x rows; like the features, it is centred over all rows.
    """

    def __init__(self, features: Features, y: Floats, weights: NDArray[Any]) -> None:
        self.features, self.weights = features, weights
        z = features.coordinates
        sums, xy = np.zeros((2, len(weights), z.shape[1]))
        self.sizes, y_sums, y_squares = np.zeros((3, len(weights)))
        for rows in self.blocks():
            block = weights[:, rows].astype(float)
            self.sizes += block.sum(axis=1)
            sums += block @ z[rows]
            block *= y[..., rows]
            y_sums += block.sum(axis=1)
            y_squares += np.vecdot(block, y[..., rows])
            xy += block @ z[rows]
        self.sums = sums
        self.means, self.y_means = sums / self.sizes[:, None], y_sums / self.sizes
        self.yy = _about_the_mean(y_squares, y_sums * self.y_means)
        self.xy = (xy - sums * self.y_means[:, None]) * (self.yy > 0)[:, None]

    def blocks(self) -> Iterator[slice]:
        """The rows, a few at a time."""
        n_fits, n_rows = self.weights.shape
        step = max(self.features.coordinates.shape[1], _BLOCK_CELLS // n_fits)
        return (slice(start, start + step) for start in range(0, n_rows, step))

    def path(self, n_components: int, *, scale: bool = False) -> Path:
        """Every count up to `n_components`, on the features' axes."""
        metric = self._metric() if scale else None
        return fit_path(self._product, self.xy, self.yy, n_components, metric)

    @cached_property
    def feature_squares(self) -> Floats:
        """Fits x features: sums of squares about the fit's means, and 0 for a constant feature."""
        x = self.features.x
        squares = sum(self.weights[:, rows] @ np.square(x[rows]) for rows in self.blocks())
        means = self.features.per_feature(self.means)
        of_means = np.square(means) * self.sizes[:, None]
        return _about_the_mean(squares, of_means)

    def _metric(self) -> Metric:
        features, weights = self.features, inverse(self.feature_squares)

        def metric(vectors: Floats) -> Floats:
            return features.on_axes(features.per_feature(vectors) * weights)

        return metric

    def _product(self, directions: Floats) -> tuple[Floats, Floats]:
        z = self.features.coordinates
        mean_scores = np.vecdot(directions, self.means)
        moved = self.sums * -mean_scores[:, None]
        for rows in self.blocks():
            scores = directions @ z[rows].T
            scores *= self.weights[:, rows]
            moved += scores @ z[rows]
        squares = np.vecdot(directions, moved)
        noise = RANK_TOLERANCE**2 * (np.square(directions) @ self.features.squares)
        noise += _CANCELLED * self.sizes * mean_scores**2
        return moved, squares * (squares > noise)


def path_from_cross_products(
    xx: Floats, xy: Floats, yy: Floats, n_components: int, *, scale: bool = False
) -> Path:
    """PLS from centred X'X (one for all fits, or a stack), X'y (fits x features) and y'y."""
    diagonal = np.diagonal(xx, axis1=-2, axis2=-1)

    def product(directions: Floats) -> tuple[Floats, Floats]:
        moved = directions @ xx if xx.ndim == 2 else (directions[:, None] @ xx)[:, 0]
        squares = np.vecdot(directions, moved)
        return moved, squares * (squares > _CANCELLED * np.vecdot(directions**2, diagonal))

    weights = inverse(diagonal)
    return fit_path(product, xy, yy, n_components, (lambda v: v * weights) if scale else None)


def _about_the_mean(squares: Any, of_mean: Floats) -> Floats:
    left = squares - of_mean
    left *= left > _CANCELLED * of_mean
    return left
