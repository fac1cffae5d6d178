"""One reader for the library and every command. Its steps are in `pyhoma.reading`."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from pyhoma.errors import DataError
from pyhoma.notes import Kind
from pyhoma.provenance import Omission
from pyhoma.reading.annotations import annotate
from pyhoma.reading.declared import recoded, without_codes, without_tags
from pyhoma.reading.files import read_file, read_list
from pyhoma.reading.filters import apply_filters
from pyhoma.reading.grid import ROW_NAME, Part
from pyhoma.reading.join import as_ids, id_positions, join, stripped
from pyhoma.reading.layouts.blocks import which
from pyhoma.reading.layouts.long import check_not_long
from pyhoma.reading.naming import with_list
from pyhoma.reading.numbers import with_types
from pyhoma.reading.origin import REAL_VALUES, Origin, attach, origin_of
from pyhoma.reading.quality import annotated_cv
from pyhoma.reading.settings import ReadSettings
from pyhoma.reading.strays import check_not_turned, check_samples, summaries_among
from pyhoma.settings import takes
from pyhoma.wording import listing


@takes(ReadSettings)
def read_table(path: str | os.PathLike[str], settings: ReadSettings) -> pd.DataFrame:
    """Read CSV, TSV, Excel, Parquet, R, SPSS, Stata or SAS data, with a row per sample.

    A vendor's layout, titles, annotations, the separator and the decimal mark are found; what is
    ambiguous is an error that names the keyword to set. Features are named by their labels, and
    `pyhoma.annotations_of` gives their classes. A column with cells such as `<LOD` stays text, and
    the studies understand it. `pyhoma.inspect_table` shows what was read and what was skipped.
    """
    if not isinstance(path, str | os.PathLike):
        raise DataError(f"read_table takes the path of a file; got {type(path).__name__}.")
    first = _absolute(path)
    settings = replace(
        settings,
        join=tuple(str(_absolute(file)) for file in settings.join),
        annotations=settings.annotations and str(_absolute(settings.annotations)),
    )
    parts = [read_file(first, settings)]
    parts += [read_file(*_further(file, settings)) for file in settings.join]
    keys = id_positions(parts, settings.id)
    parts = [_finish(part, key, settings) for part, key in zip(parts, keys, strict=True)]
    pa.default_memory_pool().release_unused()  # Arrow would keep the room that the text took.
    if settings.layout is None:
        check_not_long(parts[0])
        check_not_turned(parts[0])
    parts = _annotated(recoded(stripped(parts, settings.strip_id), settings.recode), settings)
    id_column = None if keys[0] is None else parts[0].names[keys[0]]
    left_out: list[Omission] = []
    if len(parts) > 1:
        # QC samples are seldom in the clinic's file, so their CVs are taken before the join.
        parts, left_out = join([_with_cv(part) for part in parts])
        parts[0].notes.append(Kind.JOINED(column=id_column))

    table = _frame(*parts)
    features = [part.features for part in parts if part.features is not None]
    annotate(table, annotated_cv(table, pd.concat(features) if features else None))
    if settings.real_values:
        table.attrs[REAL_VALUES] = list(settings.real_values)
    notes = tuple(note for part in parts for note in part.notes)
    sources = tuple(part.source() for part in parts)
    origin = Origin(first, settings, sources, id_column, tuple(left_out), notes)
    attach(table, origin, columns=[column for part in parts for column in part.columns])
    return _filtered(table, settings) if settings.where else table


def _absolute(file: str | os.PathLike[str]) -> Path:
    return Path(file).expanduser().absolute()


def _further(file: str, settings: ReadSettings) -> tuple[Path, ReadSettings]:
    """A file that may be named as FILE#SHEET, and the settings that apply to it."""
    path, _, sheet = (file, "", "") if Path(file).exists() else file.rpartition("#")
    return Path(path or file), ReadSettings(
        sheet=sheet if path and sheet else None,
        decimal=settings.decimal,
        encoding=settings.encoding,
        layout=settings.layout if settings.layout in ("plain", "general") else None,
    )


def _frame(*parts: Part) -> pd.DataFrame:
    table = pd.DataFrame(dict(enumerate(column for part in parts for column in part.columns)))
    table.columns = [name for part in parts for name in part.names]
    return table


def _finish(part: Part, key: int | None, settings: ReadSettings) -> Part:
    """Give the columns their types, skip rows of totals, and replace the declared codes."""
    part = without_tags(replace(part, key=key), settings)
    typed = _typed(part, settings)
    if not settings.is_plain:
        totals = summaries_among(typed.columns)
        if totals.any():
            rows = which(part.rows[totals], "column" if part.transposed else "row")
            part.notes.append(Kind.TOTALS_SKIPPED(file=part.name, which=rows))
            part = part.take(np.flatnonzero(~totals))
            typed = _typed(part, settings)  # The word Total may have made a column text.
        stated = settings.layout or settings.samples or settings.first_row
        if not stated and part.undetected is None and not part.widened:
            check_samples(typed)
    return without_codes(typed, part, settings)


def _typed(part: Part, settings: ReadSettings) -> Part:
    """IDs and R's row names are text, even if they look like numbers."""
    # Study files of version 1 are read as "general", and their hash has row names as numbers.
    row_names = part.names[0] == ROW_NAME and settings.layout != "general"
    ids = {j for j in (part.key, 0 if row_names else None) if j is not None}
    if isinstance(part.columns[0], pa.ChunkedArray):
        return with_types(part, ids, settings.decimal or part.decimal)
    return replace(part, columns=[as_ids(c) if j in ids else c for j, c in enumerate(part.columns)])


def _annotated(parts: list[Part], settings: ReadSettings) -> list[Part]:
    if settings.annotations is None:
        return parts
    path, own = _further(settings.annotations, settings)
    listed = read_list(path, own)
    found = [with_list(part, listed) for part in parts]
    if all(new is old for new, old in zip(found, parts, strict=True)):
        raise DataError(
            f"annotations: no column of {path.name} lists the columns of {parts[0].name}, such as "
            f"{listing(parts[0].names[-3:])}. Give a file with a row for each feature."
        )
    for part in found:
        known = part.features.index if part.features is not None else []
        at = np.flatnonzero(pd.Index(part.names).isin(known))
        if len(at) and (gaps := [n for n in part.names[at[0] : at[-1]] if n not in known]):
            part.notes.append(Kind.UNANNOTATED(file=path.name, names=gaps))
    return found


def _with_cv(part: Part) -> Part:
    return replace(part, features=annotated_cv(_frame(part), part.features))


def _filtered(table: pd.DataFrame, settings: ReadSettings) -> pd.DataFrame:
    table, left_out = apply_filters(table, settings.where)
    origin = origin_of(table)
    assert origin is not None
    table = table.reset_index(drop=True)
    attach(table, replace(origin, left_out=origin.left_out + left_out))
    return table
