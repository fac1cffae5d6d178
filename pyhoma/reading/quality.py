"""Each feature's share missing and below the limit, and its CV over the QC samples."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Mask
from pyhoma.reading.annotations import described
from pyhoma.reading.cells import Measurements
from pyhoma.reading.columns import Names
from pyhoma.reading.controls import controls_in, qc_cv
from pyhoma.reading.spellings import NUMBER


def about(table: pd.DataFrame, heading: str, names: Sequence[str]) -> pd.Series:
    """One annotation of these columns, by name or ID; empty where there is none."""
    known = described(table)
    if heading not in known or known.empty:
        return pd.Series("", index=names, dtype=object)
    own = table.columns[Names.of(table).positions(names)].map(str)
    return known[heading].reindex(own, fill_value="").set_axis(names)


def with_undetected(table: pd.DataFrame, x: Measurements, features: Mask) -> Measurements:
    """`x` with the features' zeros below the limit, where their vendor means them so."""
    if "zero" not in described(table):
        return x
    zeros = (x.values == 0) & features & (about(table, "zero", x.names) != "").to_numpy()
    if not zeros.any():
        return x
    x.values[zeros] = np.nan
    return replace(x, below=zeros if x.below is None else zeros | x.below)


def cv_of(table: pd.DataFrame, names: Sequence[str]) -> Floats:
    """As reading found it, before any join or filter; or else from the table's own QC rows."""
    if "qc_cv" in described(table):
        return _numbers(about(table, "qc_cv", names))
    pool = controls_in(table).pool
    if not pool.any():
        return np.full(len(names), np.nan)
    return qc_cv(table.iloc[np.flatnonzero(pool), Names.of(table).positions(names)], pool[pool])


def quality_table(table: pd.DataFrame, x: Measurements, cv: Floats) -> pd.DataFrame:
    """A row per column of `x`. A number under its annotated limit counts as below it."""
    below = np.zeros(len(x.names)) if x.below is None else x.below.mean(axis=0)
    missing = np.isnan(x.values).mean(axis=0) - below
    if "lod" in described(table):
        below = below + (x.values < _numbers(about(table, "lod", x.names))).mean(axis=0)
    return pd.DataFrame({"feature": x.names, "missing": missing, "below_limit": below, "qc_cv": cv})


def with_classes(frame: pd.DataFrame, table: pd.DataFrame, column: str = "feature") -> pd.DataFrame:
    """A result with the class beside each of the table's features, if any has one."""
    heading = "class" if column.islower() else "Class"
    if column not in frame or heading in frame:
        return frame
    known = described(table)["class"].to_dict()
    classes = [known.get(name, "") for name in frame[column]] if any(known.values()) else []
    if not any(classes):
        return frame
    frame = frame.copy()
    frame.insert(frame.columns.get_loc(column) + 1, heading, classes)
    return frame


def _numbers(cells: pd.Series) -> Floats:
    text = cells.str.replace(",", ".")
    return np.array([float(cell) if re.fullmatch(NUMBER, cell) else np.nan for cell in text])
