"""What the steps of reading hand to each other."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyhoma.arrays import Ints, Mask
from pyhoma.reading.origin import Source

ROW_NAME = "row_name"  # the name for a first column that has none


@dataclass(frozen=True, eq=False)
class Grid:
    """A text file's or a sheet's cells as text, before any row is known as the header."""

    name: str
    cells: pa.Table  # of strings, with no nulls
    rows: Ints  # each row's number in the file, from 1
    widths: Ints | None = None  # how many cells each line of a text file had
    separator: str | None = None

    def take(self, positions: Ints) -> Self:
        """The rows at these ascending positions."""
        unbroken = len(positions) and positions[-1] - positions[0] == len(positions) - 1
        cells = self.cells
        cells = cells.slice(positions[0], len(positions)) if unbroken else cells.take(positions)
        widths = None if self.widths is None else self.widths[positions]
        return replace(self, cells=cells, rows=self.rows[positions], widths=widths)

    def text(self, start: int, stop: int) -> Any:
        """Some rows as an array of trimmed Python strings."""
        part = self.cells.slice(start, stop - start)
        cells = pc.utf8_trim_whitespace(flatten(part.columns)).to_numpy(zero_copy_only=False)
        return cells.reshape(part.num_columns, part.num_rows).T

    def empty_rows(self) -> Mask:
        """The rows with nothing but spaces."""
        empty = np.ones(len(self.rows), dtype=bool)
        for column in self.cells.itercolumns():
            if empty.any():
                empty[empty] = is_blank(column.filter(empty))
        return empty


@dataclass(frozen=True, eq=False)
class Part:
    """One file's named columns, with a row per sample."""

    name: str
    names: list[str]
    columns: list[Any]  # one-dimensional arrays
    rows: Ints  # each row's number in the file, from 1
    transposed: bool = False
    notes: list[str] = field(default_factory=list)
    separator: str | None = None

    def source(self) -> Source:
        """Where these columns and rows are in the file."""
        return Source(self.name, frozenset(self.names), self.rows, self.transposed)


def flatten(columns: list[pa.ChunkedArray]) -> pa.Array:
    """The columns one after another, so that a wide table takes few calls to Arrow."""
    chunks = [chunk for column in columns for chunk in column.chunks]
    return pa.chunked_array(chunks, pa.string()).combine_chunks()


def is_blank(column: pa.ChunkedArray) -> Mask:
    """The cells with nothing but spaces."""
    return np.array(pc.binary_length(pc.utf8_trim_whitespace(column))) == 0


def table_of(rows: list[list[str]], width: int) -> pa.Table:
    """Rows of text as a table, the short ones filled with empty cells."""
    cells = [cell for row in rows for cell in row + [""] * (width - len(row))]
    return columns_of(pa.array(cells, pa.string()), len(rows), width)


def columns_of(cells: pa.Array, height: int, width: int) -> pa.Table:
    """A table from cells that come row by row."""
    cells = cells.take(np.arange(height * width).reshape(height, width).T.ravel())
    columns = [cells.slice(j * height, height) for j in range(width)]
    return pa.table(columns, names=[str(j) for j in range(width)])
