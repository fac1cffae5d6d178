"""A user's own folds, as fold numbers or a scikit-learn splitter, in the form that glmnet takes."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.errors import DataError
from pyhoma.resampling import check_one_per_row


def given_folds(cv: Any, x: Floats, y: Floats, groups: Ints | None) -> Ints:
    """Runs x rows of fold numbers from 1."""
    if hasattr(cv, "split"):
        folds = _from_splits(cv.split(x, y, groups), len(y))
    elif isinstance(cv, Iterable):
        items = list(cv)
        is_splits = items and all(isinstance(item, tuple) and len(item) == 2 for item in items)
        folds = _from_splits(items, len(y)) if is_splits else _from_numbers(items, len(y))
    else:
        raise DataError(
            f"cv takes fold numbers or a splitter; got {cv!r}. For a count of folds, set n_folds."
        )
    if groups is not None:
        _check_groups(folds, groups)
    return folds


def _from_numbers(items: list[Any], n_rows: int) -> Ints:
    try:
        numbers = np.array(items, dtype=float, ndmin=2)
    except (TypeError, ValueError):
        raise DataError(f"cv must hold {n_rows} fold numbers per run, and only numbers.") from None
    if numbers.shape[1:] != (n_rows,):
        raise DataError(f"cv has the shape {numbers.shape}; it must be runs x {n_rows} rows.")
    if not (np.isfinite(numbers).all() and numbers.min() >= 0 and not (numbers % 1).any()):
        raise DataError("cv must give every row a whole fold number, 0 or more.")
    return np.array([np.unique(run, return_inverse=True)[1] + 1 for run in numbers])


def _from_splits(splits: Iterable[tuple[Ints, Ints]], n_rows: int) -> Ints:
    """A run ends when every row has been held out once."""
    fault = DataError(
        "cv must hold each row out once per run and train on all the others, as KFold, "
        "GroupKFold and RepeatedStratifiedKFold do."
    )
    runs, run = [], np.zeros(n_rows, dtype=np.intp)
    for train, test in splits:
        if run[test].any() or not np.array_equal(np.sort(np.r_[train, test]), np.arange(n_rows)):
            raise fault
        run[test] = run.max() + 1
        if run.all():
            runs.append(run)
            run = np.zeros_like(run)
    if run.any() or not runs:
        raise fault
    return np.array(runs)


def _check_groups(folds: Ints, groups: Ints) -> None:
    check_one_per_row(groups, folds.shape[1])
    first_rows = np.unique(groups, return_index=True)[1]
    if (folds != folds[:, first_rows[groups]]).any():
        raise DataError("cv puts rows of one group in different folds. Use GroupKFold, or no cv.")
