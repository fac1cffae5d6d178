"""Signs that a row of text is a sample, an annotation or a footer."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyhoma.arrays import Mask
from pyhoma.reading.grid import Grid, flatten, is_blank
from pyhoma.reading.marks import ANY_NUMBER
from pyhoma.reading.spellings import MISSING, Cells, matches

_LOOK = 100  # rows looked at, at either end
_LOOK_CELLS = 200_000  # and fewer in a wide table, though never under 20 rows
_CATEGORIES = 10  # distinct labels, up to which 'Average' may be one of them
_DETAIL = r"(?:\s*[(\[:].*)?"
_ANNOTATION = re.compile(
    r"(?:[lu]?lo[dq]|units?|m/?z|r[ti]|retention[ _](?:time|index)|(?:exact )?mass"
    rf"|molecular weight|%\s?cv|cv\s?%){_DETAIL}",
    re.I,
)
_SUMMARY = rf"(?i:(?:grand |sub-?)?totals?|sum|mean|average|median|st\.? ?dev\.?){_DETAIL}"
_BESIDE_SUMMARY = re.compile(r"(?:sd|sem?|cv|min|max|n|count)\W*", re.I)  # or someone's name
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
        if top.starts_like_others(row) or not (wordy or _is_annotation(top, row)):
            break
        count = row + 1
    return count


def _is_annotation(rows: Rows, row: int) -> bool:
    """By its label, such as LOD. Two letters, as in RT, may be a person's initials instead."""
    if not _ANNOTATION.fullmatch(label := rows.label(row)):
        return False
    if len(label) > 2:
        return True
    labels = [rows.label(one) for one in np.flatnonzero(rows.filled.any(1)).tolist()]
    initials = np.mean([bool(re.fullmatch("[A-Z]{2}", other)) for other in labels]) > 0.5
    return not (initials or rows.shares_a_label(row))


def count_footer(body: Grid) -> int:
    """How many rows at the bottom hold totals, limits or remarks."""
    bottom = Rows.of(body, end=True)
    count, unsure, height = 0, 0, len(bottom.text)
    wide = bottom.filled.any(0).sum() > 2
    for row in reversed(range(1, height)):
        label = bottom.label(row)
        if (bottom.text[:row] == label).any() or bottom.starts_like_others(row):
            break
        remark = wide and bottom.filled[row].sum() == 1 and re.search(r"^[^\w<+.-]|\w \w", label)
        if re.fullmatch(_SUMMARY, label) or _is_annotation(bottom, row) or (remark and not unsure):
            count, unsure = height - row, 0
        elif _BESIDE_SUMMARY.fullmatch(label):
            unsure += 1
            count = height - row if unsure > 1 else count  # Max may be a name, but not after Min.
        else:
            break
    return count


def odd_rows(body: Grid) -> tuple[Mask, Mask]:
    """By the IDs in the first column: the subtotals, and the other rows that are unlike most."""
    column = next((c for c in body.cells.itercolumns() if not is_blank(c).all()), None)
    if column is None or len(column.unique()) <= _CATEGORIES:
        return np.zeros(len(body.rows), dtype=bool), np.zeros(len(body.rows), dtype=bool)
    ids = pc.utf8_trim_whitespace(flatten([column]))
    subtotal, numbered = matches(ids, _SUMMARY), matches(ids, ".*[0-9].*")
    measured = matches(ids, "-?[0-9]*[.,][0-9]+").any()
    unlike = ~numbered & ~subtotal
    return subtotal, unlike & (unlike.mean() < 0.2 and not measured)
