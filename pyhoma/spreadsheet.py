"""Tables as CSV that is safe to open in a spreadsheet."""

import csv
import re
from typing import Any

import pandas as pd

# Text that already begins with quotes gains one more, so that the guard can be taken off again.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_LOGICAL = {True: "TRUE", False: "FALSE"}  # as R and spreadsheets spell them


def guard(cell: Any) -> Any:
    """Put a quote before text that a spreadsheet would take for a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def csv_bytes(table: pd.DataFrame) -> bytes:
    """The table without its index: text quoted and guarded, numbers at full precision."""
    guarded = table.rename(columns=guard)
    for position, dtype in enumerate(table.dtypes):
        column = table.iloc[:, position]
        if pd.api.types.infer_dtype(column, skipna=True) == "boolean":
            guarded.isetitem(position, column.astype(object).map(_LOGICAL))
        elif not pd.api.types.is_numeric_dtype(dtype):
            guarded.isetitem(position, column.astype(object).map(guard))
    text = guarded.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    # Excel reads Greek letters correctly only after a byte-order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
