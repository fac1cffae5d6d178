"""One reader for the library and every command. Its steps are in `pyhoma.reading`."""

import os
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from pyhoma.errors import DataError
from pyhoma.provenance import Omission
from pyhoma.reading.declared import without_codes
from pyhoma.reading.files import read_file
from pyhoma.reading.filters import apply_filters
from pyhoma.reading.grid import Part
from pyhoma.reading.join import as_ids, id_positions, join
from pyhoma.reading.numbers import with_types
from pyhoma.reading.origin import REAL_VALUES, Origin, attach, origin_of
from pyhoma.reading.settings import ReadSettings
from pyhoma.settings import takes


@takes(ReadSettings)
def read_table(path: str | os.PathLike[str], settings: ReadSettings) -> pd.DataFrame:
    """Read CSV, TSV, Excel, Parquet, R, SPSS, Stata or SAS data, with a row per sample.

    Titles, annotation rows, the separator and the decimal mark are found; what is ambiguous is an
    error that names the keyword to set. A column with cells such as `<LOD` stays text, and the
    studies understand it. `pyhoma.inspect_table` shows what was read and what was skipped.
    """
    if not isinstance(path, str | os.PathLike):
        raise DataError(f"read_table takes the path of a file; got {type(path).__name__}.")
    first = _absolute(path)
    settings = replace(settings, join=tuple(str(_absolute(file)) for file in settings.join))
    parts = [read_file(first, settings), *(_read_joined(file, settings) for file in settings.join)]
    keys = id_positions(parts, settings.id)
    parts = [_finish(part, key, settings) for part, key in zip(parts, keys, strict=True)]
    pa.default_memory_pool().release_unused()  # Arrow would keep the room that the text took.
    id_column = None if keys[0] is None else parts[0].names[keys[0]]
    left_out: list[Omission] = []
    if len(parts) > 1:
        parts, left_out = join(parts, [key for key in keys if key is not None])
        parts[0].notes.append(f"The files were joined by {id_column!r}.")

    table = pd.DataFrame(dict(enumerate(column for part in parts for column in part.columns)))
    table.columns = [name for part in parts for name in part.names]
    if settings.real_values:
        table.attrs[REAL_VALUES] = list(settings.real_values)
    notes = tuple(note for part in parts for note in part.notes)
    sources = tuple(part.source() for part in parts)
    attach(table, Origin(first, settings, sources, id_column, tuple(left_out), notes))
    return _filtered(table, settings) if settings.where else table


def _absolute(file: str | os.PathLike[str]) -> Path:
    return Path(file).expanduser().absolute()


def _read_joined(file: str, settings: ReadSettings) -> Part:
    path, _, sheet = (file, "", "") if Path(file).exists() else file.rpartition("#")
    chosen = sheet if path and sheet else None
    own = ReadSettings(sheet=chosen, decimal=settings.decimal, encoding=settings.encoding)
    return read_file(Path(path or file), own)


def _finish(part: Part, key: int | None, settings: ReadSettings) -> Part:
    """Give the columns their types, with the ID as text, and replace the declared codes."""
    if isinstance(part.columns[0], pa.ChunkedArray):
        part = with_types(part, key, settings.decimal)
    elif key is not None:
        columns = [as_ids(c) if j == key else c for j, c in enumerate(part.columns)]
        part = replace(part, columns=columns)
    return without_codes(part, key, settings)


def _filtered(table: pd.DataFrame, settings: ReadSettings) -> pd.DataFrame:
    table, left_out = apply_filters(table, settings.where)
    origin = origin_of(table)
    assert origin is not None
    table = table.reset_index(drop=True)
    attach(table, replace(origin, left_out=origin.left_out + left_out))
    return table
