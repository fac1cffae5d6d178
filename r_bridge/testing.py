"""Checks of Python results against R, for a team's own tests."""

import itertools
from collections.abc import Iterator, Mapping
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from r_bridge.checks import SampleKind
from r_bridge.workspace import Handle, Session

_SHOWN = 10


class _Difference(NamedTuple):
    where: str
    python: str
    r: str
    difference: str = ""


def assert_matches_r(
    value: Any,
    code: str,
    /,
    *,
    rtol: float = 1e-9,
    atol: float = 1e-12,
    seed: int | Session = 1,
    sample_kind: SampleKind = "rejection",
    **values: Any,
) -> None:
    """Fail with a table of differences unless `value` equals that of the R `code`.

    The code sees `values` by name. It runs in a new R after `set.seed(seed)`, or in the Session
    given as `seed`, which saves R's start. Numbers may differ by `atol + rtol * abs(R's)`, and a
    missing value matches only a missing one. Where both sides have names, they are matched by name.
    """
    __tracebackhide__ = True  # pytest shows the caller's line
    if not (rtol >= 0 and atol >= 0):
        raise ValueError(f"rtol and atol must be 0 or more; got {rtol!r} and {atol!r}.")
    if isinstance(seed, Session) and sample_kind != "rejection":
        raise ValueError("Give sample_kind to the Session, whose random stream this call uses.")
    r = seed if isinstance(seed, Session) else Session(seed, sample_kind)
    try:
        found = _compare(value, r.eval(code, **values), "", rtol, atol)
        shown = list(itertools.islice(found, _SHOWN))
        more = sum(1 for _ in found)
    finally:
        if r is not seed:
            r.close()
    if shown:
        rows = [("where", "Python", "R", "difference"), *shown]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        heading = (
            f"{len(shown) + more} difference(s) from R's {code} (rtol={rtol:g}, atol={atol:g})"
        )
        raise AssertionError("\n".join([heading, *lines, *([f"and {more} more"] if more else [])]))


def _compare(ours: Any, theirs: Any, at: str, rtol: float, atol: float) -> Iterator[_Difference]:
    if isinstance(ours, Mapping) and isinstance(theirs, pd.Series):
        ours = pd.Series(ours)
    if isinstance(ours, Mapping) and isinstance(theirs, Handle | pd.DataFrame):
        theirs = dict(theirs)
    if isinstance(theirs, Mapping):
        named = isinstance(ours, Mapping | pd.Series | pd.DataFrame)
        theirs, ours = (theirs, dict(ours)) if named else (list(theirs.values()), ours)
    if isinstance(theirs, Mapping):
        yield from _unmatched(list(ours), list(theirs), at)
        for name in (name for name in theirs if name in ours):
            yield from _compare(ours[name], theirs[name], f"{at}[{name!r}]", rtol, atol)
    elif isinstance(theirs, list):
        ours = list(ours) if isinstance(ours, list | tuple) or np.ndim(ours) else [ours]
        if len(ours) != len(theirs):
            yield _Difference(f"{at} length".strip(), str(len(ours)), str(len(theirs)))
        for position, pair in enumerate(zip(ours, theirs, strict=False)):
            yield from _compare(*pair, f"{at}[{position}]", rtol, atol)
    else:
        yield from _compare_cells(ours, theirs, at, rtol, atol)


def _unmatched(ours: list[Any], theirs: list[Any], at: str) -> Iterator[_Difference]:
    in_ours, in_theirs = set(ours), set(theirs)
    yield from (
        _Difference(f"{at}[{n!r}]", "absent", "present") for n in theirs if n not in in_ours
    )
    yield from (
        _Difference(f"{at}[{n!r}]", "present", "absent") for n in ours if n not in in_theirs
    )


def _compare_cells(
    ours: Any, theirs: Any, at: str, rtol: float, atol: float
) -> Iterator[_Difference]:
    (mine, my_names), (its, its_names) = _cells(ours), _cells(theirs)
    if mine.ndim != its.ndim:  # to R, a column is a vector, and a number is one too
        (mine, my_names), (its, its_names) = _squeezed(mine, my_names), _squeezed(its, its_names)
    if mine.ndim == its.ndim:
        for axis, (a, b) in enumerate(zip(my_names, its_names, strict=True)):
            if a is None or b is None or a == b:
                continue
            if sorted(a) != sorted(b) or len(set(a)) < len(a):
                yield from list(_unmatched(a, b, at)) or [_Difference("names", str(a), str(b))]
                return
            mine = mine.take(pd.Index(a).get_indexer(b), axis)
    if mine.shape != its.shape:
        yield _Difference(f"{at} shape".strip(), str(mine.shape), str(its.shape))
        return
    for cell in map(tuple, np.argwhere(~_agree(mine, its, rtol, atol))):
        place = [names[i] if names else int(i) for names, i in zip(its_names, cell, strict=True)]
        a, b = mine[cell], its[cell]
        gap = f"{a * 1.0 - b:.3g}" if isinstance(a, Number) and isinstance(b, Number) else ""  # type: ignore[operator]
        yield _Difference(f"{at}{place or ''}" or "value", _shown(a), _shown(b), gap)


def _cells(value: Any) -> tuple[Any, list[list[str] | None]]:
    """The cells and each axis's names."""
    axes: Any = getattr(value, "axes", None) or getattr(value, "dimnames", None)
    if sparse.issparse(value):
        value = value.toarray()
    elif isinstance(value, np.ma.MaskedArray):
        value = np.where(np.ma.getmaskarray(value), np.array(None), value.data)
    cells = np.asarray(value, dtype=object if isinstance(value, list | tuple) else None)
    names = [
        None if axis is None or pd.Index(axis).dtype.kind in "iu" else list(map(str, axis))
        for axis in axes or [None] * cells.ndim
    ]
    return cells, names


def _squeezed(cells: Any, names: list[list[str] | None]) -> tuple[Any, list[list[str] | None]]:
    return cells.squeeze(), [n for n, size in zip(names, cells.shape, strict=True) if size != 1]


def _agree(mine: Any, its: Any, rtol: float, atol: float) -> Any:
    if mine.dtype.kind in "biufc" and its.dtype.kind in "biufc":
        return np.isclose(mine, its, rtol, atol, equal_nan=True)

    def same(a: Any, b: Any) -> bool:
        if pd.isna(a) is True or pd.isna(b) is True:
            return pd.isna(a) is pd.isna(b)
        if isinstance(a, Number) and isinstance(b, Number):
            return bool(np.isclose(complex(a), complex(b), rtol, atol))  # type: ignore[call-overload]
        return bool(np.all(a == b))

    pairs = zip(mine.flat, its.flat, strict=True)
    return np.array([same(*pair) for pair in pairs], bool).reshape(mine.shape)


def _shown(cell: Any) -> str:
    return repr(cell.item() if isinstance(cell, np.generic) else cell)
