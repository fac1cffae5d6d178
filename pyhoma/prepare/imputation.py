"""Imputation by the conditional mean of a normal model with a few shrunken components.

Columns are clipped to their training range, straightened if skewed, and standardised, giving z.
Its covariance is that of probabilistic PCA (Tipping and Bishop 1999) plus a ridge, so the inverse
is proportional to I - BB', where B holds the weighted principal axes. With zeros in a row's missing
cells m, their conditional mean is (I - B_m B_m')^-1 B_m B'z.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.errors import DataError
from pyhoma.prepare.transform import standardise

MAX_AXES = 64
RIDGE = 0.5  # times sqrt(columns / rows), the scale of the noise in the eigenvalues
SKEWED = 0.5  # the skewness above which a column is straightened
_BATCH_CELLS = 500_000


@dataclass(frozen=True, eq=False)
class ConditionalMean:
    """A learnt imputer. It holds summaries of columns, and no participant's row."""

    low: Floats  # the training range
    high: Floats
    bend: Floats  # x - low becomes log(1 + bend * (x - low)), or stays if bend is 0
    mean: Floats  # of the straightened columns
    sd: Floats
    axes: Floats  # B, columns x axes

    @classmethod
    def learn(cls, values: Floats) -> Self:
        """Learn from training rows with NaN where missing. Every column needs a value."""
        missing = np.isnan(values)
        if (empty := missing.all(axis=0)).any():
            raise DataError(
                f"Column {empty.argmax() + 1} has no value to learn from. Leave it out."
            )
        low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
        bend = _bend(values - low, missing)
        z, mean, sd = standardise(_straighten(values - low, bend), in_place=True)
        np.copyto(z, 0, where=missing)
        axes = _weighted_axes(z)
        if missing.any():
            # Zeros in the gaps weaken the correlations, so estimate again with the gaps filled.
            for rows in _batches(missing):
                z[rows] = _complete(z[rows], missing[rows], axes)
            axes = _weighted_axes(z)
        return cls(low, high, bend, mean, sd, axes)

    def fill(self, values: Floats) -> None:
        """Fill every NaN in place, within the training range, from its own row alone."""
        missing = np.isnan(values)
        for rows in _batches(missing):
            gaps, block = missing[rows], np.ascontiguousarray(values[rows])
            z = _straighten(np.clip(block, self.low, self.high) - self.low, self.bend)
            z = _complete(np.where(gaps, 0, (z - self.mean) / self.sd), gaps, self.axes)
            block[gaps] = self._in_own_units(z[gaps], np.nonzero(gaps)[1])
            values[rows] = block

    def _in_own_units(self, z: Floats, columns: Ints) -> Floats:
        low, bend = self.low[columns], self.bend[columns]
        above = self.mean[columns] + self.sd[columns] * z
        bent = bend > 0
        above[bent] = np.expm1(above[bent]) / bend[bent]
        return np.clip(low + above, low, self.high[columns])

    def check(self) -> None:
        """Refuse stored numbers that no training rows could have given."""
        if ((self.low > self.high) | (self.bend < 0) | (self.sd <= 0)).any():
            raise DataError("The imputer needs low <= high, bend >= 0 and sd > 0 in every column.")
        if (np.linalg.svd(self.axes, compute_uv=False) >= 1).any():
            raise DataError("The imputer's axes describe no covariance matrix.")


def _bend(above: Floats, missing: Mask) -> Floats:
    """One over the mean height above the minimum for a skewed column, else 0. Uses up `above`.

    Unlike a plain log, this takes zeros and negative values, and does not depend on the units.
    """
    z, mean, _ = standardise(above, in_place=True)
    np.copyto(z, 0, where=missing)
    skewed = np.einsum("ij,ij,ij->j", z, z, z) > SKEWED * (len(z) - missing.sum(axis=0))
    return np.divide(1, mean, out=np.zeros_like(mean), where=skewed)


def _straighten(above: Floats, bend: Floats) -> Floats:
    bent = bend > 0
    above *= np.where(bent, bend, 1)
    return np.log1p(above, out=above, where=bent)


def _weighted_axes(z: Floats) -> Floats:
    """B, from the smaller of the two cross-product matrices."""
    n_rows, n_columns = z.shape
    wide = n_columns > n_rows
    variances, vectors = np.linalg.eigh((z @ z.T if wide else z.T @ z) / n_rows)
    variances = np.maximum(variances[::-1], 1e-12)
    # At most half as many axes as rows, so that they cannot span the participants.
    n_axes = min(MAX_AXES, n_columns - 1, n_rows // 2)
    kept, vectors = variances[:n_axes], vectors[:, ::-1][:, :n_axes]
    if wide:
        vectors = z.T @ vectors / np.sqrt(n_rows * kept)
    # The weights fall to zero at the cut, so a tie there cannot make the result arbitrary.
    ridge = RIDGE * np.sqrt(n_columns / n_rows)
    return np.ascontiguousarray(vectors * np.sqrt((kept - variances[n_axes]) / (kept + ridge)))


def _batches(missing: Mask) -> list[Ints]:
    """The incomplete rows, in small batches that miss equally many cells."""
    counts = missing.sum(axis=1)
    batches = []
    for count in np.unique(counts[counts > 0]):
        rows = np.flatnonzero(counts == count)
        size = max(_BATCH_CELLS // (missing.shape[1] + count * MAX_AXES), 1)
        batches += [rows[start : start + size] for start in range(0, len(rows), size)]
    return batches


def _complete(z: Floats, missing: Mask, axes: Floats) -> Floats:
    """Put the conditional means in place of the zeros in one batch's missing cells."""
    b = axes[np.nonzero(missing)[1].reshape(len(z), -1)]
    n_missing, n_axes = b.shape[1:]
    # A product per row, so that not even rounding depends on the other rows.
    scores = axes.T @ np.ascontiguousarray(z)[:, :, None]
    if n_missing <= n_axes:
        means = np.linalg.solve(np.eye(n_missing) - b @ b.mT, b @ scores)
    else:  # the same by the push-through identity, with a smaller system
        means = b @ np.linalg.solve(np.eye(n_axes) - b.mT @ b, scores)
    z[missing] = means.ravel()
    return z
