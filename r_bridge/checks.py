"""Checks that the wrappers make before anything goes to R."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from r_bridge.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Floats: TypeAlias = NDArray[np.float64]
SampleKind = Literal["rejection", "rounding"]


def as_numbers(values: ArrayLike, name: str) -> Floats:
    """`values` as float64, with NaN for None and for what is masked. Text is no number."""
    try:
        array = np.asarray(values)
        if array.dtype == object and (text := [v for v in array.flat if isinstance(v, str)]):
            raise TypeError(f"{text[0]!r} is text")
        floats = array.astype(float, casting="unsafe" if array.dtype == object else "same_kind")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None
    if isinstance(values, np.ma.MaskedArray):
        floats[np.ma.getmaskarray(values)] = np.nan
    return floats


def as_classes(values: Any, name: str, levels: Sequence[Any] | None = None) -> "pd.Categorical":
    """A class for each row. R would leave out a row whose label is missing or not in `levels`."""
    import pandas as pd

    if np.ndim(values) != 1:
        raise InputError(f"{name} must hold one label per row; got the shape {np.shape(values)}.")
    classes = pd.Categorical(values).remove_unused_categories()
    if (missing := np.flatnonzero(classes.isna())).size:
        raise InputError(f"{name} has no label in row {missing[0] + 1}. Leave the row out.")
    found = list(classes.categories)
    if levels is not None and (set(levels) != set(found) or len(levels) != len(found)):
        raise InputError(f"{name} has the labels {found}, but {list(levels)} were given.")
    if len(found) < 2:
        raise InputError(f"{name} needs two classes or more; got {found}.")
    return classes if levels is None else classes.set_categories(list(levels))


def as_events(values: ArrayLike, levels: Sequence[Any] | None = None) -> Floats:
    """A 0 or 1 per row, with at least two of each, as a variance needs. `levels` name them."""
    if levels is not None:
        if len(levels) != 2:
            raise InputError(f"Name two labels, the controls' and the cases'; got {levels!r}.")
        values = as_classes(values, "events", levels).codes
    events = as_numbers(values, "events")
    if events.ndim != 1 or not np.isin(events, (0, 1)).all():
        raise InputError("events must hold a 0 or a 1 for each row.")
    positive, negative = int(events.sum()), int((1 - events).sum())
    if min(positive, negative) < 2:
        raise InputError(
            f"Each class needs two rows or more; got {positive} positive and {negative} negative."
        )
    return events


def per_row(values: ArrayLike, events: Floats, name: str) -> Floats:
    """A finite number for each of `events`. pROC would drop the other rows without a word."""
    numbers = as_numbers(values, name)
    if numbers.shape != events.shape:
        raise InputError(
            f"{name} must have a value for each of {len(events)} labels; got shape {numbers.shape}."
        )
    if (bad := np.flatnonzero(~np.isfinite(numbers))).size:
        raise InputError(
            f"{name}: {bad.size} missing or infinite, the first at position {bad[0]}. "
            "Leave those rows out, or fill them in."
        )
    return numbers


def check_level(level: float) -> None:
    """Refuse a confidence level such as 95."""
    if not (isinstance(level, Real) and 0 < level < 1):
        raise InputError(f"level must lie between 0 and 1, such as 0.95; got {level!r}.")


def check_choice(value: object, choices: Any, name: str) -> None:
    """Refuse what is not in the `Literal` `choices`. R would take an abbreviation, or a default."""
    if value not in get_args(choices):
        known = " or ".join(map(repr, get_args(choices)))
        raise InputError(f"{name} must be {known}; got {value!r}.")


def check_count(count: int, name: str, least: int = 1) -> None:
    """Refuse a count that R would round."""
    if not isinstance(count, Integral) or int(count) < least:
        raise InputError(f"{name} must be a whole number from {least} up; got {count!r}.")


def check_seed(seed: int, sample_kind: SampleKind) -> None:
    """Refuse a seed that R would round, or cannot take."""
    if not isinstance(seed, Integral) or not abs(int(seed)) < 2**31:
        raise InputError(f"seed must be a whole number within ±{2**31 - 1}; got {seed!r}.")
    check_choice(sample_kind, SampleKind, "sample_kind")
