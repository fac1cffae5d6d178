"""Splits as data, drawn from R's random stream so that a line of R repeats each of them.

`groups` holds a code per row, numbered from 0 in order of first appearance (`group_codes`).
"""

import math
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.arrays import Ints, Mask
from pyhoma.errors import DataError
from pyhoma.limits import MAX_SPLIT_CELLS, check_limit
from pyhoma.rng import RRandom


def group_codes(labels: Any) -> Ints:
    """Number the groups as `match(labels, unique(labels)) - 1` does."""
    if getattr(labels, "ndim", 1) != 1:
        raise DataError(f"groups has the shape {labels.shape}. Give one label per row.")
    codes, _ = pd.factorize(pd.Series(labels))
    if (codes < 0).any():
        row = np.argmax(codes < 0) + 1
        raise DataError(f"groups has no value in row {row}. Give every row a group.")
    return codes


def check_one_per_row(groups: Ints | None, n_rows: int) -> None:
    """Refuse groups of another length than the table."""
    if groups is not None and len(groups) != n_rows:
        raise DataError(f"groups has {len(groups)} values for {n_rows} rows. Give one per row.")


def monte_carlo_splits(
    rng: RRandom, n_rows: int, n_splits: int, fraction: float, groups: Ints | None = None
) -> Mask:
    """Splits x rows, true for calibration rows: `sample(n, floor(n * fraction))` per split.

    The first draw is discarded, as mvpa discards it. With `groups`, whole groups are drawn.
    """
    n_units = _count_units(n_rows, groups, n_splits)
    size = math.floor(n_units * fraction)
    if not 2 <= size < n_units:
        raise DataError(
            f"calibration_fraction={fraction} calibrates on {size} of {n_units} {_unit(groups)}. "
            "A split needs at least 2 to calibrate on and 1 to validate on."
        )
    splits = rng.subsets(1 + n_splits, n_units, size)[1:]
    return splits if groups is None else splits[:, groups]


def glmnet_folds(rng: RRandom, n_rows: int, n_folds: int, n_runs: int) -> Ints:
    """Runs x rows of fold numbers from 1: `sample(rep(1:K, length = n))`, as cv.glmnet draws."""
    _check_folds(n_folds, _count_units(n_rows, None, n_runs), None)
    return (rng.samples(n_runs, n_rows) - 1) % n_folds + 1


def stratified_folds(
    rng: RRandom, strata: Any, n_folds: int, n_runs: int, groups: Ints | None = None
) -> Ints:
    """Runs x rows of fold numbers from 1, balanced in `strata`, with no group parted.

    The units (rows or groups) are shuffled, sorted by their mean of `strata` (a 0/1 class or a
    binned outcome) and then by falling size, and dealt out to the folds in turn.
    """
    n_units = _count_units(len(strata), groups, n_runs)
    _check_folds(n_folds, n_units, groups)
    units = np.arange(n_units) if groups is None else groups
    sizes = np.bincount(units)
    means = np.bincount(units, weights=strata) / sizes
    shuffled = rng.samples(n_runs, n_units) - 1
    dealt = np.take_along_axis(shuffled, np.lexsort((-sizes[shuffled], means[shuffled])), axis=1)
    folds = np.empty_like(dealt)
    np.put_along_axis(folds, dealt, np.arange(n_units) % n_folds + 1, axis=1)
    return folds[:, units]


def stratified_share(rng: RRandom, strata: Any, share: float, groups: Ints | None = None) -> Mask:
    """That share of the units, evenly spaced in the order in which folds would be dealt."""
    place = stratified_folds(rng, strata, _count_units(len(strata), groups, 1), 1, groups)[0]
    return np.floor(place * share + 0.5) > np.floor((place - 1) * share + 0.5)


def bootstrap_counts(rng: RRandom, n_rows: int, n_draws: int, groups: Ints | None = None) -> Ints:
    """Draws x rows: how often `sample(n, replace = TRUE)` takes each row, or its group."""
    n_units = _count_units(n_rows, groups, n_draws)
    drawn = rng.samples(n_draws, n_units, replace=True) - 1
    counts = np.array([np.bincount(draw, minlength=n_units) for draw in drawn], dtype=np.intp)
    counts = counts.reshape(n_draws, n_units)
    return counts if groups is None else counts[:, groups]


def _count_units(n_rows: int, groups: Ints | None, n_draws: int) -> int:
    check_limit("Splits times rows", n_draws * n_rows, MAX_SPLIT_CELLS, "Ask for fewer splits.")
    check_one_per_row(groups, n_rows)
    return n_rows if groups is None else int(groups.max()) + 1


def _check_folds(n_folds: int, n_units: int, groups: Ints | None) -> None:
    if n_folds > n_units:
        raise DataError(
            f"{n_folds} folds need as many {_unit(groups)}, and there are {n_units}. "
            "Ask for fewer folds."
        )


def _unit(groups: Ints | None) -> str:
    return "rows" if groups is None else "groups"
