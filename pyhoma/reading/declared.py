"""What a vendor or a user declares a cell to mean: missing, below a limit, or another label."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pyhoma.arrays import Mask
from pyhoma.errors import DataError
from pyhoma.notes import Kind
from pyhoma.reading.cells import batches, label_of, meanings
from pyhoma.reading.columns import suggest
from pyhoma.reading.grid import Part, flatten, is_blank
from pyhoma.reading.settings import ReadSettings
from pyhoma.reading.spellings import BELOW_LIMIT, EMPTY_BELOW, MISSING_NUMBER, NOT_DETECTED, NUMBER


def without_tags(part: Part, settings: ReadSettings) -> Part:
    """The features' cells as their vendor means them, unless the user has declared otherwise.

    A zero stays a number, and its meaning goes into the annotations.
    """
    if part.features is None or (not part.no_result and part.undetected is None):
        return part
    declared = {code.strip().lower() for code in settings.missing_codes + settings.below_codes}
    declared |= {f"{value:g}" for value in settings.real_values}
    undetected = None if part.undetected in declared else part.undetected
    tags = pa.array(sorted(set(part.no_result) - declared), pa.string())
    positions = [j for j, name in enumerate(part.names) if name in part.features.index]
    columns, height, notes = list(part.columns), len(part.rows), list(part.notes)
    measured, tagged, empty = _measured(part, positions), 0, 0
    for batch in batches(height, len(positions)):
        text = flatten([columns[j] for j in positions[batch]])
        words = pc.utf8_lower(pc.utf8_trim_whitespace(text))
        missing = np.array(pc.is_in(words, tags))
        below = is_blank(text) & np.tile(measured, len(text) // height) & (undetected == "")
        text = pc.if_else(below, BELOW_LIMIT, pc.if_else(missing, "", text))
        tagged, empty = tagged + missing.sum(), empty + below.sum()
        for at, j in enumerate(positions[batch]):
            columns[j] = pa.chunked_array([text.slice(at * height, height)])
    if tagged:
        notes.append(Kind.VENDOR_TAGS(file=part.name, count=int(tagged)))
    if empty:
        notes.append(Kind.VENDOR_BLANKS(file=part.name, count=int(empty)))
    features = part.features.drop(columns="zero", errors="ignore")
    if undetected == "0":
        features["zero"] = part.features.get("zero", NOT_DETECTED)
    return replace(part, columns=columns, features=features, notes=notes)


def _measured(part: Part, positions: Sequence[int]) -> Mask:
    """The samples with any result. One that has none was not measured, and is low in nothing."""
    found = np.zeros(len(part.rows), dtype=bool)
    for j in positions:
        if found.all():
            break
        column = part.columns[j]
        found |= ~(is_blank(column) if isinstance(column, pa.ChunkedArray) else pd.isna(column))
    return found


def without_codes(part: Part, written: Part, settings: ReadSettings) -> Part:
    """The part with its codes replaced in every column but the ID, and a note of where.

    `written` is the part before it had types, when an empty cell and NA could still be told apart.
    """
    columns, notes = list(part.columns), list(part.notes)
    commas = settings.decimal == "," or part.separator == ";"
    for codes, below in ((settings.missing_codes, False), (settings.below_codes, True)):
        counts, spared = {}, []
        pointed = [code.replace(",", ".") for code in codes] if commas else []
        gaps = [code.strip().lower() for code in codes if code.strip().lower() in MISSING_NUMBER]
        for j, column in enumerate(columns if codes else ()):
            if j == part.key:
                continue
            words, numbers, digits = _coded(column, [*codes, *pointed])
            # Where 0 means below the limit, it does not do so in a coded column such as sex.
            if below and digits and numbers.any():
                spared.append(part.names[j])
            if (coded := words if below and digits else words | numbers).any():
                columns[j] = _replaced(column, coded, BELOW_LIMIT if below else None)
            if below and gaps and not digits and (empty := _gaps(written.columns[j], gaps)).any():
                columns[j], coded = _replaced(columns[j], empty, EMPTY_BELOW), coded | empty
            if coded.any():
                counts[part.names[j]] = int(coded.sum())
        if spared:
            notes.append(Kind.CODES_SPARED(file=part.name, names=spared))
        facts: dict[str, Any] = {
            "file": part.name,
            "codes": " and ".join(code or "an empty cell" for code in codes),
        }
        if counts:
            meaning, count = "below the limit" if below else "missing", sum(counts.values())
            notes.append(Kind.CODES_READ(meaning=meaning, count=count, names=list(counts), **facts))
        elif codes and not spared and (below or len(gaps) < len(codes)):
            notes.append(Kind.CODES_ABSENT(**facts))
    return replace(part, columns=columns, notes=notes)


def _gaps(column: Any, spellings: Sequence[str]) -> Mask:
    """The cells with one of these spellings of missing. A typed file has only one."""
    if not isinstance(column, pa.ChunkedArray):
        return np.asarray(pd.isna(column))
    return np.array(pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(column)), pa.array(spellings)))


def recoded(parts: Sequence[Part], recode: Mapping[str, str]) -> list[Part]:
    """With each label respelt: `old` in every column of text, or `column:old` in that one."""
    unused, found, seen = set(recode), [], list[str]()
    for part in parts if recode else ():
        columns, notes = list(part.columns), list(part.notes)
        for j, name in enumerate(part.names):
            own = {
                old.removeprefix(f"{name}:"): old for old in recode if old.startswith(f"{name}:")
            }
            if not own and columns[j].dtype.kind != "O":
                continue
            own = ({old: old for old in recode} if columns[j].dtype.kind == "O" else {}) | own
            cells = pd.Series(columns[j]).astype(object).map(label_of, na_action="ignore")
            seen += cells.dropna().unique().tolist()[:50]
            if (changed := cells.isin(own)).any():
                unused -= {own[label] for label in cells[changed]}
                new = cells[changed].map({label: recode[old] for label, old in own.items()})
                columns[j] = pd.Series(
                    [c or None for c in cells.mask(changed, new).fillna("")]
                ).array
                notes.append(Kind.RECODED(file=part.name, column=name, count=int(changed.sum())))
        found.append(replace(part, columns=columns, notes=notes))
    if unused:
        old = min(unused)
        raise DataError(f"recode: no cell is {old!r}. {suggest(old.rpartition(':')[2], seen)}")
    return found or list(parts)


def _coded(column: Any, codes: Sequence[str]) -> tuple[Mask, Mask, bool]:
    """The cells with a code that is a word, those with a number, and whether all are digits."""
    numbers = [float(code) for code in codes if re.fullmatch(NUMBER, code.strip())]
    if isinstance(column, np.ndarray) and column.dtype.kind in "iuf":
        values, written = column, np.zeros(len(column), dtype=bool)
    else:
        cells = pd.Series(column)
        values = meanings(cells.to_frame()).values[:, 0]
        words = [code.strip().casefold() for code in codes]
        written = cells.astype(str).str.strip().str.casefold().isin(words).to_numpy()
        written = written & np.isnan(values) & cells.notna().to_numpy()
    digits = bool(np.isin(values[~np.isnan(values)], range(10)).all())
    return written, np.isin(values, numbers), digits


def _replaced(column: Any, coded: Mask, below: str | None) -> Any:
    cells = pd.Series(column)
    if below:
        text = cells.astype(object).map(str, na_action="ignore")
        return text.astype(object).mask(coded, below).infer_objects().array
    cells = cells.mask(coded)
    left = meanings(cells.to_frame())
    # A column of text that held no such word keeps its type, and with it any leading zeros.
    was_wordy = meanings(pd.Series(column).to_frame()).other.any() or cells.dtype.kind == "f"
    return left.values[:, 0] if was_wordy and not (left.other | left.below).any() else cells.array
