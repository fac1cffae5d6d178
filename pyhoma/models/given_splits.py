"""The estimators' `cv`, in scikit-learn's forms: as masks of splits, or as glmnet's folds."""

import numbers
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, check_cv

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.errors import DataError
from pyhoma.limits import MAX_SPLIT_CELLS, MAX_SPLITS, check_limit
from pyhoma.resampling import check_one_per_row, group_codes


def split_masks(cv: Any, x: Floats, y: Floats, groups: Any) -> tuple[Mask, Mask | None]:
    """The calibration rows, and the validation rows unless they are simply all the others."""
    if _is_matrix(cv):
        calibration, validation = _from_matrix(np.asarray(cv), len(x)), None
    else:
        pairs = cv if isinstance(cv, list | tuple) else _of_splitter(cv, x, y, groups)
        calibration, validation = _from_pairs(pairs, len(x))
    held_out = ~calibration if validation is None else validation
    _refuse(np.count_nonzero(calibration, axis=1) < 2, "has fewer than 2 rows to calibrate on")
    _refuse(~held_out.any(axis=1), "has no row to validate on")
    if groups is not None:
        _check_groups(calibration, held_out, group_codes(groups))
    return calibration, validation


def given_folds(cv: Any, x: Floats, y: Floats, groups: Ints | None) -> Ints:
    """Runs x rows of fold numbers from 1."""
    if hasattr(cv, "split"):
        folds = _in_runs(*_from_pairs(_of_splitter(cv, x, y, groups), len(y)))
    elif not isinstance(cv, Iterable):
        raise DataError(
            f"cv takes fold numbers or a splitter; got {cv!r}. For a count of folds, set n_folds."
        )
    elif (items := list(cv)) and all(isinstance(one, tuple) and len(one) == 2 for one in items):
        folds = _in_runs(*_from_pairs(items, len(y)))
    else:
        folds = _from_numbers(items, len(y))
    if groups is not None:
        check_one_per_row(groups, len(y))
        if (folds != folds[:, np.unique(groups, return_index=True)[1][groups]]).any():
            raise DataError("cv puts one group in different folds. Use GroupKFold, or no cv.")
    return folds


def _in_runs(calibration: Mask, validation: Mask | None) -> Ints:
    """A run ends when every row has been held out once."""
    runs, run = [], np.zeros(calibration.shape[1], dtype=np.intp)
    for held in ~calibration:
        if run[held].any():
            break
        run[held] = run.max() + 1
        if run.all():
            runs.append(run)
            run = np.zeros_like(run)
    if validation is not None or run.any() or not runs:
        raise DataError(
            "cv must hold each row out once per run and train on all the others, as KFold, "
            "GroupKFold and RepeatedStratifiedKFold do."
        )
    return np.array(runs)


def _from_numbers(items: list[Any], n_rows: int) -> Ints:
    try:
        folds = np.array(items, dtype=float, ndmin=2)
    except (TypeError, ValueError):
        raise DataError(f"cv must hold {n_rows} fold numbers per run, and only numbers.") from None
    if folds.shape[1:] != (n_rows,):
        raise DataError(f"cv has the shape {folds.shape}; it must be runs x {n_rows} rows.")
    if not (np.isfinite(folds).all() and folds.min() >= 0 and not (folds % 1).any()):
        raise DataError("cv must give every row a whole fold number, 0 or more.")
    return np.array([np.unique(run, return_inverse=True)[1] + 1 for run in folds])


def _of_splitter(cv: Any, x: Floats, y: Floats, groups: Any) -> Iterator[Any]:
    by_group = groups is not None and isinstance(cv, numbers.Integral)
    try:
        yield from (GroupKFold(cv) if by_group else check_cv(cv)).split(x, y, groups)
    except ValueError as error:
        raise DataError(f"cv: {error}") from None
    except TypeError:
        raise DataError(
            "cv: give a splitter, a count, pairs (train, test) or a matrix of splits x rows. "
            "For a fold number per row, use PredefinedSplit."
        ) from None


def _check_groups(calibration: Mask, validation: Mask, groups: Ints) -> None:
    check_one_per_row(groups, calibration.shape[1])
    order = groups.argsort()
    starts = np.unique(groups[order], return_index=True)[1]
    sides = calibration, validation
    fitted, held_out = (np.logical_or.reduceat(side[:, order], starts, axis=1) for side in sides)
    _refuse((fitted & held_out).any(axis=1), "parts a group. Use GroupShuffleSplit, or no cv")


def _from_matrix(cv: Any, n_rows: int) -> Mask:
    mask = cv.astype(bool, copy=False)
    if not len(cv) or cv.shape[1] != n_rows or (mask is not cv and (cv != mask).any()):
        raise DataError(
            f"cv as a matrix needs a row per split and {n_rows} columns, with 1 or True to "
            f"calibrate and 0 or False to validate; got one of shape {cv.shape}."
        )
    return mask


def _is_matrix(cv: Any) -> bool:
    if isinstance(cv, list | tuple):
        return bool(cv) and all(
            isinstance(row, list | np.ndarray)
            and len(row) == len(cv[0]) > 2
            and np.isscalar(row[0])
            for row in cv
        )
    return np.ndim(cv) == 2 and np.asarray(cv).dtype != object


def _from_pairs(pairs: Iterable[Any], n_rows: int) -> tuple[Mask, Mask | None]:
    roles, sizes, most = [], [], min(MAX_SPLITS, MAX_SPLIT_CELLS // n_rows)
    for number, pair in enumerate(pairs, 1):
        check_limit("Splits in cv", number, most, "Give fewer.")
        role = np.zeros(n_rows, dtype=np.int8)
        try:
            train, test = (_positions(rows, n_rows) for rows in pair)
            role[train], role[test] = 1, 2
        except (IndexError, TypeError, ValueError):
            raise DataError(
                f"cv: split {number} is not a pair (train, test) of positions below {n_rows}."
            ) from None
        roles.append(role)
        sizes.append(len(train) + len(test))
    if not roles:
        raise DataError("cv holds no split.")
    table = np.array(roles)
    complete = table.all()
    used = n_rows if complete else np.count_nonzero(table, axis=1)
    _refuse(np.not_equal(sizes, used), "takes a row twice, or on both sides")
    return table == 1, None if complete else table == 2


def _positions(rows: Any, n_rows: int) -> Any:
    rows = np.asarray(rows)
    return np.arange(n_rows)[rows] if rows.dtype == bool else rows


def _refuse(faulty: Any, fault: str) -> None:
    if faulty.any():
        raise DataError(f"cv: split {faulty.argmax() + 1} {fault}.")
