"""Centred features on the axes that suit them. PLS cannot notice a turn of the axes."""

from functools import cached_property
from typing import Self

import numpy as np

from pyhoma.arrays import Floats
from pyhoma.models.pls.recurrence import inverse

_RANK_TOLERANCE = 1e-10  # a direction shorter than this, relative to its columns, is not there
_UNEVEN = 1e6  # the longest column over the shortest
_ROUNDING = 4 * np.finfo(float).eps


class Features:
    """The features `x`, and their `coordinates` on orthonormal `axes` if they have been turned.

    `noise` is the sum of squares that rounding could explain, along each axis.
    """

    def __init__(
        self, x: Floats, axes: Floats | None, coordinates: Floats, offsets: Floats | float
    ) -> None:
        self.x, self.axes, self.coordinates, self._offsets = x, axes, coordinates, offsets
        self.squares = np.einsum("ij,ij->j", coordinates, coordinates)
        squares = self.squares if axes is None else np.einsum("ij,ij->j", x, x)
        self.uneven = bool(squares.max(initial=0) * inverse(squares).max(initial=0) > _UNEVEN**2)
        # Centring does not bring back the digits that a large mean took.
        noise = _RANK_TOLERANCE**2 * squares + max(x.shape) * np.square(_ROUNDING * offsets)
        # An axis is as uncertain as the columns that it mixes, however little it holds itself.
        self.noise = noise if axes is None else noise @ np.square(axes)

    @classmethod
    def of(cls, x: Floats, offsets: Floats | float = 0.0) -> Self:
        """As they are, or on as many axes as rows if they are wide. `offsets` were their means."""
        if x.shape[1] <= len(x):
            return cls(x, None, x, offsets)
        # With the longest first, short columns keep their digits (Cox and Higham 1998).
        order = np.argsort(-np.einsum("ij,ij->j", x, x))
        axes, triangle = np.linalg.qr(x.take(order, axis=1).T)
        return cls(x, axes[order.argsort()], np.ascontiguousarray(triangle.T), offsets)

    def on_principal_axes(self) -> Self:
        """There a weak direction is a column of its own, and no difference of large ones."""
        turn = np.linalg.svd(np.linalg.qr(self.coordinates, mode="r"))[2].T
        axes = self.per_feature(turn.T).T
        return type(self)(self.x, axes, self.coordinates @ turn, self._offsets)

    def rank(self) -> int:
        """How many directions hold more than rounding."""
        sizes = np.linalg.svd(self.coordinates * np.sqrt(inverse(self.noise)), compute_uv=False)
        return int(np.sum(sizes > 1))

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
