"""The kinds of value that the bridge adds to those of Python, NumPy and pandas."""

import uuid
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from r_bridge.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

MATRIX = "r_matrix"  # in a DataFrame's `attrs`
NAIVE_ZONE = "GMT"  # R's times all have a zone, and this one stands for none
INTEGER_LABELS = "integer.labels"  # an attribute of an R value whose names were whole numbers


class Shared:
    """A copy of an array that many calls use, and that is sent to each worker only once."""

    def __init__(self, array: ArrayLike) -> None:
        self.array = np.array(array, dtype=np.float64, order="F")
        self.array.flags.writeable = False
        self.key = uuid.uuid4().hex


class Held:
    """An object that stays in one worker, under a key."""

    def __init__(self, owner: object, key: str) -> None:
        self._owner, self._key = owner, key


class RList(list[Any]):
    """R's `list`, where a dict cannot stand for it: its `names` are absent, empty or repeated."""

    def __init__(
        self, items: Iterable[Any] = (), names: Iterable[str | None] | None = None
    ) -> None:
        super().__init__(items)
        self.names = None if names is None else tuple(names)


def as_matrix(table: "pd.DataFrame") -> "pd.DataFrame":
    """The same table, marked to reach R as a matrix with names and not as a data frame."""
    if not fits_matrix(table):
        kinds = ", ".join(sorted(set(map(str, table.dtypes))))
        raise InputError(f"A matrix holds numbers, or else one type; these columns are {kinds}.")
    marked = table.copy(deep=False)
    marked.attrs = {**table.attrs, MATRIX: True}
    return marked


def fits_matrix(table: "pd.DataFrame") -> bool:
    """Whether the columns can share one of R's plain types."""
    dtypes = set(table.dtypes)
    plain = all(dtype.kind in "bcO" and dtype.name != "category" for dtype in dtypes)
    return all(dtype.kind in "biuf" for dtype in dtypes) or (plain and len(dtypes) == 1)
