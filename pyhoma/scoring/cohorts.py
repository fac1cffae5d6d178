"""A study's cohort under a saved model: who gets a score, and whether the scores hold there."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.families import FAMILIES
from pyhoma.prepare.prepared import Cohort
from pyhoma.provenance import Omission
from pyhoma.reading.origin import name_of, row_names
from pyhoma.scoring.ranges import FEW

_OTHER_UNITS = 4.5  # insulin's two units differ by a factor of 6
_LOST_TO_CALIBRATION = 0.1  # of R², against the squared correlation


def scored_part(
    cohort: Cohort, refusals: Sequence[str | None], table: pd.DataFrame, name: str
) -> tuple[Cohort, list[Omission]]:
    """The participants whom the model scores, and a record of the others in `table`."""
    reasons = pd.Series(refusals, dtype=object)
    rows = np.flatnonzero(reasons.isna())
    if len(rows) == len(reasons):
        return cohort, []
    if len(rows) <= len(reasons) / 2:
        raise DataError(
            f"The model can score only {len(rows):,} of the {len(reasons):,} participants in "
            f"{name_of(table)}. The commonest reason: {reasons.mode()[0]}."
        )
    named = table.loc[cohort.rows] if table.index.is_unique else cohort.described
    omissions = [
        Omission("rows", f"no score ({reason})", row_names(named, (reasons == reason).values), name)
        for reason in reasons.dropna().unique()
    ]
    part, outcome = cohort.take(rows), cohort.outcome
    target = FAMILIES[outcome.family].target(outcome, part.measured, name_of(table))
    return dataclasses.replace(part, target=target), omissions


def check_outcome_units(cohort: Cohort, expected: float, place: str) -> None:
    """Refuse a positive outcome whose median is many times the `expected` one, or a small part."""
    values, outcome = cohort.measured.y, cohort.outcome
    if outcome.labelled or min(values.min(), expected) <= 0 or len(values) < FEW:
        return
    if not 1 / _OTHER_UNITS < (ratio := np.median(values) / expected) < _OTHER_UNITS:
        raise DataError(
            f"In {place}, the median of {outcome.name!r} is {ratio:.2g} times the model's, as if "
            "in other units. Convert it; or if the difference is real, set confirm_units."
        )


def check_time_units(cohort: Cohort, last: float, rate: Floats | float, place: str) -> None:
    """Refuse times that are many times longer, or shorter, than those of the training cohort.

    Its follow-up ended at `last`, and it expects events at `rate`. A cohort that was just followed
    for longer has them at that rate.
    """
    target = cohort.target
    assert target.time is not None
    longer = target.time.max() / last
    slower = (target.w * target.followed * rate).sum() / (target.w @ target.y)
    if min(longer, slower) > _OTHER_UNITS or max(longer, slower) < 1 / _OTHER_UNITS:
        raise DataError(
            f"In {place}, the longest time is {longer:.3g} times the model's, as if in other "
            "units. Convert the times; or if the difference is real, set confirm_units."
        )


def miscalibration(performance: pd.DataFrame, place: str) -> Iterator[str]:
    """A sentence, if one cohort's figures show that the scores cannot be taken at face value."""
    if faults := list(_faults({row.metric: row for row in performance.itertuples()})):
        yield f"{place}, the model is miscalibrated: {'; and '.join(faults)}."


def _faults(figures: Mapping[str, Any]) -> Iterator[str]:
    def shown(name: str, row: Any) -> str:
        return f"({name} {row.value:z.2f}, 95% interval {row.lower:z.2f} to {row.upper:z.2f})"

    if (row := figures.get("calibration_intercept")) and row.lower * row.upper > 0:
        side = "low" if row.value > 0 else "high"
        yield f"its risks are too {side} {shown('calibration intercept', row)}"
    if (row := figures.get("observed_to_expected")) and (row.lower - 1) * (row.upper - 1) > 0:
        side = "low" if row.value > 1 else "high"
        yield f"its risks are too {side} {shown('observed over predicted', row)}"
    if (row := figures.get("calibration_slope")) and (row.lower - 1) * (row.upper - 1) > 0:
        side = "close together" if row.value > 1 else "far apart"
        yield f"its scores are too {side} {shown('calibration slope', row)}"
    r2, r = figures.get("r2"), figures.get("r")
    if r2 and r and r.lower > 0 and r.value**2 > max(r2.value + _LOST_TO_CALIBRATION, r2.upper):
        yield f"its R² is {r2.value:z.2f}, and would be {r.value**2:.2f} if it were recalibrated"
