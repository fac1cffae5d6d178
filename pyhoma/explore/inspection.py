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
from pyhoma.reading.cells import batches, meanings
from pyhoma.reading.columns import Names, fold
from pyhoma.reading.origin import REAL_VALUES, Origin, name_of, origin_of
from pyhoma.reading.spellings import Cells
from pyhoma.results import Result
from pyhoma.wording import listing

_SKEWED = 2  # above which a log is worth a thought
_FEW = 10  # distinct values, up to which a column is taken for categories
_CLASS_NAMES = ("outcome", "class", "group", "diagnosis", "status", "label", "phenotype")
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
        """The table of columns."""
        return {"columns": self.columns}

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
        return [
            f"{remark}: {listing(table['column'][marked].tolist(), 3)}."
            for remark, marked in remarks.items()
            if marked.any()
        ]


def inspect_table(table: pd.DataFrame) -> Inspection:
    """Each column's type, missing and below-limit counts, range, skew and suspected codes."""
    names, origin = Names.of(table).all, origin_of(table)
    id_column = origin.id_column if origin else None
    real = set(table.attrs.get(REAL_VALUES, ()))
    rows, codes = [], set[float]()
    for batch in batches(len(table), len(names)):
        part = table.iloc[:, batch]
        cells = meanings(part)
        for j, suspected in enumerate(suspected_codes(cells.values)):
            found = sorted(set(suspected) - real, reverse=True)
            rows.append(_describe(part, cells, j, found, is_id=names[batch.start + j] == id_column))
            codes.update(found)
    columns = pd.DataFrame(rows, columns=_FACTS)
    columns.insert(0, "column", names)
    outcome = _suggest_outcome(columns)
    return Inspection(
        name=name_of(table),
        n_rows=len(table),
        columns=columns,
        codes=tuple(sorted(codes, reverse=True)),
        outcome=outcome,
        features=_suggest_features(columns, outcome, origin),
        left_out=origin.left_out if origin else (),
        notes=(*_repeated_ids(table, id_column), *(origin.notes if origin else ())),
    )


def _repeated_ids(table: pd.DataFrame, id_column: str | None) -> list[str]:
    if id_column is None or table.columns.tolist().count(id_column) != 1:
        return []
    ids = table[id_column].dropna()
    repeated = ids[ids.duplicated()].unique().tolist()
    return [f"Repeated IDs, which need groups or where: {listing(repeated, 3)}."] * bool(repeated)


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
            row["skew"] = np.mean(centred**3) / np.mean(centred**2) ** 1.5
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
    columns: pd.DataFrame, outcome: str | None, origin: Origin | None
) -> tuple[str, ...]:
    """The longest run of one file's numeric columns, without categories or counters at its ends."""
    names = columns["column"]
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
