"""What a cell's text can mean: a number, missing, or below a detection limit."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyhoma.arrays import Floats, Mask

# Both sets are in lower case.
MISSING = frozenset(
    {"", ".", "na", "n/a", "n.a.", "n.a", "#n/a", "#na", "<na>", "nan", "null", "#null!", r"\n"}
)
# Among labels these can be a category, as in a test's + and -, or medication 'none'.
MISSING_NUMBER = MISSING | {"-", "--", "---", "–", "—", "?", "none", "missing", "not available"}

NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_LIMIT = r"(?:l?lo[dq]|m?dl|l\.o\.[dq]\.?|(?:detection )?limit)"
_BELOW = re.compile(
    rf"(?:<=?|≤|below )\s*(?:{_LIMIT}|(?P<limit>{NUMBER}))|b(?:lq|ql|dl|ld|lo[dq])|not detected"
)
BELOW_LIMIT = "<LOD"
_COMMON = ["", "NA", BELOW_LIMIT, "< LOD"]


def matches(text: pa.Array, pattern: str) -> Mask:
    """The cells that fit `pattern` as a whole."""
    found = pc.match_substring_regex(text, f"^(?:{pattern})$")
    return np.array(found.fill_null(False), dtype=bool)


@dataclass(frozen=True, eq=False)
class Cells:
    """Text cells sorted by meaning. Those that are none of these things are missing."""

    values: Floats  # the nearest double, or NaN for anything but a number
    below: Mask
    limits: Floats  # where a cell such as <0.05 states one
    other: Mask  # any other text

    @classmethod
    def parse(cls, text: pa.Array) -> Self:
        """Sort the cells of an Arrow string array."""
        text = text.fill_null("") if text.null_count else text
        values, limits = np.full(len(text), np.nan), np.full(len(text), np.nan)
        below, other = np.zeros((2, len(text)), dtype=bool)
        number = ~np.array(pc.is_in(text, pa.array(_COMMON, text.type)))
        try:  # Most columns hold no other word, and matching a pattern takes longer than parsing.
            values[number] = _doubles(text, number)
        except pa.ArrowInvalid:
            text = pc.utf8_trim_whitespace(text)
            number = matches(text, f"{NUMBER}|[+-]?(?i:inf|infinity)")
            values[number] = _doubles(text, number)
        words = pc.dictionary_encode(pc.utf8_lower(text.filter(~number)))
        if len(words):
            meanings = np.array([_meaning(word) for word in words.dictionary.to_pylist()])
            below[~number], limits[~number], other[~number] = meanings[words.indices.to_numpy()].T
        return cls(values, below, limits, other)


def _doubles(text: pa.Array, chosen: Mask) -> Floats:
    return pc.cast(text if chosen.all() else text.filter(chosen), pa.float64()).to_numpy()


def _meaning(word: str) -> tuple[bool, float, bool]:
    if found := _BELOW.fullmatch(word):
        return True, float(found["limit"] or "nan"), False
    return False, np.nan, word not in MISSING_NUMBER
