"""Nightingale Health's results: a workbook with rows of units and groups, or its bare CSV."""

import re

import numpy as np

from pyhoma.reading.book import Book
from pyhoma.reading.grid import Grid, Part, key_of
from pyhoma.reading.layouts.blocks import samples_in_rows, with_tags
from pyhoma.reading.layouts.general import listed
from pyhoma.reading.layouts.rows import count_footer
from pyhoma.reading.naming import with_list
from pyhoma.reading.settings import ReadSettings

_ID = "sampleid"
_ROWS = {"unit": "unit", "units": "unit", "group": "class", "subgroup": "subclass"}
_SUCCESS = "success%?|successrate%?"
_FIRST = "totalc|xxlvldlp"  # biomarker, since 2020 and before
_LAST = "shdltg(?:pct|%)|gp"


def read(book: Book, settings: ReadSettings) -> Part | None:
    """A zero is a very low concentration. TAG, NDEF and NA are values that were rejected."""
    if not any(_is_results(book.grid(sheet)) for sheet in book.open):
        return None
    found = book.marked(_ID, prefer=["results?", "worksheet"])
    if found is None or not _is_results(found[0]):
        return None
    grid, header = found
    names, key = grid.row(header), grid.column_with(header, _ID)
    above = grid.row(header - 1) if header else [""] * len(names)
    # The older export has columns of tags after the ID, and names these rows in the last of them.
    success = grid.row_with(_SUCCESS) or header
    corner = grid.column_with(success, _SUCCESS) if success > header else key
    about, first = {}, header + 1
    while first < len(grid.rows) and (
        first <= success or _is_annotation(grid.row(first), key, corner)
    ):
        row = grid.row(first)
        unnamed = "unit" if "mmol/l" in map(str.lower, row) else f"row {grid.rows[first]}"
        about[_ROWS.get(key_of(row[corner]), row[corner] or unnamed)] = row
        first += 1
    features = [j for j in range(corner + 1, len(names)) if names[j]]
    if about:
        about["description"] = above
        features = [j for j in features if any(row[j] for row in about.values())]
    else:  # The bare table may have gained the study's own columns, on either side.
        last = [j for j in features if re.fullmatch(_LAST, key_of(names[j]))] or features
        features = [j for j in features if grid.column_with(header, _FIRST) <= j <= last[-1]]
    _spread_groups(about)
    own = {key: names[key]} | {
        j: name or above[j].splitlines()[0].rstrip(",. ")
        for j, name in enumerate(names)
        if j not in (key, *features) and (name or above[j])
    }
    rows = np.arange(first, len(grid.rows))
    rows = rows[: len(rows) - count_footer(grid.take(rows))] if len(rows) else rows
    part = samples_in_rows(grid, header, rows, own, features, about)
    if sheet := book.named("biomarkerannotations?"):
        listing = listed(book.grid(sheet))
        renamed = {"Biomarker name": "description", "CSV column name": "id"}
        part = with_list(part, listing.rename(columns=renamed))
    return with_tags(part, missing=["tag", "ndef"], undetected="0")


def _is_results(grid: Grid) -> bool:
    if (header := grid.row_with(_ID)) is None:
        return False
    return (grid.row_with(_SUCCESS) or 0) > header or header == grid.row_with(
        _ID, _FIRST, "vldlc", "remnantc"
    )


def _is_annotation(row: list[str], key: int, corner: int) -> bool:
    wordy = not any(re.match(r"[0-9]", cell) for cell in row[key:])
    return key_of(row[corner]) in _ROWS or (wordy and not row[key])


def _spread_groups(about: dict[str, list[str]]) -> None:
    """A group is written once, in cells merged over its biomarkers."""
    groups, subgroups = about.get("class", []), about.get("subclass", [])
    for j in range(1, len(groups)):
        if not groups[j]:
            groups[j] = groups[j - 1]
            if subgroups:
                subgroups[j] = subgroups[j] or subgroups[j - 1]
