"""A second visit: the outcome then, and the change in body weight."""

from typing import TYPE_CHECKING, Annotated

import pandas as pd
from pydantic import Field

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.prepare.codes import check_codes
from pyhoma.prepare.design import find_columns
from pyhoma.prepare.homa import homa_ir
from pyhoma.reading.cells import exact_values
from pyhoma.settings import SOURCE, Role, StudySettings, settings

if TYPE_CHECKING:
    from pyhoma.families.outcome import Outcome

_Later = Annotated[str | None, Role(SOURCE, optional=True)]


@settings
class FollowUpSettings(StudySettings):
    """What a study takes that can analyse a change in its outcome."""

    followup: Annotated[
        _Later, Field(description="The outcome at a later visit, to analyse its change.")
    ] = None
    followup_glucose: Annotated[
        _Later, Field(description="Glucose at that visit, to compute its HOMA-IR.")
    ] = None
    followup_insulin: Annotated[_Later, Field(description="Insulin at that visit.")] = None
    weight: Annotated[
        str | None,
        Role(optional=True),
        Field(description="Body weight at baseline, to adjust for its change."),
    ] = None
    followup_weight: Annotated[_Later, Field(description="Body weight at that visit.")] = None

    def later_outcome(self) -> list[str]:
        """The columns that give the outcome at the second visit, if any."""
        return list(filter(None, (self.followup, self.followup_glucose, self.followup_insulin)))


def read_follow_up(table: pd.DataFrame, outcome: "Outcome", s: StudySettings) -> dict[str, Floats]:
    """The later "outcome" in its own units, and the "weight change", where the table has them."""
    if not (isinstance(s, FollowUpSettings) and s.later_outcome()):
        return {}
    if outcome.labelled:
        raise DataError("followup needs an outcome with values, and this one has two labels.")
    if not (columns := _all_of(table, s.later_outcome())):
        return {}
    if s.followup:
        found = {"outcome": outcome.read(table, columns[0])}
    else:
        homa = homa_ir(
            *(table[column] for column in columns),
            glucose_unit=str(s.glucose_unit),
            insulin_unit=str(s.insulin_unit),
            insulin_factor=s.insulin_factor,
            confirm_units=s.confirm_units,
        )
        found = {"outcome": homa.to_numpy()}
    if weights := _all_of(table, list(filter(None, (s.weight, s.followup_weight)))):
        before, after = (exact_values(table, column) for column in weights)
        found["weight change"] = after - before
    return found


def _all_of(table: pd.DataFrame, names: list[str]) -> list[str]:
    """The table's spelling of all the names, or none if it lacks one."""
    found = list(find_columns(table, names).values())
    if len(found) < len(names):
        return []
    check_codes(table, found)
    return found
