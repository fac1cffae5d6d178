"""One saved table against a rerun in Python and against R's, column by column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyhoma.crosscheck.sheets import Sheet, as_numbers

RERUN_TOLERANCE = 1e-9  # the same code, perhaps with another machine's rounding
_ROUNDING_NOISE = 1e-12


@dataclass(frozen=True)
class Quantity:
    """A column of results. Labels differ by 0 or by infinity."""

    table: str
    column: str
    n_values: int
    is_label: bool
    from_rerun: float | None  # the largest difference; None if the folder has no such table
    n_in_r: int = 0
    from_r: float | None = None  # None if R does not redo it
    from_old_release: bool = False  # and unchanged since, by its file's checksum


def compare(
    name: str, saved: Sheet | None, rerun: pd.DataFrame, in_r: Sequence[Sheet], *, edited: bool
) -> Iterator[Quantity]:
    """Each column of `rerun`. R's tables may hold any of the rows and columns.

    R is compared with `saved`, or with the rerun if nothing was saved or its shape has changed.
    In a file that is known to be `edited`, even the smallest values must keep their digits.
    """
    again = Sheet.of(rerun)
    pairs = zip(again.columns, rerun.dtypes, strict=True)
    labels = [column for column, dtype in pairs if not pd.api.types.is_numeric_dtype(dtype)]
    placed = [(part, _rows_of(part, again, labels)) for part in in_r]
    for column, expected in again.columns.items():
        is_label = column in labels
        found = expected if saved is None else saved.columns.get(column, [])
        from_rerun = None if saved is None else _difference(found, expected, is_label, edited)
        found = found if len(found) == len(expected) else expected
        count, differences = 0, []
        for part, rows in placed:
            if column in part.columns:
                ours = [found[row] for row in rows or ()]
                differences.append(_difference(ours, part.columns[column], is_label))
                count += part.n_rows
        from_r = max(differences, default=None)
        yield Quantity(name, column, len(expected), is_label, from_rerun, count, from_r)


def largest_difference(ours: ArrayLike, theirs: ArrayLike) -> float:
    """The largest difference: relative for values above 1 and absolute below.

    Where all of R's values are small, it is relative to the largest of them, so that small units
    hide nothing. Another shape, or a value that is missing on one side only, is infinitely far.
    """
    a, b = (np.atleast_1d(np.squeeze(np.asarray(v, dtype=float))) for v in (ours, theirs))
    if a.shape != b.shape:
        return np.inf
    finite = np.isfinite(a) & np.isfinite(b)
    if not np.array_equal(a[~finite], b[~finite], equal_nan=True):
        return np.inf
    a, b = a[finite], b[finite]
    largest = np.abs(b).max(initial=0)
    floor = largest if _ROUNDING_NOISE < largest < 1 else 1
    return float((np.abs(a - b) / np.maximum(np.abs(b), floor)).max(initial=0))


def _rows_of(part: Sheet, whole: Sheet, labels: list[str]) -> list[int] | None:
    """Where each of R's rows is in the whole table, or None if one of them is not there."""
    shared = [name for name in labels if name in part.columns]
    position = {key: row for row, key in enumerate(whole.keys(shared))}
    keys = part.keys(shared)
    return [position[key] for key in keys] if all(key in position for key in keys) else None


def _difference(
    ours: list[str], theirs: list[str], is_label: bool, relative: bool = False
) -> float:
    if is_label or len(ours) != len(theirs):
        return 0.0 if ours == theirs else np.inf
    try:
        a, b = as_numbers(ours), as_numbers(theirs)
    except ValueError:
        return np.inf
    units = np.where(relative & np.isfinite(b) & (b != 0), np.abs(b), 1)
    return largest_difference(a / units, b / units)
