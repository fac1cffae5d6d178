"""Signs that a row of text is a sample, an annotation or a footer."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa

from pyhoma.arrays import Mask
from pyhoma.reading.grid import Grid, key_of
from pyhoma.reading.marks import ANY_NUMBER
from pyhoma.reading.spellings import MISSING, Cells, matches

_LOOK = 100  # rows looked at, at either end
_LOOK_CELLS = 200_000  # and fewer in a wide table, though never under 20 rows
_ANNOTATION = re.compile(
    r"(?:[lu]?lo[dq]|units?|m/?z|r[ti]|retention[ _](?:time|index)|(?:exact )?mass"
    r"|missing data freq\.?|molecular weight|%\s?cv|cv\s?%)(?:\s*[(\[:].*)?",
    re.I,
)
# Of a feature's row, when samples are in columns.
_FACT = re.compile(
    r"(?:row|average|calc|mean|med|comp(?:ound)?|feature|peak|chem|met|neutral|qc)?"
    r"(?:id|idx|index|no|mz|rt|ri|mass|mw|ccs|charge|retention(?:time|index)|cv|rsd)"
    r"(?:med|min|max|s|sec|da|%)?|npeaks|(?:pubchem|hmdb|kegg|cas|chebi)c?(?:id)?"
)
# What a laboratory or a spreadsheet writes in place of a sample's number.
_NO_RESULT = re.compile(
    r"n[./]?[dq]\.?|qns|[+-]?inf|fail(?:ed)?|lost|error|no (?:sample|peak|data)|[#>].+", re.I
)


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows at one end of a grid, with the kind of each cell."""

    text: Any
    filled: Mask
    number: Mask  # in any style, or below a limit
    word: Mask  # neither a number nor a spelling of missing
    numeric: Mask  # the columns that hold mostly numbers

    @classmethod
    def of(cls, grid: Grid, *, end: bool = False) -> Self:
        """The first rows, or with `end` the last."""
        count = min(_LOOK, max(20, _LOOK_CELLS // grid.cells.num_columns), len(grid.rows))
        start = len(grid.rows) - count if end else 0
        text = grid.text(start, start + count)
        flat = pa.array(text.ravel(), pa.string())
        cells = Cells.parse(flat)
        number = (matches(flat, ANY_NUMBER) | cells.below).reshape(text.shape)
        word = cells.other.reshape(text.shape) & ~number
        lower = slice(count // 2, None)
        return cls(text, text != "", number, word, number[lower].sum(0) > word[lower].sum(0))

    def label(self, row: int) -> str:
        """The row's first cell that is not empty."""
        return self.text[row, self.filled[row].argmax()]

    def has_numbers(self) -> Mask:
        """The rows with a number in most of the numeric columns."""
        return 2 * self.number[:, self.numeric].sum(1) > self.numeric.sum()

    def starts_like_others(self, row: int) -> bool:
        """Whether the first cell has the form of another in a row with numbers, as S1 and S22."""
        first = self.text[:, self.filled.any(0).argmax()]
        others = np.delete(first, row)[np.delete(self.number.any(1), row)]
        return first[row] != "" and _form(first[row]) in map(_form, others)

    def lacks_results(self, row: int, codes: Collection[str]) -> bool:
        """Whether a row without numbers is a sample's, by its ND or a label that others have."""
        words = set(self.text[row, self.word[row] & self.numeric])
        declared = {code.strip().casefold() for code in codes}
        if words and all(_NO_RESULT.fullmatch(w) or w.casefold() in declared for w in words):
            return True
        return self.shares_a_label(row)

    def shares_a_label(self, row: int) -> bool:
        """Whether another row with numbers has the same word in a column of text, such as sex."""
        labels, others = self.word[row] & ~self.numeric, self.has_numbers()
        others[row] = False
        return bool((self.text[others][:, labels] == self.text[row, labels]).any())


def _form(text: str) -> str:
    return re.sub(r"[0-9]+", "0", text)


def count_annotations(body: Grid, codes: Collection[str]) -> int:
    """How many rows at the top hold units, classes or limits."""
    top = Rows.of(body)
    count, first = 0, top.filled.any(0).argmax()
    for row in range(len(top.text) if top.numeric.any() else 0):
        words = bool(top.word[row, top.numeric].any())
        if not top.filled[row, first]:  # Then even a dash counts, as it stands for no unit.
            words = any(cell.lower() not in MISSING for cell in top.text[row])
        wordy = words and not top.number[row].any() and not top.lacks_results(row, codes)
        if top.starts_like_others(row):
            break
        if wordy or _is_annotation(top, row):
            count = row + 1
        elif not (count and _unnumbered(top, row, int(first))):  # unless one follows it
            break
    return count


def _unnumbered(rows: Rows, row: int, column: int) -> bool:
    """Whether the row's name has no digit, though most have."""
    numbered = [bool(re.search("[0-9]", cell)) for cell in rows.text[:, column]]
    return not numbered[row] and sum(numbered) > 0.6 * len(numbered)


def annotation_columns(body: Grid, codes: Collection[str]) -> Mask:
    """In a table that was turned, the facts about the features, wherever they stand."""
    found = np.zeros(len(body.rows), dtype=bool)
    for end in (False, True):
        rows = Rows.of(body, end=end)
        offset = len(body.rows) - len(rows.text) if end else 0
        for row in range(len(rows.text)):
            wordy = rows.word[row, 1:].sum() > 2 * rows.number[row, 1:].sum()
            named = _FACT.fullmatch(key_of(rows.text[row, 0])) and len(rows.text[row, 0]) > 1
            if (wordy and rows.numeric.any()) or named:
                sample = rows.starts_like_others(row) or rows.lacks_results(row, codes)
                found[offset + row] = not sample
    return found


def _is_annotation(rows: Rows, row: int) -> bool:
    """By its label, such as LOD. Two letters, as in RT, may be a person's initials instead."""
    if not _ANNOTATION.fullmatch(label := rows.label(row)):
        return False
    if len(label) > 2:
        return True
    labels = [rows.label(one) for one in np.flatnonzero(rows.filled.any(1)).tolist()]
    initials = np.mean([bool(re.fullmatch("[A-Z]{2}", other)) for other in labels]) > 0.5
    return not (initials or rows.shares_a_label(row))


def count_footer(body: Grid, *, limits: bool = True) -> int:
    """How many rows at the bottom hold remarks, or `limits` and other annotations."""
    bottom = Rows.of(body, end=True)
    count, height, wide = 0, len(bottom.text), bottom.filled.any(0).sum() > 2
    first = int(bottom.filled.any(0).argmax())
    for row in reversed(range(1, height)):
        label = bottom.label(row)
        if (bottom.text[:row] == label).any() or bottom.starts_like_others(row):
            break
        remark = wide and bottom.filled[row].sum() == 1 and re.search(r"^[^\w<+.-]|\w \w", label)
        if (remark and count == height - 1 - row) or (limits and _is_annotation(bottom, row)):
            count = height - row
        elif not (limits and _unnumbered(bottom, row, first)):  # unless limits come before it
            break
    return count
