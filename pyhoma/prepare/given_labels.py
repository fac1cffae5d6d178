"""A label per row, given from Python in place of a column's name."""

from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from pyhoma.errors import DataError
from pyhoma.reading.columns import Names


def as_column(
    table: pd.DataFrame, values: Any, role: str, taken: Collection[str] = ()
) -> tuple[pd.DataFrame, str]:
    """A table that holds the labels, and their column's name: its own, or none of those `taken`."""
    names, labels = Names.of(table).all, _per_row(values, table.index, role)
    own = str(labels.name)
    if names.count(own) == 1 and labels.equals(table.iloc[:, names.index(own)]):
        return table, own
    while role in names or role in taken:
        role += "_"
    wider = pd.concat([table, labels.rename(role)], axis=1)
    wider.attrs = table.attrs
    return wider, role


def _per_row(values: Any, index: pd.Index, role: str) -> pd.Series:
    """A Series is matched by its index, and anything else by position."""
    ordered = isinstance(values, Sequence) or getattr(values, "ndim", None) == 1
    if not ordered or len(values) != len(index) or any(map(is_list_like, values)):
        raise DataError(
            f"{role}: give a column's name, or a label for each of {len(index):,} rows"
            + ", or repeats x rows of them" * (role != "groups")
            + "."
        )
    if not isinstance(values, pd.Series):
        return pd.Series(values).set_axis(index)
    if values.index.equals(index):
        return values
    if not (values.index.is_unique and index.is_unique and index.isin(values.index).all()):
        raise DataError(
            f"{role}: the Series has another index than the table. Align them, or give its "
            "values in the table's order."
        )
    return values.reindex(index)
