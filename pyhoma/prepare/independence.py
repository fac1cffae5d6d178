"""Who is the same person. Nobody may be on both sides of a split, or in two cohorts."""

import dataclasses
from collections.abc import Mapping

import numpy as np
import pandas as pd

from pyhoma.arrays import Ints
from pyhoma.errors import DataError
from pyhoma.notes import Kind
from pyhoma.prepare.design import find_columns
from pyhoma.prepare.draft import Draft
from pyhoma.prepare.prepared import TRAINING, Cohort, Rules
from pyhoma.reading.cells import labels
from pyhoma.reading.columns import column_of
from pyhoma.reading.origin import locate, name_of, row_names
from pyhoma.resampling import group_codes
from pyhoma.settings import StudySettings
from pyhoma.wording import counted, listing

FEWEST_GROUPS = 5  # to tell how groups vary
_FINGERPRINT_COLUMNS = 200
_FINGERPRINT = 5  # measured features whose values, all equal, mean one sample


def group_column(draft: Draft, settings: StudySettings) -> str | None:
    """The table's column of groups, or else that of its people if any of them repeats."""
    if column := _column(draft, settings.groups):
        return column
    if draft.id_column:
        _check_ids_once(draft.table, draft.id_column)
    return _repeating(draft, settings.person)


def groups(draft: Draft, settings: StudySettings, rules: Rules) -> tuple[str | None, Ints | None]:
    """The column that groups the remaining rows, and their codes. Groups of one are no groups."""
    table, person = draft.table, _repeating(draft, settings.person or draft.id_column)
    column = _column(draft, settings.groups) or person
    if column is None:
        return None, None
    if rules.independent_rows:
        raise DataError(
            f"{column!r} repeats in {name_of(table)}, and this protocol takes each row as a new "
            "person. Keep one row each, or use protocol='nested'."
        )
    codes = label_codes(table, column)
    if person and person != column:
        check_nested(label_codes(table, person), person, codes, column)
    if not _column(draft, settings.groups):
        draft.note(Kind.GROUPED(column=column))
    return (column, codes) if codes.max() + 1 < len(codes) else (None, None)


def with_enough_groups(draft: Draft, cohort: Cohort) -> Cohort:
    """An external cohort of a few sites has too few to tell how sites vary."""
    if cohort.groups is None or cohort.groups.max() + 1 >= FEWEST_GROUPS:
        return cohort
    draft.note(Kind.FEW_GROUPS(fewest=FEWEST_GROUPS))
    return dataclasses.replace(cohort, groups=None, grouped_by=None)


def check(
    drafts: Mapping[str, Draft], cohorts: Mapping[str, Cohort], s: StudySettings, rules: Rules
) -> None:
    """Refuse people who are in two cohorts, or twice in the first and in no group."""
    train = drafts[TRAINING]
    for name in list(cohorts)[1:]:
        for column in filter(None, (s.person or train.id_column, s.groups)):
            _check_labels_apart(train, drafts[name], column)
        _check_rows_apart(cohorts[TRAINING], cohorts[name], name)
    _check_no_copies(train.table, cohorts[TRAINING], rules.copies)


def label_codes(table: pd.DataFrame, column: str) -> Ints:
    """A column that every row must have, numbered from 0 in order of first appearance."""
    given = labels(table, column)
    if (empty := given.isna().to_numpy()).any():
        raise DataError(
            f"{locate(table, column, int(empty.argmax()))}: the value is missing. Fill it in, or "
            "leave the row out."
        )
    return group_codes(given.astype(object))


def _column(draft: Draft, name: str | None) -> str | None:
    return find_columns(draft.table, [name]).get(name) if name else None


def _repeating(draft: Draft, name: str | None) -> str | None:
    column = _column(draft, name)
    return column if column and labels(draft.table, column).dropna().duplicated().any() else None


def _check_ids_once(table: pd.DataFrame, id_column: str) -> None:
    ids = column_of(table, id_column)
    if (repeated := (ids.duplicated() & ids.notna()).to_numpy()).any():
        row = int(repeated.argmax())
        raise DataError(
            f"{locate(table, id_column, row)}: the ID {ids.iloc[row]!r} is in an earlier row too. "
            f"Keep one row for each person with where, or set groups to {id_column!r}."
        )


def _check_labels_apart(train: Draft, other: Draft, name: str) -> None:
    if not (column := _column(other, name)):
        return
    ours, theirs = labels(train.table, name).dropna(), labels(other.table, column).astype(object)
    if (both := theirs.isin(ours.astype(object))).any():
        raise DataError(
            f"{both.sum():,} rows of the {other.name} cohort share their {name!r} with the "
            f"training cohort, the first {theirs[both].iloc[0]!r}, so it is no independent test. "
            "Take them out of one cohort; if they are different people, give them different "
            f"labels, or do not name {name!r} as the ID."
        )


def _check_rows_apart(train: Cohort, other: Cohort, name: str) -> None:
    ours, theirs = _fingerprints(train, other)
    both = theirs["hash"].isin(ours["hash"])
    # On a few columns the odd row matches by chance, but not most of them.
    both &= theirs["n_values"] >= (2 if both.mean() > 0.5 else _FINGERPRINT)
    if both.any():
        first = other.rows[both.idxmax()]
        raise DataError(
            f"{both.sum():,} rows of the {name} cohort, the first with index {first}, have the "
            "measurements of a training row, so it is no independent test. Take them out of one."
        )


def _check_no_copies(table: pd.DataFrame, train: Cohort, allowed: float) -> None:
    """Copies of one row that are in no group together would fall on both sides of a split."""
    (rows,) = _fingerprints(train)
    rows = rows.assign(unit=rows.index if train.groups is None else train.groups)
    telling = rows[rows["n_values"] >= _FINGERPRINT].drop_duplicates(["hash", "unit"])
    if (copies := telling["hash"].duplicated()).sum() > allowed * len(rows):
        alike = row_names(table, (rows["hash"] == rows["hash"][copies.idxmax()]).to_numpy())
        raise DataError(
            f"In {name_of(table)}, rows {listing(alike)} have the same measurements "
            f"({counted(int(copies.sum()), 'repeated row')} in all), and a person on both sides of "
            "a split flatters the model. Keep one of each, or give them one label in groups."
        )


def _fingerprints(train: Cohort, *others: Cohort) -> list[pd.DataFrame]:
    """Each row's hash, on the columns that tell most training rows apart, so not on codes.

    `n_values` leaves out a column's lowest value, which all who are below a limit may share.
    """
    parts = [pd.DataFrame(s.x.values[:, :_FINGERPRINT_COLUMNS]) for s in (train, *others)]
    telling = parts[0].nunique() > len(parts[0].drop_duplicates()) / 2
    for rows in parts[1:]:
        telling &= rows.notna().any()
    parts = [rows.loc[:, telling] for rows in parts]
    return [
        pd.DataFrame(
            {
                "hash": pd.util.hash_pandas_object(rows, index=False) if telling.any() else 0,
                "n_values": (rows > parts[0].min()).sum(axis=1),
            }
        )
        for rows in parts
    ]


def check_nested(inner: Ints, inner_name: str, outer: Ints, outer_name: str) -> None:
    """Refuse codes `outer` that part the rows of one of the `inner` codes."""
    if np.unique([inner, outer], axis=1).shape[1] > inner.max() + 1:
        raise DataError(
            f"Rows with the same {inner_name!r} differ in {outer_name!r}, so they would be on both "
            f"sides of a split. Give them one {outer_name!r}."
        )
