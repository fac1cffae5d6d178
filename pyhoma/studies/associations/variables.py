"""From a user's table to the one standardised matrix that a study works on."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.errors import DataError
from pyhoma.limits import MAX_CELLS, check_limit
from pyhoma.prepare.cohort import Cohort, open_cohort
from pyhoma.prepare.imputation import ConditionalMean
from pyhoma.prepare.numeric import Record, numbers
from pyhoma.prepare.people import repeated_person
from pyhoma.prepare.sources import sources_in
from pyhoma.prepare.transform import (
    categories,
    constant_columns,
    dummy_code,
    levels_of,
    standardise,
)
from pyhoma.reading.cells import labels
from pyhoma.reading.columns import Names, check_roles
from pyhoma.reading.origin import locate, name_of
from pyhoma.resampling import group_codes
from pyhoma.studies.associations.settings import AssociationSettings

INCOMPLETE = "a value is missing"
FEWEST_ROWS = 6  # three to calibrate on and three to validate on


@dataclass(frozen=True, eq=False)
class Variables:
    """The rows used, logged, completed and standardised. It holds participants' values."""

    values: Floats  # the outcome, the features, then each covariate's columns
    names: tuple[str, ...]  # a categorical covariate has a column per level, such as 'Sex=male'
    means: Floats  # before standardising
    sds: Floats
    features: slice
    covariates: Mapping[str, slice]
    rows: pd.Index  # their labels in the table
    groups: Ints | None  # a code per row

    def frame(self, rows: slice, columns: slice) -> pd.DataFrame:
        """A part of the values as it was before standardising."""
        values = self.values[rows, columns] * self.sds[columns]
        values += self.means[columns]
        return pd.DataFrame(values, self.rows[rows], list(self.names[columns]), copy=False)


def prepare(
    data: pd.DataFrame, settings: AssociationSettings
) -> tuple[Variables, AssociationSettings, Record]:
    """The variables, the settings with every choice of columns exact, and what was left out."""
    cohort = open_cohort(data, settings, sources=sources_in(data, settings))
    record = Record(list(cohort.left_out), list(cohort.notes))
    settings = _with_covariates(cohort, settings.features, record)
    table = cohort.table
    taken = {settings.outcome, *settings.features, *settings.covariate_columns()}
    if settings.groups is None and (person := repeated_person(table, taken)):
        settings = dataclasses.replace(settings, groups=person)
        record.notes.append(f"Rows with the same {person} were taken as a group.")
    measured = [name for name in settings.covariate_columns() if name not in settings.categorical]
    names = pd.Index([settings.outcome, *settings.features, *measured])
    values = numbers(table, names, record, settings.log, settings.log_offset)

    values, names = _without_constant_features(values, names, settings, record)
    used = _usable_rows(table, values, names, settings, record)
    if not used.all():
        values, table = _take(values, used), table.loc[used]
        values, names = _without_constant_features(values, names, settings, record)
    if constant_columns(values[:, :1])[0]:
        raise DataError(f"{locate(cohort.table, settings.outcome)} does not vary in the rows used.")
    if n_gaps := np.isnan(values).sum():
        # The outcome has no part in it, so that no association is imputed into the features.
        ConditionalMean.learn(values[:, 1:]).fill(values[:, 1:])
        record.notes.append(f"Missing values ({n_gaps:,}) were imputed, without the outcome.")
    return _variables(table, values, names, settings, record), settings, record


def _with_covariates(
    cohort: Cohort[AssociationSettings], feature_specs: tuple[str, ...], record: Record
) -> AssociationSettings:
    """Resolve the covariates. A range or pattern of features passes over them."""
    settings, names = cohort.settings, Names.of(cohort.table)
    covariates: dict[str, str | tuple[str, ...]] = {}
    for name, specs in settings.covariates.items():
        chosen = tuple(names.expand(specs, f"covariate {name!r}"))
        names.positions(chosen)
        covariates[name] = chosen[0] if isinstance(specs, str) and len(chosen) == 1 else chosen
    settings = dataclasses.replace(settings, covariates=covariates)

    columns = settings.covariate_columns()
    by_name = names.expand(feature_specs, "features")
    passed_over = [name for name in settings.features if name in columns and not by_name[name]]
    record.leave_out("columns", "a covariate, so not a feature", passed_over)
    features = tuple(name for name in settings.features if name not in passed_over)
    if not features:
        raise DataError("features: every chosen column is a covariate. Choose others.")
    roles = {f"covariate {name!r}": chosen for name, chosen in covariates.items()}
    check_roles({"outcome": settings.outcome, "features": features, **roles})

    coded = names.expand(settings.categorical, "categorical")
    if stray := [name for name in coded if name not in columns]:
        raise DataError(f"categorical: {stray[0]!r} is not among the covariates' columns.")
    categorical = categories(cohort.table, columns, coded)
    return dataclasses.replace(settings, features=features, categorical=categorical)


def _without_constant_features(
    values: Floats, names: pd.Index, settings: AssociationSettings, record: Record
) -> tuple[Floats, pd.Index]:
    is_feature = names.isin(settings.features)
    constant = constant_columns(values) & is_feature
    if not constant.any():
        return values, names
    if constant.sum() == is_feature.sum():
        raise DataError("No feature varies in the rows used. Choose other features or rows.")
    record.leave_out("columns", "constant or empty", names[constant])
    return values[:, ~constant], names[~constant]


def _usable_rows(
    table: pd.DataFrame,
    values: Floats,
    names: pd.Index,
    settings: AssociationSettings,
    record: Record,
) -> Mask:
    """The rows that miss nothing which is needed and cannot be imputed."""
    gaps = np.isnan(values)
    needed = {settings.outcome: gaps[:, 0]}
    for name in (*settings.categorical, *filter(None, [settings.groups])):
        needed[name] = labels(table, name).isna().to_numpy()
    used = np.ones(len(table), dtype=bool)
    reasons = []
    for name, missing in needed.items():
        if (lost := missing & used).any():
            reasons.append(f"{name} is missing")
            record.leave_out("rows", reasons[-1], table.index[lost])
            used &= ~lost
    counts = gaps.sum(axis=0, where=used[:, None])
    if used.any() and counts.max() == used.sum():
        raise DataError(f"{locate(table, names[counts.argmax()])} has no value in the rows used.")
    if counts.any() and not settings.impute:
        reasons.append(
            f"{INCOMPLETE}, most often {names[counts.argmax()]}; impute keeps these rows"
        )
        lost = gaps.any(axis=1) & used
        record.leave_out("rows", reasons[-1], table.index[lost])
        used &= ~lost
    if used.sum() < FEWEST_ROWS:
        why = f" In the others, {', or '.join(reasons)}." if reasons else ""
        raise DataError(
            f"A study needs at least {FEWEST_ROWS} rows, and {name_of(table)} has {used.sum()} "
            f"to use.{why}"
        )
    return used


def _take(values: Floats, rows: Mask) -> Floats:
    """Some rows, still with each column in one piece."""
    return np.compress(rows, values.T, axis=1).T


def _variables(
    table: pd.DataFrame,
    values: Floats,
    names: pd.Index,
    settings: AssociationSettings,
    record: Record,
) -> Variables:
    """Put the covariates' columns, dummies among them, in order after the features."""
    features = slice(1, 1 + int(names.isin(settings.features).sum()))
    parts, all_names = [values[:, : features.stop]], list(names[: features.stop])
    covariates = {}
    for covariate in settings.covariates:
        start = len(all_names)
        for name in settings.covariate_columns(covariate):
            if name in settings.categorical:
                part, part_names = _dummies(table, name)
                if len(part_names) > 1:
                    record.notes.append(f"{name} was taken as {len(part_names) + 1} categories.")
            else:
                part, part_names = values[:, [names.get_loc(name)]], (name,)
            parts.append(part)
            all_names += part_names
        covariates[covariate] = slice(start, len(all_names))
    if settings.categorical:
        values = np.concatenate([part.T for part in parts]).T
    values, means, sds = standardise(values, in_place=True)
    groups = None if settings.groups is None else group_codes(labels(table, settings.groups))
    return Variables(
        values, tuple(all_names), means, sds, features, covariates, table.index, groups
    )


def _dummies(table: pd.DataFrame, name: str) -> tuple[Floats, tuple[str, ...]]:
    column = labels(table, name)
    levels = levels_of(column)
    if len(levels) == len(table):
        raise DataError(f"Every row has its own level of {name!r}. Is it an ID? Leave it out.")
    remedy = "Merge levels, or leave the covariate out."
    check_limit(f"Rows times levels of {name!r}", len(table) * len(levels), MAX_CELLS, remedy)
    return dummy_code(column.to_frame(), name, levels)
