"""Which rows of a grid are the title, the header, annotations, samples and the footer.

A row is set aside only for a sign that no sample shows, and each one gets a note. Notes go into
reports that people share, so they give a row's number and never its cells.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa

from pyhoma.arrays import Ints
from pyhoma.errors import DataError
from pyhoma.reading.grid import ROW_NAME, Grid, Part, columns_of, flatten, is_blank
from pyhoma.reading.rows import Rows, count_annotations, count_footer, odd_rows
from pyhoma.reading.settings import ReadSettings
from pyhoma.wording import listing


def find_table(grid: Grid, settings: ReadSettings) -> Part:
    """The named columns of text that a grid holds, and notes on the rest."""
    notes: list[str] = []
    filled = np.flatnonzero(~grid.empty_rows())
    if not len(filled):
        raise DataError(f"{grid.name} is empty.")
    grid = grid.take(filled)
    codes = settings.missing_codes + settings.below_codes
    header = _header(grid, settings.header_row, codes)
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
    body = _samples(body, settings, codes, notes)
    names = _names(heading, body, notes)
    inside = np.count_nonzero((grid.rows >= body.rows[0]) & (grid.rows <= body.rows[-1]))
    if not transposed and (empty := body.rows[-1] - body.rows[0] + 1 - inside):
        notes.append(f"{grid.name}: empty rows among the data were skipped ({empty:,}).")
    kept = _used_columns(names, body)
    names = [names[j] or (ROW_NAME if j == kept[0] else f"column_{j + 1}") for j in kept]
    columns = body.cells.select(kept).columns
    return Part(grid.name, names, columns, body.rows, transposed, notes, grid.separator)


def _header(grid: Grid, given: int | None, codes: Collection[str]) -> int:
    """The first row that names most columns, unless a row of words soon after names more."""
    if given is not None:
        if given not in grid.rows:
            raise DataError(f"header_row: row {given} of {grid.name} is empty.")
        return int(np.searchsorted(grid.rows, given))
    top = Rows.of(grid)
    used = top.filled.any(0)
    # An empty corner counts as a name, as it does above row names.
    named = np.array([len({*row[used][1:]} - {""}) + 1 for row in top.text])
    header = int(np.argmax(2 * named > used.sum()))
    has_numbers = top.has_numbers()
    for row in range(header + 1, len(named) if top.numeric.any() else 0):
        if has_numbers[row]:
            break
        names_more = named[row] > named[header] and top.word[row, top.numeric].all()
        if names_more and not top.lacks_results(row, codes):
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


def _samples(body: Grid, settings: ReadSettings, codes: Collection[str], notes: list[str]) -> Grid:
    """The body without the annotations that open it, its subtotals and its footer."""
    _check_rows(body)
    transposed = settings.samples_in == "columns"
    count, line = len(body.rows), "column" if transposed else "row"
    start = count_annotations(body, codes) if settings.first_row is None or transposed else 0
    stop = max(start, count - count_footer(body))
    remedy = "" if transposed else " Set first_row to keep it, or samples_in if it is a variable."
    notes += _skipped(body, np.arange(start), "as annotation", line, remedy)
    notes += _skipped(body, np.arange(stop, count), "as a footer", line)
    body = body.take(np.arange(start, stop))
    subtotal, unlike = odd_rows(body)
    notes += _skipped(body, np.flatnonzero(subtotal), "for a label such as Total or Mean", line)
    if unlike.any():
        notes.append(
            f"{body.name}: {_which(body.rows[unlike], line)} kept, with no digit in the first cell "
            "as other samples have. If that marks totals or a QC, remove them with where."
        )
    return body.take(np.flatnonzero(~subtotal))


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
    advice = remedy if len(rows) == 1 else ""
    return [f"{grid.name}: {_which(grid.rows[rows], line)} skipped {why}.{advice}"]


def _which(numbers: Ints, line: str) -> str:
    """The start of a sentence, such as 'rows 3 to 9 were'."""
    if len(numbers) == 1:
        return f"{line} {numbers[0]} was"
    if numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{line}s {numbers[0]} to {numbers[-1]} were"
    return f"{line}s {listing(numbers.tolist())} were"
