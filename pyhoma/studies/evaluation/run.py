"""The evaluation of a saved model, from the user's table to its result."""

import dataclasses
import os
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.families import FAMILIES, Family
from pyhoma.families.outcome import Outcome
from pyhoma.limits import MAX_LEVELS
from pyhoma.measures.scores import Scores
from pyhoma.notes import Kind, Note
from pyhoma.prepare.cohorts import prepare
from pyhoma.prepare.design import find_columns
from pyhoma.prepare.prepared import Prepared, Rules
from pyhoma.prepare.request import Request, request
from pyhoma.prepare.steps import missing, take, transformed_whole
from pyhoma.prepare.transform import constant_columns
from pyhoma.reading.cells import Measurements
from pyhoma.reading.columns import Names
from pyhoma.reading.origin import name_of, take_rows
from pyhoma.scoring.cohorts import check_outcome_units, check_time_units, scored_part
from pyhoma.scoring.model import SignatureModel, load_model, needed_columns
from pyhoma.scoring.model_file import Training
from pyhoma.settings import documented
from pyhoma.studies.evaluation.associations import associations
from pyhoma.studies.evaluation.outcome import with_outcome
from pyhoma.studies.evaluation.result import COHORT, SIGNATURE, EvaluationStudy
from pyhoma.studies.evaluation.settings import EvaluationSettings
from pyhoma.wording import listing

_RANKING = ("auc", "c_index", "r")  # the measures that hold for any outcome
_CURVES_OF_RANKING = ("roc", "incidence")
_IN_SAMPLE = (Kind.TRAINING_COHORT, Kind.HOLDS_TRAINING)
_RULES = Rules(screens_again=True, most_levels=MAX_LEVELS)

Samples = Prepared[EvaluationSettings]


@documented(EvaluationSettings)
def evaluate_model(
    model: SignatureModel | str | os.PathLike[str], data: pd.DataFrame, **keywords: Any
) -> EvaluationStudy:
    """Score a cohort with a saved model, and relate the scores to an outcome. It needs no R.

    Against the outcome that the model was built for, it is a validation, with calibration. Against
    any outcome, it gives the score's association per SD and by quartile, adjusted for `covariates`.
    """
    if isinstance(model, str | os.PathLike):
        model = load_model(model)
    if not isinstance(model, SignatureModel):
        raise DataError(
            f"Give a model or its file first, and then the table; got {type(model).__name__}."
        )
    asked = request(EvaluationSettings, data, keywords)
    if not asked.data.index.is_unique:
        asked = dataclasses.replace(asked, data=asked.data.reset_index(drop=True))
    samples = _prepared(asked, model)
    settings, family = samples.settings, FAMILIES[samples.train.outcome.family]
    table = take_rows(asked.data, asked.data.index.isin(samples.train.rows))
    x = model.read(table)
    overlap = _overlap(model, x, asked.data, bool(settings.same_outcome))
    scorer = model.scaled_to(table) if settings.scale_separately else model
    x = scorer.formula.own_columns(x)
    scorer.check_units(x, name_of(table), "Convert them, or set scale_separately.")
    scorer.check_codes(table)
    refusals = scorer.formula.refusals(x)
    cohort, unscored = scored_part(samples.train, refusals, asked.data, "")
    samples = dataclasses.replace(samples, train=cohort)
    x = take(x, np.flatnonzero(pd.isna(refusals)))
    link = scorer.formula.link(x)
    if constant_columns(link[:, None])[0]:
        raise DataError("The model gives everybody the same score, so there is nothing to judge.")
    if model.too_certain(link).mean() > 0.5 and not settings.confirm_units:
        raise DataError(
            f"In {name_of(table)}, most probabilities are all but 0 or 1, as if a column is in "
            "other units. Check the units, and the import's log and scaling; or set confirm_units."
        )

    if settings.same_outcome and not settings.confirm_units:
        check_outcome_units(cohort, _expected_median(model, link, cohort.outcome), name_of(table))
        if baseline := model.baseline:
            rate = baseline.hazards[-1] / np.ptp(baseline.times) * np.exp(link)
            check_time_units(cohort, baseline.times[-1], rate, name_of(table))

    own_horizon = model.baseline.horizon if model.baseline and settings.same_outcome else None
    horizon = family.horizon(cohort.target, settings.horizon) if not own_horizon else None
    settings = dataclasses.replace(settings, horizon=horizon or settings.horizon or own_horizon)
    scores = _scores(model, link, samples, settings)
    notes = [*filter(None, [overlap]), *_notes(model, x)]
    return EvaluationStudy(
        settings=settings,
        provenance=samples.provenance(settings, notes=notes, left_out=unscored),
        prepared=samples,
        data=asked.data,
        model=model,
        scores={SIGNATURE: {COHORT: scores}},
        link=link,
        out_of_sample=not (overlap and overlap.kind in _IN_SAMPLE and settings.same_outcome),
        associations=associations(link, _covariates(samples), cohort, family),
        scale=shifted if len(shifted := model.shifted_columns(model.read(table))) else None,
        **_judged(scores, family, bool(settings.same_outcome)),
    )


def _prepared(asked: Request[EvaluationSettings], model: SignatureModel) -> Samples:
    """The shared preparation sees the model's features, to know repeats by, and changes none."""
    table, design = asked.data, model.design
    given = with_outcome(asked.settings, model.outcome, table)
    columns = needed_columns(table, design, model.signature)
    if given.features and set(given.features) != set(columns.values()):
        raise DataError("features: the model chooses them. Leave this setting out.")
    target = find_columns(table, list(filter(None, [given.outcome, given.time]))).values()
    used = [columns[name] for name in (*model.signature, *design.covariates)]
    if clash := [name for name in target if name in used]:
        raise DataError(f"The model takes {clash[0]!r} as an input, so it cannot be the outcome.")
    names = Names.of(table)
    other_parts = names.expand([*given.covariates, *filter(None, [given.entry])], "covariates")
    measured = [columns[name] for name in (*model.signature, *design.numeric)]
    if not (features := [name for name in measured if name not in other_parts]):
        raise DataError("The model has no measurement beyond the covariates, so nothing to judge.")
    computed = [given.outcome] if given.glucose else []
    for setting in ("log", "inverse_normal"):
        chosen = names.expand(
            [n for n in getattr(given, setting) or () if n not in computed], setting
        )
        if idle := [name for name in features if name in chosen]:
            raise DataError(f"{setting}: the model prepares {listing(idle)} itself; leave it out.")
    settings = dataclasses.replace(given, features=tuple(features))
    own_outcome = [*target, *computed] if given.same_outcome else []
    rules = dataclasses.replace(_RULES, unlogged=(*features, *own_outcome))
    samples = prepare(Request(table, {}, settings), FAMILIES[str(given.family)], rules)
    return dataclasses.replace(
        samples,
        settings=dataclasses.replace(samples.settings, features=tuple(columns.values())),
        left_out=tuple(o for o in samples.left_out if o.what == "rows" or o.names[0] not in used),
    )


def _expected_median(model: SignatureModel, link: Floats, outcome: Outcome) -> float:
    """Of the outcome in its own units; 0 if the model does not tell."""
    if outcome.classes:
        near_median = model.threshold and abs(model.threshold - 0.5) < 0.2
        return outcome.cutoff if outcome.cutoff and near_median else 0
    median = float(np.median(link))
    return median if outcome.log_offset is None else np.exp(median) - outcome.log_offset


def _covariates(samples: Samples) -> Floats:
    covariates = samples.without(samples.design.features)
    return transformed_whole(covariates.train.x, covariates.design)


def _scores(
    model: SignatureModel, link: Floats, samples: Samples, settings: EvaluationSettings
) -> Scores:
    cohort = samples.train
    scores = Scores(
        cohort.target, link[None], groups=cohort.groups, horizon=settings.horizon, by_proc=False
    )
    if not settings.same_outcome:
        return scores
    risk = None
    if model.baseline and settings.horizon:
        model.baseline.risk(link[:0], None, settings.horizon)  # refuses a horizon past follow-up
        risk = model.baseline.extended_risk(link, cohort.target.entry, settings.horizon)[None]
    predicted = model.family.response(link)[None]
    threshold = model.threshold or np.nan
    return dataclasses.replace(scores, predicted=predicted, threshold=threshold, risk=risk)


def _judged(scores: Scores, family: Family, same_outcome: bool) -> dict[str, Any]:
    """Performance and curves. For another outcome, only the order of the scores counts."""
    if not same_outcome:  # so that the other measures, which are dropped, get valid input
        standard = (scores.predicted - scores.predicted.mean()) / scores.predicted.std()
        scores = dataclasses.replace(scores, predicted=family.response(standard.clip(-30, 30)))
    figures = pd.DataFrame(family.performance(scores))
    kept = figures["metric"] != "hazard_ratio" if same_outcome else figures["metric"].isin(_RANKING)
    tables = {"performance": figures[kept].reset_index(drop=True)}
    for name, curve in family.curves.items():
        if same_outcome or name in _CURVES_OF_RANKING:
            tables[name] = curve(scores)
    return {name: t.assign(cohort=COHORT)[["cohort", *t]] for name, t in tables.items() if len(t)}


def _overlap(
    model: SignatureModel, x: Measurements, data: pd.DataFrame, same_outcome: bool
) -> Note | None:
    """What can be known of whether these participants, out of `data`, trained the model."""
    training, source, count = model.training, model.drawn_from, len(x.values)
    if _was_trained_on(model, x):
        return Kind.TRAINING_COHORT() if same_outcome else Kind.TRAINED_HERE()
    if training and source and source.n == len(data) and source.is_same(model.summary_of(data)):
        # They may be just those who were left out of training, but not if there are more.
        kind = Kind.HOLDS_TRAINING if count > source.n - training.n else Kind.SAME_TABLE
        return kind(count=training.n)
    if training and training.spread is None and training.n == count:
        return Kind.SIZE_OF_TRAINING(count=count)
    return None


def _was_trained_on(model: SignatureModel, x: Measurements) -> bool:
    """Only the whole training cohort can be known, as the model holds nothing of any one person."""
    formula = model.formula
    if model.training and model.training.spread:
        return model.training.is_same(Training.of(formula.link(x)))
    # Version 1 and caret keep exact means. Those of standardised columns are 0 in any cohort.
    gaps = np.abs(pd.DataFrame(formula.transformed(x)).mean().to_numpy() - formula.mean)
    telling = formula.design.is_feature & (np.abs(formula.mean) > 1e-6 * formula.sd)
    return bool(np.any(telling & (gaps < 1e-11 * formula.sd)))


def _notes(model: SignatureModel, x: Measurements) -> Iterator[Note]:
    if not model.knows_its_columns:
        yield Kind.UNITS_UNCHECKED()
    if model.original is not None:
        yield Kind.OLD_MODEL()
    if count := int(missing(x).sum()):
        yield Kind.IMPUTED(count=count)
    if x.below is not None and x.below.any():
        yield Kind.BELOW_LIMIT(count=int(x.below.sum()))
