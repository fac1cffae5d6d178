"""The participants as the guards see them: on a tame scale, and with the covariates taken out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask

_SAMPLE = 1000  # rows that show a column's shape
_CELLS, _FEWEST_COLUMNS, _MOST_COLUMNS = 200_000, 24, 200  # of the profiles
_RARE = 4  # rows
_TAME = 4  # SDs
_MOST_CODES = 12  # values of a covariate that may be categories


def some_rows(n_rows: int, most: int = _SAMPLE) -> Ints:
    """Every row, or always the same `most` of them, at no regular step."""
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, most, replace=False))


def spread_over(items: Ints, most: int) -> Ints:
    """At most so many of the items, from the first to the last."""
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).astype(int)]


def quantiles(ordered: Floats, *shares: float) -> Floats:
    """Of sorted columns, which have their gaps last: a row for each share."""
    last = np.maximum(np.count_nonzero(ordered == ordered, axis=0) - 1, 0)
    return np.take_along_axis(ordered, np.rint(np.outer(shares, last)).astype(int), axis=0)


def centred(values: Floats) -> Floats:
    """Columns with mean 0, which is also what their gaps become."""
    gaps = np.isnan(values)
    if not gaps.any():
        return np.asarray(values - values.mean(axis=0))
    filled = np.where(gaps, 0, values)
    filled -= filled.sum(axis=0) / np.maximum(len(values) - gaps.sum(axis=0), 1)
    filled[gaps] = 0
    return filled


def squares(values: Floats) -> Floats:
    """Each column's sum of squares."""
    return np.asarray(np.einsum("i...,i...->...", values, values))


def size_of(values: Floats) -> Floats:
    """Each column's largest absolute value, to divide it by."""
    return np.asarray(np.fmax(np.fmax.reduce(np.abs(values), axis=0), np.finfo(float).tiny))


def tamed(values: Floats) -> Floats:
    """Columns in SDs, logged if positive and skewed, with outliers pulled in. Gaps stay."""
    sample = np.sort(values[some_rows(len(values))], axis=0)
    low, middle, high = ends = quantiles(sample, 0.1, 0.5, 0.9)
    least = np.fmin.reduce(values, axis=0)
    skewed = (least > 0) & (high - middle > 1.2 * (middle - low))
    z = np.array(values, order="F")
    z[:, skewed], ends[:, skewed] = np.log(z[:, skewed]), np.log(ends[:, skewed])
    z -= middle
    sd = np.where(high > low, (high - low) / 2.56, np.fmax.reduce(np.abs(z), axis=0) / 2)
    z /= np.where(sd > 0, sd, 1)
    return np.clip(z, -_TAME, _TAME, out=z)


def profiles(features: Floats) -> Floats:
    """Enough of the features, tamed, to tell who is alike."""
    most = int(np.clip(_CELLS // len(features), _FEWEST_COLUMNS, _MOST_COLUMNS))
    tried = spread_over(np.arange(features.shape[1]), 4 * most)
    sample = np.sort(features[np.ix_(some_rows(len(features), 200), tried)], axis=0)
    distinct = (np.diff(sample, axis=0) > 0).sum(axis=0)
    return tamed(features[:, spread_over(tried[distinct >= distinct.max() / 4], most)])


def level_means(values: Floats, codes: Ints) -> Floats:
    """A row for each code from 0, with the means of its rows."""
    counts = np.maximum(np.bincount(codes), 1)
    if values.shape[1] < len(values) / 20:
        sums: Floats = np.column_stack([np.bincount(codes, column) for column in values.T])
    else:
        sums = np.zeros((len(counts), values.shape[1]))
        np.add.at(sums, codes, values)
    return np.asarray(sums / counts[:, None])


@dataclass(frozen=True, eq=False)
class Adjustment:
    """The covariates in every form that they may take, before it is known which is right."""

    numeric: Floats
    categories: Sequence[Ints]

    @classmethod
    def of(cls, numeric: Floats, categories: Sequence[Ints]) -> Self:
        """A positive covariate comes with its log, and one of few values as categories."""
        forms, coded = [np.empty((len(numeric), 0))], list(categories)
        rows = some_rows(len(numeric))
        for column in numeric.T:
            distinct = len(np.unique(column[rows]))
            if 2 < distinct <= min(_MOST_CODES, len(rows) // 4):
                _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
                # A rare value gets no mean of its own, which would leave nothing of its rows.
                coded.append(np.where(counts[codes] < _RARE, counts.argmax(), codes))
                forms.append(column[:, None])
            elif distinct > 2 and np.fmin.reduce(column) > 0:
                forms += [column[:, None], np.log(column)[:, None]]
            else:
                forms.append(column[:, None])
        return cls(np.hstack(forms), coded)

    def take(self, rows: Ints | Mask) -> Self:
        """The same for some of the rows."""
        return type(self)(self.numeric[rows], [codes[rows] for codes in self.categories])

    def residuals(self, values: Floats) -> Floats:
        """What the covariates leave of each column, with 0 in the gaps."""
        left = self._within_categories(values)
        if 0 < self.numeric.shape[1] < len(values) / 2:
            terms = self._within_categories(self.numeric)
            terms /= size_of(centred(self.numeric))
            gram = terms.T @ terms + 1e-10 * np.eye(terms.shape[1])
            left -= terms @ (np.linalg.pinv(gram, 1e-10, True) @ (terms.T @ left))
        left[np.isnan(values)] = 0
        return left

    def _within_categories(self, values: Floats) -> Floats:
        left = centred(values)
        # Crossed categories need a second sweep.
        for codes in [*self.categories] * min(len(self.categories), 2):
            left -= level_means(left, codes)[codes]
        return left
