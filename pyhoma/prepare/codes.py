"""Numbers such as -99 that stand for a missing value without having been declared."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.reading.cells import scan
from pyhoma.reading.origin import REAL_VALUES, locate

_NINES = [10.0**digits - 1 for digits in range(2, 8)]
# Surveys count down from a row of nines, or repeat a 7 or an 8, for each reason of a gap.
_HIGH = [
    *(nines - less for nines in _NINES for less in range(5)),
    *(nines * digit / 9 for nines in _NINES for digit in (6, 7, 8)),
    *(99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99),
]
_SMALL = list(range(-8, 0))  # which only a column with no other negative value can show
_LOW = [-9, -9.9, -9.99, *np.negative(_HIGH), *_SMALL]
CODES = (*_LOW, *_HIGH)
_FAR = 3  # times the range of the other values
_HEAP = 3  # cells with codes, beyond the other values by half their range
_ENOUGH = 10  # other values, for their range to say something


def suspected_codes(values: Floats, usual: Floats | None = None) -> list[dict[float, int]]:
    """For each column, the common codes that plainly lie apart, each with its first position."""
    if usual is not None:
        return [_outside(column, *ends) for column, ends in zip(values.T, usual.T, strict=True)]
    low = np.fmin.reduce(values, axis=0, initial=np.nan)
    high = np.fmax.reduce(values, axis=0, initial=np.nan)
    possible = np.isin(low, _LOW) | np.isin(high, _HIGH)
    return [_codes(values[:, j]) if look else {} for j, look in enumerate(possible)]


def check_codes(table: pd.DataFrame, names: Sequence[str], usual: Floats | None = None) -> None:
    """Refuse to take suspected codes in these columns for measurements.

    With `usual`, a low and a high value per column, no other row has a say in a cell's verdict.
    """
    real = table.attrs.get(REAL_VALUES, ())
    found = []
    for block, cells in scan(table, names):
        suspects = suspected_codes(cells.values, None if usual is None else usual[:, block])
        for name, some in zip(names[block], suspects, strict=True):
            found += [(name, code, row) for code, row in some.items() if code not in real]
    if found:
        name, code, position = found[0]
        codes = [f"{value:.8g}" for value in sorted({code for _, code, _ in found}, reverse=True)]
        columns = len({name for name, _, _ in found})
        raise DataError(
            f"{locate(table, name, position)}: {code:.8g} lies apart from the other values and "
            f"looks like a code ({' and '.join(codes)} in {columns} of the columns used). Read the "
            f"file with missing_codes or below_codes set to {' '.join(codes)}, or with real_values "
            f"if they were measured. In a DataFrame, replace them, or set "
            f"table.attrs[{REAL_VALUES!r}] = [{', '.join(codes)}]."
        )


def _codes(column: Floats) -> dict[float, int]:
    coded = np.isin(column, CODES)
    others = column[~coded & np.isfinite(column)]
    if not len(others):
        return {}
    low, high, distinct = others.min(), others.max(), len(np.unique(others))
    values, counts = np.unique(column[coded], return_counts=True)
    count = dict(zip(values.tolist(), counts.tolist(), strict=True))
    # Numbers that carry on from the other values are values, as 97 to 99 are in a percentage.
    for value in values[values > high]:
        high = value if value <= high + max((high - low) / 2, 2) else high
    trusted, whole = len(others) >= _ENOUGH, not (others % 1).any()
    found = _outside(column, low, high, trusted=trusted)
    above = {code: n for code, n in count.items() if code > high}
    if trusted and sum(above.values()) >= _HEAP and max(above.values()) > 1 and distinct > 1:
        found |= {code: int(np.argmax(column == code)) for code in above}
    # Skewed whole numbers, such as peak heights, can reach 999 once by chance.
    if distinct > _ENOUGH and whole and len(above) == sum(above.values()):
        tail = others.max() ** 3 / max(np.median(others), 1) ** 2
        found = {code: row for code, row in found.items() if not 0 < code < tail}
    small = [code for code in count if -9 <= code < 0 and code % 1 == 0]
    if small and low >= 0:
        # -2, -1, 0, 1 and 2 are a scale, and so are -1 and 1. A lone -1 may be a logarithm.
        scale = whole and (distinct < 3 or (low == 0 and len(small) == -min(small)))
        scale |= whole and all(-code in others for code in small) and high == -min(small)
        if whole and low == 0 and -1 in small:  # A scale's tail may skip a value.
            mirrored = count[-1] >= max(0.1 * len(column), np.sum(others == 1) / 2)
            scale |= bool(mirrored) or count[min(small)] == 1
        lone = sum(map(count.__getitem__, small)) == 1 and low - small[0] < 2 * others.std()
        if not (scale or lone):
            found |= {code: int(np.argmax(column == code)) for code in small}
        elif scale and len(small) == -min(small):
            found = {code: row for code, row in found.items() if code not in small}
    return found


def _outside(column: Floats, low: float, high: float, *, trusted: bool = True) -> dict[float, int]:
    """The codes that are negative where nothing else is, or far from a `trusted` range."""
    reach = _FAR * (high - low) if trusted else np.inf
    return {
        code: int(np.argmax(column == code))
        for code in np.unique(column[np.isin(column, CODES)]).tolist()
        if code < low - reach or code > high + reach or (code <= -9 and low >= 0)
    }
