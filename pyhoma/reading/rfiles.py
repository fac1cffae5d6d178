"""A data frame or matrix from R's .rds, .rda or .RData. rdata parses them, and runs no code."""

import re
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from dateutil.tz import tzlocal
from rdata import conversion, parser
from rdata.parser._parser import BYTECODE_SPECIAL_SET
from rdata.parser._xdr import ParserXDR

from pyhoma.errors import DataError
from pyhoma.notes import Kind, Note
from pyhoma.reading.columns import choose_sheet
from pyhoma.reading.packed import check_shape, unpacked
from pyhoma.reading.settings import ReadSettings
from pyhoma.wording import listing

_NA_INTEGER64 = np.iinfo(np.int64).min
_BINARY = re.compile(rb"(RDX[23]\n)?X\n")
# In R's serialize.c: the base namespace and the unbound value, as the global environment; a
# package, as a namespace; and raw bytes, as a string.
_LAID_OUT_AS = {250: 253, 252: 253, 248: 249, 24: 9}
_DEPTH = 20_000


def read_r(path: Path, settings: ReadSettings) -> tuple[pd.DataFrame, list[Note]]:
    """The object named in `sheet`, or else the file's only table."""
    with warnings.catch_warnings():
        # rdata remarks on every class that it has no type for, and then reads the plain values.
        warnings.filterwarnings("ignore", category=UserWarning)
        parsed = parse_r(path)
        convert = conversion.SimpleConverter(
            {**conversion.DEFAULT_CLASS_MAP, **_CLASSES},
            default_encoding=settings.encoding or parsed.extra.encoding or "utf-8",
        ).convert
        tables = {
            name: value for name, value in objects_in(parsed.object, convert) if _is_table(value)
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


def parse_r(path: Path) -> Any:
    """The file as rdata's tree of objects."""
    content, sequences = unpacked(path), _sequences(path.name)
    if not (header := _BINARY.match(content)):
        return parser.parse_data(content, altrep_constructor_dict=sequences)
    body = memoryview(content)[header.end() :]
    reader = _Parser(body, expand_altrep=True, altrep_constructor_dict=sequences)
    depth = sys.getrecursionlimit()
    sys.setrecursionlimit(max(depth, _DEPTH))  # R's linked lists are read by recursion
    try:
        parsed = reader.parse_all()
    finally:
        sys.setrecursionlimit(depth)
    reader.check_complete()
    return parsed


class _Parser(ParserXDR):
    """rdata's, which stops at a few types that come with a model's functions.

    Each is read as a type that is laid out alike, as nothing here uses its value.
    """

    def parse_R_object(
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: int | None = None
    ) -> Any:
        if info_int is None or parser.RObjectType(info_int) not in BYTECODE_SPECIAL_SET:
            bytecode_rep_list = info_int = None  # A function inside compiled code starts afresh.
            start = self.file.tell()
            flags = self.file.read(4)
            if flags[3] in _LAID_OUT_AS:
                self.file.seek(start + 3)
                self.file.write(bytes([_LAID_OUT_AS[flags[3]]]))
            self.file.seek(start)
        return super().parse_R_object(reference_list, bytecode_rep_list, info_int)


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
    expanded = {kind: checked(constructors[kind]) for kind in compact}
    return constructors | expanded | {b"deferred_string": _deferred_text}


def _deferred_text(state: Any) -> Any:
    """as.character(x), which R stores as x. An integer never gets an exponent, and NA stays NA."""
    numbers = state.value[0].value
    absent = np.ma.getmaskarray(numbers) | np.isnan(np.ma.filled(numbers, 0))
    state.value[0].value = np.where(absent, 0, np.ma.filled(numbers, 0))
    info, cells = parser.DEFAULT_ALTREP_MAP[b"deferred_string"](state)
    for cell, number, gap in zip(cells, state.value[0].value, absent, strict=True):
        if gap or numbers.dtype.kind == "i":
            cell.value = None if gap else b"%d" % number
    return info, cells


def _factor(codes: Any, attributes: Any) -> Any:
    """NA can be a level, as addNA makes it."""
    levels = pd.Series(list(attributes["levels"]), dtype=object)
    values = levels.reindex(np.ma.filled(codes, 0) - 1).tolist()
    ordered = "ordered" in attributes["class"]
    return pd.Categorical(values, levels.dropna().tolist(), ordered=ordered)


def _integer64(values: Any, attributes: Any) -> Any:
    """bit64 keeps 64-bit integers, such as long IDs, in the bits of doubles."""
    integers = np.asarray(values, dtype=np.float64).view(np.int64)
    return pd.arrays.IntegerArray(integers, integers == _NA_INTEGER64)


def _date(days: Any, attributes: Any) -> Any:
    return pd.to_datetime(np.ma.filled(days.astype(float), np.nan), unit="D")


def _time(seconds: Any, attributes: Any) -> Any:
    times = pd.to_datetime(np.ma.filled(seconds.astype(float), np.nan), unit="s", utc=True)
    zone = str(attributes.get("tzone", [""])[0])
    # R shows a column that names no zone in the computer's own.
    return times.tz_convert(zone or tzlocal()).tz_localize(None)


def _from_spss(values: Any, attributes: Any) -> Any:
    """haven keeps the codes that an SPSS file declares missing, and R's is.na finds them."""
    cells = pd.Series(values)
    missing = cells.isin(attributes.get("na_values", ()))
    if "na_range" in attributes:
        missing |= cells.between(*attributes["na_range"])
    return cells.mask(missing).array


_CLASSES = {
    "integer64": _integer64,
    "factor": _factor,
    "ordered": _factor,
    "Date": _date,
    "POSIXct": _time,
    "haven_labelled_spss": _from_spss,
}


def _pairs(node: Any) -> Iterator[tuple[Any, Any]]:
    """The tags and values of a pairlist, in which R keeps attributes and a workspace."""
    while node is not None and node.info.type == parser.RObjectType.LIST:
        yield node.tag.referenced_object or node.tag, node.value[0]
        node = node.value[1]


def attributes_of(value: Any) -> dict[bytes, Any]:
    """An object's attributes, by name."""
    return {tag.value.value: node for tag, node in _pairs(value.attributes)}


def objects_in(top: Any, convert: Callable[[Any], Any]) -> list[tuple[str, Any]]:
    """A workspace's objects with their names, or the one object of an .rds file."""
    return [(str(convert(tag)), value) for tag, value in _pairs(top)] or [("table", top)]


def _is_table(value: Any) -> bool:
    attributes = attributes_of(value)
    matrix = b"dimnames" in attributes and len(attributes[b"dim"].value) == 2
    return matrix or b"row.names" in attributes


def _frame(value: Any, convert: Callable[[Any], Any], file: str) -> tuple[pd.DataFrame, list[Note]]:
    """Columns are converted one by one, as rdata would keep only one of two with the same name."""
    attributes = attributes_of(value)
    if b"dimnames" in attributes:
        rows, names = map(convert, attributes[b"dimnames"].value)
        return pd.DataFrame(convert(value).to_numpy(), index=rows, columns=names), []
    names, rows = convert(attributes[b"names"]), convert(attributes[b"row.names"])
    columns, nested = {}, []
    for position, column in enumerate(map(convert, value.value)):
        if getattr(column, "shape", ())[1:] == (1,):  # as scale() leaves a column
            column = np.ravel(column)
        if isinstance(column, list | dict) or np.ndim(column) != 1:
            nested.append(str(names[position]))
            continue
        masked = isinstance(column, np.ma.MaskedArray)
        columns[position] = pd.array(column.tolist()) if masked else column
    frame = pd.DataFrame(columns).set_axis([names[j] for j in columns], axis=1)
    note = Kind.NESTED_COLUMNS(file=file, names=nested)
    # Whole numbers can be IDs too, unless they only count the rows.
    counting = np.ma.is_masked(rows) or np.array_equal(rows, np.arange(len(frame)) + 1)
    return frame if counting else frame.set_axis(np.asarray(rows)), [note] if nested else []
