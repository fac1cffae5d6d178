"""The first step of both studies: the rows to use, the outcome, and each column's role."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

import numpy as np
import pandas as pd

from pyhoma.arrays import Mask
from pyhoma.errors import DataError
from pyhoma.prepare.codes import check_codes
from pyhoma.prepare.homa import homa_ir, is_homa
from pyhoma.provenance import Omission
from pyhoma.reading.columns import Names, check_roles, column_of
from pyhoma.reading.filters import apply_filters
from pyhoma.reading.grid import ROW_NAME
from pyhoma.reading.origin import locate, name_of, origin_of, row_names, take_rows
from pyhoma.settings import StudySettings

S = TypeVar("S", bound=StudySettings)


@dataclass(frozen=True, eq=False)
class Cohort(Generic[S]):
    """The rows that a study uses, and its settings with every choice of columns made exact."""

    table: pd.DataFrame  # with names as text, the outcome among them, and the user's index
    settings: S
    name: str = ""
    left_out: tuple[Omission, ...] = ()
    notes: tuple[str, ...] = ()

    def leave_out(self, rows: Mask, reason: str) -> Self:
        """The cohort without the rows marked in `rows`, which are recorded with the reason."""
        rows = np.asarray(rows, dtype=bool)
        if not rows.any():
            return self
        if rows.all():
            raise DataError(f"Every row of {name_of(self.table)} is left out: {reason}.")
        omission = Omission("rows", reason, row_names(self.table, rows), self.name)
        table = take_rows(self.table, ~rows)
        return dataclasses.replace(self, table=table, left_out=(*self.left_out, omission))


def open_cohort(
    table: pd.DataFrame, settings: S, *, name: str = "", sources: Iterable[str] = ()
) -> Cohort[S]:
    """Filter the rows, compute HOMA-IR if asked, resolve the columns and refuse undeclared codes.

    A range or pattern of features passes over the outcome, the groups and the ID. It also passes
    over glucose, insulin and the further `sources` of the outcome, which can be asked for by name.
    A study that uses more columns gives them to `check_roles` and `check_codes` itself.
    """
    table = _with_text_names(table)
    origin = origin_of(table)
    table, filtered = apply_filters(table, settings.where, cohort=name)
    left_out = [dataclasses.replace(o, cohort=name) for o in (origin.left_out if origin else ())]
    notes = list(origin.notes if origin else ())
    if settings.glucose is not None or settings.insulin is not None:
        table, settings, note = _with_homa(table, settings)
        notes.append(note)

    names = Names.of(table)
    outcome = names.resolve(settings.outcome, "outcome")
    groups = None if settings.groups is None else names.resolve(settings.groups, "groups")
    reserved = dict.fromkeys(_sources(names, settings, sources), "a source of the outcome")
    roles = {origin and origin.id_column: "the ID", groups: "the groups", outcome: "the outcome"}
    reserved |= {ROW_NAME: "the row names"} if origin else {}
    reserved |= {column: role for column, role in roles.items() if column}
    features, passed_over = _features(names, settings, reserved, name)
    check_roles({"outcome": [outcome], "groups": [groups] if groups else [], "features": features})
    check_codes(table, [outcome, *features])
    if origin and origin.id_column in names.all and groups is None:
        _check_people_once(table, str(origin.id_column))
    log = tuple(names.expand(settings.log, "log"))
    settings = dataclasses.replace(
        settings, outcome=outcome, features=features, exclude=(), log=log, groups=groups
    )
    return Cohort(table, settings, name, (*left_out, *filtered, *passed_over), tuple(notes))


def _with_text_names(table: pd.DataFrame) -> pd.DataFrame:
    names = Names.of(table).all
    if not len(table):
        raise DataError(f"There are no rows in {name_of(table)}.")
    table = table.copy(deep=False)
    table.columns = names
    return table


def _check_people_once(table: pd.DataFrame, id_column: str) -> None:
    """A person on both sides of a split would flatter the model."""
    ids = column_of(table, id_column)
    if (repeated := (ids.duplicated() & ids.notna()).to_numpy()).any():
        row = int(repeated.argmax())
        raise DataError(
            f"{locate(table, id_column, row)}: the ID {ids.iloc[row]!r} is in an earlier row too. "
            f"Keep one row for each person with where, or set groups to {id_column!r}."
        )


def _with_homa(table: pd.DataFrame, settings: S) -> tuple[pd.DataFrame, S, str]:
    glucose, insulin = settings.glucose, settings.insulin
    glucose_unit, insulin_unit = settings.glucose_unit, settings.insulin_unit
    if glucose is None or insulin is None or glucose_unit is None or insulin_unit is None:
        raise DataError(
            "To compute HOMA-IR, give all of glucose, insulin, glucose_unit (mmol/L or mg/dL) "
            "and insulin_unit (uU/mL or pmol/L)."
        )
    names, outcome = Names.of(table), settings.outcome
    glucose, insulin = names.resolve(glucose, "glucose"), names.resolve(insulin, "insulin")
    check_roles({"glucose": [glucose], "insulin": [insulin], "outcome": [outcome]})
    note = f"{outcome} is HOMA-IR from {glucose} ({glucose_unit}) and {insulin} ({insulin_unit})"
    if outcome in names.all:
        if not is_homa(outcome):
            raise DataError(
                f"outcome: {name_of(table)} already has a column {outcome!r}. Give the computed "
                "HOMA-IR a new name, or leave out glucose and insulin to use that column."
            )
        note += ", in place of the table's column of that name"
    check_codes(table, [glucose, insulin])
    homa = homa_ir(
        table[glucose],
        table[insulin],
        glucose_unit=glucose_unit,
        insulin_unit=insulin_unit,
        insulin_factor=settings.insulin_factor,
    )
    # concat, as adding a column to a wide table makes pandas warn of fragmentation.
    others = table.drop(columns=outcome) if outcome in names.all else table
    extended = pd.concat([others, homa.rename(outcome)], axis=1)
    extended.attrs = table.attrs
    return extended, dataclasses.replace(settings, glucose=glucose, insulin=insulin), f"{note}."


def _sources(names: Names, settings: StudySettings, further: Iterable[str]) -> list[str]:
    sources = [names.resolve(source, "the outcome's source") for source in further]
    if settings.glucose is not None and settings.insulin is not None:
        # The table's own HOMA-IR, under another name, would give the outcome away.
        sources += [settings.glucose, settings.insulin, *filter(is_homa, names.all)]
    return sources


def _features(
    names: Names, settings: StudySettings, reserved: Mapping[str, str], cohort: str
) -> tuple[tuple[str, ...], list[Omission]]:
    unwanted = names.expand(settings.exclude, "exclude")
    features: list[str] = []
    passed_over: dict[str, list[str]] = {}
    for name, by_name in names.expand(settings.features, "features").items():
        if name in unwanted:
            passed_over.setdefault("excluded", []).append(name)
        elif name in reserved and not by_name:
            passed_over.setdefault(f"{reserved[name]}, so not a feature", []).append(name)
        else:
            features.append(name)
    if not features:
        raise DataError(f"features: every chosen column is {' or '.join(passed_over)}.")
    omissions = [Omission("columns", why, tuple(some), cohort) for why, some in passed_over.items()]
    return tuple(features), omissions
