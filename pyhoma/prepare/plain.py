"""Learnt arrays as the lists and numbers that JSON holds."""

import dataclasses
from typing import Any

import numpy as np

from pyhoma.arrays import Floats
from pyhoma.errors import DataError


def to_plain(learnt: Any) -> dict[str, list[Any]]:
    """The arrays of a dataclass as lists, by field."""
    return {f.name: getattr(learnt, f.name).tolist() for f in dataclasses.fields(learnt)}


def arrays_from_plain(plain: Any, n_columns: int, **dimensions: int) -> dict[str, Floats]:
    """Undo `to_plain`: finite arrays with the given dimensions and an entry per column."""
    if not isinstance(plain, dict) or plain.keys() != dimensions.keys():
        raise DataError(f"Expected exactly the entries {', '.join(dimensions)}.")
    arrays = {}
    for name, ndim in dimensions.items():
        problem = DataError(f"{name!r} must hold finite numbers for each of {n_columns} columns.")
        try:
            array = np.array(plain[name])
        except ValueError:
            raise problem from None
        fits = array.dtype.kind in "if" and array.ndim == ndim and len(array) == n_columns
        if not (fits and np.isfinite(array).all()):
            raise problem
        arrays[name] = array.astype(float)
    return arrays
