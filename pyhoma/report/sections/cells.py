"""A result's table, made fit for reading. The CSV file keeps every column and digit."""

from collections.abc import Mapping

import pandas as pd

from pyhoma.results import format_cell

_SMALLEST_P = 0.001


def headed(table: pd.DataFrame, headings: Mapping[str, str]) -> pd.DataFrame:
    """Those of the columns that the table has, renamed. A heading in (%) takes shares."""
    columns = {}
    for name, heading in headings.items():
        if name not in table:
            continue
        column = table[name]
        if heading.endswith("(%)"):
            column = (100 * column).map("{:z.1f}".format, na_action="ignore")
        elif name in ("p_value", "p_familywise"):
            column = column.map(_p_value, na_action="ignore")
        columns[heading] = column
    return pd.DataFrame(columns)


def interval(table: pd.DataFrame, lower: str = "lower", upper: str = "upper") -> list[str]:
    """'a to b' for each row, or nothing where there is no interval."""
    ends = zip(table[lower].map(format_cell), table[upper].map(format_cell), strict=True)
    return [f"{low} to {high}" if low and high else "" for low, high in ends]


def _p_value(p: float) -> str:
    return f"<{_SMALLEST_P}" if p < _SMALLEST_P else f"{p:.3f}"
