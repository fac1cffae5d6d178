"""The two ways to cut measurements, samples' columns and annotations out of a grid."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pyhoma.arrays import Ints
from pyhoma.errors import DataError
from pyhoma.notes import Kind, Note
from pyhoma.reading.grid import Grid, Part, columns_of, flatten, is_blank
from pyhoma.reading.marks import ANY_NUMBER
from pyhoma.reading.naming import with_features
from pyhoma.reading.spellings import Cells, matches
from pyhoma.wording import listing


def samples_in_rows(
    grid: Grid,
    header: int,
    rows: Ints,
    own: Mapping[int, str],
    features: Sequence[int],
    about: Mapping[str, Sequence[str]],
    key: int = 0,
) -> Part:
    """These `rows` as samples, with their `own` named columns and the `features`.

    `about` gives each annotation for every column of the grid.
    """
    check_table(grid, len(rows), len(features))
    body, names = grid.take(rows), grid.row(header)
    check_widths(body, max(features) + 1)
    part = Part(
        grid.name,
        [*own.values(), *(names[j] for j in features)],
        body.cells.select([*own, *features]).columns,
        body.rows,
        separator=grid.separator,
        key=key,
        header_rows=(int(grid.rows[header]),),
        first_row=int(body.rows[0]),
    )
    frame = pd.DataFrame({name: np.array(cells, dtype=object) for name, cells in about.items()})
    frame = frame.reindex(features).set_axis(range(len(own), len(part.names)))
    return with_features(part, frame)


def samples_in_columns(
    grid: Grid,
    header: int,
    samples: Sequence[int],
    own: Mapping[str, Sequence[str]],
    about: Mapping[int, str],
) -> Part:
    """These columns as samples, and each row below the header as a feature.

    `own` gives the samples' variables, the ID first, for every column of the grid. `about` names
    the columns that annotate the features.
    """
    body = grid.take(np.arange(header + 1, len(grid.rows)))
    filled = sum(~is_blank(column) for column in body.cells.itercolumns())
    remarks = np.flatnonzero(np.asarray(filled) < 2)
    notes = skipped(body, remarks, "as a remark")
    body = body.take(np.delete(np.arange(len(body.rows)), remarks))
    check_table(grid, len(samples), len(body.rows))
    check_widths(body, max(samples) + 1)
    measured = columns_of(flatten(body.cells.select(samples).columns), len(samples), len(body.rows))
    variables = [pa.chunked_array([[cells[j] for j in samples]]) for cells in own.values()]
    part = Part(
        grid.name,
        [*own, *(f"row {row}" for row in body.rows)],
        [*variables, *measured.columns],
        np.array(samples) + 1,
        transposed=True,
        notes=notes,
        separator=grid.separator,
        key=0,
        corner=grid.row(header)[0],
        header_rows=tuple(grid.rows[: header + 1].tolist()),
        first_row=int(body.rows[0]),
    )
    frame = text_frame([body.cells.column(j) for j in about], list(about.values()))
    return with_features(part, frame.set_axis(range(len(own), len(part.names))), unnamed=True)


def variables_above(grid: Grid, header: int, corner: int) -> dict[str, list[str]]:
    """The rows above a header that have their name in the column `corner`, and values after it."""
    rows = (grid.row(row) for row in range(header))
    return {row[corner]: row for row in rows if row[corner] and any(row[corner + 1 :])}


def text_frame(columns: Sequence[pa.ChunkedArray], names: Sequence[str]) -> pd.DataFrame:
    """Columns of Arrow text, trimmed. Of two with one name, the first is taken."""
    cells: dict[str, list[str]] = {}
    for name, column in zip(names, columns, strict=True):
        cells.setdefault(name, pc.utf8_trim_whitespace(column).to_pylist())
    return pd.DataFrame(cells, dtype=object)


def holds_results(grid: Grid, header: int, column: int) -> bool:
    """Whether a column below this header may be a sample's: it has no more words than numbers."""
    text = pc.utf8_trim_whitespace(flatten([grid.cells[column][header + 1 : header + 501]]))
    cells = Cells.parse(text)
    numbers = matches(text, ANY_NUMBER) | cells.below
    return bool(numbers.sum() >= (cells.other & ~numbers).sum())


def with_tags(part: Part, *, missing: Sequence[str] = (), undetected: str | None = None) -> Part:
    """The part with what its vendor writes for no result, and for a feature that was not found."""
    return replace(part, no_result=tuple(missing), undetected=undetected)


def check_table(grid: Grid, samples: int, features: int) -> None:
    """Refuse an export that has its headings and nothing else."""
    if not samples or not features:
        raise DataError(
            f"{grid.name} has no {'features' if samples else 'samples'} beside its headings. "
            "Export it again, or set layout to 'general' if it has been rearranged."
        )


def check_widths(body: Grid, least: int) -> None:
    """Refuse a line that was cut short or has run over, as its cells would be misplaced."""
    if body.widths is None:
        return
    usual = int(np.bincount(body.widths).argmax())
    if (wrong := (body.widths < min(least, usual)) | (body.widths > max(least, usual))).any():
        row = int(wrong.argmax())
        raise DataError(
            f"{body.name}, row {body.rows[row]} has {body.widths[row]} cells where {usual} are "
            f"expected. Mend that line: it may be cut short, or hold {body.separator!r} outside "
            "quotes."
        )


def skipped(grid: Grid, rows: Ints, why: str, line: str = "row") -> list[Note]:
    """A note such as 'rows 3 to 9 were skipped', if there are any."""
    if not len(rows):
        return []
    return [Kind.SKIPPED(file=grid.name, which=which(grid.rows[rows], line), why=why)]


def describing(grid: Grid, rows: Ints, line: str = "row") -> list[Note]:
    """A note that these were read as annotations, if there are any."""
    return (
        [Kind.ANNOTATIONS(file=grid.name, which=which(grid.rows[rows], line))] if len(rows) else []
    )


def which(numbers: Ints, line: str) -> str:
    """The start of a sentence, such as 'rows 3 to 9 were'."""
    if len(numbers) == 1:
        return f"{line} {numbers[0]} was"
    if numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{line}s {numbers[0]} to {numbers[-1]} were"
    return f"{line}s {listing(numbers.tolist())} were"
