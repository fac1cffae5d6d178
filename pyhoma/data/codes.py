"""Numbers such as -99 that stand for a missing value without having been declared."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.data.cells import scan
from pyhoma.data.origin import locate
from pyhoma.errors import DataError

REAL_VALUES = "real_values"  # the key in `DataFrame.attrs` for numbers that are no codes

_NINES = [10.0**digits - 1 for digits in range(2, 8)]
_LOW = [-9, -9.9, -9.99, -99.9, -99.99, -77, -88, -777, -888, -7777, -8888, *np.negative(_NINES)]
_HIGH = [*_NINES, 999.9, 9999.9]
_FAR = 3  # times the range of the other values
_ENOUGH = 10  # other values, for their range to say something


def suspected_codes(values: Floats) -> list[dict[float, int]]:
    """For each column, the usual codes that plainly lie apart, each with its first position."""
    low = np.fmin.reduce(values, axis=0, initial=np.nan)
    high = np.fmax.reduce(values, axis=0, initial=np.nan)
    possible = np.isin(low, _LOW) | np.isin(high, _HIGH)
    return [_codes(values[:, j]) if look else {} for j, look in enumerate(possible)]


def check_codes(table: pd.DataFrame, names: Sequence[str], typical: Floats | None = None) -> None:
    """Refuse to take suspected codes in these columns for measurements.

    `typical` holds more rows to tell them by, for a table that may be too short for that.
    """
    real = table.attrs.get(REAL_VALUES, ())
    more = np.empty((0, len(names))) if typical is None else typical
    found = [
        (name, code, position)
        for columns, cells in scan(table, names)
        for name, codes in zip(
            names[columns],
            suspected_codes(np.vstack([cells.values, more[:, columns]])),
            strict=True,
        )
        for code, position in codes.items()
        if code not in real and position < len(table)
    ]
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
    usual = np.isin(column, _LOW + _HIGH)
    others = column[~usual & np.isfinite(column)]
    if not len(others):
        return {}
    reach = _FAR * np.ptp(others) if len(others) >= _ENOUGH else np.inf
    found = {}
    for code in np.unique(column[usual]).tolist():
        where = np.flatnonzero(column == code)
        if code < 0:
            apart = others.min() >= 0 or code < others.min() - reach
        else:
            # Skewed whole numbers, such as peak heights, can reach 999 once by chance.
            by_chance = len(where) == 1 and len(np.unique(others)) > _ENOUGH and not any(others % 1)
            apart = code > others.max() + reach and not by_chance
        if apart:
            found[code] = int(where[0])
    return found
