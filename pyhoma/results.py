"""What every result offers: a summary, tables and a notebook view. None plots or writes."""

import html
from abc import ABC, abstractmethod
from typing import Any

import pandas as pd

SIGNIFICANCE = 0.05
_ROWS_SHOWN = 40


class Result(ABC):
    """The base of the results, each a `@dataclass(frozen=True, eq=False, repr=False)`."""

    @abstractmethod
    def findings(self) -> list[str]:
        """The result in a few plain sentences, the most important first."""

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table by name, with labels in columns and none in the index.

        No table has a row per participant, as people share them.
        """

    def participant_tables(self) -> dict[str, pd.DataFrame]:
        """Tables with a row per participant, which are written only on request."""
        return {}

    def headline(self) -> pd.DataFrame:
        """The one small table that goes with the findings."""
        return next(iter(self.tables().values()))

    def summary(self) -> str:
        """The findings and the headline table as plain text."""
        table = self.headline().map(format_cell).to_string(index=False, max_rows=_ROWS_SHOWN)
        return "\n".join([*self.findings(), "", table])

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        sentences = "".join(f"<p>{html.escape(sentence)}</p>" for sentence in self.findings())
        table = self.headline().map(format_cell).to_html(index=False, max_rows=_ROWS_SHOWN)
        # The classes keep a notebook from reading $ in a column's name as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{sentences}{table}</div>'


def format_cell(value: Any) -> str:
    """A table's cell for reading: three significant digits, yes or no, blank if missing."""
    if pd.isna(value):
        return ""
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if pd.api.types.is_float(value):
        return f"{value:.0f}" if abs(value) >= 99.95 or value % 1 == 0 else f"{value:#.3g}"
    return str(value)
