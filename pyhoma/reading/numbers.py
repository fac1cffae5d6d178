"""Columns of text as numbers, where every cell is a number or missing."""

import functools
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyhoma.arrays import Floats, Mask
from pyhoma.errors import DataError
from pyhoma.notes import Kind
from pyhoma.reading.cells import batches
from pyhoma.reading.grid import Part, flatten
from pyhoma.reading.marks import ANY_NUMBER, usual_mark, with_points
from pyhoma.reading.spellings import MISSING, Cells, matches

_SAMPLE_CELLS = 20_000
_GLANCE = 20  # rows, which are enough to rule out most columns as whole numbers
_IDENTIFIER = "0[0-9]+|[0-9]{16,}"  # As a number, it would lose its zeros or its last digits.


def with_types(part: Part, ids: Collection[int], decimal: str | None) -> Part:
    """Numbers where possible, and trimmed text elsewhere and in the columns at `ids`."""
    height = len(part.rows)
    others = [j for j in range(len(part.names)) if j not in ids]
    sample = flatten([part.columns[j][: _SAMPLE_CELLS // len(others) + 1] for j in others])
    usual = decimal or usual_mark(pc.utf8_trim_whitespace(sample), part.separator)
    columns = {j: _text(flatten([part.columns[j]])) for j in ids}
    groups = [others[some] for some in batches(height, len(others))]
    convert = functools.partial(_convert, part, usual, decimal is not None)
    rewritten: list[str] = []
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        for batch, (converted, changed) in zip(groups, pool.map(convert, groups), strict=True):
            columns.update(zip(batch, converted, strict=True))
            rewritten += changed
    note = Kind.MARKS_CONVERTED(file=part.name, names=rewritten)
    notes = [*part.notes, note] if rewritten else part.notes
    return replace(part, columns=[columns[j] for j in range(len(columns))], notes=notes)


def _convert(
    part: Part, usual: str | None, declared: bool, batch: list[int]
) -> tuple[list[Any], list[str]]:
    """Some columns with their types, and the names of those whose marks were rewritten."""
    text, height = flatten([part.columns[j] for j in batch]), len(part.rows)
    cells = Cells.parse(text) if usual == "." else None
    if cells and not matches(text.filter(cells.other), rf"\s*(?:{ANY_NUMBER})\s*").any():
        return _columns(text, cells, height), []
    written = pc.utf8_trim_whitespace(text)
    text, unclear = with_points(written, height, usual, declared)
    cells = Cells.parse(text)
    # An unclear comma stays text, and is refused if it is used. A point would pass.
    if (unclear := unclear & ~cells.other).any():
        column, row = divmod(int(unclear.argmax()), height)
        raise _unclear(part, batch[column], row)
    changed = np.array(pc.not_equal(text, written)).reshape(-1, height).any(1)
    return _columns(text, cells, height), [part.names[j] for j in np.compress(changed, batch)]


def _columns(text: pa.Array, cells: Cells, height: int) -> list[Any]:
    values = cells.values.reshape(-1, height)
    wordy = np.any((cells.other | cells.below).reshape(-1, height), axis=1)
    whole = _whole(values[:, :_GLANCE])
    whole[whole] = _whole(values[whole])
    columns = []
    for j, column in enumerate(values):
        if wordy[j] or (whole[j] and _identifies(text.slice(j * height, height))):
            columns.append(_text(text.slice(j * height, height)))
        else:
            columns.append(_integers(column) if whole[j] else column)
    return columns


def _whole(values: Floats) -> Mask:
    return np.all((np.trunc(values) == values) | np.isnan(values), axis=1)


def _identifies(text: pa.Array) -> bool:
    return bool(matches(pc.utf8_trim_whitespace(text), _IDENTIFIER).any())


def _integers(whole: Floats) -> Any:
    return whole.astype(np.int64) if (np.abs(whole) < 2**53).all() else whole


def _text(cells: pa.Array) -> Any:
    cells = pc.utf8_trim_whitespace(cells)
    missing = pc.is_in(pc.utf8_lower(cells), pa.array(sorted(MISSING)))
    return pc.if_else(missing, None, cells).to_pandas().array


def _unclear(part: Part, column: int, row: int) -> DataError:
    return DataError(
        f"{part.source().place(part.names[column], row)}: the point in "
        f"{part.columns[column][row].as_py()!r} can mark decimals or thousands. "
        "Set decimal to '.' or ',', whichever is the file's decimal mark."
    )
