"""Each feature's share missing and below the limit, and its CV over the QC samples."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.reading.annotations import described
from pyhoma.reading.cells import Measurements
from pyhoma.reading.columns import Names
from pyhoma.reading.controls import controls_in, qc_cv
from pyhoma.reading.spellings import NUMBER

HIGH_CV = 0.3  # the customary bound in untargeted work
_NAMING = ("feature", "column", "variable", "Feature", "Column")


def about(table: pd.DataFrame, heading: str, names: Sequence[str]) -> pd.Series:
    """One annotation of these columns, by name or ID; empty where there is none."""
    known = described(table)
    if heading not in known or known.empty:
        return pd.Series("", index=names, dtype=object)
    own = table.columns[Names.of(table).positions(names)].map(str)
    return known[heading].reindex(own, fill_value="").set_axis(names)


def with_undetected(
    table: pd.DataFrame, x: Measurements, features: int | None = None
) -> Measurements:
    """`x` with zeros below the limit where their vendor means them so, in its first `features`."""
    if "zero" not in described(table):
        return x
    zeros = x.values == 0
    zeros[:, :features] &= (about(table, "zero", x.names[:features]) != "").to_numpy()
    zeros[:, len(x.names[:features]) :] = False
    if not zeros.any():
        return x
    x.values[zeros] = np.nan
    return replace(x, below=zeros if x.below is None else zeros | x.below)


def annotated_cv(table: pd.DataFrame, features: pd.DataFrame | None) -> pd.DataFrame | None:
    """The annotations, with each column's CV over the QC samples if they lack it."""
    if (features is not None and "qc_cv" in features) or not (
        pool := controls_in(table).pool
    ).any():
        return features
    cv = pd.Series(qc_cv(table, pool), index=table.columns.map(str)).dropna()
    cv = cv[~cv.index.duplicated(keep=False)].map(repr).to_frame("qc_cv")
    return cv if features is None else features.join(cv).fillna("")


def cv_of(table: pd.DataFrame, names: Sequence[str]) -> Floats:
    """As reading found it, before any join or filter; or else from the table's own QC rows."""
    if "qc_cv" in described(table):
        return _numbers(about(table, "qc_cv", names))
    pool = controls_in(table).pool
    if not pool.any():
        return np.full(len(names), np.nan)
    return qc_cv(table.iloc[np.flatnonzero(pool), Names.of(table).positions(names)], pool[pool])


def quality_table(
    table: pd.DataFrame, x: Measurements, cv: Floats, features: int | None = None
) -> pd.DataFrame:
    """A row for each of the first `features` of `x`. A number under its LOD counts as below it."""
    names, values = x.names[:features], x.values[:, :features]
    below = np.zeros(len(names)) if x.below is None else x.below[:, :features].sum(axis=0)
    missing = np.count_nonzero(np.isnan(values), axis=0) - below
    if "lod" in described(table):
        below = below + (values < _numbers(about(table, "lod", names))).sum(axis=0)
    shares = {"missing": missing / max(1, len(values)), "below_limit": below / max(1, len(values))}
    return pd.DataFrame({"feature": names, **shares, "qc_cv": cv})


def with_classes(frame: pd.DataFrame, known: Mapping[str, str]) -> pd.DataFrame:
    """A result with the class beside each feature, if any has one. A matrix stays all numbers."""
    column = next((name for name in _NAMING if name in frame), "")
    heading = "class" if column.islower() else "Class"
    if not column or heading in frame or not known.keys().isdisjoint(frame.columns):
        return frame
    if not any(classes := [known.get(name, "") for name in frame[column]]):
        return frame
    frame = frame.copy()
    frame.insert(frame.columns.get_loc(column) + 1, heading, classes)
    return frame


def _numbers(cells: pd.Series) -> Floats:
    text = cells.str.replace(",", ".")
    return np.array([float(cell) if re.fullmatch(NUMBER, cell) else np.nan for cell in text])
