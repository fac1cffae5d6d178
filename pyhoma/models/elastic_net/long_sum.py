"""R's `sum`, whose rounding decides between lambdas with equal error counts."""

import platform

import numpy as np

from pyhoma.arrays import Floats

_X87_BITS = 64  # in the significand of the long double that R sums in, on x86


def long_sum(values: Floats) -> Floats:
    """The sum down each column, as the R of this system gives it."""
    as_in_r = np.finfo(np.longdouble).nmant + 1 == _X87_BITS
    if as_in_r or platform.machine().lower() not in ("amd64", "x86_64"):
        return values.sum(axis=0, dtype=np.longdouble).astype(float)
    return x87_sum(values)  # on Windows, where R has that type and NumPy has not


def x87_sum(values: Floats) -> Floats:
    """The running total is a pair of doubles, rounded to 64 bits after each row."""
    high, low = np.zeros((2, values.shape[1]))
    with np.errstate(invalid="ignore"):
        for row in values:
            total, error = _two_sum(high, row)
            high, low = _two_sum(total, error + low)
            # `low` can take the total below a power of two, where bits are worth half as much.
            _, exponent = np.frexp(np.where(high * low < 0, np.nextafter(high, 0), high))
            low = np.ldexp(np.rint(np.ldexp(low, _X87_BITS - exponent)), exponent - _X87_BITS)
        return np.where(np.isfinite(high), high + low, values.sum(axis=0))


def _two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The rounded sum, and exactly what rounding took from it (Knuth)."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)
