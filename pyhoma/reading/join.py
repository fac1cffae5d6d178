"""Several files as one table, matched by an ID and never by position."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.arrays import Ints
from pyhoma.errors import DataError
from pyhoma.provenance import Omission
from pyhoma.reading.cells import label_of, meanings
from pyhoma.reading.columns import Names, fold
from pyhoma.reading.grid import ROW_NAME, Part
from pyhoma.wording import listing


def id_positions(parts: Sequence[Part], given: Sequence[str]) -> list[int | None]:
    """Where each file has its ID: as named, or in a first column that all the files share."""
    if len(given) not in (0, 1, len(parts)):
        raise DataError(f"id: give one name, or one for each of the {len(parts)} files.")
    if not given:
        return [None] if len(parts) == 1 else _first_columns(parts)
    positions: list[int | None] = []
    known = [Names(part.names, part.name) for part in parts]
    for names, name in zip(known, given if len(given) > 1 else [*given] * len(parts), strict=True):
        elsewhere = len(given) == 1 and any(other.fitting(name) for other in known)
        unnamed = elsewhere and not names.fitting(name) and names.all[0] == ROW_NAME
        if unnamed:
            _check_first_column(parts[len(positions)])
        positions.append(0 if unnamed else names.positions([names.resolve(name, "id")])[0])
    return positions


def _first_columns(parts: Sequence[Part]) -> list[int | None]:
    if len({fold(part.names[0]) for part in parts} - {ROW_NAME}) > 1:
        starts = " and ".join(f"{part.names[0]!r} in {part.name}" for part in parts)
        raise DataError(f"Set id to the column to join by. The first columns are {starts}.")
    for part in parts:
        _check_first_column(part)
    return [0] * len(parts)


def _check_first_column(part: Part) -> None:
    """To join by row numbers would be to match by position."""
    start = [label_of(cell) for cell in part.columns[0][:50]]
    counts = start[0] in ("0", "1") or part.names[0] == ROW_NAME
    if (counts and all(map(str.isdigit, start))) or len(set(start)) <= len(start) / 5:
        raise DataError(
            f"The first column of {part.name}, {part.names[0]!r}, may only count or group its "
            "rows. Set id to the column that identifies people, even if it is that one."
        )


def join(parts: Sequence[Part], keys: Sequence[int]) -> tuple[list[Part], list[Omission]]:
    """Each file's rows for the IDs that all files have, in the first file's order; and the rest.

    The first file may repeat an ID, as for visits. The others lose their ID column, and any column
    that an earlier file has too, with the same values.
    """
    ids = [pd.Index(part.columns[key], dtype=object) for part, key in zip(parts, keys, strict=True)]
    shared = ids[0].dropna().unique()
    for part, own in zip(parts[1:], ids[1:], strict=True):
        _check_match(parts[0], ids[0], part, own)
        shared = shared[shared.isin(own)]
    if shared.empty:
        raise DataError("No ID is in every one of the files. Join fewer, or set id.")
    order = ids[0][ids[0].isin(shared)]
    joined: list[Part] = []
    left_out = []
    for part, own in zip(parts, ids, strict=True):
        matched = np.flatnonzero(own.isin(shared))
        if len(matched) < len(own):
            names = tuple(map(str, own.delete(matched).fillna("")))
            reason = f"in {part.name}, with an ID that another file lacks"
            left_out.append(Omission("rows", reason, names))
        if joined:
            _check_once(part, own[matched], part.rows[matched])
            matched = matched[own[matched].get_indexer(order)]
        columns = [column[matched] for column in part.columns]
        joined.append(replace(part, columns=columns, rows=part.rows[matched]))
    return _distinct_columns(joined, keys), left_out


def as_ids(column: Any) -> Any:
    """A typed column as text, so that 7 in one file meets '7' in another."""
    labels = [None if pd.isna(value) else label_of(value) or None for value in column.tolist()]
    return pd.Series(labels).array


def _check_match(first: Part, ids: pd.Index, other: Part, others: pd.Index) -> None:
    """Refuse IDs that would lose their match to a spreadsheet's or a typist's habits."""
    ids, others = ids.dropna(), others.dropna()
    unmatched = {_loosely(name): name for name in others[~others.isin(ids)]}
    for name in ids[~ids.isin(others)]:
        if _loosely(name) in unmatched:
            raise DataError(
                f"The ID {name!r} in {first.name} is written {unmatched[_loosely(name)]!r} in "
                f"{other.name}. IDs are matched as text: spell them alike in both files."
            )
    if not ids.isin(others).any():
        raise DataError(
            f"{first.name} and {other.name} share no ID: one has {listing(list(ids), 2)}, and the "
            f"other {listing(list(others), 2)}. Set id to the columns that match."
        )


def _loosely(name: str) -> str:
    return re.sub(r"^0+(?=.)|\.0$", "", fold(name))


def _check_once(part: Part, ids: pd.Index, rows: Ints) -> None:
    if ids.has_duplicates:
        repeated = ids[ids.duplicated()].unique()
        first, second = rows[ids == repeated[0]][:2]
        raise DataError(
            f"{part.name} repeats the IDs {listing(list(repeated))} (first in rows {first} and "
            f"{second}). Keep one row for each, or give this file first if it holds visits."
        )


def _distinct_columns(parts: list[Part], keys: Sequence[int]) -> list[Part]:
    names = [list(part.names) for part in parts]
    dropped = {(i, key) for i, key in enumerate(keys) if i}
    first: dict[str, tuple[int, int]] = {}
    notes: list[list[str]] = [[] for _ in parts]
    for i, part in enumerate(parts):
        same, different = [], []
        for j, name in enumerate(part.names):
            if (i, j) in dropped or (earlier := first.setdefault(name, (i, j)))[0] == i:
                continue
            if _same(parts[earlier[0]].columns[earlier[1]], part.columns[j]):
                dropped.add((i, j))
                same.append(name)
                continue
            different.append(name)
            for file, column in {earlier, (i, j)} - {(0, keys[0])}:
                names[file][column] = f"{name} ({parts[file].name})"
        start = f"{part.name} and an earlier file"
        if same:
            notes[i].append(f"{start} agree on {listing(same)}, so one copy was kept.")
        if different:
            notes[i].append(f"{start} differ on {listing(different)}, so each has its file's name.")
    return [
        replace(
            part,
            names=[name for j, name in enumerate(names[i]) if (i, j) not in dropped],
            columns=[column for j, column in enumerate(part.columns) if (i, j) not in dropped],
            notes=part.notes + notes[i],
        )
        for i, part in enumerate(parts)
    ]


def _same(one: Any, other: Any) -> bool:
    both = pd.DataFrame({0: one, 1: other})
    cells = meanings(both)
    words = both[(cells.other | cells.below).any(axis=1)].astype(str)
    left, right = cells.values.T
    return np.array_equal(left, right, equal_nan=True) and words[0].equals(words[1])
