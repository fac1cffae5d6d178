"""Which column plays which part: the settings' names, ranges and patterns, made exact."""

import dataclasses
from collections.abc import Mapping
from typing import Any, TypeVar

import pandas as pd

from pyhoma.errors import DataError
from pyhoma.notes import Kind
from pyhoma.prepare.codes import check_codes
from pyhoma.prepare.design import find_columns
from pyhoma.prepare.draft import Draft
from pyhoma.prepare.homa import homa_ir, is_homa
from pyhoma.prepare.prepared import Rules
from pyhoma.prepare.quality import well_measured
from pyhoma.prepare.request import FROM_INDEX
from pyhoma.prepare.transform import categories
from pyhoma.reading.columns import Names, check_roles
from pyhoma.reading.grid import ROW_NAME
from pyhoma.reading.origin import name_of, origin_of
from pyhoma.settings import SOURCE, StudySettings, columns_in, roles_of
from pyhoma.wording import listing

S = TypeVar("S", bound=StudySettings)


def resolve(draft: Draft, given: S, rules: Rules) -> tuple[S, set[str]]:
    """The settings with exact names, and the columns that were asked for by their own names.

    A range or pattern of features passes over every column that has another part. The draft
    gains the outcome, if that is to be computed.
    """
    if given.glucose is not None or given.insulin is not None:
        add_homa(draft, given)
    names = Names.of(draft.table)
    exact = {
        setting: _exact(names, getattr(given, setting), setting)
        for setting, role in roles_of(given).items()
        if not role.optional and setting != "features"
    }
    settings, chosen = dataclasses.replace(given, **exact), names.expand(given.features, "features")
    covariates = columns_in(settings.covariates)
    hidden = draft.table.attrs.get(FROM_INDEX, ())
    chosen = {name: exactly for name, exactly in chosen.items() if exactly or name not in hidden}
    parts = _parts(draft, settings)
    features = _features(draft, chosen, names.expand(given.exclude, "exclude"), parts)
    features = well_measured(draft, features, given)
    _check_parts(names, given, settings, features, parts)
    asked = chosen | names.expand(columns_in(given.covariates), "covariates")
    asked |= {
        name: True for name, exactly in names.expand(rules.wanted, "features").items() if exactly
    }
    resolved = dataclasses.replace(
        settings,
        features=tuple(sorted(features) if rules.sorted_features else features),
        exclude=(),
        categorical=categories(draft.table, covariates, settings.categorical or ()),
        log=settings.log or (),
    )
    return resolved, set(filter(asked.get, asked))


def add_homa(draft: Draft, settings: StudySettings) -> None:
    """Give the draft's table the outcome, computed from glucose and insulin."""
    table, outcome = draft.table, settings.outcome
    glucose, insulin = settings.glucose, settings.insulin
    glucose_unit, insulin_unit = settings.glucose_unit, settings.insulin_unit
    if glucose is None or insulin is None or glucose_unit is None or insulin_unit is None:
        raise DataError(
            "To compute HOMA-IR, give all of glucose, insulin, glucose_unit (mmol/L or mg/dL) "
            "and insulin_unit (uU/mL or pmol/L)."
        )
    names = Names.of(table)
    glucose, insulin = names.resolve(glucose, "glucose"), names.resolve(insulin, "insulin")
    check_roles({"glucose": [glucose], "insulin": [insulin], "outcome": [outcome]})
    units: dict[str, Any] = {"glucose_unit": glucose_unit, "insulin_unit": insulin_unit}
    draft.note(Kind.HOMA_COMPUTED(outcome=outcome, glucose=glucose, insulin=insulin, **units))
    others = table
    if outcome in names.all:
        if not is_homa(outcome):
            raise DataError(
                f"outcome: {name_of(table)} already has a column {outcome!r}. Give the computed "
                "HOMA-IR a new name, or leave out glucose and insulin to use that column."
            )
        others = table.drop(columns=outcome)
        draft.note(Kind.HOMA_REPLACED(outcome=outcome))
    check_codes(table, [glucose, insulin])
    units |= {"insulin_factor": settings.insulin_factor, "confirm_units": settings.confirm_units}
    homa = homa_ir(table[glucose], table[insulin], **units)
    # concat, as adding a column to a wide table makes pandas warn of fragmentation.
    draft.table = pd.concat([others, homa.rename(outcome)], axis=1)
    draft.table.attrs = table.attrs


def _exact(names: Names, value: Any, setting: str) -> Any:
    if value is None or isinstance(value, str | bool):
        return names.resolve(value, setting) if isinstance(value, str) else value
    if not isinstance(value, Mapping):
        return tuple(names.expand(value, setting))
    blocks: dict[str, str | tuple[str, ...]] = {}
    for name, specs in value.items():
        chosen = tuple(names.expand(specs, f"covariate {name!r}"))
        names.positions(chosen)
        blocks[name] = chosen[0] if isinstance(specs, str) and len(chosen) == 1 else chosen
    return blocks


def _parts(draft: Draft, settings: StudySettings) -> dict[str, str]:
    """What each column is that a range or pattern of features passes over."""
    table = draft.table
    parts: dict[str, str] = {}
    if origin_of(table):
        parts |= {ROW_NAME: "the row names", draft.id_column or ROW_NAME: "the ID"}
    for setting, role in reversed(roles_of(settings).items()):  # so that the outcome prevails
        if role.part:
            named = find_columns(table, columns_in(getattr(settings, setting))).values()
            parts |= {n: role.part for n in named if parts.get(n) != SOURCE or setting == "outcome"}
    return parts


def _features(
    draft: Draft, chosen: Mapping[str, bool], unwanted: Mapping[str, bool], parts: Mapping[str, str]
) -> list[str]:
    features: list[str] = []
    passed_over: dict[str, list[str]] = {}
    for name, by_name in chosen.items():
        if name in unwanted:
            passed_over.setdefault("excluded", []).append(name)
        elif name in parts and not by_name:
            passed_over.setdefault(f"{parts[name]}, so not a feature", []).append(name)
        else:
            features.append(name)
    if not features:
        raise DataError(f"features: every chosen column is {' or '.join(passed_over)}.")
    for reason, some in passed_over.items():
        draft.leave_out(some, reason, "variable")
    return features


def _check_parts(
    names: Names, given: S, settings: S, features: list[str], parts: Mapping[str, str]
) -> None:
    modelled: dict[str, Any] = {"outcome": settings.outcome, "features": features}
    covariates = settings.covariates
    if isinstance(covariates, Mapping):
        check_roles(modelled | {f"covariate {name!r}": some for name, some in covariates.items()})
    for setting, role in roles_of(settings).items():
        if role.part not in ("", SOURCE) and setting != "outcome":
            check_roles(modelled | {setting: columns_in(getattr(settings, setting))})
    if strays := [
        name for name in settings.categorical or () if name not in columns_in(covariates)
    ]:
        raise DataError(f"categorical: {listing(strays)} must be among the covariates.")
    sources = {settings.glucose, settings.insulin, *(n for n in parts if parts[n] == SOURCE)}
    for name, by_name in names.expand(columns_in(given.covariates), "covariates").items():
        if name in sources and not by_name:
            raise DataError(
                f"covariates: a range or pattern takes in {name!r}, a source of the outcome. "
                "Narrow it, or name that column exactly."
            )
