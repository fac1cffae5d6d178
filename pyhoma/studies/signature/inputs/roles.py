"""Which columns of the training table play which part in a signature study."""

import dataclasses
from typing import Any

import pandas as pd

from pyhoma.errors import DataError
from pyhoma.limits import MAX_LEVELS, check_limit
from pyhoma.prepare.codes import check_codes
from pyhoma.prepare.cohort import Cohort, open_cohort
from pyhoma.prepare.people import repeated_person
from pyhoma.prepare.sources import sources_in
from pyhoma.prepare.transform import categories, levels_of
from pyhoma.provenance import Omission
from pyhoma.reading.columns import Names, check_roles
from pyhoma.reading.origin import locate
from pyhoma.scoring.design import Design, find_columns
from pyhoma.studies.signature.settings import SignatureSettings
from pyhoma.wording import listing

TRAINING = "training"
INTERNAL = "internal"  # the training cohort, as scored by models that did not see the row
_FOLLOW_UP = ("followup", "followup_glucose", "followup_insulin", "followup_weight")


def whole_cohort(name: str) -> str:
    """A cohort's name where its people are meant, and not their held-out scores."""
    return TRAINING if name == INTERNAL else name


def open_training(table: pd.DataFrame, settings: SignatureSettings) -> Cohort[SignatureSettings]:
    """The training cohort. A range or pattern of features passes over columns with other parts."""
    names = Names.of(table)
    exact: dict[str, Any] = {
        role: tuple(names.expand(getattr(settings, role), role))
        for role in ("covariates", "categorical", "without", "folds", "describe")
    }
    person = [names.resolve(settings.person, "person")] if settings.person else []
    by_name = names.expand(settings.features, "features")
    if not person and settings.groups is None:
        taken = [settings.outcome, *exact["covariates"], *filter(by_name.get, by_name)]
        person = list(filter(None, [repeated_person(table, taken)]))
    spared = [n for n in (*exact["covariates"], *exact["folds"], *person) if not by_name.get(n)]
    sources = _sources(table, settings)
    exact |= {"person": next(iter(person), None), "exclude": (*settings.exclude, *spared)}
    # To name a column in `without` is to ask for it as a feature.
    asked = names.expand(settings.without, "without")
    unwanted = [name for name in sources if not asked.get(name)]
    cohort = open_cohort(
        table, dataclasses.replace(settings, **exact), name=TRAINING, sources=unwanted
    )
    resolved = cohort.settings
    _check_parts(resolved, person)
    _check_covariates(names, settings, [*sources, resolved.glucose, resolved.insulin])
    if settings.protocol == "nested":
        # Where glmnet's descent stops depends a little on the order, so the table's must not count.
        resolved = dataclasses.replace(resolved, features=tuple(sorted(resolved.features)))
    left_out = _passing_over(cohort.left_out, spared)
    return dataclasses.replace(cohort, settings=resolved, left_out=left_out)


def design_of(cohort: Cohort[SignatureSettings]) -> Design:
    """The features and covariates. Text is categorical, as are the columns declared so."""
    table, settings = cohort.table, cohort.settings
    levels = {
        name: levels_of(table[name])
        for name in categories(table, settings.covariates, settings.categorical)
    }
    for name in settings.covariates:
        if table[name].nunique() < 2:
            raise DataError(f"{locate(table, name)}: the covariate does not vary. Leave it out.")
    for name, some in levels.items():
        check_limit(f"Levels of {name!r}", len(some), MAX_LEVELS, "Is it an ID? Leave it out.")
    numeric = tuple(name for name in settings.covariates if name not in levels)
    check_codes(table, numeric)
    measured = {*settings.features, *numeric}
    logged = tuple(name for name in settings.log if name in measured)
    design = Design(settings.features, numeric, levels, logged, settings.log_offset)
    check_roles({"features": design.features, "covariates": design.names[len(design.features) :]})
    return design


def _sources(table: pd.DataFrame, settings: SignatureSettings) -> list[str]:
    """The follow-up columns, which the table may lack, and those that give a HOMA-IR away."""
    later = [name for role in _FOLLOW_UP if (name := getattr(settings, role))]
    return [*find_columns(table, later).values(), *sources_in(table, settings)]


def _check_parts(settings: SignatureSettings, person: list[str]) -> None:
    parts = {role: getattr(settings, role) for role in ("outcome", "features", "covariates")}
    check_roles(parts | {"person": person})
    check_roles(parts | {"folds": settings.folds})
    for role, whole in (("categorical", "covariates"), ("without", "features")):
        if strays := sorted(set(getattr(settings, role)) - set(parts[whole])):
            raise DataError(f"{role}: {listing(strays)} must be among the {whole}.")


def _check_covariates(names: Names, settings: SignatureSettings, sources: list[str | None]) -> None:
    for name, by_name in names.expand(settings.covariates, "covariates").items():
        if name in sources and not by_name:
            raise DataError(
                f"covariates: a range or pattern takes in {name!r}, a source of the outcome. "
                "Narrow it, or name that column exactly."
            )


def _passing_over(left_out: tuple[Omission, ...], used: list[str]) -> tuple[Omission, ...]:
    """A column that has another part is no feature, but neither is it left out."""
    trimmed = (
        dataclasses.replace(o, names=tuple(name for name in o.names if name not in used))
        if o.what == "columns"
        else o
        for o in left_out
    )
    return tuple(omission for omission in trimmed if omission.names)
