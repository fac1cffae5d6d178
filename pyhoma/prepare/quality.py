"""Quality control for a study: who is no participant, and which features were measured badly."""

import contextlib
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pyhoma.errors import DataError
from pyhoma.notes import Kind
from pyhoma.prepare.draft import Draft
from pyhoma.reading.cells import measurements
from pyhoma.reading.columns import Names
from pyhoma.reading.controls import controls_in
from pyhoma.reading.origin import name_of
from pyhoma.reading.quality import cv_of, quality_table, with_undetected
from pyhoma.reading.spellings import EMPTY_BELOW
from pyhoma.settings import StudySettings, columns_in, roles_of


def keep_participants(draft: Draft, settings: StudySettings) -> None:
    """Exclude the marked QC samples, blanks and standards."""
    draft.table = with_gaps_missing(draft.table, settings)
    if settings.keep_qc or not (found := controls_in(draft.table)).rows.any():
        return
    draft.note(Kind.CONTROLS_EXCLUDED(kinds=found.counts(), columns=found.columns))
    draft.exclude(found.rows, "marked as a QC sample, a blank or a standard")


def with_gaps_missing(table: pd.DataFrame, settings: StudySettings) -> pd.DataFrame:
    """An empty cell that was declared below the limit is missing in an outcome or a covariate."""
    roles = (s for s, role in roles_of(settings).items() if role.values and s != "features")
    names, found = Names.of(table), list[int]()
    for spec in columns_in([getattr(settings, setting) for setting in roles]):
        with contextlib.suppress(DataError):  # It is refused where its role is resolved.
            found += names.positions(names.expand(spec, "columns"))
    for position in found:
        column = table.iloc[:, position]
        if column.dtype.kind == "O" and (gaps := column.isin([EMPTY_BELOW])).any():
            table = table.copy(deep=False)
            with contextlib.suppress(ValueError):
                column = column.mask(gaps).astype(float)
            table.isetitem(position, column.mask(gaps))
    return table


def well_measured(
    draft: Draft, given: pd.DataFrame, features: Sequence[str], settings: StudySettings
) -> tuple[str, ...]:
    """The features that pass `max_cv` and `max_below`. `given` still has its QC samples."""
    failed = np.zeros(len(features), dtype=bool)
    if settings.max_cv is not None:
        cv = cv_of(given, features)
        if np.isnan(cv).all():
            raise DataError(
                f"max_cv: {name_of(given)} has fewer than three samples marked as QC, as by 'QC' "
                "in a column of sample types. Mark them, as with recode, or leave max_cv out."
            )
        failed = cv > settings.max_cv
        reason = f"a CV above {settings.max_cv:.0%} in the QC samples"
        draft.leave_out(np.array(features)[failed].tolist(), reason)
    if settings.max_below is not None:
        x = measurements(draft.table, features)
        x = with_undetected(draft.table, x, np.ones(len(features), dtype=bool))
        shares = quality_table(draft.table, x, np.zeros(len(features)))["below_limit"].to_numpy()
        low = (shares > settings.max_below) & ~failed
        reason = f"below the limit in more than {settings.max_below:.0%} of participants"
        draft.leave_out(np.array(features)[low].tolist(), reason)
        failed |= low
    if failed.all():
        raise DataError("No feature passes max_cv and max_below. Raise them, or choose others.")
    return tuple(name for name, fails in zip(features, failed, strict=True) if not fails)
