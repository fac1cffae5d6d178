"""A table in no vendor's layout: which rows are its title, header, annotations and footer.

A row is set aside only for a sign that no sample shows, and each one gets a note.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from pyhoma.arrays import Mask
from pyhoma.errors import DataError
from pyhoma.notes import Kind, Note
from pyhoma.reading.book import Book
from pyhoma.reading.columns import Names
from pyhoma.reading.grid import ROW_NAME, Grid, Part, columns_of, flatten, is_blank, key_of
from pyhoma.reading.layouts.blocks import describing, skipped, text_frame
from pyhoma.reading.layouts.rows import Rows, annotation_columns, count_annotations, count_footer
from pyhoma.reading.naming import with_features
from pyhoma.reading.settings import ReadSettings

_UNITS = ("m", "mm", "um", "nm", "%", "mmoll", "umoll", "moll", "mgdl", "gl", "ngml", "mgl")


def read(book: Book, settings: ReadSettings) -> Part:
    """The only sheet that holds data."""
    return find_table(book.only_data(), settings)


def find_table(grid: Grid, settings: ReadSettings) -> Part:
    """The named columns of text that a grid holds, their annotations, and notes on the rest."""
    notes: list[Note] = []
    heading, body = _split(grid, settings, notes)
    header_row, first_row = int(heading.rows[0]), int(body.rows[0])
    transposed = settings.samples_in == "columns" or bool(settings.samples)
    if transposed:
        heading, body = _transpose(_names(heading, body, notes), body)
        _check_rows(body)
    about, footer = _beside_samples(body, settings, transposed)
    line = "column" if transposed else "row"
    notes += describing(body, np.flatnonzero(about), line)
    if about.sum() == 1 and not transposed and key_of(body.row(int(about.argmax()))[0]) != "class":
        notes[-1] = Kind.ONE_ANNOTATION(file=grid.name, row=int(body.rows[about][0]))
    notes += skipped(body, np.flatnonzero(footer), "as a footer", line)
    samples = body.take(np.flatnonzero(~about & ~footer))
    part = _part(heading, samples, notes)
    inside = np.count_nonzero((grid.rows >= part.rows[0]) & (grid.rows <= part.rows[-1]))
    if not transposed and (empty := part.rows[-1] - part.rows[0] + 1 - inside):
        notes.append(Kind.EMPTY_ROWS(file=grid.name, count=int(empty)))
    first_row = first_row if transposed else int(part.rows[0])
    part = replace(part, transposed=transposed, header_rows=(header_row,), first_row=first_row)
    if not transposed and not about.any():
        return part
    kept = _used_columns(_names(heading, samples, []), samples)
    return _annotated(part, body.take(np.flatnonzero(about)), kept)


def all_rows(grid: Grid, settings: ReadSettings) -> Part:
    """Every row below the header, down to any closing remarks."""
    notes: list[Note] = []
    heading, body = _split(grid, settings, notes)
    stop = len(body.rows) - count_footer(body, limits=False)
    notes += skipped(body, np.arange(stop, len(body.rows)), "as a footer")
    part = _part(heading, body.take(np.arange(stop)), notes)
    return replace(part, header_rows=(int(heading.rows[0]),), first_row=int(body.rows[0]))


def listed(grid: Grid) -> pd.DataFrame:
    """A list of features or samples, as text. Its header is the first row that is no title."""
    filled = [sum(map(bool, row)) for row in grid.text(0, min(20, len(grid.rows)))]
    if not filled:
        raise DataError(f"{grid.name} is empty.")
    header = next(row for row, count in enumerate(filled) if 2 * count > max(filled))
    body = grid.take(np.arange(header + 1, len(grid.rows)))
    _check_rows(body)
    part = _part(grid.take(np.array([header])), replace(body, widths=None), [])
    return text_frame(part.columns, part.names)


def _split(grid: Grid, settings: ReadSettings, notes: list[Note]) -> tuple[Grid, Grid]:
    """The header, and the rows below it."""
    given = settings.header_row or (int(grid.rows[0]) if settings.is_plain else None)
    header = _header(grid, given, settings.missing_codes + settings.below_codes)
    notes += skipped(grid, np.arange(header), "above the header")
    body = grid.take(np.arange(header + 1, len(grid.rows)))
    early = body.rows < (settings.first_row or 0)
    notes += skipped(body, np.flatnonzero(early), "before first_row")
    body = body.take(np.flatnonzero(~early))
    _check_rows(body)
    return grid.take(np.array([header])), body


def _part(heading: Grid, body: Grid, notes: list[Note]) -> Part:
    names = _names(heading, body, notes)
    kept = _used_columns(names, body)
    names = [names[j] or (ROW_NAME if j == kept[0] else f"column_{j + 1}") for j in kept]
    columns = body.cells.select(kept).columns
    return Part(body.name, names, columns, body.rows, notes=notes, separator=body.separator)


def _beside_samples(body: Grid, settings: ReadSettings, transposed: bool) -> tuple[Mask, Mask]:
    """The rows that annotate the features, and those of the footer."""
    about, footer = np.zeros((2, len(body.rows)), dtype=bool)
    if settings.samples:
        names = Names((cell.strip() for cell in body.cells.column(0).to_pylist()), body.name)
        return ~np.isin(names.all, list(names.expand(settings.samples, "samples"))), footer
    if settings.is_plain:
        return about, footer
    if settings.first_row is None or transposed:
        about[: count_annotations(body, settings.missing_codes + settings.below_codes)] = True
    if transposed:
        about |= annotation_columns(body, settings.missing_codes + settings.below_codes)
    footer[len(body.rows) - count_footer(body) :] = True
    return about, footer & ~about


def _annotated(part: Part, about: Grid, kept: list[int]) -> Part:
    """With the rows in `about` as the annotations of the columns that they say something of."""
    cells = {}
    for number, row in zip(about.rows, about.text(0, len(about.rows))[:, kept], strict=True):
        units = sum(key_of(cell.replace("µ", "u").replace("μ", "u")) in _UNITS for cell in row) > 1
        cells[row[0] or ("unit" if units else f"row {number}")] = row[1:]
    frame = pd.DataFrame(cells, index=range(1, len(kept)), dtype=object)
    if len(about.rows):
        frame = frame[(frame != "").any(axis=1)]
    elif len(set(part.names)) == len(part.names):
        return part
    return with_features(part, frame) if len(frame) else part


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


def _names(heading: Grid, body: Grid, notes: list[Note]) -> list[str]:
    """The header's cells, once it is sure that every line has its cells under the right ones."""
    _check_rows(body)
    names = [" ".join(name.splitlines()) for name in heading.text(0, 1)[0]]
    if heading.widths is None or body.widths is None:
        return names
    header, usual = int(heading.widths[0]), int(np.bincount(body.widths).argmax())
    beyond = not all(is_blank(column).all() for column in body.cells.columns[header:usual])
    first = body.cells.column(0)
    if beyond and usual == header + 1 and len(first.unique()) == len(first):
        notes.append(Kind.SHORT_HEADER(file=body.name, column=ROW_NAME))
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
