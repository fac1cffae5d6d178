"""The design matrices of models that differ in a few columns. People run along the last axis."""

from dataclasses import dataclass, replace

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.models.projection import USED_UP

_MOST_PRODUCTS = 4_000_000  # cells of the table of pairwise products


@dataclass(frozen=True)
class Batch:
    """A model's columns are the shared ones, then its own.

    An array of models x people may have one row, which then stands for every model.
    """

    shared: Floats  # columns x people
    own: Floats  # models x columns x people
    products: Floats | None  # of each pair of shared columns, if they are few

    @classmethod
    def of(cls, shared: Floats) -> "Batch":
        """One model, with no columns of its own."""
        first, second = np.triu_indices(len(shared))
        few = len(first) * shared.shape[1] <= _MOST_PRODUCTS
        products = shared[first] * shared[second] if few else None
        return cls(shared, np.empty((1, 0, shared.shape[1])), products)

    def take(self, models: Ints | Mask) -> "Batch":
        """Some of the models."""
        return replace(self, own=self.own[models])

    def link(self, coefficients: Floats) -> Floats:
        """Xb, models x people."""
        n_shared = len(self.shared)
        link = coefficients[:, :n_shared] @ self.shared
        for column in range(self.own.shape[1]):
            link += coefficients[:, n_shared + column, None] * self.own[:, column]
        return link

    def times(self, values: Floats) -> Floats:
        """X'v, models x columns."""
        return self.joined(values @ self.shared.T, np.vecdot(self.own, values[:, None]))

    def gram(self, weights: Floats) -> Floats:
        """X'WX, models x columns x columns."""
        n_shared, n_own = len(self.shared), self.own.shape[1]
        gram = np.empty((len(self.own), n_shared + n_own, n_shared + n_own))
        if self.products is None:
            gram[:, :n_shared, :n_shared] = [(self.shared * row) @ self.shared.T for row in weights]
        else:
            first, second = np.triu_indices(n_shared)
            gram[:, first, second] = gram[:, second, first] = weights @ self.products.T
        for column in range(n_own):
            crossed = self.times(self.own[:, column] * weights)
            gram[:, n_shared + column] = gram[:, :, n_shared + column] = crossed
        return gram

    def whole(self) -> Floats:
        """Models x columns x people."""
        return self.joined(self.shared[None], self.own)

    def joined(self, shared: Floats, own: Floats) -> Floats:
        """Values for the shared columns and for the models' own, side by side."""
        return np.concatenate([np.broadcast_to(shared, (len(own), *shared.shape[1:])), own], axis=1)


def whitened(x: Floats, *, intercept: bool) -> tuple[Floats, Floats]:
    """Uncorrelated columns x people of mean square 1 that span the centred `x` and any intercept.

    Also the matrix that takes their coefficients to an intercept and the slopes of `x`.
    """
    shifted = x - x[:1]  # so that a constant column is exactly zero
    centre = shifted.mean(axis=0)
    centred = shifted - centre
    largest = np.abs(centred).max(axis=0, initial=0)
    scales = np.where(largest > 0, largest, 1)
    directions, sizes, turn = np.linalg.svd(centred / scales, full_matrices=False)
    kept = sizes > USED_UP * sizes.max(initial=0)
    root = np.sqrt(len(x))
    slopes = turn[kept].T * (root / sizes[kept]) / scales[:, None]
    columns, back = directions.T[kept] * root, np.vstack([-(centre + x[0]) @ slopes, slopes])
    if not intercept:
        return np.ascontiguousarray(columns), back
    return np.vstack([np.ones(len(x)), columns]), np.hstack([np.eye(len(back), 1), back])
