"""Decimal commas and marks between thousands. What 1,234 means is never guessed."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyhoma.arrays import Mask
from pyhoma.reading.spellings import Cells, matches

_SIGN = "(?:[<≤]=? ?)?[+−-]?"
_SPACES = " \u00a0\u202f\u2009'’"
_OTHER = {".": ",", ",": "."}


def _style(decimal: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:[{_OTHER[decimal]}{_SPACES}][0-9]{{3}})+"
    whole = f"(?:{grouped}|[0-9]+)(?:[{decimal}][0-9]*)?"
    return f"{_SIGN}(?:{whole}|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?"


ANY_NUMBER = f"{_style('.')}|{_style(',')}"


def usual_mark(sample: pa.Array, separator: str | None) -> str | None:
    """The decimal mark that nearly all clear cells show; None if that cannot be said."""
    point, comma = matches(sample, _style(".")), matches(sample, _style(","))
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    if not points and not commas:
        return None if separator == ";" else "."
    return "." if points > 9 * commas else "," if commas > 9 * points else None


def with_points(
    text: pa.Array, height: int, usual: str | None, declared: bool
) -> tuple[pa.Array, Mask]:
    """Columns of `height` cells with their numbers as Python writes them; and the unclear cells.

    A cell such as 1,234 or 1.234 follows a declared mark. Otherwise its mark is one between
    thousands if its column has a 1,234.5, and the decimal mark if its column or file has a 0,5.
    Columns that are mostly words stay as they are.
    """

    def cells(pattern: str) -> Mask:
        return matches(text, pattern).reshape(-1, height)

    fits = {mark: cells(_style(mark)) for mark in _OTHER}
    number = fits["."] | fits[","]
    words = Cells.parse(text).other.reshape(-1, height) & ~number
    numeric = (number.sum(1) > words.sum(1))[:, None]
    either = fits["."] & fits[","]
    clear = {mark: fits[mark] & ~either for mark in _OTHER}
    shown = {mark: clear[mark].any(1, keepdims=True) for mark in _OTHER}
    follows = {".": clear["."] | (either & ~cells(".*[.,].*")), ",": clear[","].copy()}
    for mark, other in _OTHER.items():
        marked = cells(f".*[{mark}].*")
        thousands, decimal = np.array(usual == other), np.array(usual == mark)
        if not declared:
            thousands = np.array((clear[other] & marked).any(1, keepdims=True) & ~shown[mark])
            decimal = np.where(shown[mark] == shown[other], decimal, shown[mark])
        follows[mark] |= either & marked & decimal
        follows[other] |= either & marked & thousands
    for mark, other in _OTHER.items():
        plain = pc.replace_substring_regex(text, f"[{other}{_SPACES}]", "")
        plain = pc.replace_substring(pc.replace_substring(plain, mark, "."), "−", "-")
        text = pc.if_else((follows[mark] & numeric).ravel(), plain, text)
    return text, (number & numeric & ~follows["."] & ~follows[","]).ravel()
