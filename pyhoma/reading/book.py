"""A file of any format as sheets of text, which are parsed when a layout first looks at them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from pyhoma.errors import DataError
from pyhoma.notes import Kind, Note
from pyhoma.reading.grid import Grid, key_of
from pyhoma.wording import listing

_FOR_DATA = 3  # rows with a number, which a sheet of notes seldom has


@dataclass(eq=False)
class Book:
    """A workbook, or another file as its only sheet."""

    name: str
    sheets: Mapping[str, Callable[[], Grid]]
    open: Sequence[str]  # the sheet that was asked for, or else the visible ones
    text: bytes = b""  # of a text file, in UTF-8
    notes: list[Note] = field(default_factory=list)
    _grids: dict[str, Grid] = field(default_factory=dict)

    def grid(self, sheet: str) -> Grid:
        """A sheet without its empty rows."""
        if sheet not in self._grids:
            grid = self.sheets[sheet]()
            self._grids[sheet] = grid.take(np.flatnonzero(~grid.empty_rows()))
        return self._grids[sheet]

    def named(self, pattern: str) -> str | None:
        """The first sheet whose name fits, without its case, spaces and punctuation."""
        return next((sheet for sheet in self.sheets if re.fullmatch(pattern, key_of(sheet))), None)

    def marked(self, *markers: str, prefer: Sequence[str] = ()) -> tuple[Grid, int] | None:
        """The open sheet with a row that has all these markers, and that row's position."""
        fitting = (s for name in prefer for s in self.open if re.fullmatch(name, key_of(s)))
        for sheet in fitting:
            if (row := self.grid(sheet).row_with(*markers)) is not None:
                return self.chosen(sheet), row
        rows = {sheet: self.grid(sheet).row_with(*markers) for sheet in self.open}
        found = [(sheet, row) for sheet, row in rows.items() if row is not None]
        if len(found) > 1:
            raise self._choose()
        return (self.chosen(found[0][0]), found[0][1]) if found else None

    def only_data(self) -> Grid:
        """The sheet that was asked for, or else the only one that holds data."""
        found = [s for s in self.open if len(self.open) == 1 or _holds_data(self.grid(s))]
        if len(found) != 1:
            raise self._choose()
        if not len(self.grid(found[0]).rows):
            raise DataError(f"{self.grid(found[0]).name} is empty.")
        return self.chosen(found[0])

    def chosen(self, sheet: str) -> Grid:
        """The sheet of measurements, with a note if there was a choice."""
        grid = self.grid(sheet)
        if len(self.open) > 1:
            self.notes.append(Kind.SHEET_CHOSEN(file=grid.name))
        return grid

    def _choose(self) -> DataError:
        return DataError(
            f"{self.name} has the sheets {listing(list(self.open), 12)}. Set sheet to one of them."
        )


def _holds_data(grid: Grid) -> bool:
    rows = grid.text(0, min(100, len(grid.rows)))
    return sum(any(re.fullmatch(r"-?[0-9][0-9.,]*", c) for c in row) for row in rows) >= _FOR_DATA
