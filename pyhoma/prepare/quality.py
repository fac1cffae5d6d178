"""Quality control for a study: who is no participant, and which features were measured badly."""

import contextlib
import dataclasses
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.notes import Kind
from pyhoma.prepare.draft import Draft
from pyhoma.prepare.prepared import Prepared
from pyhoma.reading.annotations import annotate, described
from pyhoma.reading.cells import Measurements, scan
from pyhoma.reading.columns import Names
from pyhoma.reading.controls import NO_PARTICIPANT, controls_in
from pyhoma.reading.filters import apply_filters
from pyhoma.reading.origin import name_of
from pyhoma.reading.quality import about, annotated_cv, cv_of, quality_table, with_undetected
from pyhoma.reading.spellings import EMPTY_BELOW
from pyhoma.settings import StudySettings, columns_in, roles_of

S = TypeVar("S", bound=StudySettings)


def participants(
    table: pd.DataFrame, name: str, where: Iterable[str], settings: StudySettings
) -> Draft:
    """A cohort's draft, without the marked QC samples, blanks and standards."""
    draft = Draft(table, name, where)
    if settings.max_cv is not None:  # before those samples go
        draft.table = with_cv(draft.table, table)
    draft.table = with_gaps_missing(draft.table, settings)
    if not settings.keep_qc and (found := controls_in(draft.table)).rows.any():
        draft.note(Kind.CONTROLS_EXCLUDED(kinds=found.counts(), columns=found.columns))
        draft.exclude(found.rows, NO_PARTICIPANT, "sample")
    return draft


def control_kinds(table: pd.DataFrame, where: Iterable[str], settings: StudySettings) -> np.ndarray:
    """For each row of a table as it was given, the kind of control that `participants` found."""
    kinds = np.zeros(len(table), dtype="U8")
    if not settings.keep_qc:
        chosen = apply_filters(table.reset_index(drop=True), where)[0]
        kinds[chosen.index] = controls_in(chosen).kinds
    return kinds


def with_quality(prepared: Prepared[S], given: pd.DataFrame) -> Prepared[S]:
    """With the features' quality in the training cohort. `given` still has its QC samples."""
    x, features = prepared.train.x, prepared.design.features
    notes = list(prepared.notes)
    if x.below is not None and _has_zeros(given, features):
        notes.append(Kind.ZEROS_UNDETECTED())
    quality = quality_table(given, x, cv_of(given, features), len(features))
    return dataclasses.replace(prepared, quality=quality, notes=tuple(notes))


def _has_zeros(table: pd.DataFrame, features: Sequence[str]) -> bool:
    names = about(table, "zero", features).loc[lambda zero: zero != ""].index
    return any((cells.values == 0).any() for _, cells in scan(table, names))


def with_cv(part: pd.DataFrame, whole: pd.DataFrame) -> pd.DataFrame:
    """Some of a table's rows or columns, with the CVs over its QC samples as an annotation."""
    part = part.copy(deep=False)
    annotate(part, annotated_cv(whole, described(whole) if len(described(whole)) else None))
    return part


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


def well_measured(draft: Draft, features: list[str], settings: StudySettings) -> list[str]:
    """The features that pass `max_cv` and `max_below`."""
    failed = np.zeros(len(features), dtype=bool)
    if settings.max_cv is not None:
        cv = cv_of(draft.table, features)
        if np.isnan(cv).all():
            raise DataError(
                f"max_cv: {name_of(draft.table)} has fewer than three samples marked 'QC' "
                "in a column of sample types. Mark them, as with recode, or leave max_cv out."
            )
        failed = cv > settings.max_cv
        reason = f"a CV above {settings.max_cv:.0%} in the QC samples"
        draft.leave_out(np.array(features)[failed].tolist(), reason)
    if settings.max_below < 1:
        low = (_below(draft.table, features) > settings.max_below) & ~failed
        reason = f"below the limit in more than {settings.max_below:.0%} of participants"
        draft.leave_out(np.array(features)[low].tolist(), reason)
        failed |= low
    if failed.all():
        raise DataError("No feature passes max_cv and max_below. Raise them, or choose others.")
    return [name for name, fails in zip(features, failed, strict=True) if not fails]


def _below(table: pd.DataFrame, features: list[str]) -> Floats:
    """Each one's share below the limit. Only text, or an annotation, can say that of a cell."""
    known, shares = described(table), np.zeros(len(features))
    annotated = "zero" in known or "lod" in known
    texts = {name for name, dtype in table.dtypes.items() if dtype.kind == "O"}
    at = [j for j, name in enumerate(features) if annotated or name in texts]
    names = [features[j] for j in at]
    for batch, cells in scan(table, names):
        x = Measurements(tuple(names[batch]), cells.values.copy(), cells.below, None)
        found = quality_table(table, with_undetected(table, x), np.zeros(len(x.names)))
        shares[at[batch]] = found["below_limit"]
    return shares
