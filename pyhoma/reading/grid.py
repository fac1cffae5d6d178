"""What the steps of reading hand to each other."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pyhoma.arrays import Ints, Mask
from pyhoma.notes import Note
from pyhoma.reading.origin import Source

ROW_NAME = "row_name"  # the name for a first column that has none
_MARKED = 100, 150  # the rows and columns in which a layout's markers are looked for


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

    def row(self, position: int) -> list[str]:
        """One row's trimmed cells."""
        return self.text(position, position + 1)[0].tolist()

    def row_with(self, *markers: str) -> int | None:
        """The first row in which each of these patterns fits some cell's `key_of`."""
        keys, found = self._keys, set(range(_MARKED[0]))
        for marker in map(re.compile, markers):
            if found:
                found &= {row for key in keys if marker.fullmatch(key) for row in keys[key]}
        return min(found, default=None)

    def column_with(self, row: int, marker: str) -> int:
        """Where that row has a marker."""
        return next(j for j, cell in enumerate(self.row(row)) if re.fullmatch(marker, key_of(cell)))

    @cached_property
    def _keys(self) -> dict[str, list[int]]:
        """The words near the top left corner, and the rows of each."""
        corner = self.cells.select(range(min(self.cells.num_columns, _MARKED[1])))[: _MARKED[0]]
        cells = flatten(corner.columns)
        words = np.flatnonzero(np.array(pc.match_substring_regex(cells, "[A-Za-z]{2}")))
        keys = pc.replace_substring_regex(pc.utf8_lower(cells.take(words)), "[^a-z0-9%]", "")
        rows = defaultdict(list)
        for key, position in zip(keys.to_pylist(), words.tolist(), strict=True):
            rows[key].append(position % corner.num_rows)
        return rows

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
    notes: list[Note] = field(default_factory=list)
    separator: str | None = None
    header_rows: tuple[int, ...] = ()
    first_row: int | None = None
    # What a layout knows
    features: pd.DataFrame | None = None  # their annotations, by name
    key: int | None = None  # the column of IDs
    corner: str = ""  # the file's heading where the IDs start, if it is not their column's name
    decimal: str | None = None
    no_result: tuple[str, ...] = ()  # in lower case
    undetected: str | None = None  # "0" or "", if that stands for a feature that was not found
    widened: bool = False

    def take(self, rows: Ints) -> Self:
        """The samples at these positions."""
        columns = [column.take(rows) for column in self.columns]
        return replace(self, columns=columns, rows=self.rows[rows])

    def source(self) -> Source:
        """Where these columns and rows are in the file."""
        return Source(self.name, frozenset(self.names), self.rows, self.transposed, self.widened)


def key_of(heading: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return re.sub("[^a-z0-9%]", "", heading.lower())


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
