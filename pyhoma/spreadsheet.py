"""Tables as CSV that is safe to open in a spreadsheet."""

import codecs
import io
import re
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv

# Text that already begins with quotes gains one more, so that the guard can be taken off again.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_LOGICAL = {True: "TRUE", False: "FALSE"}  # as R and spreadsheets spell them


def guard(cell: Any) -> Any:
    """Put a quote before text that a spreadsheet would take for a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def csv_bytes(table: pd.DataFrame) -> bytes:
    """The table without its index: text quoted and guarded, numbers at full precision."""
    columns = [_cells(column) for _, column in table.items()]
    file = io.BytesIO()
    csv.write_csv(pa.table(columns, names=[str(guard(name)) for name in table]), file)
    # Excel reads Greek letters correctly only after a byte-order mark.
    return content if (content := file.getvalue()).isascii() else codecs.BOM_UTF8 + content


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "iuf":
        return pa.array(column, from_pandas=True)
    logical = pd.api.types.infer_dtype(column, skipna=True) == "boolean"
    codes, distinct = pd.factorize(column)
    texts = [_LOGICAL[cell] if logical else str(guard(cell)) for cell in distinct]
    return pa.array(texts, pa.string()).take(pa.array(codes, mask=codes < 0))
