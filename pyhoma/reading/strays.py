"""Rows of a typed table that are no samples: totals, and annotations in no known layout."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.errors import DataError
from pyhoma.reading.cells import containing, meanings
from pyhoma.reading.controls import controls_in
from pyhoma.reading.grid import Part, key_of
from pyhoma.reading.spellings import NUMBER
from pyhoma.reading.summaries import summary_rows
from pyhoma.wording import listing

_LABEL = (
    r"(?:^|\W)(?:(?:sub)?totals?|sum|summe|mean|average|avg|median|st\.? ?dev|gesamt"
    r"|mittelwert|moyenne)(?:\W|$)|^(?:sd|sem?|cv|min(?:imum)?|max(?:imum)?|n|count)\W*$"
)
_EACH = 16  # columns looked at: so many at either end, and so many between
_CATEGORIES = 12
_MASS = re.compile(r"(?:row|average|med|precursor)?mz(?:med)?|calcmw")
_TIME = re.compile(r"(?:row|average|med)?(?:rt|retentiontime)(?:med|min|s)?|.+retentiontime")


def summaries_in(table: pd.DataFrame) -> Mask:
    """The rows that hold sums, means or the like of other rows."""
    some = pd.DataFrame(table, copy=False).iloc[:, _positions(table.shape[1])]
    return summaries_among([column.values for _, column in some.items()])


def summaries_among(columns: Sequence[Any]) -> Mask:
    """The same, of a table's columns as arrays."""
    height, categories = len(columns[0]), list[Ints]()
    labelled = np.zeros(height, dtype=bool)
    for column in columns[:6]:
        if len(set(column[:50].tolist())) <= _CATEGORIES:
            codes, levels = pd.factorize(pd.Series(column, dtype=column.dtype, copy=False))
            if 1 < len(levels) <= min(_CATEGORIES, height / 3):
                categories.append(codes)
        if column.dtype.kind == "O" and (fits := containing(column, _LABEL)).any():
            found = pd.Series(column[fits], dtype=object)
            # A label as common as the others is a category, such as average fitness.
            labelled[fits] |= found.map(found.value_counts()).to_numpy() < max(2, 0.15 * height)
    return summary_rows(_numbers(columns), categories[:3], labelled)


def check_samples(part: Part) -> None:
    """Refuse what may be annotation: named unlike the samples, and with values unlike theirs."""
    if part.columns[0].dtype.kind != "O" or len(part.rows) < 5:
        return
    ends = [re.sub("[0-9]+", "0", str(part.columns[0][row])) for row in (0, 1, -2, -1)]
    if ends[0] == ends[1] and ends[2] == ends[3] and not part.transposed:
        return
    height = len(part.rows)
    part = part.take(np.r_[:1000, height - 1000 : height]) if height > 2000 else part
    first = pd.Series(part.columns[0])
    columns = [part.columns[j] for j in _positions(len(part.columns))]
    values = _numbers(columns)
    texts = {j: column for j, column in enumerate(columns) if column.dtype.kind == "O"}
    controls = controls_in(pd.DataFrame(texts)).rows
    if part.transposed:
        _check_one_quantity(part.name, first[~controls].fillna("").astype(str), values[~controls])
    forms = first.fillna("").astype(str).str.replace("[0-9]+", "0", regex=True)
    unlike = ~forms.duplicated(keep=False).to_numpy() & ~controls
    numbered = forms.str.contains("0").to_numpy()
    wordy = unlike & ~numbered & (numbered.mean() > 0.7)
    above = max(1, int(wordy.argmin()))  # the rows before the first sample, if any of them is stray
    if not part.transposed:
        unlike[above:-1] = False
    stray = wordy & part.transposed
    leading = np.flatnonzero(unlike)[:20]
    for row in leading:
        others = np.delete(values, leading if unlike.mean() < 0.5 else row, axis=0)
        stray[row] |= _lies_apart(values[row], others, wordy=wordy[row])
    if not stray.any():
        return
    names = listing(first[stray].fillna("").tolist())
    if part.transposed:
        kept = first[~stray].tolist()
        raise DataError(
            f"{part.name}: the columns {names} may describe the features, as they are unlike the "
            f"samples. Set samples to the columns that are samples, such as '{kept[0]}:{kept[-1]}'."
        )
    if not stray[:above].any():
        raise DataError(
            f"{part.name}, row {part.rows[-1]} ({names}) may describe the features, as it is "
            "unlike the samples. Delete it, or set layout to 'general' to keep it."
        )
    raise DataError(
        f"{part.name}, row {part.rows[stray][0]} ({names}) may describe the features, as it is "
        f"unlike the samples. Set first_row to {part.rows[above]} to skip it, or to "
        f"{part.rows[0]} to keep it."
    )


def check_not_turned(part: Part) -> None:
    """Refuse a list of peaks, with a column for each sample, that was read as a row for each."""
    if part.transposed or part.key is not None or len(part.names) < 10:
        return
    names = part.names[:40]
    mass, time = ([n for n in names if form.fullmatch(key_of(n))] for form in (_MASS, _TIME))
    if mass and time:
        raise DataError(
            f"{part.name} seems to have a row for each feature, with its {mass[0]!r} and "
            f"{time[0]!r}. Set samples_in to 'columns', or layout to 'general' to read it as it is."
        )


def _check_one_quantity(file: str, names: pd.Series, values: Floats) -> None:
    """Refuse a column for each sample and quantity, such as 'S1 Area' and 'S1 RT'."""
    sizes = pd.DataFrame(np.abs(values)).median(axis=1).set_axis(names.index)
    for pattern, form in ((r"([ _:.][A-Za-z][A-Za-z ]+)$", "*{}"), (r"^([A-Za-z .]+[:_])", "{}*")):
        groups = sizes.groupby(names.str.extract(pattern, expand=False)).agg(["median", "size"])
        groups = groups[(groups["size"] > 2) & (groups["median"] > 0)]
        levels = groups["median"]
        if (
            len(groups) > 1
            and groups["size"].duplicated().any()
            and levels.max() > 30 * levels.min()
        ):
            raise DataError(
                f"{file} has several quantities for each sample ({listing(list(levels.index))}). "
                f"Set samples to the columns of one, such as {form.format(levels.idxmax())!r}."
            )


def _lies_apart(row: Floats, others: Floats, *, wordy: bool) -> bool:
    """Whether nearly every cell is far outside the others' range, or all hold one fraction.

    Less will do for a `wordy` name among numbered ones: a bound, or a level that ignores theirs.
    """
    low, high = (extreme.reduce(others, axis=0, initial=np.nan) for extreme in (np.fmin, np.fmax))
    judged = np.isfinite(row) & (low >= 0) & (high > low)
    far = ((row < low / 3) & (row != 0)) | (row > 3 * high)
    level = len(set(row[judged])) == 1 and row[judged][0] % 1 != 0
    if judged.sum() < 4:
        return False
    row, low, high = row[judged], low[judged], high[judged]
    bound = (row <= low).all() or (row >= high).all()
    flat = 0 < row.max() <= 1.5 * row.min() and low.max() > 2 * high.min()
    return bool(far[judged].mean() > 0.7 or level or (wordy and (bound or flat)))


def _positions(width: int) -> list[int]:
    """The columns by which a row is judged."""
    if width <= 3 * _EACH:
        return list(range(width))
    between = np.linspace(_EACH, width - _EACH - 1, _EACH).astype(int).tolist()
    return [*range(_EACH), *between, *range(width - _EACH, width)]


def _numbers(columns: Sequence[Any]) -> Floats:
    """Those of the columns that hold numbers. Text is parsed only if it starts with some."""
    found = []
    for j in _positions(len(columns)):
        column = columns[j]
        if isinstance(column, np.ndarray) and column.dtype.kind in "iuf":
            found.append(column)
        elif j and sum(bool(re.fullmatch(NUMBER, str(c))) for c in column[:20].tolist()) > 1:
            found.append(meanings(pd.DataFrame({0: column})).values[:, 0])
    return np.array(found, dtype=float).reshape(len(found), len(columns[0])).T
