"""The page of a saved model's evaluation."""

from collections.abc import Iterator

from pyhoma.measures.assessment import NAMES
from pyhoma.report import plots
from pyhoma.report.canvas import figure_of
from pyhoma.report.page import Chart, Part, Sample, Section, Table
from pyhoma.report.references import Citations
from pyhoma.report.sections import methods, participants, performance, record
from pyhoma.report.sections.cells import headed, interval
from pyhoma.studies.evaluation.result import EvaluationStudy
from pyhoma.wording import counted, joined


def heading(study: EvaluationStudy) -> list[str]:
    """The title, then facts for the line below it."""
    name, outcome = study.score_name, study.settings.outcome
    title = f"The {name} and {outcome}"
    if study.settings.same_outcome:
        title = f"{'Validation' if study.out_of_sample else 'In-sample fit'} of the {name}"
    return [title, counted(len(study.model.signature), "feature")]


def sections(study: EvaluationStudy) -> list[Section]:
    """From the findings to the methods, with the answer's own section first."""
    results = [
        Section("Association with the outcome", list(_association(study))),
        Section("Performance", list(_performance(study))),
    ]
    return [
        record.findings(study),
        *(reversed(results) if study.settings.same_outcome else results),
        Section("The model", list(_model(study))),
        Section("The participants", [*participants.characteristics(study), *_pca(study)]),
        record.left_out(study),
        methods.section(study, _methods),
    ]


def _sample(study: EvaluationStudy) -> Sample:
    return "out of sample" if study.out_of_sample else "in sample"


def _association(study: EvaluationStudy) -> Iterator[Part]:
    covariates = joined(study.settings.covariates, 99)
    caption = "With 95% intervals." + (f" Adjusted for {covariates}." if covariates else "")
    figure = figure_of(plots.plot_score_associations(study))
    yield Chart("associations", f"The {study.effect_name}", _sample(study), figure, caption)
    headings = {
        "stage": "Model",
        "term": "Score",
        "n": "Participants",
        "n_positive": "Cases",
        "value": (study.family.ratio or "difference").capitalize(),
        "interval": "95% interval",
        "p_value": "p",
    }
    table = headed(study.effects.assign(interval=interval(study.effects)), headings)
    yield Table("Associations", table, "A quartile's counts are its own.", "associations")


def _performance(study: EvaluationStudy) -> Iterator[Part]:
    table, caption = study.performance, "Of the score alone, with no covariate added."
    if horizon := study.settings.horizon:
        caption += f" The AUC and any risks are at the horizon of {horizon:g}."
    table = table.assign(interval=interval(table), metric=table["metric"].replace(NAMES))
    headings = {
        "metric": "Measure",
        "value": "Value",
        "interval": "95% interval",
        "method": "Method",
    }
    yield Table("Performance", headed(table, headings), caption, "performance")
    drawn = {*study.own_tables(), *(["predicted"] if study.settings.same_outcome else [])}
    names = [name for name in study.family.charts if name in drawn]
    yield from performance.charts(study, names, _sample(study))


def _model(study: EvaluationStudy) -> Iterator[Part]:
    headings = {"term": "Term", "logged": "Logged", "weight": "Weight per unit"}
    caption = "The linear predictor is the sum of each weight times its value, after any log."
    yield Table("The formula", headed(study.model.terms(), headings), caption, "terms", folded=True)
    if study.scale is not None:
        headings = {"feature": "Column", "median_shift_sd": "Shift, in training SDs"}
        table = headed(study.scale, headings)
        yield Table("Columns far from the training cohort", table, "Check their units.", "scale")


def _pca(study: EvaluationStudy) -> Iterator[Chart]:
    if study.settings.pca_by:
        yield participants.pca(study)


def _methods(study: EvaluationStudy, cite: Citations) -> Iterator[str]:
    model, settings, cohort = study.model, study.settings, study.prepared.train
    inputs = joined([counted(len(model.signature), "feature"), *model.design.covariates], 99)
    yield (
        f"We computed the {study.score_name} from {inputs} with the model's fixed weights, without "
        "refitting."
    )
    if settings.scale_separately:
        yield "The features were first standardised by this cohort's own means and SDs."
    if model.knows_its_columns:
        yield "Missing inputs were imputed by the model, from each participant's other inputs."
    adjusted = "without adjustment"
    if settings.covariates:
        adjusted = f"without and with adjustment for {joined(settings.covariates, 99)}"
    yield (
        f"Its association with {study.target} was estimated by {study.family.regression} "
        f"regression, per SD of the linear predictor and by its quartiles, {adjusted}."
    )
    if settings.time:
        entry = f", with delayed entry at {settings.entry}" if settings.entry else ""
        yield (
            f"The time scale was {settings.time}{entry}; ties were handled by Efron's method "
            f"{cite('survival')}, and competing events were censored. The time-dependent AUC at "
            f"{settings.horizon:g} was weighted by the inverse probability of censoring."
        )
    if settings.sample_weight:
        yield f"Every estimate was weighted by {settings.sample_weight}."
    if cohort.groups is not None or settings.sample_weight:
        over = f", over the groups in {cohort.grouped_by}" if cohort.grouped_by else ""
        yield f"Standard errors were robust{over}."
    measures = [NAMES[metric] for metric in study.performance["metric"]]
    yield f"We report these measures of the score alone: {joined(measures, 99)}."
