"""Where a result came from, and what was left out of it."""

import dataclasses
import functools
import hashlib
import json
import platform
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from typing import Any, Literal

import numpy as np
import pandas as pd

from pyhoma.notes import Note, Severity
from pyhoma.wording import called, counted, joined

NAMES_SHOWN = 12
_CELLS_AT_ONCE = 2**18
_version = functools.cache(metadata.version)


@dataclass(frozen=True)
class Omission:
    """Rows or columns left out for one reason."""

    what: Literal["rows", "columns"]
    reason: str
    names: tuple[str, ...]  # column names, or row labels
    cohort: str = ""
    shareable_reason: str = ""  # where `reason` may point to a person
    noun: str = ""  # such as "participant", where it is known what they are
    part: str = "cohort"  # what `cohort` names

    def sentence(self, cohorts: Sequence[str] = ()) -> str:
        """Rows by count and columns by name, with the reason; of its own cohort or of all these."""
        noun = self.noun or ("record" if self.what == "rows" else "variable")
        cohorts = cohorts or [self.cohort]
        place = f" from {called(cohorts, self.part)}" if all(cohorts) else ""
        names = f" ({joined(self.names, NAMES_SHOWN)})" if self.what == "columns" else ""
        return f"Excluded {counted(len(self.names), noun)}{names}{place}: {self.reason}."


@dataclass(frozen=True)
class Provenance:
    """What it takes to repeat a result, and to see what it leaves out."""

    settings: Mapping[str, Any]  # plain values, with every choice of columns resolved to names
    seed: int | None
    versions: Mapping[str, str]
    input_hash: str
    left_out: tuple[Omission, ...] = ()
    noted: tuple[Note, ...] = ()  # whatever else was done to the data, or seen in them
    shareable_settings: Mapping[str, Any] = dataclasses.field(default_factory=dict)

    @property
    def notes(self) -> tuple[str, ...]:
        """A sentence for each note."""
        return tuple(_once(self.noted))

    def said(self, severity: Severity) -> list[str]:
        """The sentences of one severity."""
        return _once(note for note in self.noted if note.kind.severity == severity)

    def exclusions(self) -> list[str]:
        """A sentence for each reason that something was left out."""
        return _once(omission for omission in self.left_out if omission.names)

    def caveats(self) -> list[str]:
        """A sentence for each thing that was left out or changed."""
        return [*self.exclusions(), *self.notes]

    def shareable(self) -> "Provenance":
        """The record for a report, in which no sentence or setting points to a person."""
        return dataclasses.replace(
            self,
            settings={**self.settings, **self.shareable_settings},
            left_out=tuple(
                dataclasses.replace(o, reason=o.shareable_reason or o.reason) for o in self.left_out
            ),
            noted=tuple(note.shareable() for note in self.noted),
        )

    def left_out_table(self) -> pd.DataFrame:
        """A row per reason. Rows are only counted, as their labels can identify people."""
        rows = [
            (
                o.cohort,
                o.what,
                len(o.names),
                o.reason,
                ", ".join(o.names) if o.what == "columns" else "",
            )
            for o in self.left_out
        ]
        return pd.DataFrame(rows, columns=["cohort", "what", "count", "reason", "names"])


def _once(items: Iterable[Note | Omission]) -> list[str]:
    """Their sentences. What holds for several cohorts, as for those from one file, is said once."""
    alike: dict[str, list[Note | Omission]] = {}
    for item in items:
        alike.setdefault(item.sentence([""]), []).append(item)
    return [
        same[0].sentence(list(dict.fromkeys(item.cohort for item in same)))
        for same in alike.values()
    ]


def python_versions() -> dict[str, str]:
    """The versions of Python and of the packages that compute."""
    packages = ("pyhoma-r", "numpy", "scipy", "pandas", "scikit-learn")
    return {"python": platform.python_version()} | {p: _version(p) for p in packages}


def hash_tables(tables: Iterable[pd.DataFrame]) -> str:
    """A SHA-256 of column names and values, whichever file format they came from."""
    digest = hashlib.sha256()
    for table in tables:
        digest.update(json.dumps([len(table), *map(str, table.columns.tolist())]).encode())
        is_number = {dtype: pd.api.types.is_numeric_dtype(dtype) for dtype in set(table.dtypes)}
        numeric = np.array([is_number[dtype] for dtype in table.dtypes], dtype=bool)
        positions, step = np.flatnonzero(numeric), 1 + _CELLS_AT_ONCE // (1 + len(table))
        for start in range(0, len(positions), step):
            block = table.iloc[:, positions[start : start + step]]
            # Zero has two bit patterns, and NaN has many.
            values = np.add(block.to_numpy(dtype=float, na_value=np.nan).T, 0.0, order="C")
            values[np.isnan(values)] = np.nan
            digest.update(values.data)
        for position in np.flatnonzero(~numeric).tolist():
            cells = table.iloc[:, position].astype("string").fillna("").tolist()
            digest.update(json.dumps([position, cells]).encode())
    return digest.hexdigest()
