"""Two-class labels as 0 and 1, with the positive class never guessed."""

import reprlib
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyhoma.arrays import Floats
from pyhoma.errors import DataError


class CodedLabels(NamedTuple):
    """1.0 for each positive row and 0.0 for the others, and the labels that they stand for."""

    events: Floats
    negative: Any
    positive: Any


def code_labels(labels: ArrayLike, positive: Any = None, *, name: str = "labels") -> CodedLabels:
    """Code two classes. Only 0/1 and False/True need no `positive`. Errors start with `name`."""
    if np.ndim(labels) != 1:
        raise DataError(f"{name}: one label per row is needed; got shape {np.shape(labels)}.")
    codes, found = pd.factorize(pd.Series(labels))
    classes = found.tolist()
    if (missing := np.flatnonzero(codes < 0)).size:
        raise DataError(
            f"{name}: {missing.size} missing, the first at position {missing[0]}. "
            "Leave those rows out."
        )
    if len(classes) != 2:
        remedy = " Keep the rows of two, as with where." if len(classes) > 2 else ""
        raise DataError(
            f"{name}: two classes are needed; found {len(classes)}, {reprlib.repr(classes)}."
            + remedy
        )
    event = _position_of_positive(classes, positive, name)
    return CodedLabels((codes == event).astype(float), classes[1 - event], classes[event])


def _position_of_positive(classes: list[Any], positive: Any, name: str) -> int:
    choice = f"{classes[0]!r} or {classes[1]!r}"
    if positive is None:
        if set(classes) == {0, 1}:
            return classes.index(1)
        raise DataError(f"{name}: say which label is the positive one: set positive to {choice}.")
    for position, label in enumerate(classes):
        # A flag gives every label as text, and a column of 1 and 2 may be read as 1.0 and 2.0.
        short = f"{label:.15g}" if isinstance(label, float) else label
        if positive is not pd.NA and positive in (label, str(label), short):
            return position
    raise DataError(f"{name}: positive must be {choice}; got {positive!r}.")
