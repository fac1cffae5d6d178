"""What a cell's text can mean: a number, missing, or below a detection limit."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pyhoma.arrays import Floats, Mask

# Both sets are in lower case.
MISSING = frozenset(
    {"", ".", "na", "n/a", "n.a.", "n.a", "#n/a", "#na", "<na>", "nan", "null", "#null!", r"\n"}
)
# Among labels these can be a category, as in a test's + and -, or medication 'none'.
MISSING_NUMBER = MISSING | {"-", "--", "---", "–", "—", "?", "none", "missing", "not available"}

NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_LIMIT = r"(?:l?lo[dq]|m?dl|l\.o\.[dq]\.?|(?:detection )?limit)"
BELOW = rf"(?:<=?|≤|below )\s*(?:{_LIMIT}|{NUMBER})|b(?:lq|ql|dl|ld|lo[dq])|not detected"
BELOW_LIMIT = "<LOD"
NOT_DETECTED = "not detected"
EMPTY_BELOW = "<limit"  # an empty cell that was declared so, which holds for features alone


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
        # Numbers sort before letters and '<'. A pattern takes longer to match than they to parse.
        number = _first_bytes(text) < ord(":")
        try:
            values = _doubles(text, number)
        except pa.ArrowInvalid:
            number = matches(pc.utf8_trim_whitespace(text), NUMBER)
            values = _doubles(pc.utf8_trim_whitespace(text), number)
        below, other = np.zeros((2, len(text)), dtype=bool)
        limits = np.broadcast_to(np.nan, len(text))
        if not number.all():
            words = pc.utf8_trim_whitespace(text.filter(~number))
            below[~number], other[~number] = _sort_words(words)
            if below.any():
                stated = pc.replace_substring_regex(text.filter(below), r"^[^0-9.+-]*|\s", "")
                limits = limits.copy()
                limits[below] = _doubles(stated, matches(stated, NUMBER))
        return cls(values, below, limits, other)


def _first_bytes(text: pa.Array) -> NDArray[np.uint8]:
    """Each cell's first byte, or 255 if it is empty."""
    _, offsets, data = text.buffers()
    kind: Any = np.int64 if pa.types.is_large_string(text.type) else np.int32
    starts = np.frombuffer(offsets, kind)[text.offset :][: len(text) + 1]
    first = np.frombuffer(data or b"\xff", np.uint8).take(starts[:-1], mode="clip")
    first[starts[1:] == starts[:-1]] = 255
    return first


def _doubles(text: pa.Array, chosen: Mask) -> Floats:
    if chosen.all():
        return pc.cast(text, pa.float64()).to_numpy()
    values = np.full(len(text), np.nan)
    values[chosen] = pc.cast(text.filter(chosen), pa.float64()).to_numpy()
    return values


def _sort_words(words: pa.Array) -> tuple[Mask, Mask]:
    """Those that mean below a limit, and those that mean neither that nor missing."""
    encoded = pc.dictionary_encode(pc.utf8_lower(words))
    below = matches(encoded.dictionary, BELOW)
    missing = np.array(pc.is_in(encoded.dictionary, pa.array(sorted(MISSING_NUMBER), words.type)))
    indices = encoded.indices.to_numpy()
    return below[indices], ~(below | missing)[indices]
