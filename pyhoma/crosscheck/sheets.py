"""Results as columns of text, whether they come from a folder, from R or from a study in memory."""

import csv
import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from pydantic_core import to_jsonable_python

from pyhoma.arrays import Floats
from pyhoma.scoring import model_file
from pyhoma.scoring.model import SignatureModel
from pyhoma.spreadsheet import csv_bytes

_AS_NUMBER = {"": "nan", "True": "1", "False": "0", "TRUE": "1", "FALSE": "0"}


@dataclass(frozen=True)
class Sheet:
    """A table's cells as a CSV file holds them."""

    columns: dict[str, list[str]]
    n_rows: int

    @classmethod
    def parse(cls, content: bytes) -> Self:
        """A `ValueError` if it is not a table. A repeated name gets its position added."""
        try:
            header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
        except csv.Error as error:
            raise ValueError(error) from None
        if any(len(row) != len(header) for row in rows):
            raise ValueError("its rows differ in length")
        columns: dict[str, list[str]] = {}
        for j, name in enumerate(header):
            columns[f"{name} ({j + 1})" if name in columns else name] = [row[j] for row in rows]
        return cls(columns, len(rows))

    @classmethod
    def read(cls, path: Path) -> Self:
        """The table in a file."""
        return cls.parse(path.read_bytes())

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        """The table as we would write it."""
        return cls.parse(csv_bytes(table))

    def keys(self, names: list[str]) -> list[tuple[str | int, ...]]:
        """Each row's labels in these columns, and how many earlier rows have the same."""
        seen: dict[tuple[str, ...], int] = {}
        keys: list[tuple[str | int, ...]] = []
        for row in range(self.n_rows):
            labels = tuple(self.columns[name][row] for name in names)
            seen[labels] = seen.get(labels, -1) + 1
            keys.append((*labels, seen[labels]))
        return keys


def as_numbers(cells: list[str]) -> Floats:
    """A `ValueError` if one is no number."""
    return np.array([float(_AS_NUMBER.get(cell, cell)) for cell in cells])


def model_tables(model: SignatureModel) -> dict[str, pd.DataFrame]:
    """Everything in a model's file: what it holds once, and what it holds for each column."""
    stored, used = to_jsonable_python(model_file.fields_of(model)), model.formula.used
    loadings = np.array(stored.pop("loadings") or np.empty((len(used), 0)))
    stored.pop("imputer", None)
    per_column = {"feature": list(model.design.names)}
    constants: dict[str, object] = {}
    for name, value in pd.json_normalize(stored, max_level=1).to_dict("records")[0].items():
        if isinstance(value, list) and not name.startswith(("design.", "outcome.", "baseline.")):
            per_column[name] = value
        elif name.startswith("baseline.") and isinstance(value, list):
            constants |= {f"{name} {number}": one for number, one in enumerate(value, 1)}
        else:
            constants[name] = value if isinstance(value, float) else json.dumps(value)
    # A factor may change its sign, so it is the loadings' product that counts.
    products = {
        "loadings_diagonal": (loadings**2).sum(axis=1),
        "loadings_sums": loadings @ loadings.sum(axis=0),
    }
    return {
        "model_constants": pd.DataFrame([constants]),
        "model_columns": pd.DataFrame(per_column | products)[used],
    }
