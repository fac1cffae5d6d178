"""Centred features on the axes that suit them. PLS cannot notice a turn of the axes."""

from functools import cached_property
from typing import Self

import numpy as np

from pyhoma.arrays import Floats

RANK_TOLERANCE = 1e-10  # a direction shorter than this, relative to its columns, is not there


class Features:
    """The features `x`, and their `coordinates` on orthonormal `axes` if they have been turned."""

    def __init__(self, x: Floats, axes: Floats | None, coordinates: Floats) -> None:
        self.x, self.axes, self.coordinates = x, axes, coordinates
        self.squares = np.einsum("ij,ij->j", coordinates, coordinates)
        # An axis is as uncertain as the columns that it mixes, however little it holds itself.
        self.mixed_squares = self.squares
        if axes is not None:
            self.mixed_squares = np.einsum("ij,ij->j", x, x) @ np.square(axes)

    @classmethod
    def of(cls, x: Floats) -> Self:
        """As they are, or on as many axes as rows if they are wide."""
        if x.shape[1] <= len(x):
            return cls(x, None, x)
        axes, triangle = np.linalg.qr(x.T)
        return cls(x, axes, np.ascontiguousarray(triangle.T))

    def on_principal_axes(self) -> Self:
        """There a weak direction is a column of its own, and no difference of large ones."""
        turn = np.linalg.svd(np.linalg.qr(self.coordinates, mode="r"))[2].T
        return type(self)(self.x, self.per_feature(turn.T).T, self.coordinates @ turn)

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
