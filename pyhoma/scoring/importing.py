"""A model that was fitted in R, or printed in a paper, as an ordinary saved model."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.families import FAMILIES, GAUSSIAN, FamilyName
from pyhoma.families.outcome import Outcome
from pyhoma.prepare.codes import check_codes
from pyhoma.prepare.design import Design
from pyhoma.prepare.detection import DetectionLimits
from pyhoma.prepare.steps import Transform, unvarying
from pyhoma.prepare.transform import standardise
from pyhoma.reading.cells import Measurements
from pyhoma.reading.columns import Names, suggest
from pyhoma.reading.origin import name_of
from pyhoma.scoring.coefficient_table import open_coefficients, read_coefficients
from pyhoma.scoring.formula import FEWEST_TO_SCALE, Factors, Formula
from pyhoma.scoring.model import SignatureModel, needed_columns
from pyhoma.scoring.model_file import Training
from pyhoma.scoring.r_models import Fitted, read_r_model
from pyhoma.scoring.ranges import Ranges
from pyhoma.settings import LogOffset, Texts, build, changed, documented, settings
from pyhoma.wording import listing

_R_SUFFIXES = (".rds", ".rda", ".rdata")
_OF_TABLES = ("name_column", "coefficient_column")


@settings
class ImportSettings:
    """What `import_model` takes. Settings that name columns use the names after `names`."""

    lambda_rule: Annotated[
        Annotated[float, Field(ge=0)] | Literal["min", "1se", "best"] | None,
        Field(description="An R model's penalty: min or 1se; best for caret; or a number."),
    ] = None
    sheet: Annotated[
        str | None, Field(description="A workbook's sheet, or an R file's object.")
    ] = None
    family: Annotated[
        FamilyName | None,
        Field(description="What a table's model predicts. Without it, the score is a plain sum."),
    ] = None
    outcome: Annotated[str, Field(description="The name of what the model predicts.")] = ""
    log: Annotated[
        Texts | None,
        Field(description="The columns that were logged for the fit: names, patterns, or '*'."),
    ] = None
    log_base: Annotated[Literal["e", "2", "10"], Field(description="The logs' base.")] = "e"
    log_offset: LogOffset = 0.0
    scaling: Annotated[
        Literal["none", "table", "reference"] | None,
        Field(
            description="Coefficients are per unit (none), or per SD, with the means and SDs in "
            "the table or those of the reference cohort."
        ),
    ] = None
    names: Annotated[
        dict[str, str],
        Field(default_factory=dict, description="The model's names, each with your data's name."),
    ]
    covariates: Annotated[
        Texts, Field(description="Columns, such as age, that are not features and not per SD.")
    ] = ()
    levels: Annotated[
        dict[str, Texts],
        Field(default_factory=dict, description="Each category's labels, the reference first."),
    ]
    name_column: Annotated[str | None, Field(description="A table's column of names.")] = None
    coefficient_column: Annotated[
        str | None, Field(description="A table's column of coefficients or ratios.")
    ] = None


@documented(ImportSettings)
def import_model(
    source: str | os.PathLike[str] | pd.DataFrame | pd.Series | Mapping[str, float],
    *,
    reference: pd.DataFrame | None = None,
    **keywords: Any,
) -> SignatureModel:
    """Read a glmnet, cv.glmnet or caret model from .rds or .RData, or a table of coefficients.

    It needs no R, and runs nothing in the file. `reference` is a cohort in the model's units,
    from which it learns to impute and to refuse implausible values; it cannot do either without
    means and SDs.
    """
    if "log_base" in keywords:
        keywords["log_base"] = str(keywords["log_base"])
    if isinstance(rule := keywords.get("lambda_rule"), str):
        keywords["lambda_rule"] = rule.removeprefix("lambda.")  # as R spells it
    given = build(ImportSettings, keywords)
    fitted = _renamed(_read(source, given), given.names)
    design, coefficients = _design(fitted, given)
    outcome = _outcome(fitted, given)
    return SignatureModel(
        protocol="imported",
        outcome=outcome,
        formula=_formula(fitted, design, coefficients, given, reference),
        threshold=0.5 if outcome.classes else None,  # as glmnet's predict
        source=fitted.source,
        training=Training(fitted.n) if fitted.n else None,
    )


def _read(source: Any, given: ImportSettings) -> Fitted:
    path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
    if path and path.suffix.lower() in _R_SUFFIXES:
        _refuse(given, _OF_TABLES, "a table of coefficients")
        if not path.is_file():
            raise DataError(f"There is no file {path}.")
        fitted = read_r_model(path, given.sheet, given.lambda_rule)
        if fitted.unscaled and given.scaling not in (None, "none"):
            raise DataError(f"scaling: {path.name} holds caret's own means and SDs. Leave it out.")
        return fitted
    _refuse(given, ("lambda_rule",), "a model in an .rds or .RData file")
    if path:
        table = open_coefficients(path, given.sheet)
    elif isinstance(source, Mapping | pd.Series):
        table = pd.DataFrame(source.items(), columns=["name", "coefficient"])
    else:
        table = source
    if not path:
        _refuse(given, ("sheet",), "a file")
    fitted = read_coefficients(table, given.name_column, given.coefficient_column)
    if given.log is None or given.scaling is None:
        raise DataError(
            "A table does not say how its columns were prepared, so state both, from the paper's "
            "methods: log (the columns that were logged: '*' for all, or an empty list) and "
            "scaling ('none' for coefficients per unit; 'table' or 'reference' for per SD)."
        )
    return fitted


def _refuse(given: ImportSettings, names: tuple[str, ...], what: str) -> None:
    if idle := sorted(changed(given).intersection(names)):
        raise DataError(f"{idle[0]} applies only to {what}. Leave it out.")


def _renamed(fitted: Fitted, names: Mapping[str, str]) -> Fitted:
    known = Names([*fitted.weights, *fitted.levels], "the model")
    new = {known.resolve(old, "names"): name for old, name in names.items()}
    for factor, levels in fitted.levels.items():
        new |= {factor + level: new.get(factor, factor) + level for level in levels}
    weights = {new.get(name, name): weight for name, weight in fitted.weights.items()}
    if len(weights) < len(fitted.weights):
        after = [new.get(name, name) for name in fitted.weights]
        twice = sorted({name for name in after if after.count(name) > 1})
        raise DataError(f"names: two of the model's columns would be {listing(twice)}.")
    return fitted._replace(
        weights=weights,
        moments={new.get(name, name): both for name, both in fitted.moments.items()},
        levels={new.get(name, name): levels for name, levels in fitted.levels.items()},
    )


def _design(fitted: Fitted, given: ImportSettings) -> tuple[Design, Floats]:
    """The columns that have a weight, and those weights."""
    weights, levels, dummies = dict(fitted.weights), {**fitted.levels, **given.levels}, {}
    for name, labels in levels.items():
        if len(set(labels)) < max(len(labels), 2):
            raise DataError(f"levels: give {name!r} two or more different labels.")
        # R writes sexmale, and pyhoma sex=male.
        spelt = [[f"{name}{sign}{label}" for sign in ("", "=")] for label in labels[1:]]
        if not any(one in weights for both in spelt for one in both):
            near = suggest(spelt[0][0], list(weights))
            raise DataError(f"levels: the model has no {spelt[0][0]!r}. {near}")
        dummies[name] = [sum(weights.pop(one, 0) for one in both) for both in spelt]
    known = Names(weights, "the model")
    covariates = known.expand([n for n in given.covariates if n not in levels], "covariates")
    # A pattern means the features: age is logged only if it is named.
    asked = known.expand(given.log or (), "log")
    logged = [name for name, exactly in asked.items() if exactly or name not in covariates]
    if not logged:
        _refuse(given, ("log_base", "log_offset"), "a model with logs")
    used = [name for name, weight in weights.items() if weight]
    levels = {name: labels for name, labels in levels.items() if any(dummies[name])}
    if not used and not levels and fitted.family is None:  # In R's, the penalty can do that.
        raise DataError("The table has no coefficient other than zero. Check coefficient_column.")
    design = Design(
        tuple(name for name in used if name not in covariates),
        tuple(name for name in used if name in covariates),
        levels,
        tuple(name for name in used if name in logged),
        given.log_offset,
    )
    ordered = [weights[name] for name in (*design.features, *design.numeric)]
    return design, np.array([*ordered, *(w for name in levels for w in dummies[name])], dtype=float)


def _outcome(fitted: Fitted, given: ImportSettings) -> Outcome:
    if fitted.family and given.family not in (None, fitted.family):
        raise DataError(f"family: the model is {fitted.family}, and not {given.family}.")
    if (name := fitted.family or given.family) is None:
        _refuse(given, ("outcome",), "a model whose family is given")
        return Outcome("", GAUSSIAN.name)
    family = FAMILIES[name]
    if fitted.intercept is None and family.has_intercept:
        raise DataError(
            f"The table has no intercept, which a {family.regression} model needs. Add a row named "
            "Intercept; or leave out family, for a score that ranks people and predicts no value."
        )
    classes = (fitted.classes or ("0", "1")) if family.has_threshold else None
    return Outcome(given.outcome, name, classes)


def _formula(
    fitted: Fitted,
    design: Design,
    coefficients: Floats,
    given: ImportSettings,
    reference: pd.DataFrame | None,
) -> Formula:
    per_log = np.where(design.is_logged, np.log(float(given.log_base.replace("e", str(np.e)))), 1)
    stated = [fitted.moments.get(name, (np.nan, np.nan)) for name in design.names]
    mean, sd = np.reshape(stated, (-1, 2)).T * per_log
    learnt = None if reference is None else _learnt(design, reference)
    per_sd = design.is_feature & (given.scaling in ("table", "reference"))
    if given.scaling == "reference":
        if learnt is None:
            raise DataError("scaling='reference' needs reference, a cohort to take the SDs from.")
        mean, sd = learnt[1:]
    elif (unknown := per_sd & np.isnan(sd)).any():
        raise DataError(
            f"scaling='table' needs columns named mean and SD, with values for "
            f"{listing(np.array(design.names)[unknown].tolist())}. Add them, list the column "
            "among the covariates, or use scaling='reference'."
        )
    elif given.scaling == "table":
        per_sd = ~np.isnan(sd)
    weights = coefficients / np.where(per_sd, sd, per_log)
    exact: dict[str, Any] = {
        "weights": weights,
        "coefficients": weights * np.nan_to_num(learnt[2] if learnt else sd, nan=1),
        "intercept": (fitted.intercept or 0.0) - float((weights * mean)[per_sd].sum()),
    }
    if learnt:
        formula = Formula.learn(design, learnt[0], 0, exact["coefficients"], learnt[1:])
        return dataclasses.replace(formula, **exact)
    nothing = np.full(len(weights), np.nan)
    return Formula(
        design=design,
        **exact,
        mean=mean,
        sd=sd,
        ranges=Ranges.of_moments(mean, sd, design.is_logged),
        limits=DetectionLimits(nothing, nothing),
        imputer=Factors(mean, sd, np.empty((len(weights), 0))),
        signature_mean=float((weights * mean)[design.is_feature].sum()),
    )


def _learnt(design: Design, reference: pd.DataFrame) -> tuple[Measurements, Floats, Floats]:
    """The reference cohort's values, and their exact means and SDs."""
    columns = needed_columns(reference, design, design.features)
    check_codes(reference, [columns[name] for name in (*design.features, *design.numeric)])
    x = design.read(reference, columns)
    flat = np.array(design.names)[unvarying(x)].tolist()
    if flat or len(reference) < FEWEST_TO_SCALE:
        why = f"{listing(flat)} must vary" if flat else f"it needs {FEWEST_TO_SCALE} participants"
        raise DataError(f"For {name_of(reference)} to be the reference, {why}.")
    _, mean, sd = standardise(Transform.learn(x, design).apply(x))
    return x, mean, sd
