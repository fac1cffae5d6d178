"""Products with each fit's X'X: from chosen rows of one matrix, or from given cross-products."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from pyhoma.arrays import Floats, Mask
from pyhoma.models.pls.features import Features
from pyhoma.models.pls.recurrence import Metric, Path, Product, fit_path, inverse

_CANCELLED = 1e-13  # what a difference of two sums of squares cannot resolve
_BLOCK_ROWS = 1024  # at once, to stay in the cache


class SubsetFits:
    """Fits to the same features and outcome, each on its own rows and centred on them.

    `used` is fits x rows. Like the features, `y` is centred over all rows.
    """

    def __init__(self, features: Features, y: Floats, used: Mask) -> None:
        self.features, self.y, self.used = features, y, used
        self.blocks = [slice(at, at + _BLOCK_ROWS) for at in range(0, len(y), _BLOCK_ROWS)]
        z = features.coordinates
        totals = self._totals(lambda rows: _moments(z[rows], y[rows]))
        self.sizes, y_sums, y_squares = totals[:, :3].T
        self.sums, xy = np.hsplit(totals[:, 3:], 2)
        self.means, self.y_means = self.sums / self.sizes[:, None], y_sums / self.sizes
        self.yy = _about_the_mean(y_squares, y_sums * self.y_means)
        self.xy = (xy - self.sums * self.y_means[:, None]) * (self.yy > 0)[:, None]

    def path(self, n_components: int, *, scale: bool = False, to_predict: bool = False) -> Path:
        """Every count up to `n_components`, on the features' axes."""
        # Forming X'X takes width / 2 products with the rows, and each component takes two.
        narrow = self.xy.shape[1] < min(4 * n_components, len(self.xy) // 4)
        product = self._by_cross_products() if narrow else self._by_rows
        metric = self._metric() if scale else None
        options = {"to_predict": to_predict, "uneven": self.features.uneven}
        return fit_path(product, self.xy, self.yy, n_components, metric, **options)

    def scores(self, directions: Floats, rows: slice) -> Floats:
        """Fits x rows, about each fit's mean."""
        scores = directions @ self.features.coordinates[rows].T
        scores -= np.vecdot(directions, self.means)[:, None]
        return scores

    @cached_property
    def feature_squares(self) -> Floats:
        """Fits x features: sums of squares about the fit's means, and 0 for a constant feature."""
        x = self.features.x
        squares = self._totals(lambda rows: np.square(x[rows]))
        # Sums turned back from the axes are too rough to tell that a feature is constant.
        sums = self.sums if self.features.axes is None else self._totals(lambda rows: x[rows])
        of_means = np.square(sums)
        of_means /= self.sizes[:, None]
        return _about_the_mean(squares, of_means)

    def _totals(self, columns: Callable[[slice], Floats]) -> Floats:
        """Fits x columns: the sums of `columns` over each fit's rows."""
        first, *others = self.blocks
        totals = self.used[:, first].astype(float) @ columns(first)
        for rows in others:
            totals += self.used[:, rows].astype(float) @ columns(rows)
        return totals

    def _metric(self) -> Metric:
        features, weights = self.features, inverse(self.feature_squares)

        def metric(vectors: Floats) -> Floats:
            return features.on_axes(features.per_feature(vectors) * weights)

        return metric

    def _by_rows(self, directions: Floats, moved: Floats | None) -> Floats:
        z, squares = self.features.coordinates, np.zeros(len(directions))
        for rows in self.blocks:
            scores = self.scores(directions, rows)
            scores *= self.used[:, rows]
            squares += np.vecdot(scores, scores)
            if moved is not None and rows.start:
                moved += scores @ z[rows]
            elif moved is not None:
                np.matmul(scores, z[rows], out=moved)
        return squares * (squares > np.square(directions) @ self.features.noise)

    def _by_cross_products(self) -> Product:
        """One product with the columns' pairwise products gives every fit's X'X."""
        width = self.xy.shape[1]
        pairs, places = np.triu_indices(width), np.empty((width, width), dtype=np.intp)
        places[pairs] = places.T[pairs] = np.arange(len(pairs[0]))
        xx = self._totals(lambda rows: _pairwise(self.features.coordinates[rows])).take(places, 1)
        noise = _CANCELLED * self.features.squares + self.features.noise

        def product(directions: Floats, moved: Floats | None) -> Floats:
            found = _times(directions, xx) - self.sums * np.vecdot(directions, self.means)[:, None]
            return _squares(directions, found, moved, noise)

        return product


def path_from_cross_products(xx: Floats, xy: Floats, yy: Floats, n_components: int) -> Path:
    """PLS from centred X'X (one for all fits, or a stack), X'y (fits x features) and y'y."""
    noise = _CANCELLED * np.diagonal(xx, axis1=-2, axis2=-1)
    return fit_path(lambda r, moved: _squares(r, _times(r, xx), moved, noise), xy, yy, n_components)


def _times(vectors: Floats, xx: Floats) -> Floats:
    return vectors @ xx if xx.ndim == 2 else (vectors[:, None] @ xx)[:, 0]


def _squares(directions: Floats, found: Floats, moved: Floats | None, noise: Floats) -> Floats:
    if moved is not None:
        moved[:] = found
    squares = np.vecdot(directions, found)
    return squares * (squares > np.vecdot(np.square(directions), noise))


def _moments(z: Floats, y: Floats) -> Floats:
    return np.column_stack([np.ones_like(y), y, y * y, z, z * y[:, None]])


def _pairwise(z: Floats) -> Floats:
    """Each column times itself and every later one."""
    columns, width = np.ascontiguousarray(z.T), z.shape[1]
    products, at = np.empty((width * (width + 1) // 2, len(z))), 0
    for j, column in enumerate(columns):
        np.multiply(column, columns[j:], out=products[at : at + width - j])
        at += width - j
    return products.T


def _about_the_mean(squares: Floats, of_mean: Floats) -> Floats:
    left = squares - of_mean
    left *= left > _CANCELLED * of_mean
    return left
