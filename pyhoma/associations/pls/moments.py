"""What `kernel_pls` fits: cross-product matrices, many outcomes, or weighted rows."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.associations.pls.kernel import Moments, overlaps

Weights = Mask | Ints | Floats  # models x rows: a split's calibration rows, or bootstrap counts

# Sums of products are good to about this share of the squares that went into them.
_CANCELLED = 1e-12
_ROUNDING = 8 * np.finfo(float).eps
_TILE_ROWS = 512
_BATCH_MODELS = 256
_BATCH_CELLS = 2**19


def from_cross_products(xx: Floats, xy: Floats, y_squares: Floats) -> Moments:
    """From centred X'X, either one per model or one for all, with each model's X'y and y'y."""
    x_squares = np.broadcast_to(np.diagonal(xx, axis1=-2, axis2=-1), xy.shape)
    return Moments(
        xy, x_squares, y_squares, lambda r: r @ xx if xx.ndim == 2 else overlaps(xx, r), _CANCELLED
    )


def from_outcomes(x: Floats, outcomes: Floats) -> Moments:
    """From centred features and models x rows of centred outcomes, without forming X'X."""
    xy = outcomes @ x
    x_squares = np.broadcast_to(np.einsum("ij,ij->j", x, x), xy.shape)
    return Moments(xy, x_squares, np.vecdot(outcomes, outcomes), lambda r: r @ x.T @ x)


def batches(n_models: int, width: int) -> Iterator[slice]:
    """Runs of models that stay in cache together, if each works on vectors of `width`."""
    size = min(max(_BATCH_CELLS // width, 16), _BATCH_MODELS)
    return (slice(start, min(start + size, n_models)) for start in range(0, n_models, size))


class Rows:
    """Features, outcome and a column of ones, read in tiles so that X is never copied whole.

    Columns are shifted by a middle value. Unlike the mean, it lies near the mean of any split,
    whether or not the split holds an outlier, so centring the split cancels no digits.
    """

    def __init__(self, x: Floats, y: Floats) -> None:
        self.x, self.y = x, y
        step = max(len(y) // 15, 1)
        some = np.column_stack([x[::step], y[::step]])
        self.shift = np.sort(some, axis=0)[len(some) // 2]

    def tiles(self) -> Iterator[tuple[slice, Floats]]:
        """Runs of rows, each with its shifted values."""
        for start in range(0, len(self.y), _TILE_ROWS):
            rows = slice(start, start + _TILE_ROWS)
            yield rows, self._first_tile if start == 0 else self._tile(rows)

    @cached_property
    def cross_products(self) -> Floats:
        """Of the shifted columns, over all rows."""
        return np.asarray(sum(tile.T @ tile for _, tile in self.tiles()))

    @cached_property
    def _first_tile(self) -> Floats:
        return self._tile(slice(_TILE_ROWS))

    def _tile(self, rows: slice) -> Floats:
        x = self.x[rows]
        tile = np.empty_like(x, shape=(len(x), x.shape[1] + 2))
        np.subtract(x, self.shift[:-1], out=tile[:, :-2])
        tile[:, -2], tile[:, -1] = self.y[rows] - self.shift[-1], 1
        return tile


class WeightedRows:
    """A batch of models that weigh the same rows differently, each centred on its own means."""

    def __init__(self, rows: Rows, weights: Weights) -> None:
        self.rows, self.weights = rows, weights
        sums, raw_squares, products = np.zeros((3, len(weights), len(rows.shift) + 1))
        for some, tile in rows.tiles():
            part = weights[:, some].astype(float)
            sums += part @ tile
            raw_squares += part @ tile**2
            part *= tile[:, -2]
            products += part @ tile
        self.sizes = sums[:, -1]
        self.means = sums[:, :-1] / sums[:, -1:]  # of the shifted features, then the outcome
        squares = centred_squares(raw_squares[:, :-1], self.means, self.sizes, rows.shift)
        xy = products[:, :-2] - self.means[:, :-1] * sums[:, -2:-1]
        self._sums = xy, squares[:, :-1], squares[:, -1]

    @property
    def moments(self) -> Moments:
        """For `kernel_pls`."""
        return Moments(*self._sums, self._times_xx)

    def _times_xx(self, vectors: Floats) -> Floats:
        # The column of ones centres the scores within the matrix product.
        x_means = self.means[:, :-1]
        padded = np.zeros((len(vectors), vectors.shape[1] + 2))
        padded[:, :-2], padded[:, -1] = vectors, -np.vecdot(x_means, vectors)
        total = np.zeros_like(padded)
        for some, tile in self.rows.tiles():
            scores = padded @ tile.T
            scores *= self.weights[:, some]
            total += scores @ tile
        return total[:, :-2] - x_means * total[:, -1:]


def centred_squares(raw_squares: Floats, means: Floats, sizes: Floats, shift: Floats) -> Floats:
    """Models x columns: the squares about each model's means, and 0 where only rounding is left."""
    squares = raw_squares - sizes[:, None] * means**2
    squares *= squares > _CANCELLED * raw_squares + sizes.max() * (_ROUNDING * shift) ** 2
    return squares
