"""Metabolon's data tables: the older with samples in columns, the newer with a sheet per table."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from pyhoma.errors import DataError
from pyhoma.reading.book import Book
from pyhoma.reading.grid import Part, key_of
from pyhoma.reading.layouts import blocks
from pyhoma.reading.layouts.general import listed
from pyhoma.reading.naming import with_list
from pyhoma.reading.settings import ReadSettings

_ID = "parentsamplename"
# Imputed sheets come last, as a study fills its gaps from its training participants alone.
_SHEETS = (
    *("(?:batch|qc)norm(?:ali[sz]ed)?data", "peakarea.*", "origscale.*"),
    *("(?:batch|qc)norm.*", "scaledimp.*"),
)
_ANNOTATION = re.compile(
    r"(?:group)?hmdb(?:id)?|(?:kegg|pubchem|cas|chemspider|comp|chem(?:ical)?|lib)(?:id)?|mass|ri"
    r"|platform|(?:super|sub)pathway|pathwaysortorder|smiles|inchikey"
)


def read(book: Book, settings: ReadSettings) -> Part | None:
    """An empty cell is a compound that was not detected in that sample."""
    part = _newer(book) or _older(book)
    if part is None:
        return None
    # Its workbooks hold areas as text such as 98,551.
    return blocks.with_tags(replace(part, decimal=None if book.text else "."), undetected="")


def _newer(book: Book) -> Part | None:
    chemicals, samples = book.named("chemicalannotations?"), book.named("samplemetadata")
    if chemicals is None or set(book.open) <= {chemicals, samples}:
        return None
    book = replace(book, open=[sheet for sheet in book.open if sheet not in (chemicals, samples)])
    if (found := book.marked(_ID, prefer=_SHEETS)) is None:
        return None
    grid, header = found
    names, key = grid.row(header), grid.column_with(header, _ID)
    features = [j for j, name in enumerate(names) if name and j != key]
    rows = np.arange(header + 1, len(grid.rows))
    part = blocks.samples_in_rows(grid, header, rows, {key: names[key]}, features, {})
    part = with_list(part, listed(book.grid(chemicals)))
    return part if samples is None else _with_samples(part, book, samples)


def _with_samples(part: Part, book: Book, sheet: str) -> Part:
    table = listed(book.grid(sheet))
    ids = [name for name in table if key_of(name) == _ID]
    if not ids or table[ids[0]].duplicated().any():
        raise DataError(f"{book.grid(sheet).name} must list each PARENT_SAMPLE_NAME once.")
    order = [cell.strip() for cell in part.columns[0].to_pylist()]
    table = table.set_index(ids[0]).reindex(order, fill_value="")
    table = table.loc[:, (table != "").any()]
    columns = [pa.chunked_array([cells.tolist()]) for _, cells in table.items()]
    return replace(
        part,
        names=[part.names[0], *table, *part.names[1:]],
        columns=[part.columns[0], *columns, *part.columns[1:]],
    )


def _older(book: Book) -> Part | None:
    found = book.marked("biochemical(?:name)?", "superpathway|compid", prefer=_SHEETS)
    if found is None:
        return None
    grid, header = found
    names = grid.row(header)
    above = [row for row in map(grid.row, range(header)) if sum(map(bool, row)) > 2]
    if above:
        corner = next(j for j, cell in enumerate(above[-1]) if cell)
    elif known := [j for j, name in enumerate(names) if _ANNOTATION.fullmatch(key_of(name))]:
        corner = known[-1]
    else:
        return None
    own = blocks.variables_above(grid, header, corner)
    about = {j: name for j, name in enumerate(names[: corner + 1]) if name}
    # One cell names both the row of groups to its right and the column below it.
    group, _, below = names[corner].strip().rpartition(" ")
    if own and group:
        about[corner] = below
    if any(names[corner + 1 :]):
        own[(group.strip() or "Group") if own else "SAMPLE NAME"] = names
    first = next((name for name in own if key_of(name) in ("samplename", _ID)), next(iter(own), ""))
    # A column of statistics has a heading, and nothing above it.
    after = range(corner + 1, len(names))
    samples = [j for j in after if any(row[j] for row in above or [names])]
    samples = samples if above else [j for j in samples if blocks.holds_results(grid, header, j)]
    about |= {j: names[j] for j in sorted({*after} - {*samples}) if names[j]}
    return blocks.samples_in_columns(
        grid, header, samples, {first: own.get(first, []), **own}, about
    )
