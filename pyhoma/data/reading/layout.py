"""Which rows of a grid are the title, the header, annotations, samples and the footer.

A row is set aside only for a sign that no sample shows, and each one gets a note.
"""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa

from pyhoma.arrays import Ints, Mask
from pyhoma.data.reading.grid import ROW_NAME, Grid, Part, columns_of, flatten, is_blank
from pyhoma.data.reading.marks import ANY_NUMBER
from pyhoma.data.settings import ReadSettings
from pyhoma.data.spellings import Cells, matches
from pyhoma.errors import DataError

_LOOK = 100  # rows looked at, at either end
_LOOK_CELLS = 200_000  # and fewer in a wide table, though never under 20 rows
_ANNOTATION = re.compile(r"(?:[lu]?lo[dq]|units?|m/?z|retention time)(?:\s*[(\[:].*)?", re.I)
_SUMMARY = re.compile(r"(?:(?:grand )?totals?|sum|mean|average|median|st\.? ?dev\.?):?", re.I)
_BESIDE_SUMMARY = re.compile(r"(?:sd|sem?|cv|min|max|n|count)\W*", re.I)  # or someone's name


@dataclass(frozen=True, eq=False)
class _Rows:
    """A few rows, with the kind of each cell."""

    text: Any
    filled: Mask
    number: Mask  # in any style, or below a limit
    word: Mask  # neither a number nor a spelling of missing
    numeric: Mask  # the columns that hold mostly numbers

    @classmethod
    def of(cls, grid: Grid, *, end: bool = False) -> Self:
        count = min(_LOOK, max(20, _LOOK_CELLS // grid.cells.num_columns), len(grid.rows))
        start = len(grid.rows) - count if end else 0
        text = grid.text(start, start + count)
        flat = pa.array(text.ravel(), pa.string())
        cells = Cells.parse(flat)
        number = (matches(flat, ANY_NUMBER) | cells.below).reshape(text.shape)
        word = cells.other.reshape(text.shape) & ~number
        lower = slice(count // 2, None)
        return cls(text, text != "", number, word, number[lower].sum(0) > word[lower].sum(0))

    def label(self, row: int) -> str:
        """The row's first cell that is not empty."""
        return self.text[row, self.filled[row].argmax()]

    def has_numbers(self) -> Mask:
        """The rows with a number in most of the numeric columns."""
        return 2 * self.number[:, self.numeric].sum(1) > self.numeric.sum()

    def starts_like_others(self, row: int) -> bool:
        """Whether the first cell has the form of another in a row with numbers, as S1 and S22."""
        first = self.text[:, self.filled.any(0).argmax()]
        others = np.delete(first, row)[np.delete(self.number.any(1), row)]
        return first[row] != "" and _form(first[row]) in map(_form, others)


def _form(text: str) -> str:
    return re.sub(r"[0-9]+", "0", text)


def find_table(grid: Grid, settings: ReadSettings) -> Part:
    """The named columns of text that a grid holds, and notes on the rest."""
    notes: list[str] = []
    filled = np.flatnonzero(~grid.empty_rows())
    if not len(filled):
        raise DataError(f"{grid.name} is empty.")
    grid = grid.take(filled)
    header = _header(grid, settings.header_row)
    notes += _skipped(grid, np.arange(header), "above the header")
    heading = grid.take(np.array([header]))
    body = grid.take(np.arange(header + 1, len(grid.rows)))
    if settings.first_row is not None:
        early = body.rows < settings.first_row
        notes += _skipped(body, np.flatnonzero(early), "before first_row")
        body = body.take(np.flatnonzero(~early))
    transposed = settings.samples_in == "columns"
    if transposed:
        heading, body = _transpose(_names(heading, body, notes), body)
    body = _samples(body, settings.first_row is None or transposed, transposed, notes)
    names = _names(heading, body, notes)
    if not transposed and (empty := body.rows[-1] - body.rows[0] + 1 - len(body.rows)):
        notes.append(f"{grid.name}: empty rows among the data were skipped ({empty:,}).")
    kept = _used_columns(names, body)
    names = [names[j] or (ROW_NAME if j == kept[0] else f"column_{j + 1}") for j in kept]
    columns = body.cells.select(kept).columns
    return Part(grid.name, names, columns, body.rows, transposed, notes, grid.separator)


def _header(grid: Grid, given: int | None) -> int:
    """The first row that names most columns, unless a row of words soon after names more."""
    if given is not None:
        if given not in grid.rows:
            raise DataError(f"header_row: row {given} of {grid.name} is empty.")
        return int(np.searchsorted(grid.rows, given))
    top = _Rows.of(grid)
    used = top.filled.any(0)
    # An empty corner counts as a name, as it does above row names.
    named = np.array([len({*row[used][1:]} - {""}) + 1 for row in top.text])
    header = int(np.argmax(2 * named > used.sum()))
    has_numbers = top.has_numbers()
    for row in range(header + 1, len(named) if top.numeric.any() else 0):
        if has_numbers[row]:
            break
        if named[row] > named[header] and top.word[row, top.numeric].all():
            header = row
    words = top.word[header, top.numeric].any() or not top.filled[header, used.argmax()]
    like_data = top.number[header, used.argmax()] or top.starts_like_others(header)
    if has_numbers[:header].any() or (has_numbers[header] and like_data and not words):
        row = int(has_numbers.argmax())
        raise DataError(
            f"{grid.name}, row {grid.rows[row]} ({top.label(row)!r}, ...) looks like data, and no "
            "row of column names comes before it. Add one, or set header_row to the row of names."
        )
    return header


def _samples(body: Grid, annotated: bool, transposed: bool, notes: list[str]) -> Grid:
    """The body without the annotations that open it and the footer that closes it."""
    _check_rows(body)
    count, line = len(body.rows), "column" if transposed else "row"
    start = _annotations(_Rows.of(body)) if annotated else 0
    stop = max(start, count - _footer(_Rows.of(body, end=True)))
    remedy = "" if transposed else " Set first_row to keep it, or samples_in if it is a variable."
    notes += _skipped(body, np.arange(start), "as annotation", line, remedy)
    notes += _skipped(body, np.arange(stop, count), "as a footer", line)
    return body.take(np.arange(start, stop))


def _annotations(top: _Rows) -> int:
    """How many rows at the top hold units, classes or limits."""
    count, first = 0, top.filled.any(0).argmax()
    for row in range(len(top.text) if top.numeric.any() else 0):
        unnamed = not top.filled[row, first]
        wordy = (unnamed or top.word[row, top.numeric].any()) and not top.number[row].any()
        if top.starts_like_others(row):
            break
        if not (wordy or _ANNOTATION.fullmatch(top.label(row))):
            break
        count = row + 1
    return count


def _footer(bottom: _Rows) -> int:
    """How many rows at the bottom hold totals or remarks."""
    count, unsure, height = 0, False, len(bottom.text)
    wide = bottom.filled.any(0).sum() > 2
    for row in reversed(range(1, height)):
        label = bottom.label(row)
        if (bottom.text[:row] == label).any() or bottom.starts_like_others(row):
            break
        remark = wide and bottom.filled[row].sum() == 1 and re.search(r"^[^\w<+.-]|\w \w", label)
        if _SUMMARY.fullmatch(label) or (remark and not unsure):
            count, unsure = height - row, False
        elif _BESIDE_SUMMARY.fullmatch(label):
            unsure = True
        else:
            break
    return count


def _names(heading: Grid, body: Grid, notes: list[str]) -> list[str]:
    """The header's cells, once it is sure that every line has its cells under the right ones."""
    _check_rows(body)
    names = [" ".join(name.splitlines()) for name in heading.text(0, 1)[0]]
    if heading.widths is None or body.widths is None:
        return names
    header, usual = int(heading.widths[0]), int(np.bincount(body.widths).argmax())
    beyond = not all(is_blank(column).all() for column in body.cells.columns[header:usual])
    first = body.cells.column(0)
    if beyond and usual == header + 1 and len(first.unique()) == len(first):
        notes.append(
            f"{body.name}: the header is one cell short, as R's write.table leaves it, so the "
            f"first column was read as {ROW_NAME!r}."
        )
        names = ["", *names[:-1]]
    elif beyond or any(names[usual:]) or (body.widths == header).any():
        usual = header
    if (ragged := body.widths != usual).any():
        row = int(ragged.argmax())
        raise DataError(
            f"{body.name}, row {body.rows[row]} has {body.widths[row]} cells where {usual} are "
            f"expected from the header in row {heading.rows[0]}. Mend that line: it may be cut "
            f"short, or hold {body.separator!r} outside quotes. Or set separator or header_row."
        )
    return names


def _transpose(names: list[str], body: Grid) -> tuple[Grid, Grid]:
    """The first column as the heading, and each of the others as a row."""
    kept = _used_columns(names, body)
    columns = [pa.chunked_array([[names[j]], *body.cells.column(j).chunks]) for j in kept]
    cells = columns_of(flatten(columns), len(kept), len(body.rows) + 1)
    grid = replace(body, cells=cells, rows=np.array(kept) + 1, widths=None)
    return grid.take(np.array([0])), grid.take(np.arange(1, len(kept)))


def _used_columns(names: list[str], body: Grid) -> list[int]:
    return [j for j, name in enumerate(names) if name or not is_blank(body.cells.column(j)).all()]


def _check_rows(body: Grid) -> None:
    if not len(body.rows):
        raise DataError(f"{body.name} has no rows of data below its header.")


def _skipped(grid: Grid, rows: Ints, why: str, line: str = "row", remedy: str = "") -> list[str]:
    if not len(rows):
        return []
    first, last = grid.rows[rows[[0, -1]]]
    label = next(filter(None, grid.text(rows[0], rows[0] + 1)[0]), "")[:40]
    if first == last:
        return [f"{grid.name}: {line} {first} ({label!r}) was skipped {why}.{remedy}"]
    return [f"{grid.name}: {line}s {first} to {last} (from {label!r}) were skipped {why}."]
