"""Formats that know their columns' names and types: Parquet, R, SPSS, Stata and SAS."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pyhoma.errors import DataError
from pyhoma.reading.grid import ROW_NAME, Part
from pyhoma.reading.packed import check_shape, check_unpacked
from pyhoma.reading.settings import ReadSettings
from pyhoma.wording import listing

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
    suffix, notes = path.suffix.lower(), list[str]()
    if suffix in _R:
        from pyhoma.reading.rfiles import read_r  # rdata takes a while to load

        frame = read_r(path, settings)
    elif suffix in _READSTAT:
        frame, notes = _read_statistical(path, settings)
    else:
        frame = _read_parquet(path)
    transposed = settings.samples_in == "columns"
    # The numbers that a subset's rows keep are no names for variables.
    numbered = pd.api.types.is_integer_dtype(frame.index) and transposed
    if frame.index.names != [None] or not (numbered or isinstance(frame.index, pd.RangeIndex)):
        frame = _with_index(frame)
    if transposed:
        frame = _transpose(frame, path.name)
    if frame.empty:
        raise DataError(f"{path.name} has no rows of data.")
    check_shape(path.name, *frame.shape)
    names = [str(name).strip() for name in frame.columns]
    columns = [column.values for _, column in frame.items()]
    if suffix in _R:
        columns = list(map(_quiet, columns))
    return Part(path.name, names, columns, np.arange(len(frame)) + 1, transposed, notes)


def _quiet(column: Any) -> Any:
    """R's NA is a signalling NaN, on which NumPy would warn at every step."""
    floats = isinstance(column, np.ndarray) and column.dtype.kind == "f"
    return np.where(np.isnan(column), np.nan, column) if floats else column


def _transpose(frame: pd.DataFrame, file: str) -> pd.DataFrame:
    names = frame.iloc[:, 0]
    if names.dtype.kind == "f":
        raise DataError(f"samples_in: {file} has no row names, nor a first column of names.")
    return _with_index(frame.iloc[:, 1:].T.infer_objects().set_axis(names.tolist(), axis=1))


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
    return table.cast(schema).to_pandas()


def _read_statistical(path: Path, settings: ReadSettings) -> tuple[pd.DataFrame, list[str]]:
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
    labelled = list(about.variable_value_labels)
    note = f"{path.name}: codes were read, not their value labels, in {listing(labelled)}."
    return frame, [note] if labelled else []
