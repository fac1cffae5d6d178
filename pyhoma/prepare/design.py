"""The columns that a model takes, and how they are found by name in any table."""

import dataclasses
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.arrays import Mask
from pyhoma.prepare.transform import check_logs, dummy_code
from pyhoma.reading.cells import Measurements, measurements
from pyhoma.reading.columns import Names
from pyhoma.reading.quality import with_undetected


@dataclass(frozen=True)
class Design:
    """The model's columns: features, numeric covariates, then a dummy per further level."""

    features: tuple[str, ...]
    numeric: tuple[str, ...]  # covariates
    levels: dict[str, tuple[str, ...]]  # of the categorical covariates; the first is the reference
    logged: tuple[str, ...]
    offset: float
    ranked: tuple[str, ...] = ()  # replaced by their normal scores

    @property
    def covariates(self) -> tuple[str, ...]:
        """The unpenalised columns of the table."""
        return (*self.numeric, *self.levels)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """A name per column of the model, such as 'Valine' or 'Sex=male'."""
        return (*self.features, *(n for name in self.covariates for n in self.names_of(name)))

    def names_of(self, covariate: str) -> tuple[str, ...]:
        """A covariate's own name, or those of its dummies."""
        if covariate not in self.levels:
            return (covariate,)
        return tuple(f"{covariate}={level}" for level in self.levels[covariate][1:])

    @cached_property
    def is_feature(self) -> Mask:
        """Per column of the model."""
        return np.arange(len(self.names)) < len(self.features)

    @cached_property
    def is_logged(self) -> Mask:
        """Per column of the model."""
        return self.marking(self.logged)

    def marking(self, names: Iterable[str]) -> Mask:
        """True for the columns with these names."""
        wanted = set(names)
        return np.array([name in wanted for name in self.names], dtype=bool)

    def keeping(self, kept: Mask) -> "Design":
        """The design with only the features that `kept` marks. Covariates always stay."""
        features = tuple(name for name, stays in zip(self.features, kept, strict=False) if stays)
        present = {*features, *self.numeric}
        logged = tuple(name for name in self.logged if name in present)
        ranked = tuple(name for name in self.ranked if name in present)
        return dataclasses.replace(self, features=features, logged=logged, ranked=ranked)

    def read(self, table: pd.DataFrame, columns: Mapping[str, str]) -> Measurements:
        """The model's columns, given what `find_columns` found. An absent feature is missing."""
        return self.with_dummies(self.measure(table, columns), table, columns)

    def measure(self, table: pd.DataFrame, columns: Mapping[str, str]) -> Measurements:
        """The features and the numeric covariates."""
        measured = (*self.features, *self.numeric)
        x = measurements(table, [columns[name] for name in measured if name in columns])
        x = with_undetected(table, x, sum(name in columns for name in self.features))
        if logged := [columns[name] for name in self.logged if name in columns]:
            check_logs(
                x.values, x.names, pd.Index(x.names, object).isin(logged), self.offset, table
            )
        return _widened(x, measured, np.array([name in columns for name in measured], dtype=bool))

    def with_dummies(
        self, x: Measurements, table: pd.DataFrame, columns: Mapping[str, str]
    ) -> Measurements:
        """What `measure` gave for these rows, and then the categorical covariates."""
        wide = _widened(x, self.names, np.arange(len(self.names)) < len(x.names))
        if self.levels:
            dummies = [dummy_code(table, columns[n], some)[0] for n, some in self.levels.items()]
            wide.values[:, len(x.names) :] = np.hstack(dummies)
        return wide


def find_columns(
    table: pd.DataFrame, names: Collection[str], others: Iterable[str] = ()
) -> dict[str, str]:
    """The table's own spelling of each name that it has.

    Case and spaces are forgiven where one column fits, unless that column is itself among `names`
    or `others`: GLU may be glucose, and Glu glutamate.
    """
    known, taken, found = Names.of(table), {*names, *others}, {}
    for name in names:
        if any(column == name or column not in taken for column in known.fitting(name)):
            found[name] = known.resolve(name, "the model's columns")
    return found


def _widened(x: Measurements, names: tuple[str, ...], present: Mask) -> Measurements:
    def widen(cells: Any, blank: float) -> Any:
        if cells is None or present.all():
            return cells
        wide = np.empty((len(cells), len(names)), cells.dtype, order="F")
        wide.T[present], wide.T[~present] = cells.T, blank
        return wide

    return Measurements(
        names, widen(x.values, np.nan), widen(x.below, False), widen(x.limits, np.nan)
    )
