"""The codes that a user declares to mean missing, or below a detection limit."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.arrays import Mask
from pyhoma.reading.cells import meanings
from pyhoma.reading.grid import Part
from pyhoma.reading.settings import ReadSettings
from pyhoma.reading.spellings import BELOW_LIMIT, NUMBER
from pyhoma.wording import listing


def without_codes(part: Part, key: int | None, settings: ReadSettings) -> Part:
    """The part with its codes replaced in every column but the ID, and a note of where."""
    columns, notes = list(part.columns), list(part.notes)
    commas = settings.decimal == "," or part.separator == ";"
    for codes, below in ((settings.missing_codes, False), (settings.below_codes, True)):
        counts, spared = {}, []
        pointed = [code.replace(",", ".") for code in codes] if commas else []
        for j, column in enumerate(columns if codes else ()):
            if j == key:
                continue
            written, numbers, digits = _coded(column, [*codes, *pointed])
            # Where 0 means below the limit, it does not do so in a coded column such as sex.
            if below and digits and numbers.any():
                spared.append(part.names[j])
            if (coded := written if below and digits else written | numbers).any():
                columns[j] = _replaced(column, coded, below)
                counts[part.names[j]] = int(coded.sum())
        if spared:
            notes.append(
                f"{part.name}: below_codes was not applied to the numbers in {listing(spared)}, "
                "which are single digits, as a category's codes are."
            )
        if counts:
            notes.append(
                f"{part.name}: {' and '.join(codes)} read as "
                f"{'below the limit' if below else 'missing'}, {sum(counts.values()):,} times, "
                f"in {listing(list(counts))}."
            )
    return replace(part, columns=columns, notes=notes)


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


def _replaced(column: Any, coded: Mask, below: bool) -> Any:
    cells = pd.Series(column)
    if below:
        text = cells.astype(object).map(str, na_action="ignore")
        return text.astype(object).mask(coded, BELOW_LIMIT).infer_objects().array
    cells = cells.mask(coded)
    left = meanings(cells.to_frame())
    # A column of text that held no such word keeps its type, and with it any leading zeros.
    was_wordy = meanings(pd.Series(column).to_frame()).other.any() or cells.dtype.kind == "f"
    return left.values[:, 0] if was_wordy and not (left.other | left.below).any() else cells.array
