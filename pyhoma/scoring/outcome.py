"""The outcome: a value, a value above or below a cut-off, or one of two labels."""

import dataclasses
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.measures.labels import code_labels
from pyhoma.models.elastic_net.settings import Family
from pyhoma.prepare.transform import (
    check_logs,
    constant_columns,
    is_categorical,
    level_codes,
)
from pyhoma.reading.cells import labels, measurements
from pyhoma.reading.origin import locate
from pyhoma.studies.signature.settings import SignatureSettings


@dataclass(frozen=True)
class Outcome:
    """What a model predicts."""

    name: str
    family: Family
    classes: tuple[str, str] | None = None  # negative, then positive
    cutoff: float | None = None  # in the outcome's own units; above it is "high"
    log_offset: float | None = None  # given if the value is taken as log(value + log_offset)

    @property
    def labelled(self) -> bool:
        """Whether the table gives the class itself."""
        return self.classes is not None and self.cutoff is None

    @property
    def name_on_its_scale(self) -> str:
        """The name of what a gaussian model predicts."""
        return self.name if self.log_offset is None else f"log {self.name}"

    def read(self, table: pd.DataFrame, column: str) -> Floats:
        """The outcome in its own units, or 0 and 1 for labels. NaN where missing."""
        if self.classes and self.labelled:
            codes = level_codes(table, column, self.classes)
            return np.where(codes < 0, np.nan, codes)
        values = measured_values(table, column)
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

    def target(self, values: Floats, place: str) -> Floats:
        """What the model is fitted to, or judged by. `place` names the column in an error."""
        if self.cutoff is not None:
            y = (values > self.cutoff).astype(float)
        else:
            y = values if self.labelled else self.on_its_scale(values)
        if self.classes is None and constant_columns(y[:, None])[0]:
            raise DataError(f"{place}: the outcome does not vary. Choose another column.")
        if self.classes and min(y.sum(), (1 - y).sum()) < 2:
            split = "" if self.labelled else f" at the cut-off {self.cutoff:g}"
            raise DataError(
                f"{place}: two classes of 2 or more people are needed; found {(1 - y).sum():.0f} "
                f"{self.classes[0]!r} and {y.sum():.0f} {self.classes[1]!r}{split}. Check the "
                "column, its units, the cut-off and the rows chosen."
            )
        return y


def define_outcome(table: pd.DataFrame, settings: SignatureSettings) -> Outcome:
    """The outcome as the training cohort and the settings fix it."""
    name = settings.outcome
    offset = settings.log_offset if name in settings.log else None
    given = labels(table, name).dropna()
    if given.empty:
        raise DataError(f"{locate(table, name)}: the outcome has no value. Choose another column.")
    if settings.family == "gaussian":
        return Outcome(name, "gaussian", log_offset=offset)
    looks_labelled = given.nunique() <= 2 or is_categorical(table[name])
    if settings.positive is not None or (settings.cutoff is None and looks_labelled):
        coded = _code(given, settings.positive, locate(table, name))
        return Outcome(name, "binomial", coded)
    median = float(np.nanmedian(measured_values(table, name)))
    cutoff = median if settings.cutoff is None else settings.cutoff
    return Outcome(name, "binomial", ("low", "high"), cutoff, offset)


def measured_values(table: pd.DataFrame, column: str) -> Floats:
    """A column that must be known exactly, where it is known at all."""
    cells = measurements(table, [column])
    if cells.below is not None:
        raise DataError(
            f"{locate(table, column, int(cells.below.argmax()))}: the value is below a detection "
            "limit, which only a feature or covariate may be. Give it a number, or leave it empty."
        )
    return cells.values[:, 0]


def _code(given: pd.Series, positive: str | None, place: str) -> tuple[str, str]:
    """Labels are text here, and 1, 1.0, True and TRUE mean the same."""
    found = {_meaning(label): label for label in set(given)}
    if positive is None and found.keys() == {"0", "1"}:
        positive = found["1"]
    elif positive is not None and positive not in found.values():
        positive = found.get(_meaning(positive), positive)
    coded = code_labels(given.astype(object), positive, name=place)
    return coded.negative, coded.positive


def _meaning(label: str) -> str:
    return {"false": "0", "true": "1"}.get(label.lower(), label.removesuffix(".0"))
