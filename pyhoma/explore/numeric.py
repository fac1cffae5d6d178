"""The first step of exploring: chosen columns as numbers, and a record of what that took."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.data.cells import measurements
from pyhoma.data.codes import check_codes, suspected_codes
from pyhoma.data.columns import Names, select
from pyhoma.data.detection import DetectionLimits
from pyhoma.data.transform import is_categorical, levels_of, log_columns
from pyhoma.errors import DataError
from pyhoma.explore.settings import ExploreSettings
from pyhoma.limits import MAX_LEVELS, check_limit
from pyhoma.provenance import Omission, Provenance, hash_tables, python_versions
from pyhoma.settings import as_dict

_FEW = 5  # levels, which even the smallest table may have


@dataclass
class Record:
    """What an exploring function left out or changed on its way."""

    left_out: list[Omission] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def leave_out(self, what: Any, reason: str, names: Sequence[Any]) -> None:
        """Note the "rows" or "columns" left out for `reason`, if there are any."""
        if len(names):
            self.left_out.append(Omission(what, reason, tuple(map(str, names))))

    def provenance(
        self, tables: Sequence[pd.DataFrame], settings: Any, **resolved: Any
    ) -> Provenance:
        """The record as provenance, with the `resolved` values in place of those given."""
        return Provenance(
            settings=as_dict(settings) | resolved,
            seed=None,
            versions=python_versions(),
            input_hash=hash_tables(tables),
            left_out=tuple(self.left_out),
            notes=tuple(self.notes),
        )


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


def few_levels(column: pd.Series) -> tuple[str, ...]:
    """The levels of a category. One with a level per person would list the participants."""
    levels = levels_of(column)
    most = min(MAX_LEVELS, max(_FEW, len(column) // 2))
    check_limit(f"Levels of {column.name!r}", len(levels), most, "Is it an ID? Leave it out.")
    if not levels:
        raise DataError(f"{column.name!r} is empty. Leave it out.")
    return levels


def numbers(
    table: pd.DataFrame,
    names: Sequence[str],
    record: Record,
    logged: Sequence[str] = (),
    log_offset: float = 0.0,
) -> Floats:
    """The columns with NaN where missing, low values where below a limit, and logs taken."""
    cells = measurements(table, names)
    check_codes(table, list(compress(names, suspected_codes(cells.values))))
    if cells.below is not None and cells.below.any():
        limits = DetectionLimits.learn(cells.values, cells.limits)
        limits.fill(cells.values, cells.below, cells.limits)
        record.notes.append(
            f"Values below a detection limit ({cells.below.sum():,}) were set below their "
            "column's smallest measured value."
        )
    if logged:
        log_columns(cells.values, names, logged, offset=log_offset, table=table)
    return cells.values
