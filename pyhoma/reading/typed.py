"""Formats that know their columns' names and types: Parquet, R, SPSS, Stata and SAS."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pyhoma.errors import DataError
from pyhoma.notes import Kind, Note
from pyhoma.reading.book import Book
from pyhoma.reading.grid import ROW_NAME, Grid, Part
from pyhoma.reading.packed import check_shape, check_unpacked
from pyhoma.reading.settings import ReadSettings

_READSTAT = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
_R = (".rds", ".rda", ".rdata")
SUFFIXES = (".parquet", ".pq", *_R, *_READSTAT)


def read_typed(path: Path, settings: ReadSettings) -> Part:
    """A file with one of `SUFFIXES`. Row names or an index become the first column."""
    suffix, notes = path.suffix.lower(), list[Note]()
    if suffix in _R:
        from pyhoma.reading.rfiles import read_r  # rdata takes a while to load

        frame, notes = read_r(path, settings)
    elif suffix in _READSTAT:
        frame, notes = _read_statistical(path, settings)
    else:
        frame = _read_parquet(path)
    transposed = settings.samples_in == "columns" or bool(settings.samples)
    # The numbers that a subset's rows keep are no names for variables.
    numbered = pd.api.types.is_integer_dtype(frame.index) and transposed
    if frame.index.names != [None] or not (numbered or isinstance(frame.index, pd.RangeIndex)):
        frame = _with_index(frame)
    if transposed and frame.shape[1] and frame.dtypes.iloc[0].kind == "f":
        raise DataError(f"samples_in: {path.name} has no row names, nor a first column of names.")
    if frame.empty:
        raise DataError(f"{path.name} has no rows of data.")
    check_shape(path.name, *frame.shape)
    names = [str(name).strip() for name in frame.columns]
    if transposed:
        names[0] = ROW_NAME
    columns = [_exact(column, from_r=suffix in _R) for _, column in frame.items()]
    return Part(path.name, names, columns, np.arange(len(frame)) + 1, notes=notes)


def as_book(part: Part) -> Book:
    """The columns as text under their names, for a layout to read as it would a text file."""
    cells = [
        pa.chunked_array([[name], _as_text(column)], pa.string())
        for name, column in zip(part.names, part.columns, strict=True)
    ]
    table = pa.table(cells, names=[str(j) for j in range(len(cells))])
    grid = Grid(part.name, table, np.arange(table.num_rows) + 1)
    return Book(part.name, {"": lambda: grid}, [""], notes=part.notes)


def _as_text(column: Any) -> pa.Array:
    if column.dtype.kind not in "iuf":
        column = pd.Series(column).astype("string")
    cells = pa.chunked_array(pa.array(column, from_pandas=True)).combine_chunks()
    return cells.cast(pa.string()).fill_null("")


def _exact(column: pd.Series, *, from_r: bool) -> Any:
    """The values as the file's own program shows them."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return column.dt.tz_localize(None).values
    if column.dtype.kind == "f" and column.dtype.itemsize == 4:
        # Through its shortest text, a 32-bit 5.6 becomes 5.6 and not 5.5999999.
        text = pa.array(column, from_pandas=True).cast(pa.string())
        return np.array(text.cast(pa.float64()), dtype=float)
    if from_r and column.dtype == float:  # R's NA is a signalling NaN, on which NumPy would warn.
        return np.where(np.isnan(column.values), np.nan, column.values)
    return column.values


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    index = frame.index.set_names([name or ROW_NAME for name in frame.index.names])
    return pd.concat([index.to_frame(index=False), frame.reset_index(drop=True)], axis=1)


def _read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    about = parquet.read_metadata(path)
    check_shape(path.name, about.num_rows, about.num_columns)
    groups = [about.row_group(i) for i in range(about.num_row_groups)]
    values = sum(group.column(j).num_values for group in groups for j in range(about.num_columns))
    check_unpacked(path, max(8 * values, sum(group.total_byte_size for group in groups)))
    # A long text that is repeated is stored once, so text is measured before it is spelt out.
    schema = about.schema.to_arrow_schema()
    kinds = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
    texts = [field.name for field in schema if field.type in kinds]
    with parquet.ParquetFile(path, read_dictionary=texts) as file:
        table = file.read()
    chunks = [chunk for name in texts for chunk in table[name].chunks]
    sizes = (pc.sum(pc.binary_length(c.dictionary).take(c.indices)).as_py() for c in chunks)
    check_unpacked(path, sum(size or 0 for size in sizes))
    frame = (table := table.cast(schema)).to_pandas()
    for field in schema:
        gapped = pa.types.is_integer(field.type) and table[field.name].null_count
        if gapped and field.name in frame and frame[field.name].abs().max() >= 2**53:
            frame[field.name] = table[field.name].cast(pa.string()).to_pandas().array
    return frame


def _read_statistical(path: Path, settings: ReadSettings) -> tuple[pd.DataFrame, list[Note]]:
    try:
        import pyreadstat
    except ImportError:
        raise DataError(
            f"{path.name}: SPSS, Stata and SAS files need the formats extra. In the folder that "
            "holds pyhoma's source, run: python -m pip install '.[formats]'"
        ) from None
    read = getattr(pyreadstat, _READSTAT[path.suffix.lower()])
    about = read(str(path), metadataonly=True, encoding=settings.encoding)[1]
    check_shape(path.name, about.number_rows or 0, about.number_columns)
    check_unpacked(path, 8 * (about.number_rows or 0) * about.number_columns)
    frame, about = read(str(path), encoding=settings.encoding)
    single = [name for name, kind in about.readstat_variable_types.items() if kind == "float"]
    frame = frame.astype({name: np.float32 for name in single if frame[name].dtype == float})
    labelled = list(about.variable_value_labels)
    note = Kind.VALUE_LABELS(file=path.name, names=labelled)
    return frame, [note] if labelled else []
