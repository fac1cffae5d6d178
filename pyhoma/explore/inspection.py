"""What a table holds, to be looked at before a study."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.prepare.codes import suspected_codes
from pyhoma.prepare.homa import is_homa
from pyhoma.provenance import Omission
from pyhoma.reading.annotations import classes_in, described
from pyhoma.reading.cells import batches, meanings, measurements
from pyhoma.reading.columns import Names, fold
from pyhoma.reading.controls import Controls, controls_in
from pyhoma.reading.grid import ROW_NAME
from pyhoma.reading.origin import REAL_VALUES, Origin, name_of, origin_of
from pyhoma.reading.quality import HIGH_CV, cv_of, quality_table, with_classes, with_undetected
from pyhoma.reading.spellings import Cells
from pyhoma.results import Result
from pyhoma.wording import joined, listing

_SKEWED = 2  # above which a log is worth a thought
_FEW = 10  # distinct values, up to which a column is taken for categories
_CLASS_NAMES = ("outcome", "class", "group", "diagnosis", "status", "label", "phenotype")
_TURNED = (
    "The rows differ in level far more than the columns do. If each column is a sample, set "
    "samples_in to 'columns'."
)
_FACTS = (
    "type",
    "missing",
    "below_limit",
    "distinct",
    "min",
    "median",
    "max",
    "skew",
    "codes",
    "text",
)


@dataclass(frozen=True, eq=False, repr=False)
class Inspection(Result):
    """A table's shape and columns, what reading it left out, and a first guess at a study."""

    name: str
    n_rows: int
    columns: pd.DataFrame  # a row per column
    codes: tuple[float, ...]  # suspected, and not declared
    outcome: str | None  # a suggestion, if a column's name gives one
    features: tuple[str, ...]  # suggested, as names and first:last ranges
    left_out: tuple[Omission, ...]
    notes: tuple[str, ...]
    quality: pd.DataFrame  # a row per feature: its shares missing and below the limit, and its CV

    def findings(self) -> list[str]:
        """The shape, then whatever needs a decision, then what reading did."""
        kinds = ", ".join(f"{n:,} {kind}" for kind, n in Counter(self.columns["type"]).items())
        shape = f"{self.n_rows:,} rows and {len(self.columns):,} columns ({kinds})"
        left_out = [
            f"{o.what.capitalize()} left out ({len(o.names):,}), {o.reason}: {listing(o.names, 3)}."
            for o in self.left_out
            if o.names
        ]
        return [f"Read from {self.name}: {shape}.", *self._remarks(), *left_out, *self.notes]

    def tables(self) -> dict[str, pd.DataFrame]:
        """The table of columns, and that of the features' quality."""
        return {"columns": self.columns, "quality": self.quality}

    def _remarks(self) -> list[str]:
        table = self.columns
        codes = " and ".join(f"{code:.8g}" for code in self.codes)
        remarks = {
            f"Suspected codes ({codes}), for missing_codes or below_codes": table["codes"] != "",
            "Text among numbers, an error if the column is used": table["type"] == "mixed",
            "Repeated names, an error if they are used": table["column"].duplicated(),
            f"{table['missing'].sum():,} missing cells": table["missing"] > 0,
            f"{table['below_limit'].sum():,} cells below a limit": table["below_limit"] > 0,
            f"Skew above {_SKEWED}, which log may tame": table["skew"] > _SKEWED,
        }
        if "qc_cv" in table:
            high = table["qc_cv"] > HIGH_CV
            remarks[f"A CV above {HIGH_CV:.0%} in the QC samples ({high.sum():,}), for max_cv"] = (
                high
            )
        return [
            f"{remark}: {listing(table['column'][marked].tolist(), 3)}."
            for remark, marked in remarks.items()
            if marked.any()
        ]


def inspect_table(table: pd.DataFrame) -> Inspection:
    """Each column's type, missing and below-limit counts, range, skew and suspected codes.

    `quality` has each feature's share missing and below the limit, and its CV over any QC samples.
    """
    names, origin = Names.of(table).all, origin_of(table)
    id_column = origin.id_column if origin else None
    ids = (id_column, ROW_NAME) if origin else ()
    real = set(table.attrs.get(REAL_VALUES, ()))
    rows, codes, known = [], set[float](), described(table)
    undetected = set(known.index[known["zero"] != ""]) if "zero" in known else set()
    for batch in batches(len(table), len(names)):
        part = table.iloc[:, batch]
        cells = meanings(part)
        for j, suspected in enumerate(suspected_codes(cells.values)):
            found = sorted(set(suspected) - real, reverse=True)
            rows.append(_describe(part, cells, j, found, is_id=names[batch.start + j] in ids))
            codes.update(found)
            if names[batch.start + j] in undetected:
                rows[-1]["below_limit"] += int((cells.values[:, j] == 0).sum())
    columns = pd.DataFrame(rows, columns=_FACTS)
    columns.insert(0, "column", names)
    outcome = _suggest_outcome(columns)
    features = _suggest_features(columns, outcome, origin, known.index[known["id"] != ""])
    controls, quality = controls_in(table), _quality(table, columns, features, outcome)
    if quality["qc_cv"].notna().any():
        columns["qc_cv"] = columns["column"].map(quality.set_index("feature")["qc_cv"])
    notes = [*_repeated_ids(table, id_column, controls), *_controls(controls), *_classes(known)]
    if not (origin and origin.sources[0].transposed) and _seems_turned(table, columns):
        notes.insert(0, _TURNED)
    return Inspection(
        name=name_of(table),
        n_rows=len(table),
        columns=with_classes(columns, classes_in(table)),
        codes=tuple(sorted(codes, reverse=True)),
        outcome=outcome,
        features=features,
        left_out=origin.left_out if origin else (),
        notes=(*notes, *(origin.notes if origin else ())),
        quality=with_classes(quality, classes_in(table)),
    )


def _quality(
    table: pd.DataFrame, columns: pd.DataFrame, features: Sequence[str], outcome: str | None
) -> pd.DataFrame:
    """Of the suggested features, among the participants."""
    readable = columns["column"][columns["type"].isin(["number", "empty"])]
    chosen = Names.of(table).expand(features, "features")
    names = [name for name in readable if name in chosen and name != outcome]
    people = table.loc[~controls_in(table).rows] if names else table
    parts = []
    for batch in batches(len(table), len(names)):
        x = with_undetected(table, measurements(people, names[batch]))
        parts.append(quality_table(table, x, np.zeros(len(x.names))))
    if not parts:
        return pd.DataFrame(columns=["feature", "missing", "below_limit", "qc_cv"])
    return pd.concat(parts, ignore_index=True).assign(qc_cv=cv_of(table, names))


def _controls(controls: Controls) -> list[str]:
    if not controls.rows.any():
        return []
    return [f"No study takes the {controls.counts()} that {listing(controls.columns, 3)} marks."]


def _classes(known: pd.DataFrame) -> list[str]:
    counts = Counter(filter(None, known["class"])).most_common()
    if not counts:
        return []
    classes = joined([f"{name} ({count:,})" for name, count in counts], 12)
    return [f"Classes, to choose as in 'class:{counts[0][0]}': {classes}."]


def _seems_turned(table: pd.DataFrame, columns: pd.DataFrame) -> bool:
    """Metabolites differ in level far more than people do. Here it is the rows that differ."""
    positive = np.flatnonzero((columns["type"] == "number") & (columns["min"] >= 0))
    if len(positive) < max(4, 0.6 * len(columns)) or len(table) < 4:
        return False
    values = pd.DataFrame(meanings(table.iloc[:500, positive[-200:]]).values)
    logs = np.log(values.where(values > 0))
    by_row, by_column = logs.median(axis=1), logs.median()
    return bool(by_row.std() > max(0.5, 4 * (by_column - by_column.median()).abs().median()))


def _repeated_ids(table: pd.DataFrame, id_column: str | None, controls: Controls) -> list[str]:
    if id_column is None or table.columns.tolist().count(id_column) != 1:
        return []
    ids = table[id_column][~controls.rows].dropna()
    repeated = ids[ids.duplicated()].unique().tolist()
    if not repeated:
        return []
    return [f"Repeated IDs, which need groups or where: {listing(repeated, 3)}."]


def _describe(
    part: pd.DataFrame, cells: Cells, j: int, codes: Sequence[float], *, is_id: bool
) -> dict[str, Any]:
    values, below = cells.values[:, j], int(cells.below[:, j].sum())
    other = cells.other[:, j] | np.isinf(values)
    numbers = values[np.isfinite(values)]
    words = part.iloc[other, j].astype(str) if other.any() else ()
    kind = _kind(len(numbers) + below, len(words))
    row = {
        "type": "ID" if is_id else kind,
        "missing": len(values) - len(numbers) - below - len(words),
        "below_limit": below,
        "distinct": len(np.unique(numbers)) + len(set(words)),
        "codes": " ".join(f"{code:.8g}" for code in codes),
        "text": next(iter(words))[:40] if kind == "mixed" else "",
    }
    numbers = numbers[~np.isin(numbers, codes)]
    if row["type"] in ("number", "mixed") and len(numbers):
        row |= {"min": numbers.min(), "median": np.median(numbers), "max": numbers.max()}
        if (spread := np.ptp(numbers)) > 0:
            centred = (numbers - numbers.mean()) / spread
            row["skew"] = round(np.mean(centred**3) / np.mean(centred**2) ** 1.5, 12) + 0.0
    return row


def _kind(numbers: int, words: int) -> str:
    if not words:
        return "number" if numbers else "empty"
    return "mixed" if numbers > words else "text"


def _suggest_outcome(columns: pd.DataFrame) -> str | None:
    varying = columns["column"][columns["distinct"] > 1].tolist()
    homa = [name for name in varying if is_homa(name)]
    return next(iter(homa + [name for name in varying if fold(name) in _CLASS_NAMES]), None)


def _suggest_features(
    columns: pd.DataFrame, outcome: str | None, origin: Origin | None, annotated: pd.Index
) -> tuple[str, ...]:
    """Those annotated, or else the longest run of one file's columns that look measured."""
    names = columns["column"]
    if len(known := names[names.isin(annotated) & columns["type"].isin(["number", "empty"])]) > 1:
        unbroken = known.index[-1] - known.index[0] == len(known) - 1
        if unbroken and not known.duplicated().any():
            return (f"{known.iloc[0]}:{known.iloc[-1]}",)
    usable = columns["type"].isin(["number", "empty"]) & (names != outcome)
    usable &= ~names.duplicated(keep=False) & ~names.map(is_homa).astype(bool)
    counter = columns["max"] - columns["min"] + 1 == columns["distinct"]
    measured = (usable & (columns["distinct"] > _FEW) & ~counter) | (columns["below_limit"] > 0)
    file_of = {n: i for i, s in enumerate(origin.sources if origin else ()) for n in s.columns}
    files = names.map(lambda name: file_of.get(name, -1))
    runs = (~usable | (files != files.shift())).cumsum()[measured & usable]
    if runs.empty:
        return ()
    first, last = names[runs.index[runs == runs.mode().iloc[0]][[0, -1]]]
    return (first,) if first == last else (f"{first}:{last}",)
