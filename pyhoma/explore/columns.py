"""Which columns of a table are explored."""

from collections.abc import Sequence

import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.explore.settings import ExploreSettings
from pyhoma.limits import MAX_LEVELS, check_limit
from pyhoma.prepare.numeric import Record
from pyhoma.prepare.transform import constant_columns, is_categorical, levels_of
from pyhoma.reading.columns import Names, select

_FEW = 5  # levels, which even the smallest table may have


def choose(
    table: pd.DataFrame, settings: ExploreSettings, record: Record, others: Sequence[str] = ()
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The columns to explore, less `others` that have a role of their own, and those to log."""
    names = select(table, settings.columns or "*", role="columns", exclude=settings.exclude)
    taken = set(others)
    if not settings.columns:
        text = [name for name in text_columns(table, names) if name not in taken]
        record.leave_out("columns", "not numeric", text)
        taken.update(text)
    names = tuple(name for name in names if name not in taken)
    if not names:
        raise DataError("No numeric column is left to explore. Check columns and exclude.")
    return names, select(table, settings.log, role="log")


def text_columns(table: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """Those of `names` that hold labels."""
    dtypes, positions = table.dtypes.tolist(), Names.of(table).positions(names)
    return [
        name
        for name, at in zip(names, positions, strict=True)
        if dtypes[at].kind not in "iuf" and is_categorical(table.iloc[:, at])
    ]


def most_levels(n_rows: int) -> int:
    """That a category of so many rows may have, to be listed."""
    return min(MAX_LEVELS, max(_FEW, n_rows // 2))


def few_levels(column: pd.Series) -> tuple[str, ...]:
    """The levels of a category. One with a level per person would list the participants."""
    levels = levels_of(column)
    most = most_levels(len(column))
    check_limit(f"Levels of {column.name!r}", len(levels), most, "Is it an ID? Leave it out.")
    if not levels:
        raise DataError(f"{column.name!r} is empty. Leave it out.")
    return levels


def varying(values: Floats, names: pd.Index, record: Record) -> tuple[Floats, pd.Index]:
    """Without the constant columns, which go on record."""
    constant = constant_columns(values)
    if constant.all():
        raise DataError("None of the chosen columns varies. Choose others.")
    record.leave_out("columns", "constant or empty", names[constant])
    return (values[:, ~constant] if constant.any() else values), names[~constant]
