"""Which columns of the training table play which part in a signature study."""

import dataclasses

import pandas as pd

from pyhoma.data.codes import check_codes
from pyhoma.data.cohort import Cohort, open_cohort
from pyhoma.data.columns import Names, check_roles, listing
from pyhoma.data.origin import locate
from pyhoma.data.transform import is_categorical, levels_of
from pyhoma.errors import DataError
from pyhoma.limits import MAX_LEVELS, check_limit
from pyhoma.signature.design import Design, find_columns
from pyhoma.signature.settings import SignatureSettings

TRAINING = "training"
INTERNAL = "internal"  # the training cohort, as scored by models that did not see the row
_FOLLOW_UP = ("followup", "followup_glucose", "followup_insulin", "followup_weight")


def open_training(table: pd.DataFrame, settings: SignatureSettings) -> Cohort[SignatureSettings]:
    """The training cohort. A range or pattern of features passes over columns with other parts."""
    names = Names.of(table)
    chosen = {
        role: tuple(names.expand(getattr(settings, role), role))
        for role in ("covariates", "categorical", "without", "folds", "describe")
    }
    person = settings.person and names.resolve(settings.person, "person")
    # Only the external cohorts may have a second visit.
    later = find_columns(table, [n for role in _FOLLOW_UP if (n := getattr(settings, role))])
    others = {"covariates": chosen["covariates"], "folds": chosen["folds"]}
    by_name = names.expand(settings.features, "features")
    spared = [
        n for n in (*chosen["covariates"], *chosen["folds"], person) if n and not by_name.get(n)
    ]
    settings = dataclasses.replace(
        settings,
        **chosen,
        person=person,
        exclude=(*settings.exclude, *spared),  # type: ignore[arg-type]
    )
    cohort = open_cohort(table, settings, name=TRAINING, sources=later.values())
    features = cohort.settings.features
    check_roles({"outcome": [cohort.settings.outcome], "features": features, **others})
    check_roles({"features": features, "person": [person] if person else []})
    _check_within(chosen["categorical"], "categorical", chosen["covariates"], "covariates")
    _check_within(chosen["without"], "without", features, "features")
    return cohort


def design_of(cohort: Cohort[SignatureSettings]) -> Design:
    """The features and covariates. Text is categorical, as are the columns declared so."""
    table, settings = cohort.table, cohort.settings
    levels = {
        name: levels_of(table[name])
        for name in settings.covariates
        if name in settings.categorical or is_categorical(table[name])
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


def _check_within(some: tuple[str, ...], role: str, whole: tuple[str, ...], kind: str) -> None:
    if strays := sorted(set(some) - set(whole)):
        raise DataError(f"{role}: {listing(strays)} must be among the {kind}.")
