"""A cohort's table while it is being prepared, with the record of what is done to it."""

import dataclasses
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.errors import DataError
from pyhoma.notes import OF_THE_DESIGN, Kind, Note
from pyhoma.provenance import Omission
from pyhoma.reading.columns import Names
from pyhoma.reading.filters import apply_filters, resolve_condition
from pyhoma.reading.origin import name_of, origin_of, row_names, take_rows
from pyhoma.reading.strays import summaries_in

KEEPS_TOTALS = "keeps_totals"  # the key in `DataFrame.attrs` by which a study's copy says so


def keeps_totals(table: pd.DataFrame) -> bool:
    """Whether every row is to be taken as a participant, as with layout="plain"."""
    origin = origin_of(table)
    return bool(table.attrs.get(KEEPS_TOTALS, origin and origin.settings.layout == "plain"))


class Draft:
    """`table` has its names as text and the user's index, and loses rows as they are excluded."""

    def __init__(self, table: pd.DataFrame, name: str, where: Iterable[str] = ()) -> None:
        names, origin = Names.of(table).all, origin_of(table)
        if not len(table):
            raise DataError(f"There are no rows in {name_of(table)}.")
        table = table.copy(deep=False)
        table.columns = names
        self.name = name
        self.table, self.positions = table, np.arange(len(table))  # in the table as it was given
        # What the guards know of each of those rows, for the R script.
        self.marks: dict[str, Floats] = {}
        self.id_column = origin.id_column if origin and origin.id_column in names else None
        self.sample_labels: str | None = None  # a column from which people were told
        in_reading = origin.left_out if origin else ()
        self.left_out = [dataclasses.replace(omission, cohort=name) for omission in in_reading]
        self.notes: list[Note] = []
        for note in origin.noted if origin else ():
            self.note(note)
        self._n_given = len(table)
        if not keeps_totals(table) and (summaries := summaries_in(table)).any():
            self.mark("(summary)", summaries)
            self.note(Kind.SUMMARIES_EXCLUDED(count=int(summaries.sum())))
            self.exclude(summaries, "they are totals or averages of other rows", "row")
        for condition in where:
            met = resolve_condition(self.table, condition).met_in(self.table)
            self.positions = self.positions[met]
            self.table, filtered = apply_filters(self.table, [condition], cohort=name)
            self.left_out += filtered

    def mark(self, name: str, values: Ints | Mask) -> None:
        """Record a value for each remaining row. The others get negative ones of their own."""
        self.marks[name] = -np.arange(1, self._n_given + 1, dtype=float)
        self.marks[name][self.positions] = values

    def note(self, note: Note) -> None:
        """Put a note on record, as this cohort's unless it holds for all."""
        cohort = "" if note.kind in OF_THE_DESIGN else self.name
        self.notes.append(dataclasses.replace(note, cohort=cohort))

    def leave_out(self, columns: Sequence[str], reason: str, noun: str = "feature") -> None:
        """Put columns on record as not used, if there are any."""
        if columns:
            self.left_out.append(Omission("columns", reason, tuple(columns), self.name, noun=noun))

    def exclude(self, rows: Mask | pd.Series, reason: str, noun: str = "participant") -> None:
        """Take the marked rows out of the table, and put them on record."""
        rows = np.asarray(rows, dtype=bool)
        if rows.all():
            raise DataError(f"Every row of {name_of(self.table)} is left out: {reason}.")
        if rows.any():
            names = row_names(self.table, rows)
            self.left_out.append(Omission("rows", reason, names, self.name, noun=noun))
            self.table, self.positions = take_rows(self.table, ~rows), self.positions[~rows]
