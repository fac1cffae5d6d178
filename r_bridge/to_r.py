"""Python values as R's. pandas and SciPy are not imported for values that are not theirs."""

import datetime
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from r_bridge.errors import InputError
from r_bridge.serial import NA_INTEGER, NA_REAL, NULL, Kind, Node
from r_bridge.values import INTEGER_LABELS, MATRIX, NAIVE_ZONE, Held, RList, Shared, fits_matrix

_LARGE = 2**13  # doubles; from this size they go straight into R's memory
_EXACT = 2**53
# The Python types that share an R vector, each with the dtype that holds them and a filler for NA.
_ALIKE: tuple[tuple[tuple[type, ...], Any, Any], ...] = (
    ((bool, np.bool_), bool, False),
    ((datetime.timedelta, np.timedelta64), "m8[us]", None),  # to NumPy, a kind of integer
    ((int, np.integer), np.int64, 0),
    ((int, float, np.integer, np.floating), float, 0),
    ((complex, np.complexfloating), complex, 0),
    ((datetime.date, np.datetime64), "M8[us]", None),
)


class Encoder:
    """Converts the values of one call, and collects the arrays that travel beside them."""

    def __init__(self, owner: object = None) -> None:
        self._owner = owner
        self.shared: dict[str, NDArray[np.float64]] = {}
        self.large: dict[str, NDArray[np.float64]] = {}
        self.packages: set[str] = set()  # that define the values' classes
        self.sent_frame = False

    def node(self, value: Any) -> Node:
        """`value` as R will see it."""
        if value is None:
            return NULL
        if isinstance(value, bool):
            return Node(Kind.LOGICAL, [value], {})
        if isinstance(value, float) and value == value:
            return Node(Kind.DOUBLE, [value], {})
        if isinstance(value, str):
            return text([value])
        if isinstance(value, Shared | Held):
            return self._held(value)
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, Mapping):
            if others := [key for key in value if not isinstance(key, str)]:
                raise InputError(f"The names of an R list are text; got the key {others[0]!r}.")
            return self._list(list(value.values()), list(value))
        if isinstance(value, RList):
            return self._list(value, value.names)
        if isinstance(value, list | tuple | range):
            vector = any(item is not None for item in value) and self._vector(value)
            return vector or self._list(value, None)
        return self._vector([value]) or self._other(value)

    def _held(self, value: Shared | Held) -> Node:
        if isinstance(value, Shared):
            self.shared[value.key] = value.array
            return Node(Kind.HELD, value.key, {})
        if value._owner is not self._owner:
            raise InputError("This R object belongs to another Session, and exists only there.")
        return Node(Kind.HELD, value._key, {})

    def _list(self, items: Sequence[Any], names: Sequence[str | None] | None) -> Node:
        if names is not None and len(names) != len(items):
            raise InputError(f"A list of {len(items)} items has {len(names)} names.")
        attributes = {} if names is None else {"names": text(names)}
        return Node(Kind.LIST, [self.node(item) for item in items], attributes)

    def _vector(self, items: Sequence[Any]) -> Node | None:
        """Single values of one type as a vector, or None if they are not."""
        missing = [_is_missing(item) for item in items]
        present = [item for item, gap in zip(items, missing, strict=True) if not gap]
        types = set(map(type, present))
        if types <= {int} and any(isinstance(item, float) for item in items):
            types = {float}  # NaN
        if types and all(issubclass(kind, str) for kind in types):
            return text([None if gap else item for item, gap in zip(items, missing, strict=True)])
        if len(types) > 1 and types & {bool, np.bool_}:
            return None
        if any(issubclass(kind, datetime.datetime) for kind in types):
            return _times(items, present)
        for alike, dtype, filler in _ALIKE:
            if all(issubclass(kind, alike) for kind in types):
                _check_exact([item for item in present if isinstance(item, int)])
                filled = [filler if gap else item for item, gap in zip(items, missing, strict=True)]
                return _atomic(np.array(filled, dtype), np.array(missing, bool))
        return None

    def _array(self, array: NDArray[Any], *, bare: bool = True) -> Node:
        """`bare` says that the node will get no further attributes."""
        masked = isinstance(array, np.ma.MaskedArray)
        if bare and array.dtype == float and array.size >= _LARGE and not masked:
            key = f"argument {len(self.large)}"
            self.large[key] = np.asarray(array)
            return Node(Kind.HELD, key, {})
        flat = np.asarray(array).ravel(order="F")
        missing = np.ma.getmaskarray(array).ravel(order="F") if masked else None
        if array.dtype.kind in "OUT":
            items = (flat if missing is None else np.where(missing, np.array(None), flat)).tolist()
            node = self._vector(items) if any(i is not None for i in items) else text(items)
            node = node or self._list(items, None)
        else:
            node = _atomic(flat, missing)
        return _with(node, dim=integers(array.shape)) if array.ndim > 1 else node

    def _other(self, value: Any) -> Node:
        if isinstance(value, os.PathLike):
            return text([os.fsdecode(value)])
        if isinstance(value, bytes | bytearray):
            return Node(Kind.RAW, np.frombuffer(value, np.uint8), {})
        if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(value):
            return self._sparse(
                sparse.csc_array(value, copy=True), getattr(value, "dimnames", None)
            )
        if pd := sys.modules.get("pandas"):
            if isinstance(value, pd.DataFrame):
                matrix = value.attrs.get(MATRIX) and fits_matrix(value)
                return self._matrix(value) if matrix else self._frame(value)
            if isinstance(value, pd.Series):
                names = _labels(value.index)
                if not names:
                    return self._column(value)
                return _with(self._column(value, bare=False), names=names, **_marks(value.index))
            if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
                return self._column(pd.Series(value))
        raise TypeError(
            f"R has no value like a {type(value).__name__}. Pass numbers, text, dates, arrays, "
            "pandas objects, sparse matrices, or lists and dicts of them."
        )

    def _column(self, column: Any, *, bare: bool = True) -> Node:
        dtype = column.dtype
        if isinstance(dtype, np.dtype):
            return self._array(column.to_numpy(), bare=bare)
        if dtype.name == "category":
            levels = [str(level) for level in dtype.categories]
            if len(set(levels)) < len(levels):
                raise InputError(f"Two categories of {column.name!r} are the same as text.")
            codes = column.cat.codes.to_numpy(np.int32)
            classes = ["ordered", "factor"] if dtype.ordered else ["factor"]
            attributes = {"levels": text(levels), "class": text(classes)}
            return Node(Kind.INTEGER, np.where(codes < 0, NA_INTEGER, codes + 1), attributes)
        if zone := getattr(dtype, "tz", None):
            return _instants(column.dt.tz_convert(None).to_numpy(), _zone_name(zone))
        if dtype.kind in "biuf":
            plain = getattr(dtype, "numpy_dtype", None) or dtype.subtype
            return _atomic(column.to_numpy(plain, na_value=plain.type(0)), column.isna().to_numpy())
        return self._array(column.to_numpy(object, na_value=None))

    def _frame(self, table: Any) -> Node:
        if table.index.has_duplicates or (table.index.nlevels == 1 and table.index.hasnans):
            raise InputError(
                "The rows of an R data frame need distinct names, and this index has repeats or "
                "gaps. Call reset_index() first."
            )
        attributes = {
            "names": _labels(table.columns) or text([str(name) for name in table.columns]),
            "class": text(["data.frame"]),
            "row.names": _labels(table.index)
            or integers([NA_INTEGER, -len(table)][: 2 * len(table)]),
        }
        self.sent_frame = True
        columns = [self._column(column) for _, column in table.items()]
        return Node(Kind.LIST, columns, attributes | _marks(table.index))

    def _matrix(self, table: Any) -> Node:
        if all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in table.dtypes):
            values = table.to_numpy()
        else:
            values = table.to_numpy(object, na_value=None)
        if values.dtype == object and len({dtype.kind for dtype in table.dtypes}) > 1:
            values = table.to_numpy(float, na_value=np.nan)
        axes = [axis.name for axis in table.axes]
        names = {"names": text([str(name or "") for name in axes])} if any(axes) else {}
        dimnames = Node(Kind.LIST, [_labels(axis) or NULL for axis in table.axes], names)
        return _with(self._array(values, bare=False), dimnames=dimnames, **_marks(table.index))

    def _sparse(self, matrix: Any, dimnames: Any) -> Node:
        self.packages.add("Matrix")
        matrix.sum_duplicates()  # which also sorts, as Matrix requires
        names = [NULL if axis is None else text(axis) for axis in dimnames or (None, None)]
        slots = {
            "i": integers(matrix.indices),
            "p": integers(matrix.indptr),
            "Dim": integers(matrix.shape),
            "Dimnames": Node(Kind.LIST, names, {}),
            "x": _atomic(matrix.data.astype(float, casting="same_kind"), None),
            "factors": Node(Kind.LIST, [], {}),
            "class": _with(text(["dgCMatrix"]), package=text(["Matrix"])),
        }
        return Node(Kind.S4, None, slots)


def text(texts: Sequence[str | None]) -> Node:
    """A character vector."""
    return Node(Kind.TEXT, texts, {})


def integers(values: Any) -> Node:
    """An integer vector."""
    return Node(Kind.INTEGER, np.asarray(values, np.int32), {})


def with_na(doubles: NDArray[np.float64]) -> NDArray[np.float64]:
    """NaN is Python's missing number. R's is NA: its `factor` and `paste` keep NaN as a value."""
    missing = np.isnan(doubles)
    if not missing.any():
        return doubles
    return np.where(missing, NA_REAL, doubles.view(np.uint64)).view(np.float64)


def _atomic(flat: NDArray[Any], missing: NDArray[np.bool_] | None) -> Node:
    kind, gaps = flat.dtype.kind, False if missing is None else missing
    if kind in "iu":
        present = flat if missing is None else flat[~missing]
        ends = [int(present.min(initial=0)), int(present.max(initial=0))]
        _check_exact(ends)
        kind = "i" if max(map(abs, ends)) < 2**31 else "f"
    if kind in "bi":
        data = np.where(gaps, NA_INTEGER, flat.astype(np.int32))
        return Node(Kind.LOGICAL if kind == "b" else Kind.INTEGER, data, {})
    if kind == "f":
        doubles = flat.astype(float, copy=False)
        doubles = doubles if missing is None else np.where(missing, np.nan, doubles)
        return Node(Kind.DOUBLE, with_na(doubles), {})
    if kind == "c":
        return Node(Kind.COMPLEX, np.where(gaps, np.nan, flat), {})
    if kind not in "mM":
        raise TypeError(f"R has no vector of the dtype {flat.dtype}.")
    flat = np.where(gaps, np.array("NaT", flat.dtype), flat)
    if kind == "m":
        seconds = _atomic(flat / np.timedelta64(1, "s"), None)
        return _with(seconds, units=text(["secs"]), **{"class": text(["difftime"])})
    days = flat.astype("M8[D]")
    if ((days == flat) | np.isnat(flat)).all():  # pandas holds a date as its midnight
        counted = _atomic(days.view(np.int64).astype(float), np.isnat(days))
        return _with(counted, **{"class": text(["Date"])})
    return _instants(flat, NAIVE_ZONE)


def _times(items: Sequence[Any], present: Sequence[Any]) -> Node | None:
    if not all(isinstance(item, datetime.datetime) for item in present):
        return None
    zones = {item.tzinfo and _zone_name(item.tzinfo) for item in present}
    if len(zones) > 1:
        return None
    in_utc = [
        None if _is_missing(t) else t.replace(tzinfo=None) - (t.utcoffset() or datetime.timedelta())
        for t in items
    ]
    return _instants(np.array(in_utc, "M8[us]"), zones.pop() or NAIVE_ZONE)


def _instants(utc: NDArray[np.datetime64], zone: str) -> Node:
    seconds = _atomic((utc - np.datetime64(0, "s")) / np.timedelta64(1, "s"), None)
    return _with(seconds, **{"class": text(["POSIXct", "POSIXt"])}, tzone=text([zone]))


def _zone_name(zone: datetime.tzinfo) -> str:
    """A fixed offset has no name that R knows, so its times are shown in UTC."""
    return getattr(zone, "key", None) or getattr(zone, "zone", None) or "UTC"


def _labels(index: Any) -> Node | None:
    """An index as names, unless it only counts from 0."""
    if index.nlevels > 1:
        raise InputError("R has no index of several levels. Flatten it, or call reset_index().")
    if index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index))):
        return None
    return text([None if _is_missing(label) else str(label) for label in index.tolist()])


def _marks(index: Any) -> dict[str, Node]:
    numbered = index.dtype.kind in "iu" and not np.array_equal(index, np.arange(len(index)))
    return {INTEGER_LABELS: Node(Kind.LOGICAL, [1], {})} if numbered else {}


def _with(node: Node, **attributes: Node) -> Node:
    return Node(node.kind, node.data, node.attributes | attributes)


def _is_missing(item: Any) -> bool:
    if item is None or isinstance(item, float):
        return item is None or item != item
    return type(item).__name__ in ("NAType", "NaTType")


def _check_exact(wholes: Sequence[int]) -> None:
    for whole in wholes:
        if abs(whole) > _EXACT:
            raise InputError(f"R cannot hold {whole} exactly. If it is an ID, pass it as text.")
