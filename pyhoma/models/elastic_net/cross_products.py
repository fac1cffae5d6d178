"""Least squares needs only the cross-products of its rows, which a few made-up rows can carry."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pyhoma.arrays import Floats, Ints

_BLOCK_CELLS = 2**20
_LEAST_SPREAD = 1e-4  # of a column's, below which a difference of sums has lost too many digits
_LEAST_SD = 1e-8  # of a column's mean, below which glmnet's own rounding decides its fit
_TWINS = 1 - 1e-10  # a squared correlation


@dataclass(frozen=True, eq=False)
class CrossProducts:
    """Weighted sums of products of the columns 1, x and y, taken about `origin`."""

    sums: Floats
    origin: Floats

    @classmethod
    def of(cls, x: Floats, y: Floats, weights: Floats | None) -> Self:
        """Those of all rows."""
        origin = np.r_[x.mean(axis=0), y.mean()]
        # So that a constant column is exactly 0, whatever the rounding of its mean.
        origin[:-1] = np.where(np.ptp(x, axis=0), origin[:-1], x[0])
        return cls(_sums(x, y, weights, np.arange(len(y)), origin), origin)

    def without(self, x: Floats, y: Floats, weights: Floats | None, rows: Ints) -> Self | None:
        """Those of the other rows; or None, if a column hardly varies among them."""
        rest = type(self)(self.sums - _sums(x, y, weights, rows, self.origin), self.origin)
        return rest if rest.are_precise(self) else None

    def are_precise(self, whole: Self) -> bool:
        """Whether each column is constant, or varies by far more than the rounding of `whole`."""
        squares = np.diag(whole.sums)[1:] / self.sums[0, 0]
        least = np.maximum(_LEAST_SPREAD * squares, (_LEAST_SD * self.origin) ** 2)
        return bool(((np.diag(self.covariances) >= least) | (squares == 0)).all())

    def have_twins(self) -> bool:
        """Whether two columns of x are perfectly correlated."""
        squares = self.covariances[:-1, :-1] ** 2
        variances = np.sqrt(np.diag(squares))
        return bool(np.triu(squares > _TWINS * np.outer(variances, variances), 1).any())

    @property
    def means(self) -> Floats:
        """Of the columns of x, and then of y."""
        return self.origin + self.sums[0, 1:] / self.sums[0, 0]

    @property
    def covariances(self) -> Floats:
        """Of the same, divided by the total weight as in glmnet."""
        shifts = self.sums[0, 1:] / self.sums[0, 0]
        return self.sums[1:, 1:] / self.sums[0, 0] - np.outer(shifts, shifts)

    def rows(self) -> Floats:
        """One row more than x and y have columns, with means of 0 and these covariances."""
        factor = pivoted_factor(self.covariances)[0]
        size = len(factor) + 1
        # A reflection takes the first axis to (1, ..., 1), and the others to centred directions.
        totals, root = factor.sum(axis=0), np.sqrt(size)
        rows = np.empty((size, size - 1), order="F")
        rows[0], rows[1:] = totals, root * factor - totals / (root - 1)
        return rows


def pivoted_factor(covariances: Floats, tolerance: float = -1) -> tuple[Floats, Ints]:
    """F with F'F = `covariances`, which may be singular; and the columns that span the others."""
    from scipy.linalg.lapack import dpstrf

    sd = np.sqrt(np.diag(covariances))
    scale = np.where(sd, sd, 1)
    upper, pivots, rank, _ = dpstrf(covariances / np.outer(scale, scale), tol=tolerance)
    upper[rank:] = 0
    return np.triu(upper)[:, np.argsort(pivots)] * sd, pivots[:rank] - 1


def _sums(x: Floats, y: Floats, weights: Floats | None, rows: Ints, origin: Floats) -> Floats:
    width = x.shape[1] + 2
    sums = np.zeros((width, width))
    for part in np.array_split(rows, 1 + len(rows) * width // _BLOCK_CELLS):
        block = np.empty((len(part), width))
        block[:, 0], block[:, -1] = 1, y[part] - origin[-1]
        np.subtract(x[part], origin[:-1], out=block[:, 1:-1])
        if weights is not None:
            block *= np.sqrt(weights[part, None])
        sums += block.T @ block
    return sums
