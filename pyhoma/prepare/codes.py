"""Numbers such as -99 that stand for a missing value without having been declared."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.reading.cells import scan
from pyhoma.reading.origin import REAL_VALUES, locate

_NINES = [10.0**digits - 1 for digits in range(2, 8)]
_LOW = [-9, -9.9, -9.99, -99.9, -99.99, -77, -88, -777, -888, -7777, -8888, *np.negative(_NINES)]
_HIGH = [*_NINES, 999.9, 9999.9]
CODES = (*_LOW, *_HIGH)
_FAR = 3  # times the range of the other values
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
    others = column[~np.isin(column, CODES) & np.isfinite(column)]
    if not len(others):
        return {}
    found = _outside(column, others.min(), others.max(), trusted=len(others) >= _ENOUGH)
    # Skewed whole numbers, such as peak heights, can reach 999 once by chance.
    if len(np.unique(others)) > _ENOUGH and not any(others % 1):
        tail = others.max() ** 3 / max(np.median(others), 1) ** 2
        return {c: row for c, row in found.items() if not 0 < c < tail or np.sum(column == c) > 1}
    return found


def _outside(column: Floats, low: float, high: float, *, trusted: bool = True) -> dict[float, int]:
    """The codes that are negative where nothing else is, or far from a `trusted` range."""
    reach = _FAR * (high - low) if trusted else np.inf
    return {
        code: int(np.argmax(column == code))
        for code in np.unique(column[np.isin(column, CODES)]).tolist()
        if (low >= 0 or code < low - reach if code < 0 else code > high + reach)
    }
