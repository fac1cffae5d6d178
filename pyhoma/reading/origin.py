"""Which file and row a table's cell came from.

An origin travels in `DataFrame.attrs`, so pandas hands it on to slices and edited copies too.
A file's row is therefore named only while the column's checksum shows it to be as it was read.
"""

import dataclasses
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pyhoma.arrays import Ints, Mask
from pyhoma.notes import Note
from pyhoma.provenance import Omission
from pyhoma.reading.annotations import Carried
from pyhoma.reading.settings import ReadSettings

REAL_VALUES = "real_values"  # the key in `DataFrame.attrs` for numbers that are no codes
_KEY = "origin"


@dataclass(frozen=True, eq=False)
class Source:
    """One file's part of a table."""

    name: str  # the file, with its sheet if there was a choice
    columns: frozenset[str]
    rows: Ints  # where each of the table's rows is in the file, from 1
    transposed: bool = False
    widened: bool = False  # Then a sample has many rows, of which `rows` has the first.

    def place(self, column: str, position: int | None = None) -> str:
        """The file and column, and the file's row if a position in the table is given."""
        across, down = ("row", "column") if self.transposed else ("column", "row")
        if self.widened:
            across, down = "feature", "the sample that starts in row"
        row = "" if position is None else f", {down} {self.rows[position]}"
        return f"{self.name}, {across} {column!r}{row}"

    def take(self, rows: Mask | Ints) -> Self:
        """The source of some of the table's rows."""
        return dataclasses.replace(self, rows=self.rows[rows])


@dataclass(frozen=True, eq=False)
class Origin:
    """What was read, how, and what reading left out."""

    path: Path  # absolute, as are the paths in `settings.join`
    settings: ReadSettings
    sources: tuple[Source, ...]
    id_column: str | None = None
    left_out: tuple[Omission, ...] = ()
    noted: tuple[Note, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        """What reading did, in sentences."""
        return tuple(note.sentence() for note in self.noted)


class _Tag(Carried):
    """The path, as pandas sees it when it compares attrs or stores them in a Parquet file."""

    origin: Origin
    checksums: Mapping[str, int]
    whole: int | None  # of everything that `read_table` returned; None for a part of it


def attach(
    table: pd.DataFrame, origin: Origin, *, whole: bool = True, columns: Sequence[Any] = ()
) -> None:
    """Record that `table`, as it is now, came from `origin`. Its `columns` save time."""
    table.attrs.pop(_KEY, None)
    checksums = _checksums(table, columns)
    tag = _Tag(origin.path)
    tag.origin, tag.checksums = origin, dict(checksums)
    tag.whole = _fingerprint(table, checksums) if whole else None
    table.attrs[_KEY] = tag


def origin_of(table: pd.DataFrame) -> Origin | None:
    """The origin of a table from `read_table`, or of one derived from it; otherwise None."""
    tag = _tag(table)
    return None if tag is None else tag.origin


def is_as_read(table: pd.DataFrame) -> bool:
    """Whether `table` is still exactly what `read_table` gave for its origin's path and settings.

    `pyhoma.provenance.hash_tables` gives a hash of its content to compare with a later reading.
    """
    tag = _tag(table)
    return tag is not None and tag.whole == _fingerprint(table, _checksums(table))


def take_rows(table: pd.DataFrame, keep: Mask) -> pd.DataFrame:
    """The rows marked in `keep`, with their index, and still traceable to the file's rows."""
    part, tag = table.loc[keep], _tag(table)
    if tag is not None and len(table) == len(tag.origin.sources[0].rows):
        intact = {name for name, value in _checksums(table) if tag.checksums.get(name) == value}
        sources = tuple(
            dataclasses.replace(source.take(keep), columns=source.columns & intact)
            for source in tag.origin.sources
        )
        attach(part, dataclasses.replace(tag.origin, sources=sources), whole=False)
    return part


def row_names(table: pd.DataFrame, rows: Mask) -> tuple[str, ...]:
    """What to call the marked rows: their IDs if the table was read with one, or their index."""
    origin = origin_of(table)
    named = origin is not None and table.columns.tolist().count(origin.id_column) == 1
    return tuple(map(str, (table[origin.id_column] if origin and named else table.index)[rows]))


def name_of(table: pd.DataFrame) -> str:
    """The table's files for a message, or 'the table'."""
    origin = origin_of(table)
    return " + ".join(source.name for source in origin.sources) if origin else "the table"


def locate(table: pd.DataFrame, column: str, position: int | None = None) -> str:
    """A column, or its cell at a position from 0, for a message: "a.csv, column 'X', row 12"."""
    tag, labels = _tag(table), [str(label) for label in table.columns]
    if tag is not None and column in labels:
        intact = tag.checksums.get(column) == _checksum(table.iloc[:, labels.index(column)])
        for source in tag.origin.sources:
            if intact and column in source.columns:
                return source.place(column, position)
    row = "" if position is None else f", row with index {table.index[position]}"
    return ("Column" if tag is None else f"From {name_of(table)}, column") + f" {column!r}{row}"


def _tag(table: pd.DataFrame) -> _Tag | None:
    tag = table.attrs.get(_KEY)
    return tag if isinstance(tag, _Tag) else None


def _checksums(table: pd.DataFrame, columns: Sequence[Any] = ()) -> list[tuple[str, int]]:
    # A table may store other arrays in another form.
    if not columns or not all(
        c.dtype.kind in "iuf" or isinstance(c.dtype, pd.StringDtype) for c in columns
    ):
        bare = pd.DataFrame(table, copy=False)  # Without attrs, which each column would copy.
        columns = [column for _, column in bare.items()]
    return list(zip(map(str, table.columns.tolist()), map(_checksum, columns), strict=True))


def _checksum(column: Any) -> int:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return zlib.crc32(np.ascontiguousarray(column).data)
    if isinstance(column.dtype, pd.StringDtype):
        cells = pa.chunked_array(pa.array(column)).cast(pa.large_string()).combine_chunks()
        joined = pc.binary_join(
            pa.LargeListArray.from_arrays([0, len(cells)], cells.fill_null("\1")),
            pa.scalar("\0", pa.large_string()),
        )
        return zlib.crc32(joined[0].as_buffer())
    return zlib.crc32(repr(pd.Series(column).tolist()).encode())


def _fingerprint(table: pd.DataFrame, checksums: list[tuple[str, int]]) -> int:
    return zlib.crc32(repr((checksums, table.index.equals(pd.RangeIndex(len(table))))).encode())
