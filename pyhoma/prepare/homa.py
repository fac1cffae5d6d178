"""HOMA-IR from fasting glucose and insulin (Matthews et al. 1985)."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.reading.cells import measurements
from pyhoma.reading.columns import fold
from pyhoma.reading.origin import locate


@dataclass(frozen=True)
class _Unit:
    name: str
    spellings: tuple[str, ...]
    possible: tuple[float, float]  # for one fasting sample
    usual_median: tuple[float, float] = (0, np.inf)  # for a cohort


_MMOL = _Unit("mmol/L", ("mmol/l", "mm"), (0.5, 45))
_MG = _Unit("mg/dL", ("mg/dl", "mg/100ml", "mg%"), (20, 1000))
_MICRO_UNITS = _Unit("uU/mL", ("uu/ml", "uiu/ml", "mu/l", "miu/l"), (0.01, 1000), (0, 25))
_PMOL = _Unit("pmol/L", ("pmol/l", "pm"), (0.06, 6000), (18, np.inf))
_UNITS = {"glucose": (_MMOL, _MG), "insulin": (_MICRO_UNITS, _PMOL)}
_COHORT = 20  # values from which a median says something


def homa_ir(
    glucose: ArrayLike,
    insulin: ArrayLike,
    *,
    glucose_unit: str,
    insulin_unit: str,
    insulin_factor: float = 6.0,
    confirm_units: bool = False,
) -> Any:
    """Glucose (mmol/L) × insulin (µU/mL) / 22.5, or / 405 with glucose in mg/dL.

    `glucose_unit` is mmol/L or mg/dL. `insulin_unit` is uU/mL (the same as mIU/L), or pmol/L,
    which is divided by `insulin_factor`; some assays use 6.945.

    Numbers give a number, arrays an array, and Series a Series with their index. Missing values
    stay missing, and a value that is impossible in its unit is an error. So is a cohort's median
    insulin that suggests the other unit, unless `confirm_units` is set.
    """
    sugar, hormone = _unit("glucose", glucose_unit), _unit("insulin", insulin_unit)
    if not 0 < insulin_factor < np.inf:
        raise DataError(f"insulin_factor must be above 0, such as 6.0; got {insulin_factor}.")
    index = _shared_index(glucose, insulin)
    homa = _values(glucose, "glucose", sugar) * (levels := _values(insulin, "insulin", hormone))
    if not confirm_units:
        _check_median(levels[~np.isnan(levels)], getattr(insulin, "name", None), hormone)
    homa /= divisor(glucose_unit, insulin_unit, insulin_factor)
    if index is not None:
        return pd.Series(homa, index=index, name="HOMA_IR")
    return homa if homa.ndim else float(homa)


def divisor(glucose_unit: str, insulin_unit: str, insulin_factor: float) -> float:
    """What the product of glucose and insulin is divided by."""
    sugar, hormone = _unit("glucose", glucose_unit), _unit("insulin", insulin_unit)
    return (405 if sugar is _MG else 22.5) * (insulin_factor if hormone is _PMOL else 1)


def is_homa(name: str) -> bool:
    """Whether a column's name says that it holds a HOMA index, and not homarine or lymphoma."""
    return bool(re.search("(?<!lymp|xant|trac)homa(?!rin|trop)", fold(name)))


def _unit(what: str, stated: str) -> _Unit:
    spelling = fold(str(stated)).replace("μ", "u").replace("micro", "u")
    for unit in _UNITS[what]:
        if spelling in unit.spellings:
            return unit
    choices = " or ".join(repr(unit.name) for unit in _UNITS[what])
    raise DataError(f"{what}_unit must be {choices}; got {stated!r}.")


def _shared_index(glucose: Any, insulin: Any) -> pd.Index | None:
    if np.shape(glucose) != np.shape(insulin) and np.ndim(glucose) and np.ndim(insulin):
        raise DataError(
            f"Glucose has shape {np.shape(glucose)} and insulin {np.shape(insulin)}. "
            "Give one of each per person."
        )
    if isinstance(glucose, pd.DataFrame) or isinstance(insulin, pd.DataFrame):
        raise DataError("Give glucose and insulin as one column each, such as table['Glucose'].")
    indexes = [given.index for given in (glucose, insulin) if isinstance(given, pd.Series)]
    if indexes and not indexes[0].equals(indexes[-1]):
        raise DataError(
            "Glucose and insulin have different row labels, or the same in another order. "
            "Take both from one table."
        )
    return indexes[0] if indexes else None


def _values(given: Any, what: str, unit: _Unit) -> Floats:
    column = given if isinstance(given, pd.Series) else pd.Series(np.ravel(given))
    name = what if column.name is None else str(column.name)
    table = column.to_frame(name)
    cells = measurements(table, [name])
    if cells.below is not None and cells.below.any():
        row = int(cells.below.argmax())
        raise DataError(
            f"{locate(table, name, row)}: {column.iloc[row]!r} is below a detection limit, so "
            "HOMA-IR is unknown. Give it a number, or declare it as missing."
        )
    values = cells.values[:, 0]
    other = next(candidate for candidate in _UNITS[what] if candidate is not unit)
    impossible = (values < unit.possible[0]) | (values > unit.possible[1])
    if impossible.any():
        row = int(impossible.argmax())
        remedy = "Correct it, or declare it as missing if it is a code."
        if other.possible[0] <= values[row] <= other.possible[1]:
            remedy = f"Is it in {other.name}? Then set {what}_unit to that, or convert it."
        raise DataError(
            f"{locate(table, name, row)}: {values[row]:g} {unit.name} is impossible for fasting "
            f"{what} ({unit.possible[0]:g} to {unit.possible[1]:g}). {remedy}"
        )
    return values.reshape(np.shape(given))


def _check_median(measured: Floats, column: object, unit: _Unit) -> None:
    """Insulin's two units overlap too far to refuse a value, but a cohort's median tells."""
    if len(measured) < _COHORT:
        return
    median, (low, high) = np.median(measured), unit.usual_median
    if not low <= median <= high:
        other = _PMOL if unit is _MICRO_UNITS else _MICRO_UNITS
        bound = f"above {high:g}" if median > high else f"below {low:g}"
        raise DataError(
            f"Column {column or 'insulin'!r}: the median fasting insulin is {median:g} "
            f"{unit.name}, and one {bound} is rare. Is it in {other.name}? Then set "
            "insulin_unit to that. If the unit is right, set confirm_units."
        )
