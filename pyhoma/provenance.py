"""Where a result came from, and what was left out of it."""

import hashlib
import json
import platform
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import metadata
from typing import Any, Literal

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Omission:
    """Rows or columns left out for one reason."""

    what: Literal["rows", "columns"]
    reason: str
    names: tuple[str, ...]  # column names, or row labels
    cohort: str = ""


@dataclass(frozen=True)
class Provenance:
    """What it takes to repeat a result, and to see what it leaves out."""

    settings: Mapping[str, Any]  # plain values, with every choice of columns resolved to names
    seed: int | None
    versions: Mapping[str, str]
    input_hash: str
    left_out: tuple[Omission, ...] = ()
    notes: tuple[str, ...] = ()  # whatever else was done to the data, a sentence each

    def left_out_table(self) -> pd.DataFrame:
        """A row per reason. Rows are only counted, as their labels can identify people."""
        rows = [
            (o.cohort, o.what, len(o.names), o.reason, ", ".join(o.names) * (o.what == "columns"))
            for o in self.left_out
        ]
        return pd.DataFrame(rows, columns=["cohort", "what", "count", "reason", "names"])


def python_versions() -> dict[str, str]:
    """The versions of Python and of the packages that compute."""
    packages = ("pyhoma-r", "numpy", "scipy", "pandas", "scikit-learn")
    return {"python": platform.python_version()} | {p: metadata.version(p) for p in packages}


def hash_tables(tables: Iterable[pd.DataFrame]) -> str:
    """A SHA-256 of column names and values, whichever file format they came from."""
    digest = hashlib.sha256()
    for table in tables:
        for name, column in table.items():
            digest.update(json.dumps(str(name)).encode())
            if pd.api.types.is_numeric_dtype(column):
                values = column.to_numpy(dtype="<f8", na_value=np.nan)
                # NaN has many bit patterns, and zero has two.
                digest.update(np.where(np.isnan(values), np.nan, values + 0.0).tobytes())
            else:
                cells = [None if pd.isna(cell) else str(cell) for cell in column]
                digest.update(json.dumps(cells).encode())
    return digest.hexdigest()
