"""A data frame or matrix from R's .rds, .rda or .RData. rdata parses them, and runs no code."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rdata import conversion, parser

from pyhoma.errors import DataError
from pyhoma.reading.columns import choose_sheet
from pyhoma.reading.packed import check_shape, unpacked
from pyhoma.reading.settings import ReadSettings
from pyhoma.wording import listing

_NA_INTEGER64 = np.iinfo(np.int64).min


def read_r(path: Path, settings: ReadSettings) -> pd.DataFrame:
    """The object named in `sheet`, or else the file's only table."""
    with warnings.catch_warnings():
        # rdata remarks on every class that it has no type for, and then reads the plain values.
        warnings.filterwarnings("ignore", category=UserWarning)
        parsed = parser.parse_data(unpacked(path), altrep_constructor_dict=_sequences(path.name))
        convert = conversion.SimpleConverter(
            {**conversion.DEFAULT_CLASS_MAP, **_CLASSES},
            default_encoding=settings.encoding or parsed.extra.encoding or "utf-8",
        ).convert
        tables = {
            name: value for name, value in _objects(parsed.object, convert) if _is_table(value)
        }
        if not tables:
            raise DataError(f"{path.name} holds no data frame or named matrix. Save one by itself.")
        names = list(tables)
        if settings.sheet is None and len(names) > 1:
            raise DataError(f"{path.name} holds {listing(names)}. Set sheet to one of them.")
        name = (
            names[0] if settings.sheet is None else choose_sheet(settings.sheet, names, path.name)
        )
        return _frame(tables[name], convert, path.name)


def _sequences(name: str) -> dict[bytes, Any]:
    """R stores 1:n in a few bytes, whatever n is, so n is checked before it is expanded."""
    constructors, lengths = dict(parser.DEFAULT_ALTREP_MAP), []

    def checked(expand: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def construct(state: Any) -> Any:
            lengths.append(int(state.value[0]))
            check_shape(name, max(lengths), len(lengths))
            return expand(state)

        return construct

    compact = (b"compact_intseq", b"compact_realseq")
    return constructors | {kind: checked(constructors[kind]) for kind in compact}


def _integer64(values: Any, attributes: Any) -> Any:
    """bit64 keeps 64-bit integers, such as long IDs, in the bits of doubles."""
    integers = np.asarray(values, dtype=np.float64).view(np.int64)
    return pd.arrays.IntegerArray(integers, integers == _NA_INTEGER64)


def _date(days: Any, attributes: Any) -> Any:
    return pd.to_datetime(np.ma.filled(days.astype(float), np.nan), unit="D")


def _time(seconds: Any, attributes: Any) -> Any:
    return pd.to_datetime(np.ma.filled(seconds.astype(float), np.nan), unit="s")


def _from_spss(values: Any, attributes: Any) -> Any:
    """haven keeps the codes that an SPSS file declares missing, and R's is.na finds them."""
    cells = pd.Series(values)
    missing = cells.isin(attributes.get("na_values", ()))
    if "na_range" in attributes:
        missing |= cells.between(*attributes["na_range"])
    return cells.mask(missing).array


_CLASSES = {
    "integer64": _integer64,
    "Date": _date,
    "POSIXct": _time,
    "haven_labelled_spss": _from_spss,
}


def _pairs(node: Any) -> Iterator[tuple[Any, Any]]:
    """The tags and values of a pairlist, in which R keeps attributes and a workspace."""
    while node is not None and node.info.type == parser.RObjectType.LIST:
        yield node.tag.referenced_object or node.tag, node.value[0]
        node = node.value[1]


def _attributes(value: Any) -> dict[bytes, Any]:
    return {tag.value.value: node for tag, node in _pairs(value.attributes)}


def _objects(top: Any, convert: Callable[[Any], Any]) -> list[tuple[str, Any]]:
    return [(str(convert(tag)), value) for tag, value in _pairs(top)] or [("table", top)]


def _is_table(value: Any) -> bool:
    attributes = _attributes(value)
    matrix = b"dimnames" in attributes and len(attributes[b"dim"].value) == 2
    return matrix or b"row.names" in attributes


def _frame(value: Any, convert: Callable[[Any], Any], file: str) -> pd.DataFrame:
    """Columns are converted one by one, as rdata would keep only one of two with the same name."""
    attributes = _attributes(value)
    if b"dimnames" in attributes:
        rows, names = map(convert, attributes[b"dimnames"].value)
        return pd.DataFrame(convert(value).to_numpy(), index=rows, columns=names)
    names, rows = convert(attributes[b"names"]), convert(attributes[b"row.names"])
    columns = {}
    for position, column in enumerate(map(convert, value.value)):
        if np.ndim(column) == 2 and column.shape[1] == 1:  # as scale() leaves a column
            column = np.ravel(column)
        if isinstance(column, list | dict) or np.ndim(column) != 1:
            raise DataError(
                f"{file}, column {str(names[position])!r} is a list or a matrix. "
                "In R, drop it or spread it into ordinary columns."
            )
        masked = isinstance(column, np.ma.MaskedArray)
        columns[position] = pd.array(column.tolist()) if masked else column
    frame = pd.DataFrame(columns).set_axis(names, axis=1)
    # Whole numbers can be IDs too, unless they only count the rows.
    counting = np.ma.is_masked(rows) or np.array_equal(rows, np.arange(len(frame)) + 1)
    return frame if counting else frame.set_axis(np.asarray(rows))
