"""Who is the same person. Nobody may be on both sides of a split, or in two cohorts."""

import dataclasses
from collections.abc import Mapping

import numpy as np
import pandas as pd

from pyhoma.arrays import Ints
from pyhoma.errors import DataError
from pyhoma.notes import Kind
from pyhoma.prepare.decisions import View, people_within_labels
from pyhoma.prepare.design import find_columns
from pyhoma.prepare.draft import Draft
from pyhoma.prepare.prepared import TRAINING, Cohort, Rules
from pyhoma.reading.cells import labels
from pyhoma.reading.columns import column_of
from pyhoma.reading.origin import locate
from pyhoma.resampling import group_codes
from pyhoma.settings import StudySettings, columns_in

FEWEST_GROUPS = 5  # to tell how groups vary
_FINGERPRINT_COLUMNS = 200
_FINGERPRINT = 5  # measured features whose values, all equal, mean one sample


def group_column(draft: Draft, settings: StudySettings) -> str | None:
    """The table's column of groups, or else that of its people if any of them repeats."""
    return _column(draft, settings.groups) or _repeating(draft, settings.person)


def groups(
    draft: Draft, settings: StudySettings, rules: Rules, view: View
) -> tuple[str | None, Ints | None]:
    """The column that groups the remaining rows, and their codes. Groups of one are no groups.

    Rows that repeat a sample are joined too, whether or not a column ties them together.
    """
    table, independent = draft.table, settings.groups is False
    if draft.id_column and not (independent or _column(draft, settings.groups)):
        _check_ids_once(table, draft.id_column)
    person = _repeating(draft, settings.person or (None if independent else draft.id_column))
    column = _column(draft, settings.groups) or person
    codes = label_codes(table, column) if column else None
    if column and codes is not None and person and person != column:
        check_nested(label_codes(table, person), person, codes, column)
    read = None
    if not (independent or column):
        used = columns_in([settings.features, settings.covariates, settings.outcome])
        draft.sample_labels, read = people_within_labels(table, view, used)
    joined = None if independent else view.same_samples(codes if read is None else read)
    joined = read if joined is None else joined
    if rules.independent_rows and (column or joined is not None):
        again = int(pd.Series(codes if joined is None else joined).duplicated().argmax())
        what = f"{column!r} repeats" if column else "the measurements of an earlier row repeat"
        raise DataError(
            f"{locate(table, column or settings.outcome, again)}: {what}, and this protocol "
            "takes each row as a new person. Keep "
            "one row each, or use protocol='nested'. If they are different people, set "
            "groups=False."
        )
    if column and not _column(draft, settings.groups):
        draft.note(Kind.GROUPED(column=column))
    if joined is not None:
        codes, sizes = joined, np.bincount(joined)
        draft.mark("(group)", codes)
        draft.note(
            Kind.ALIKE_GROUPED(count=int(sizes[sizes > 1].sum()), groups=int((sizes > 1).sum()))
        )
    return (column, codes) if codes is not None and codes.max() + 1 < len(codes) else (None, None)


def with_enough_groups(draft: Draft, cohort: Cohort) -> Cohort:
    """An external cohort of a few sites has too few to tell how sites vary."""
    if cohort.groups is None or cohort.groups.max() + 1 >= FEWEST_GROUPS:
        return cohort
    draft.note(Kind.FEW_GROUPS(fewest=FEWEST_GROUPS))
    return dataclasses.replace(cohort, groups=None, grouped_by=None)


def check(drafts: Mapping[str, Draft], cohorts: Mapping[str, Cohort], s: StudySettings) -> None:
    """Refuse people who are in two cohorts."""
    train = drafts[TRAINING]
    for name in list(cohorts)[1:]:
        for column in columns_in([s.person or train.id_column, s.groups]):
            _check_labels_apart(train, drafts[name], column)
        _check_rows_apart(cohorts[TRAINING], cohorts[name], drafts[name])


def label_codes(table: pd.DataFrame, column: str) -> Ints:
    """A column that every row must have, numbered from 0 in order of first appearance."""
    given = labels(table, column)
    if (empty := given.isna().to_numpy()).any():
        raise DataError(
            f"{locate(table, column, int(empty.argmax()))}: the value is missing. Fill it in, or "
            "leave the row out."
        )
    return group_codes(given.astype(object))


def _column(draft: Draft, name: str | bool | None) -> str | None:
    return find_columns(draft.table, [name]).get(name) if isinstance(name, str) else None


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


def _check_rows_apart(train: Cohort, other: Cohort, draft: Draft) -> None:
    ours, theirs = _fingerprints(train, other)
    both = theirs["hash"].isin(ours["hash"])
    # On a few columns the odd row matches by chance, but not most of them.
    both &= theirs["n_values"] >= (2 if both.mean() > 0.5 else _FINGERPRINT)
    if both.any():
        column = find_columns(draft.table, [train.outcome.name]).get(train.outcome.name, "")
        first = locate(draft.table, column, int(both.to_numpy().argmax()))
        raise DataError(
            f"{both.sum():,} rows of the {draft.name} cohort have the measurements of a training "
            f"row, so it is no independent test. Take them out of one. The first: {first}."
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
