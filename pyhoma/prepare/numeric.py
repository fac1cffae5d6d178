"""Chosen columns as numbers to compute with, and a record of what that took."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.notes import Kind, Note
from pyhoma.prepare.codes import check_codes, suspected_codes
from pyhoma.prepare.detection import DetectionLimits
from pyhoma.prepare.transform import check_logs, take_logs
from pyhoma.provenance import Omission, Provenance, hash_tables, python_versions
from pyhoma.reading.cells import measurements
from pyhoma.settings import as_dict


@dataclass
class Record:
    """What was left out or changed on the way from a table to a result."""

    left_out: list[Omission] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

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
            noted=tuple(self.notes),
        )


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
        record.notes.append(Kind.BELOW_LIMIT(count=int(cells.below.sum())))
    if logged:
        chosen = pd.Index(names).isin(logged)
        check_logs(cells.values, names, chosen, log_offset, table)
        take_logs(cells.values, chosen, log_offset)
    return cells.values
