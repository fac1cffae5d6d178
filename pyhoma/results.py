"""What every result offers: a summary, tables and a notebook view. None plots or writes."""

import html
from abc import ABC, abstractmethod

import pandas as pd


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
        table = self.headline().to_string(index=False, float_format=_number, na_rep="", max_rows=40)
        return "\n".join([*self.findings(), "", table])

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        sentences = "".join(f"<p>{html.escape(sentence)}</p>" for sentence in self.findings())
        table = self.headline().to_html(index=False, float_format=_number, na_rep="", max_rows=40)
        # The classes keep a notebook from reading $ in a column's name as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{sentences}{table}</div>'


def _number(value: float) -> str:
    return f"{value:.3g}" if abs(value) < 1000 else f"{value:.0f}"
