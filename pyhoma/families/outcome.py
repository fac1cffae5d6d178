"""The outcome: a value, a value above or below a cut-off, or one of two labels."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.measures.labels import code_labels
from pyhoma.prepare.transform import (
    check_logs,
    level_codes,
)
from pyhoma.reading.cells import exact_values, labels
from pyhoma.reading.origin import locate


@dataclass(frozen=True)
class Outcome:
    """What a model predicts."""

    name: str
    family: str
    classes: tuple[str, str] | None = None  # negative, then positive
    cutoff: float | None = None  # in the outcome's own units; above it is "high"
    log_offset: float | None = None  # given if the value is taken as log(value + log_offset)
    entry: str | None = None  # the column in which follow-up begins, if that is not at time 0
    ranked: bool = False  # the value is replaced by its normal score in the cohort

    @property
    def labelled(self) -> bool:
        """Whether the table gives the class itself."""
        return self.classes is not None and self.cutoff is None

    @property
    def name_on_its_scale(self) -> str:
        """The name of what a gaussian model predicts."""
        if self.ranked:
            return f"the normal score of {self.name}"
        return self.name if self.log_offset is None else f"log {self.name}"

    def read(self, table: pd.DataFrame, column: str) -> Floats:
        """The outcome in its own units, or 0 and 1 for labels. NaN where missing."""
        if self.classes and self.labelled:
            codes = level_codes(table, column, self.classes)
            return np.where(codes < 0, np.nan, codes)
        values = exact_values(table, column)
        if self.log_offset is not None:
            check_logs(values[:, None], [column], np.array([True]), self.log_offset, table)
        return values

    def on_its_scale(self, values: Floats) -> Floats:
        """The values, or their logs."""
        return values if self.log_offset is None else np.log(values + self.log_offset)

    def at_median_of(self, values: Floats) -> "Outcome":
        """The outcome with the median of `values` as its cut-off, if it has one."""
        if self.cutoff is None:
            return self
        return dataclasses.replace(self, cutoff=float(np.median(values)))


def log_offset_of(settings: Any) -> float | None:
    """The offset of the outcome's log, or None if it is not logged."""
    return settings.log_offset if settings.outcome in (settings.log or ()) else None


def two_labels(table: pd.DataFrame, name: str, positive: str | None) -> tuple[str, str]:
    """The negative and the positive label, as text. 1, 1.0, True and TRUE mean the same."""
    given = labels(table, name).dropna()
    found = {_meaning(label): label for label in set(given)}
    if positive is None and found.keys() == {"0", "1"}:
        positive = found["1"]
    elif positive is not None and positive not in found.values():
        positive = found.get(_meaning(positive), positive)
    coded = code_labels(given.astype(object), positive, name=locate(table, name))
    return coded.negative, coded.positive


def _meaning(label: str) -> str:
    return {"false": "0", "true": "1"}.get(label.lower(), label.removesuffix(".0"))
