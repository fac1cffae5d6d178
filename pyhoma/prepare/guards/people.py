"""A column that names people: its small groups hold alike rows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints
from pyhoma.prepare.guards.profiles import some_rows, squares
from pyhoma.reading.cells import batches
from pyhoma.reading.spellings import MISSING

_FEWEST_GROUPS, _FEWEST_PAIRS = 6, 4
_SMALL, _LARGEST = 12, 50  # rows in the usual group; past the first, they must be very alike
_ALIKE, _WELL_ALIKE, _VERY_ALIKE = 0.12, 0.4, 0.7  # the features' correlation within a group
# P12_V1, V1-P12 and P12b, each without what tells the visit.
_VISITS = (
    re.compile(r"[\W_][^\W_]*$"),
    re.compile(r"^[^\W_]*[\W_]"),
    re.compile(r"(?<=\d)[a-zA-Z]+\d?$"),
)
_BAR = 4.5  # standard errors, for a column that has to be read into


class _Likeness(NamedTuple):
    name: str
    correlation: float
    n_pairs: int


def id_column(table: pd.DataFrame, unused: Ints, swept: Ints, y: Floats, z: Floats) -> str | None:
    """The column that best tells whose row each is, given the adjusted outcome and profiles.

    Columns are given by position. One of those `swept` into the features must count the people.
    """
    for positions in (unused, swept):
        candidates = list(_repeating(table, positions, counting=positions is swept))
        bar = np.sqrt(2 * np.log(max(len(candidates), 1)) + 10)
        found = [one for name, codes in candidates if (one := _likeness(name, codes, y, z, bar))]
        if found:
            # Age also holds a person's rows together, but among other people's.
            most = max(one.correlation * one.n_pairs for one in found)
            whole = [one for one in found if one.correlation * one.n_pairs >= 0.8 * most]
            return max(whole, key=lambda one: one.correlation).name
    return None


def within_labels(column: pd.Series, y: Floats, z: Floats) -> Ints | None:
    """Codes of the people that a part of each label names, or that only some rows' labels do."""
    best, found = 0.0, None
    for reading in (column, *stems(column)) if column.hasnans else stems(column):
        for name, codes in _repeating(reading.to_frame(), np.array([0]), counting=False):
            if (one := _likeness(name, codes, y, z, _BAR)) and one.correlation > best:
                best, found = one.correlation, codes
    if found is None:
        return None
    return np.asarray(pd.factorize(np.where(found < 0, -1 - np.arange(len(found)), found))[0])


def stems(column: pd.Series) -> Iterator[pd.Series]:
    """Labels of samples, with each kind of visit mark taken off that they may have."""
    if column.dtype.kind != "O":
        return
    # Enough rows to hold some 30 pairs of visits, if there are pairs.
    rows = some_rows(len(column), 200 + int(8 * len(column) ** 0.5))
    some = {label for label in column.iloc[rows].tolist() if isinstance(label, str)}
    for visit in _VISITS:
        if _FEWEST_GROUPS <= len({visit.sub("", n) for n in some}) <= len(some) - _FEWEST_PAIRS:
            yield column.astype("string").str.replace(visit, "", regex=True)


def outcome_agrees(y: Floats, first: Ints, second: Ints) -> bool:
    """Whether pairs of rows are alike in the adjusted outcome, beyond chance."""
    if not (variance := squares(y) / len(y)):
        return False
    agreement = 1 - np.mean((y[first] - y[second]) ** 2) / (2 * variance)
    return bool(agreement > max(0.1, min(0.8, 2.5 / np.sqrt(len(first)))))


def _repeating(table: pd.DataFrame, places: Ints, *, counting: bool) -> Iterator[tuple[str, Ints]]:
    """Columns of labels or whole numbers that repeat, as codes in order, with -1 for none."""
    kinds = np.array([dtype.kind for dtype in table.dtypes])[places]
    numeric = np.isin(kinds, list("iuf"))
    kept = [] if counting else places[~numeric & (kinds != "b")].tolist()
    top, numbers = table.iloc[:20], places[numeric]
    whole = ~(top.iloc[:, numbers].to_numpy(float, na_value=np.nan) % 1 > 0).any(axis=0)
    for block in batches(len(table), int(whole.sum())):
        some = numbers[whole][block]
        values = np.sort(table.iloc[:, some].to_numpy(float, na_value=np.nan), axis=0)
        steps = np.diff(values, axis=0)
        ties, distinct = (steps == 0).sum(axis=0), (steps > 0).sum(axis=0)
        fit = (ties >= _FEWEST_PAIRS) & (distinct + 1 >= _FEWEST_GROUPS)
        kept += some[fit & (not counting or (steps == 1).sum(axis=0) >= 0.9 * distinct)].tolist()
    for position in sorted(kept):
        column = table.iloc[:, position]
        try:
            if column.is_unique:
                continue
            codes, labels = pd.factorize(column, sort=True)
        except TypeError:  # cells that are lists, or of kinds that have no order
            codes, labels = pd.factorize(column.astype(str), sort=True)
        if column.dtype.kind == "O":
            blank = pd.Index(labels).astype(str).str.strip().str.lower().isin(MISSING)
            codes[np.r_[blank, True][codes]] = -1
        yield str(table.columns[position]), codes


def _likeness(name: str, codes: Ints, y: Floats, z: Floats, bar: float) -> _Likeness | None:
    """Rows of one value are set against those of the next, as alike if it is a quantity."""
    order = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
    ordered, sizes = codes[order], np.bincount(codes[order])
    pairs = np.flatnonzero(ordered[1:] == ordered[:-1])
    n_groups, n_pairs = np.count_nonzero(sizes), len(pairs)
    if n_groups < _FEWEST_GROUPS or n_pairs < _FEWEST_PAIRS:
        return None
    if (usual := np.median(sizes[ordered])) > _LARGEST:
        return None
    pairs = pairs[some_rows(n_pairs)]
    first, second = order[pairs], order[pairs + 1]
    size = sizes[ordered[pairs]]
    neighbour = order[np.where(pairs + size < len(order), pairs + size, pairs - size)]
    within, between = (squares((z[first] - z[other]).T) for other in (second, neighbour))
    if not between.any():
        return None
    correlation = float(1 - within.mean() / between.mean())
    n_between = len(np.unique(ordered[pairs]))
    spread = max(between.std() / between.mean(), np.sqrt(2 / z.shape[1]))
    error = spread * np.sqrt(1 / len(pairs) + 1 / n_between)
    very = correlation > max(_VERY_ALIKE, bar * error)
    alike = correlation > max(_ALIKE, bar * error)
    alike &= bool(usual <= _SMALL) or (
        correlation > _WELL_ALIKE and int(n_groups) >= 2 * _FEWEST_GROUPS
    )
    found = very or (alike and outcome_agrees(y, first, second))
    return _Likeness(name, correlation, n_pairs) if found else None
