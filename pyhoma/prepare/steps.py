"""From measurements to the model's input, by steps that are learnt on training rows only."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.notes import Kind, Note
from pyhoma.prepare.design import Design
from pyhoma.prepare.detection import DetectionLimits
from pyhoma.prepare.imputation import ConditionalMean
from pyhoma.prepare.ranks import NormalCurve, normal_scores
from pyhoma.prepare.transform import constant_columns, standardise, take_logs
from pyhoma.reading.cells import Measurements


@dataclass(frozen=True, eq=False)
class Transform:
    """Values below a detection limit are made low, and then logs and normal scores are taken."""

    limits: DetectionLimits
    logged: Mask
    offset: float
    curves: Mapping[str, NormalCurve]  # by column

    @classmethod
    def learn(cls, x: Measurements, design: Design) -> "Transform":
        """Learn what counts as low, and any normal scores, from the rows of `x`."""
        plain = cls(DetectionLimits.learn(x.values, x.limits), design.is_logged, design.offset, {})
        if not design.ranked:
            return plain
        columns = dict(zip(x.names, plain.apply(x).T, strict=True))
        curves = {name: NormalCurve.learn(columns[name]) for name in design.ranked}
        return dataclasses.replace(plain, curves=curves)

    def apply(self, x: Measurements, *, in_place: bool = False) -> Floats:
        """A new array, unless `x`'s own may be used, with NaN where a value is missing."""
        values = np.array(x.values, dtype=float, order="C", copy=None if in_place else True)
        self.limits.fill(values, x.below, x.limits)
        take_logs(values, self.logged, self.offset)
        for name, column in zip(x.names, values.T, strict=True) if self.curves else ():
            if curve := self.curves.get(name):
                column[:] = curve.apply(column)
        return values


@dataclass(frozen=True, eq=False)
class Preparation:
    """The transform, the imputer and the scaling. Each row is prepared on its own."""

    transform: Transform
    imputer: ConditionalMean | None
    mean: Floats
    sd: Floats

    @classmethod
    def learn(
        cls, x: Measurements, design: Design, *, impute: bool = True, in_place: bool = False
    ) -> tuple["Preparation", Floats]:
        """The steps, and `x` after them. Without `impute`, no value may be missing."""
        transform = Transform.learn(x, design)
        values = transform.apply(x, in_place=in_place)
        imputer = ConditionalMean.learn(values) if impute else None
        if imputer:
            imputer.fill(values)
        z, mean, sd = standardise(values, in_place=True)
        return cls(transform, imputer, mean, sd), z


def transformed_whole(x: Measurements, design: Design, out: Floats | None = None) -> Floats:
    """For a cohort of which nobody is held out. With nothing to do, it may be `x`'s own array."""
    if out is None and x.below is None and not (design.logged or design.ranked):
        return x.values
    values = np.empty(x.values.shape, order="F") if out is None else out
    ranked = design.marking(design.ranked)
    for j, column in enumerate(values.T):
        column[:] = x.values[:, j]
        if x.below is not None and x.below[:, j].any():
            limits = None if x.limits is None else x.limits[:, [j]]
            cells = column[:, None]
            DetectionLimits.learn(cells, limits).fill(cells, x.below[:, [j]], limits)
        if design.is_logged[j]:
            np.log(column + design.offset if design.offset else column, out=column)
        if ranked[j]:
            column[:] = normal_scores(column)
    return values


def take(x: Measurements, rows: Ints | None = None, columns: Mask | None = None) -> Measurements:
    """Some of the rows and columns. Without `rows`, it may share its arrays with `x`."""
    if columns is None or columns.all():
        return x if rows is None else _cut(x, rows)
    names = tuple(name for name, kept in zip(x.names, columns, strict=True) if kept)
    index = np.s_[:, columns] if rows is None else np.ix_(rows, columns)
    return dataclasses.replace(_cut(x, index), names=names)


def missing(x: Measurements) -> Mask:
    """The cells of which nothing is known. A value below a detection limit is known to be low."""
    return np.isnan(x.values) if x.below is None else np.isnan(x.values) & ~x.below


def imputation_notes(gaps: Mask) -> list[Note]:
    """What a study says when it fills these cells."""
    count, people = int(gaps.sum()), int(gaps.any(axis=1).sum())
    return [Kind.GAPS_FILLED(count=count, people=people)] if count else []


def often_missing(x: Measurements, share: float) -> Mask:
    """The columns that miss `share` of their values, or more."""
    return missing(x).mean(axis=0) >= share


def unvarying(x: Measurements) -> Mask:
    """The columns with no measured value, or with one value and nothing below a limit."""
    constant = constant_columns(x.values)
    if x.below is None:
        return constant
    return (constant & ~x.below.any(axis=0)) | np.isnan(x.values).all(axis=0)


def usable_columns(x: Measurements, max_missing: float) -> Mask:
    """The columns that pass the filter."""
    return ~(often_missing(x, max_missing) | unvarying(x))


def _cut(x: Measurements, index: Any) -> Measurements:
    below = None if x.below is None else x.below[index]
    limits = None if x.limits is None else x.limits[index]
    return Measurements(x.names, x.values[index], below, limits)
