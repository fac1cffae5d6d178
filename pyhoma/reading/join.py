"""Several files as one table, matched by an ID and never by position."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.arrays import Ints, Mask
from pyhoma.errors import DataError
from pyhoma.notes import Kind, Note
from pyhoma.provenance import Omission
from pyhoma.reading.cells import label_of, meanings
from pyhoma.reading.columns import Names, fold
from pyhoma.reading.controls import NO_PARTICIPANT, controls_in
from pyhoma.reading.grid import ROW_NAME, Part, key_of
from pyhoma.wording import listing


def id_positions(parts: Sequence[Part], given: Sequence[str]) -> list[int | None]:
    """Where each file has its ID: as named, or in a first column that all the files share."""
    if len(given) not in (0, 1, len(parts)):
        raise DataError(f"id: give one name, or one for each of the {len(parts)} files.")
    if not given:
        return [parts[0].key] if len(parts) == 1 else _matching(parts) or _first_columns(parts)
    positions: list[int | None] = []
    known = [Names(part.names, part.name) for part in parts]
    wanted = given if len(given) > 1 else [*given] * len(parts)
    for part, names, name in zip(parts, known, wanted, strict=True):
        elsewhere = len(given) == 1 and any(other.fitting(name) for other in known)
        # A layout names the IDs' column itself, where the file gives it no name of its own.
        made = part.key is not None and part.transposed
        if not names.fitting(name) and made and (elsewhere or fold(name) == fold(part.corner)):
            positions.append(part.key)
        elif not names.fitting(name) and elsewhere and names.all[0] == ROW_NAME:
            _check_first_column(part)
            positions.append(0)
        else:
            positions.append(names.positions([names.resolve(name, "id")])[0])
    return positions


def _matching(parts: Sequence[Part]) -> list[int | None]:
    """Beside a vendor's file: the other files' columns that have its ID's name, or its IDs."""
    vendor = next((part for part in parts if part.key is not None), None)
    if vendor is None or vendor.key is None:
        return []
    ids = {cell.strip() for cell in vendor.columns[vendor.key].to_pylist()}
    ids = {name for name in ids if not name.isdigit() or len(name) > 4}  # not counts or ages
    positions: list[int | None] = []
    for part in parts:
        named = [
            j for j, n in enumerate(part.names) if key_of(n) == key_of(vendor.names[vendor.key])
        ]
        shared = [len(ids.intersection(map(label_of, np.array(c)))) for c in part.columns[:20]]
        if part.key is None and not named and not any(shared):
            return []
        positions.append(named[0] if named else int(np.argmax(shared)) if any(shared) else part.key)
    return positions


def stripped(parts: Sequence[Part], affixes: Sequence[str]) -> list[Part]:
    """With these texts taken off the start and the end of every file's IDs."""
    found = list(parts)
    for affix in affixes:
        before = list(found)
        for i, part in enumerate(found):
            if part.key is None:
                raise DataError("strip_id: set id to the column of IDs.")
            ids = pd.Series(part.columns[part.key])
            short = ids.str.removeprefix(affix).str.removesuffix(affix).str.strip()
            if short.nunique() < ids.nunique():
                raise DataError(
                    f"strip_id: without {affix!r}, two IDs of {part.name} are the same."
                )
            if not short.equals(ids):
                columns = [short.array if j == part.key else c for j, c in enumerate(part.columns)]
                found[i] = replace(part, columns=columns)
        # A layout may have taken it off already.
        if found == before and not any(part.transposed and part.corner for part in parts):
            raise DataError(f"strip_id: no ID starts or ends with {affix!r}.")
    return found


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


def join(parts: Sequence[Part]) -> tuple[list[Part], list[Omission]]:
    """Each file's rows for the IDs that all files have, in the first file's order; and the rest.

    The first file may repeat an ID, as for visits. The others lose their ID column, and any column
    that an earlier file has too, with the same values.
    """
    keys = [part.key for part in parts if part.key is not None]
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
            left_out += _unmatched(part, own, ~own.isin(shared))
        if joined:
            _check_once(part, own[matched], part.rows[matched])
            matched = matched[own[matched].get_indexer(order)]
        joined.append(part.take(matched))
    return _distinct_columns(joined, keys), left_out


def _unmatched(part: Part, ids: pd.Index, lost: Mask) -> list[Omission]:
    """The laboratory's controls are seldom in the clinic's file, and are no lost participants."""
    texts = {n: c for n, c in zip(part.names, part.columns, strict=True) if c.dtype.kind == "O"}
    controls = controls_in(pd.DataFrame(texts)).rows
    reasons = {
        (NO_PARTICIPANT, "sample"): lost & controls,
        (f"in {part.name}, with an ID that another file lacks", ""): lost & ~controls,
    }
    return [
        Omission("rows", reason, tuple(map(str, ids[rows].fillna(""))), noun=noun)
        for (reason, noun), rows in reasons.items()
        if rows.any()
    ]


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
    near = _near_match(ids[~ids.isin(others)].unique(), others[~others.isin(ids)].unique())
    if near:
        one, two, affixes = near
        remedy = f"Set strip_id to {listing(affixes)} to match them."
        if not ids.isin(others).any():
            raise DataError(
                f"{first.name} has the ID {one!r} where {other.name} has {two!r}. {remedy}"
            )
        other.notes.append(Kind.NEAR_IDS(file=other.name, private={"affixes": affixes}))
    if not ids.isin(others).any():
        raise DataError(
            f"{first.name} and {other.name} share no ID: one has {listing(list(ids), 2)}, and the "
            f"other {listing(list(others), 2)}. Set id to the columns that match."
        )


def _near_match(ids: pd.Index, others: pd.Index) -> tuple[str, str, list[str]] | None:
    """Two IDs that agree without the prefixes or suffixes that most of each file's have."""
    best, found = min(len(ids), len(others)) / 2, None
    for own, other in itertools.product(_cores(ids), _cores(others)):
        shared = [core for core in own[1] if core in other[1]]
        affixes = [affix for affix in dict.fromkeys(own[0] + other[0]) if affix]
        if len(shared) > max(best, 1):
            best, found = len(shared), (own[1][shared[0]], other[1][shared[0]], affixes)
    return found


def _cores(ids: pd.Index) -> list[tuple[tuple[str, str], dict[str, str]]]:
    """For each common prefix and suffix, the shortest first: the IDs by what is left of them."""
    starts, ends = Counter[str](), Counter[str]()
    some = ids[:: 1 + len(ids) // 100]
    for name in some:
        cuts = [word.start() for word in re.finditer(r"[0-9]+|[^\W\d_]+|.", name)][1:]
        starts.update(name[:cut] for cut in cuts)
        ends.update(name[cut:] for cut in cuts)
    common = (
        ["", *sorted((affix for affix, n in counts.items() if 2 * n > len(some)), key=len)[:16]]
        for counts in (starts, ends)
    )
    return [
        ((start, end), {name.removeprefix(start).removesuffix(end): name for name in ids[:5000]})
        for start, end in itertools.product(*common)
    ]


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
    notes: list[list[Note]] = [[] for _ in parts]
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
        if same:
            notes[i].append(Kind.COLUMNS_AGREE(file=part.name, names=same))
        if different:
            notes[i].append(Kind.COLUMNS_DIFFER(file=part.name, names=different))
    return [
        replace(
            part,
            names=[name for j, name in enumerate(names[i]) if (i, j) not in dropped],
            columns=[column for j, column in enumerate(part.columns) if (i, j) not in dropped],
            notes=part.notes + notes[i],
            features=None
            if part.features is None
            else part.features.rename(dict(zip(part.names, names[i], strict=True))),
        )
        for i, part in enumerate(parts)
    ]


def _same(one: Any, other: Any) -> bool:
    both = pd.DataFrame({0: one, 1: other})
    cells = meanings(both)
    words = both[(cells.other | cells.below).any(axis=1)].astype(str)
    left, right = cells.values.T
    return np.array_equal(left, right, equal_nan=True) and words[0].equals(words[1])
