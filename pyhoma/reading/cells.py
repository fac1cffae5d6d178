"""A table's columns as numbers or as labels. Nothing else turns cells into numbers."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pyhoma.arrays import Floats, Mask
from pyhoma.errors import DataError
from pyhoma.reading.columns import Names, column_of, fold
from pyhoma.reading.origin import locate
from pyhoma.reading.spellings import MISSING, NUMBER, Cells

_BATCH_CELLS = 400_000


@dataclass(frozen=True, eq=False)
class Measurements:
    """Columns as numbers. The arrays are rows x columns, in column order, and the caller's own."""

    names: tuple[str, ...]
    values: Floats  # NaN where missing or below a limit
    below: Mask | None  # None if no cell is below a limit
    limits: Floats | None  # as in '<0.05', and NaN elsewhere; None if no cell states one


def measurements(table: pd.DataFrame, names: Iterable[str]) -> Measurements:
    """The columns with these exact names. Other text, or an infinite value, is an error."""
    names = tuple(map(str, names))
    shape = (len(table), len(names))
    values, below, limits = np.empty(shape, order="F"), None, None
    for columns, cells in scan(table, names):
        if (wrong := cells.other | np.isinf(cells.values)).any():
            column, row = divmod(int(wrong.T.argmax()), len(table))
            raise _not_a_number(table, names[columns][column], row, int(wrong[:, column].sum()))
        values[:, columns] = cells.values
        if cells.below.any():
            below = np.zeros(shape, dtype=bool, order="F") if below is None else below
            below[:, columns] = cells.below
            if not np.isnan(cells.limits).all():
                limits = np.full(shape, np.nan, order="F") if limits is None else limits
                limits[:, columns] = cells.limits
    return Measurements(names, values, below, limits)


def exact_values(table: pd.DataFrame, column: str) -> Floats:
    """A column that must be known exactly, where it is known at all."""
    cells = measurements(table, [column])
    if cells.below is not None:
        raise DataError(
            f"{locate(table, column, int(cells.below.argmax()))}: the value is below a detection "
            "limit, which only a feature or covariate may be. Give it a number, or leave it empty."
        )
    return cells.values[:, 0]


def refuse_cells(
    table: pd.DataFrame, column: str, values: Floats, wrong: Mask, rule: str, remedy: str
) -> None:
    """An error that names the first of a column's `values` to break the rule, if any does."""
    if wrong.any():
        row, more = int(wrong.argmax()), f" and {wrong.sum() - 1:,} more" if wrong.sum() > 1 else ""
        place = locate(table, column, row)
        raise DataError(f"{place}: {rule}; got {values[row]:g}{more}. {remedy}")


def scan(table: pd.DataFrame, names: Iterable[str]) -> Iterator[tuple[slice, Cells]]:
    """The meaning of every cell, text included, for a slice of `names` at a time."""
    positions = Names.of(table).positions(names)
    for columns in batches(len(table), len(positions)):
        yield columns, meanings(table.iloc[:, positions[columns]])


def batches(height: int, width: int) -> list[slice]:
    """Columns a few at a time: few calls for a wide table, and no second copy of a long one."""
    step = max(1, _BATCH_CELLS // max(1, height))
    return [slice(start, start + step) for start in range(0, width, step)]


def labels(table: pd.DataFrame, name: str) -> pd.Series:
    """A column as a categorical of text, with missing spellings as missing and spaces trimmed.

    The levels are those that occur: in a categorical's own order, or else numbers by size and then
    text by code point. Whole numbers have no decimals, so 1 and 1.0 are one level.
    """
    column = column_of(table, name)
    declared = isinstance(column.dtype, pd.CategoricalDtype)
    codes, distinct = pd.factorize(column, sort=declared)
    texts = [label_of(value) for value in distinct]
    levels = [text for text in dict.fromkeys(texts) if text.lower() not in MISSING]
    if not declared:
        levels.sort(key=lambda t: (float(t) if re.fullmatch(NUMBER, t) else np.inf, t))
        _check_spelling(table, name, levels)
    position = {level: number for number, level in enumerate(levels)}
    recoded = np.array([*(position.get(text, -1) for text in texts), -1])[codes]
    return pd.Series(pd.Categorical.from_codes(recoded, levels), index=table.index, name=name)


def has_labels(table: pd.DataFrame, name: str, count: int) -> bool:
    """Whether a column has that many `labels` or more. Measurements are spared becoming text."""
    column = column_of(table, name)
    found = column if column.dtype.kind in "iuf" else labels(table, name)
    return bool(found.nunique() >= count)


def label_of(value: Any) -> str:
    """A value as a label."""
    whole = isinstance(value, float | np.floating) and value.is_integer() and -1e16 < value < 1e16
    return unicodedata.normalize("NFC", str(int(value) if whole else value).strip())


def meanings(part: pd.DataFrame) -> Cells:
    """The meaning of every cell of a few columns, as rows x columns arrays."""
    numeric = np.array([dtype.kind in "biuf" for dtype in part.dtypes])
    below, other = (np.zeros(part.shape, dtype=bool, order="F") for _ in range(2))
    if numeric.all():
        return Cells(_floats(part), below, np.broadcast_to(np.nan, part.shape), other)
    values, limits = (np.full(part.shape, np.nan, order="F") for _ in range(2))
    values[:, numeric] = _floats(part.iloc[:, numeric])
    text = Cells.parse(pa.concat_arrays([_text(c) for _, c in part.iloc[:, ~numeric].items()]))
    cells = Cells(values, below, limits, other)
    for field, flat in vars(text).items():
        getattr(cells, field)[:, ~numeric] = flat.reshape((~numeric).sum(), len(part)).T
    return cells


def containing(column: Any, pattern: str) -> Mask:
    """The cells of an array of text in which a pattern occurs, in any case."""
    text = column if isinstance(column.dtype, pd.StringDtype) else pd.array(column, dtype="string")
    found = pc.match_substring_regex(pa.array(text), pattern, ignore_case=True)
    return np.array(found.fill_null(False), dtype=bool)


def _floats(part: pd.DataFrame) -> Floats:
    return part.astype(float).to_numpy()


def _text(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.StringDtype):
        return pa.chunked_array(pa.array(column)).cast(pa.large_string()).combine_chunks()
    # A float's text gives the same float back.
    cells = (str(int(c) if isinstance(c, bool | np.bool_) else c) for c in column.tolist())
    return pa.array(list(cells), pa.large_string(), mask=column.isna().to_numpy())


def _not_a_number(table: pd.DataFrame, name: str, row: int, count: int) -> DataError:
    text = str(column_of(table, name).iloc[row])
    remedy = "Correct it, declare it in missing_codes or below_codes, or leave the column out."
    if re.fullmatch(r"[\s<+-]*[0-9][0-9.]*,[0-9]+\s*", text):
        remedy = "Its comma can mark decimals or thousands. Read the file with decimal ',' or '.'."
    more = f", nor are {count - 1:,} more in this column" if count > 1 else ""
    return DataError(f"{locate(table, name, row)}: {text!r} is not a finite number{more}. {remedy}")


def _check_spelling(table: pd.DataFrame, name: str, levels: list[str]) -> None:
    first: dict[str, str] = {}
    for level in levels:
        if (other := first.setdefault(fold(level).rstrip("."), level)) != level:
            raise DataError(
                f"{locate(table, name)}: the labels {other!r} and {level!r} "
                "differ only in case, spacing or a full stop. Spell them alike, as with recode, or "
                "rename one if they are two groups."
            )
