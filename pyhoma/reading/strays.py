"""Rows of a typed table that are no samples: totals, and annotations in no known layout."""

import re

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.errors import DataError
from pyhoma.reading.cells import meanings
from pyhoma.reading.controls import controls_in
from pyhoma.reading.grid import Part
from pyhoma.reading.summaries import summary_rows
from pyhoma.wording import listing

_LABEL = (
    r"(?i)(?:^|\W)(?:(?:sub)?totals?|sum|summe|mean|average|avg|median|st\.? ?dev|gesamt"
    r"|mittelwert|moyenne)(?:\W|$)|^(?:sd|sem?|cv|min(?:imum)?|max(?:imum)?|n|count)\W*$"
)
_EACH = 16  # columns looked at: so many at either end, and so many between
_CATEGORIES = 12


def summaries_in(table: pd.DataFrame) -> Mask:
    """The rows that hold sums, means or the like of other rows."""
    part = _some_columns(table)
    values, categories = _numbers(part), list[Ints]()
    labelled = np.zeros(len(table), dtype=bool)
    for j in range(min(6, part.shape[1])):
        column = part.iloc[:, j]
        if column.dtype.kind != "O" and column.iloc[:50].nunique() > _CATEGORIES:
            continue
        codes, levels = pd.factorize(column)
        if 1 < len(levels) <= min(_CATEGORIES, len(table) / 3):
            categories.append(codes)
        if column.dtype.kind == "O":
            fits = np.append(levels.astype(str).str.contains(_LABEL), False)
            counts = np.bincount(codes[codes >= 0], minlength=len(fits))
            # A label as common as the others is a category, such as average fitness.
            labelled |= (fits & ((counts == 1) | (counts < 0.15 * len(table))))[codes]
    return summary_rows(values, categories[:3], labelled)


def check_samples(part: Part) -> None:
    """Refuse what may be annotation: named unlike the samples, and with values unlike theirs."""
    first = pd.Series(part.columns[0][:2000])
    if first.dtype.kind != "O" or len(first) < 5:
        return
    forms = first.fillna("").astype(str).str.replace("[0-9]+", "0", regex=True)
    unlike = ~forms.duplicated(keep=False).to_numpy()
    if not part.transposed:
        unlike[1:] = False
    if not unlike.any():
        return
    table = _some_columns(pd.DataFrame(dict(enumerate(c[:2000] for c in part.columns))))
    unlike &= ~controls_in(table).rows
    numbered = forms.str.contains("0").to_numpy()
    stray = unlike & ~numbered & part.transposed & (numbered.mean() > 0.7)
    values = _numbers(table)
    leading = np.flatnonzero(unlike)[:20]
    for row in leading:
        others = np.delete(values, leading if unlike.mean() < 0.5 else row, axis=0)
        stray[row] |= _lies_apart(values[row], others)
    if not stray.any():
        return
    names = listing(first[stray].fillna("").tolist())
    if part.transposed:
        kept = first[~stray].tolist()
        raise DataError(
            f"{part.name}: the columns {names} may describe the features, as they are unlike the "
            f"samples. Set samples to the columns that are samples, such as '{kept[0]}:{kept[-1]}'."
        )
    raise DataError(
        f"{part.name}, row {part.rows[0]} ({names}) may describe the features, as it is unlike the "
        f"samples. Set first_row to {part.rows[1]} to skip it, or to {part.rows[0]} to keep it."
    )


def _lies_apart(row: Floats, others: Floats) -> bool:
    """Whether nearly every cell is far outside the others' range, or all hold one fraction."""
    low, high = (extreme.reduce(others, axis=0, initial=np.nan) for extreme in (np.fmin, np.fmax))
    judged = np.isfinite(row) & (low >= 0) & (high > low)
    far = ((row < low / 3) & (row != 0)) | (row > 3 * high)
    level = len(set(row[judged])) == 1 and row[judged][0] % 1 != 0
    return bool(judged.sum() >= 4 and (far[judged].mean() > 0.7 or level))


def _some_columns(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(table, copy=False).iloc[:, some_positions(table.shape[1])]


def some_positions(width: int) -> list[int]:
    """The columns by which a row is judged."""
    between = np.linspace(0, width - 1, _EACH).astype(int).tolist()
    return sorted({*range(min(width, _EACH)), *between, *range(max(0, width - _EACH), width)})


def _numbers(part: pd.DataFrame) -> Floats:
    """The columns of numbers. Text is parsed only if it starts with some."""
    numeric = [
        column.dtype.kind in "iuf"
        or (
            column.dtype.kind == "O"
            and sum(bool(re.match(r"-?[0-9]+\.?[0-9]*$", str(c))) for c in column.iloc[:20]) > 1
            and name != part.columns[0]
        )
        for name, column in part.items()
    ]
    if not any(numeric):
        return np.empty((len(part), 0))
    return meanings(part.loc[:, numeric]).values
