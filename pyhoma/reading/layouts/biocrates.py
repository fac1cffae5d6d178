"""Biocrates' MetIDQ and WebIDQ exports: rows of classes and limits, beside a legend of colours."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from pyhoma.errors import DataError
from pyhoma.notes import Kind
from pyhoma.reading.book import Book
from pyhoma.reading.grid import Grid, Part, is_blank, key_of
from pyhoma.reading.layouts.blocks import describing, samples_in_rows, with_tags
from pyhoma.reading.layouts.rows import count_footer
from pyhoma.reading.settings import ReadSettings
from pyhoma.reading.spellings import BELOW_LIMIT, NOT_DETECTED

_LABEL = re.compile(r"(?:(?:analyte |metabolite )?class|[lu]?lo[dq]|op)\b.*", re.I)
_NO_RESULT = (
    *("∞", "-∞", "inf", "infinity", "invalid", "incomplete", "missing measurement"),
    *("no intercept.", "no interception", "istd out of range"),
)
# The statuses that take a number's place. The others, such as Valid and < LLOQ, leave it.
_STATUSES = {tag: tag for tag in _NO_RESULT} | dict.fromkeys(
    ("<lod", "< lod", "smaller zero"), BELOW_LIMIT
)


def read(book: Book, settings: ReadSettings) -> Part | None:
    """A zero is no peak. A number under the plate's limit is kept, unless its status says so."""
    found = book.marked(
        "(?:sample|plate)barcode|sampleidentification",
        "(?:sample|plate)barcode|sampletype",
        prefer=["conc.*", "dataexport"],
    )
    if found is None or (corner := _corner(*found)) is None:
        return None
    grid, header = found
    names = grid.row(header)
    ids = ("sampleidentification", "samplebarcode", "platebarcode")
    keys = [j for name in ids for j in range(corner + 1) if key_of(names[j]) == name]
    if not keys:
        raise DataError(
            f"{grid.name} has its bar codes after the measurements. Give Biocrates' export as it "
            "came, or set layout to 'general' and first_row to the first sample."
        )
    statuses = _statuses(names, corner)
    features = [j for j in range(corner + 1, len(names)) if names[j] and j not in statuses]
    about, first = {}, header + 1
    for first in range(header + 1, len(grid.rows) + 1):
        row = grid.row(first) if first < len(grid.rows) else []
        labelled = row and _LABEL.fullmatch(row[corner])
        # The legend stands in the column of plates.
        if not row or (
            any(row[j] for j in keys[:-1] or keys) and any(row[corner + 1 :]) and not labelled
        ):
            break
        if row[corner]:
            about["class" if key_of(row[corner]).endswith("class") else row[corner]] = row
    # Columns that were added to the export have no class.
    added = {j for j in features if about and not any(row[j] for row in about.values())}
    features = [j for j in features if j not in added]
    limits = [row for name, row in about.items() if key_of(name).startswith("lod")]
    # A metabolism indicator is a sum or a ratio: it has no limit, and its zero is a value.
    measured = [not limits or any(row[j] for row in limits) for j in range(len(names))]
    unit = re.search(r"\[(.?(?:M|g/\w+|mol/[\w ]+))\]", " ".join([*grid.row(0), *about]))
    about |= _limits(about)
    about["zero"] = [NOT_DETECTED if own else "" for own in measured]
    about["unit"] = [unit[1] if unit and own else "" for own in measured]
    rows = np.arange(first, len(grid.rows))
    rows = rows[: len(rows) - count_footer(grid.take(rows))] if len(rows) else rows
    key = next((j for j in keys if not is_blank(grid.cells[j][first:]).all()), keys[0])
    used = (j for j in range(corner + 1) if names[j] or not is_blank(grid.cells[j][first:]).all())
    own = {j: names[j] or f"column_{j + 1}" for j in (*used, *sorted(added))}
    grid = _with_statuses(grid, statuses)
    part = samples_in_rows(grid, header, rows, own, features, about, key=list(own).index(key))
    part.notes.extend(describing(grid, np.arange(header + 1, first)))
    if statuses:
        part.notes.append(Kind.STATUSES(file=grid.name, count=len(statuses)))
    return with_tags(part, missing=_NO_RESULT, undetected="0")


def _statuses(names: list[str], corner: int) -> dict[int, int]:
    """Each column of status, with that of its feature. 'Smoking status' is none."""
    keys = [key_of(name) for name in names]
    named = {f"{key}status": j for j, key in enumerate(keys) if j > corner and key}
    return {
        j: j - 1 if key == "status" or key == f"{keys[j - 1]}status" else named[key]
        for j, key in enumerate(keys)
        if j > corner and (key in named or (key == "status" and keys.count(key) > 1))
    }


def _with_statuses(grid: Grid, statuses: dict[int, int]) -> Grid:
    columns = grid.cells.columns
    for status, feature in statuses.items():
        pairs = zip(columns[status].to_pylist(), columns[feature].to_pylist(), strict=True)
        cells = [_STATUSES.get(word.strip().lower(), cell) for word, cell in pairs]
        columns[feature] = pa.chunked_array([cells], columns[feature].type)
    return replace(grid, cells=pa.table(columns, names=grid.cells.column_names))


def _corner(grid: Grid, header: int) -> int | None:
    """The last of the samples' own columns, in which the rows of annotation have their names."""
    for row in range(header + 1, min(header + 6, len(grid.rows))):
        for j, cell in enumerate(grid.row(row)):
            if key_of(cell) in ("class", "analyteclass") or re.match(r"LOD \(", cell):
                return j
    keys = [key_of(name) for name in grid.row(header)]
    return keys.index("measurementtime") if {"measurementtime", "sampletype"} <= set(keys) else None


def _limits(about: dict[str, list[str]]) -> dict[str, list[str]]:
    """One limit of detection for each feature: the median of its plates'."""
    for start in ("lodcalc", "lod"):
        if rows := [row for name, row in about.items() if key_of(name).startswith(start)]:
            cells = pd.DataFrame(rows).replace(",", ".", regex=True)
            limits = cells.apply(pd.to_numeric, errors="coerce")
            return {"lod": [f"{v:.6g}" if v > 0 else "" for v in limits[limits > 0].median()]}
    return {}
