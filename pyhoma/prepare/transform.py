"""Logs, standardising and dummy coding."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.errors import DataError
from pyhoma.reading.cells import labels, scan
from pyhoma.reading.origin import locate
from pyhoma.wording import listing

# Values this close, relative to their size, differ by rounding alone.
_ROUNDING = 8 * np.finfo(float).eps


def check_logs(
    values: Floats, names: Sequence[str], logged: Mask, offset: float, table: pd.DataFrame
) -> None:
    """Refuse a value in the `logged` columns that has no log, naming its cell in `table`."""
    refused = (values <= -offset) & logged
    if refused.any():
        row, column = divmod(int(refused.argmax()), len(names))
        raise DataError(
            f"{locate(table, names[column], row)}: {values[row, column]:g} has no log"
            + (f" with log_offset {offset:g}" if offset else "")
            + f". Set log_offset above {0 - values[refused].min():g}, leave the column out of "
            "log, or declare the value as missing if it is a code."
        )


def take_logs(values: Floats, logged: Mask, offset: float) -> Floats:
    """Replace the `logged` columns by log(value + offset), in place."""
    np.add(values, offset, out=values, where=logged)
    return np.log(values, out=values, where=logged)


def constant_columns(values: Floats) -> Mask:
    """The columns that do not vary beyond rounding, missing values aside. Empty ones count."""
    low = np.fmin.reduce(values, axis=0, initial=np.nan)
    high = np.fmax.reduce(values, axis=0, initial=np.nan)
    return ~(high - low > _ROUNDING * np.maximum(np.abs(low), np.abs(high)))


def standardise(values: Floats, *, in_place: bool = False) -> tuple[Floats, Floats, Floats]:
    """Columns with mean 0 and SD 1 (with n-1), then the means and the SDs that they had.

    Missing values are passed over and stay missing. A constant column becomes zeros and its SD is
    given as 1, so that `(new - means) / sds` is always defined.
    """
    z = values if in_place else np.array(values, dtype=float)
    constant, missing = constant_columns(z), np.isnan(z)
    gaps, n_missing = (missing, missing.sum(axis=0)) if missing.any() else (slice(0), 0)
    counts = len(z) - n_missing
    z[gaps] = 0
    means = np.zeros(z.shape[1:])
    for _ in range(2):  # The second pass takes out the rounding error of a large mean.
        shift = z.sum(axis=0) / np.maximum(counts, 1)
        z -= shift
        means = means + shift
        z[gaps] = 0
    z[..., constant] = 0
    sds = np.where(constant, 1, root_mean_square(z, np.maximum(counts - 1, 1)))
    z /= sds
    z[gaps] = np.nan
    return z, means, sds


def root_mean_square(values: Floats, divisor: Ints | int) -> Floats:
    """Down each column, also of values whose squares no float can hold."""
    squares, unit = np.einsum("i...,i...->...", values, values), np.ones(values.shape[1:])
    extreme = (squares < 1e-200) | (squares > 1e200)
    if extreme.any() and values[..., extreme].any():
        _, exponent = np.frexp(np.abs(values).max(axis=0))
        unit = np.ldexp(0.5, exponent)
        squares = np.square(values / unit).sum(axis=0)
    return np.sqrt(squares / divisor) * unit


def is_categorical(column: pd.Series) -> bool:
    """Whether a column holds labels. Numbers with a stray word are not labels, but an error."""
    if isinstance(column.dtype, pd.CategoricalDtype) or pd.api.types.is_bool_dtype(column):
        return True
    if pd.api.types.is_numeric_dtype(column):
        return False
    ((_, cells),) = scan(column.to_frame("cells"), ["cells"])
    return bool(cells.other.any() and np.isnan(cells.values).all())


def categories(
    table: pd.DataFrame, covariates: Collection[str], declared: Collection[str]
) -> tuple[str, ...]:
    """The covariates that hold labels, or are `declared` to."""
    for name in covariates:
        if name not in declared and table[name].dtype.kind in "mM":
            raise DataError(
                f"{locate(table, name)} holds dates or durations. Turn them into numbers, "
                "such as years, or declare the column in categorical."
            )
    return tuple(
        name
        for name in covariates
        if name in declared or is_categorical(table[name]) or _is_digits(table[name])
    )


def _is_digits(column: pd.Series) -> bool:
    """Text such as 01, 02 and 03, which R would make a factor too."""
    present = column.dropna()
    return pd.api.types.infer_dtype(present) == "string" and bool(present.str.isdecimal().all())


def levels_of(column: pd.Series) -> tuple[str, ...]:
    """The labels that occur, in the order of `cells.labels`, which no locale changes."""
    name = str(column.name)
    return tuple(labels(column.to_frame(name), name).cat.categories)


def level_codes(table: pd.DataFrame, name: str, levels: Sequence[str]) -> Ints:
    """Each row's position among `levels`, or -1 where missing. Any other label is an error."""
    found = labels(table, name)
    codes = found.cat.set_categories(levels).cat.codes.to_numpy(dtype=np.intp)
    if (unknown := (codes < 0) & found.notna().to_numpy()).any():
        row = int(unknown.argmax())
        raise DataError(
            f"{locate(table, name, row)}: {found.iloc[row]!r} is not among the levels "
            f"{listing(levels)}. Recode it, or leave the row out."
        )
    return codes


def dummy_code(
    table: pd.DataFrame, name: str, levels: Sequence[str]
) -> tuple[Floats, tuple[str, ...]]:
    """A 0/1 column per level but the first, NaN where missing, and names such as 'Sex=male'.

    These are R's treatment contrasts. `levels` come from `levels_of` on the training rows.
    """
    codes = level_codes(table, name, levels)
    dummies = (codes[:, None] == np.arange(1, len(levels))).astype(float)
    dummies[codes < 0] = np.nan
    return dummies, tuple(f"{name}={level}" for level in levels[1:])
