"""R's values as Python's. `for_python` in R/bridge.R has left only the kinds that are read here."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from r_bridge.serial import NA_INTEGER, NULL, Kind, Node
from r_bridge.values import INTEGER_LABELS, MATRIX, NAIVE_ZONE, RList

Hold = Callable[[str, tuple[str, ...]], Any]  # makes a handle from a key and R's classes

_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}


def decode(node: Node, hold: Hold) -> Any:
    """The Python value. A vector of one element, without a name, is a single value."""
    classes = _attribute(node, "class") or ()
    if node.kind == Kind.NULL:
        return None
    if node.kind == Kind.S4:
        return _sparse(node)
    if node.kind == Kind.RAW:
        return node.data.tobytes()
    if "python_handle" in classes:
        return hold(node.data[0], tuple(node.data[1:]))
    if "data.frame" in classes:
        return _frame(node, hold)
    if node.kind == Kind.LIST:
        return _list(node, hold)
    if "dim" in node.attributes:
        return _array(node)
    values = _vector(node)
    if "names" in node.attributes:
        import pandas as pd

        return pd.Series(values, _index(node, _attribute(node, "names")))
    if len(values) == 1 and "factor" not in classes:
        return _single(values)
    return _nullable(values)


def _attribute(node: Node, name: str) -> Any:
    return node.attributes.get(name, NULL).data


def _list(node: Node, hold: Hold) -> Any:
    items, names = [decode(item, hold) for item in node.data], _attribute(node, "names")
    if names is not None and all(names) and len(set(names)) == len(names):
        return dict(zip(names, items, strict=True))
    return RList(items, names)


def _plain(node: Node) -> NDArray[Any]:
    """A copy of the data: NA is None in text, NaN in doubles, and masked in the rest."""
    if node.kind == Kind.TEXT:
        return np.array(node.data, dtype=object)
    if node.kind in (Kind.DOUBLE, Kind.COMPLEX):
        values = node.data.copy()
        values[np.isnan(values)] = np.nan  # R's NA is a signalling NaN, on which NumPy warns
        return values
    values = node.data.astype(bool if node.kind == Kind.LOGICAL else np.int64)
    missing = node.data == NA_INTEGER
    return np.ma.MaskedArray(values, missing) if missing.any() else values


def _vector(node: Node) -> Any:
    classes = _attribute(node, "class") or ()
    if "factor" in classes:
        import pandas as pd

        codes = np.where(node.data == NA_INTEGER, 0, node.data) - 1
        return pd.Categorical.from_codes(codes, _attribute(node, "levels"), "ordered" in classes)
    values = _plain(node)
    if {"Date", "POSIXct", "difftime"}.isdisjoint(classes):
        return _nullable(values)
    numbers = np.ma.filled(values.astype(float), np.nan)
    if "Date" in classes:
        return np.floor(numbers).astype("M8[D]")
    if "difftime" in classes:
        return np.round(numbers * _SECONDS[_attribute(node, "units")[0]] * 1e6).astype("m8[us]")
    times = np.round(numbers * 1e6).astype("M8[us]")
    zone = (_attribute(node, "tzone") or [""])[0]
    if zone == NAIVE_ZONE:
        return times
    import pandas as pd

    in_utc = pd.DatetimeIndex(times, tz="UTC")
    try:
        return in_utc.tz_convert(zone or "UTC").array
    except (KeyError, ValueError):  # a name that only R knows; the instants are the same
        return in_utc.array


def _nullable(values: Any) -> Any:
    if not isinstance(values, np.ma.MaskedArray):
        return values
    import pandas as pd

    kind = pd.arrays.BooleanArray if values.dtype == bool else pd.arrays.IntegerArray
    return kind(values.data, values.mask)


def _single(values: Any) -> Any:
    """A missing number is NaN, and any other missing value pandas' NA, which goes back as NA."""
    value = values.item() if isinstance(values, np.ndarray) else values[0]
    if value is None:
        import pandas as pd

        return pd.NA
    return value


def _array(node: Node) -> Any:
    values = _plain(node).reshape(_attribute(node, "dim"), order="F")
    if "dimnames" not in node.attributes:
        return _nullable(values) if values.ndim == 1 else values
    import pandas as pd

    dimnames = node.attributes["dimnames"]
    titles = [title or None for title in _attribute(dimnames, "names") or ("", "")]
    index = _index(node, dimnames.data[0].data)
    if values.ndim == 1:
        return pd.Series(_nullable(values), index).rename_axis(titles[0])
    if isinstance(values, np.ma.MaskedArray):
        table = pd.DataFrame(dict(enumerate(map(_nullable, values.T))), index)
        table.columns = dimnames.data[1].data or table.columns
    else:
        table = pd.DataFrame(values, index, dimnames.data[1].data, values.dtype, copy=False)
    table.index.name, table.columns.name = titles
    table.attrs[MATRIX] = True
    return table


def _frame(node: Node, hold: Hold) -> Any:
    import pandas as pd

    rows = node.attributes["row.names"]
    if rows.kind == Kind.TEXT:
        index = _index(node, rows.data)
    elif len(rows.data) and rows.data[0] != NA_INTEGER:
        index = rows.data.astype(np.int64) - 1  # positions in the table that these rows came from
    else:
        index = pd.RangeIndex(abs(rows.data[1]) if len(rows.data) else 0)
    columns = (
        np.fromiter((decode(item, hold) for item in column.data), object)
        if column.kind == Kind.LIST
        else _vector(column)
        for column in node.data
    )
    table = pd.DataFrame(dict(enumerate(columns)), index)
    table.columns = _attribute(node, "names") or []
    return table


def _index(node: Node, labels: list[str] | None) -> list[Any] | None:
    if labels and INTEGER_LABELS in node.attributes:
        try:
            return [int(label) for label in labels]
        except (TypeError, ValueError):  # R has renamed them
            pass
    return labels


def _sparse(node: Node) -> Any:
    from scipy import sparse

    slots = node.attributes
    matrix = sparse.csc_array(
        (_plain(slots["x"]), slots["i"].data.copy(), slots["p"].data.copy()),
        shape=tuple(slots["Dim"].data),
    )
    matrix.dimnames = tuple(axis.data for axis in slots["Dimnames"].data)
    return matrix
