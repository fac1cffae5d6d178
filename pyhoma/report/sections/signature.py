"""The page of a metabolite signature study."""

from collections.abc import Iterator

import pandas as pd

from pyhoma.measures.assessment import NAMES
from pyhoma.prepare.prepared import INTERNAL, TRAINING
from pyhoma.report import plots
from pyhoma.report.canvas import figure_of, panels
from pyhoma.report.page import Chart, Part, Section, Table
from pyhoma.report.plots.performance import ADJUSTED_FOR
from pyhoma.report.sections import methods, participants, performance, record, signature_methods
from pyhoma.report.sections.cells import headed, interval
from pyhoma.studies.signature.findings import NOT_CHANGE
from pyhoma.studies.signature.result import SignatureStudy
from pyhoma.wording import counted

_AS_TRAINING = {"cohort": {INTERNAL: TRAINING}}
_HEADINGS = {
    "cohort": "Cohort",
    "other_model": "Other model",
    "metric": "Measure",
    "value": "Value",
    "other_value": "Other model's",
    "difference": "Difference",
    "interval": "95% interval",
    "p_value": "p",
    "method": "Method",
    "out_of_sample": "Out of sample",
}


def heading(study: SignatureStudy) -> list[str]:
    """The title, then facts for the line below it."""
    return [
        f"Metabolite signature of {study.settings.outcome}",
        counted(study.n_features, "feature"),
        f"{study.protocol} protocol",
    ]


def sections(study: SignatureStudy) -> list[Section]:
    """From the findings to the methods."""
    return [
        record.findings(study),
        Section("The signature", list(_signature(study))),
        Section("Performance", [*_performance(study), *_tests(study)]),
        Section("Follow-up", list(_change(study))),
        Section("The cohorts", list(_cohorts(study))),
        record.left_out(study),
        methods.section(study, signature_methods.sentences),
    ]


def _signature(study: SignatureStudy) -> Iterator[Part]:
    wording = study.procedure.wording
    spread = wording.interval_caption if study.n_refits else ""
    caption = f"The penalty shrinks every coefficient towards zero. {spread}"
    figure = figure_of(plots.plot_coefficients(study))
    yield Chart("coefficients", "Coefficients", "in sample", figure, caption)
    if study.model.signature:
        table = study.coefficients.query("selected")
        table = table.sort_values("coefficient", key=abs, ascending=False, kind="stable")
        headings = {"feature": "Variable", "role": "Role", "coefficient": "Coefficient per SD"}
        if study.n_refits:
            headings |= {"interval": "2.5% to 97.5%", "selection_frequency": "Chosen (%)"}
        table = headed(table.assign(interval=interval(table)), headings)
        caption = "The largest coefficient first."
        if not study.predictive:
            caption += " There is no evidence of prediction, so these features are no finding."
        yield Table("The model", table, caption, "coefficients", folded=True)
    if study.n_refits:
        figure, caption = (
            figure_of(plots.plot_selection_frequency(study)),
            f"Over {wording.refits_in_full}. A feature that none chose is not shown.",
        )
        yield Chart("selection", "How often each feature is chosen", "in sample", figure, caption)
    yield Chart(
        "cv_curve",
        "Tuning the penalty",
        "partly out of sample",
        figure_of(plots.plot_cv_curve(study)),
        "The loss in held-out folds, with its standard error. These folds chose the penalty, so "
        f"the lowest point flatters the model. {wording.tuning_caption}",
    )


def _performance(study: SignatureStudy) -> Iterator[Part]:
    wording = study.procedure.wording
    internal = (
        f"Of the {study.model_name(TRAINING)}. The cohort 'internal' is the training cohort, with "
        f"each participant scored by a fit to the others. {wording.internal_caption} "
    )
    if horizon := study.settings.horizon:
        internal += f"The AUC, Brier score and observed risk are at the horizon of {horizon:g}."
    yield Table("Performance", _measures(study.performance), internal, "performance")
    captions = wording.roc_caption, wording.predicted_caption
    yield from performance.charts(study, study.family.charts, "out of sample", *captions)


def _tests(study: SignatureStudy) -> Iterator[Part]:
    if study.comparisons is not None:
        caption = "In the same participants, out of sample. The interval is that of the difference."
        yield Table("Beside other models", _measures(study.comparisons), caption, "comparisons")
    if study.permutation is not None:
        figure = figure_of(plots.plot_permutation(study))
        caption = "The whole procedure on shuffled features, on the folds of the first repeat."
        yield Chart("permutation", "The model beside chance", "out of sample", figure, caption)


def _change(study: SignatureStudy) -> Iterator[Part]:
    if (change := study.change) is None:
        return
    held_out = change["out_of_sample"]
    yield Chart(
        "change",
        f"Does the baseline score predict {study.settings.outcome} at follow-up?",
        "out of sample"
        if held_out.all()
        else "partly out of sample"
        if held_out.any()
        else "in sample",
        panels(
            lambda row, ax: plots.plot_change(
                study, cohort=row.cohort, analysis=row.analysis, ax=ax
            ),
            list(change.itertuples()),
            1.75,
            1.75,
            columns=change["analysis"].nunique(),
        ),
        "ROC curves for a difference between the visits that is above the cohort's median. The "
        "score adds something only where it beats the baseline value, and that is not true "
        f"change. {NOT_CHANGE}",
    )
    headings = {
        "cohort": "Cohort",
        "analysis": "Adjusted for",
        "n": "n",
        "auc": "AUC with score",
        "interval": "95% interval",
        "baseline_auc": "AUC, baseline only",
        "p_value": "p",
    }
    table = change.assign(interval=interval(change)).replace({"analysis": ADJUSTED_FOR})
    caption = "p compares the two AUCs, so it is small too where the score does worse."
    yield Table(
        "Follow-up given the baseline",
        headed(table.replace(_AS_TRAINING), headings),
        caption,
        "change",
    )


def _cohorts(study: SignatureStudy) -> Iterator[Part]:
    yield from participants.characteristics(study)
    if study.settings.pca_by:
        yield participants.pca(study)
    headings = {
        "cohort": "Cohort",
        "n": "n",
        "n_positive": "Positive",
        "n_events": "Events",
        "cutoff": "Cut-off",
        "n_imputed": "Values imputed",
        "n_below_limit": "Values below a limit",
        "scaled_separately": "Scaled on its own",
    }
    table = headed(study.cohorts.dropna(axis=1, how="all").replace(_AS_TRAINING), headings)
    yield Table("Participants and values used", table, csv="cohorts")
    if study.scale is not None:
        headings = {
            "cohort": "Cohort",
            "feature": "Variable",
            "median_shift_sd": "Shift, in training SDs",
            "in_signature": "In the model",
        }
        table = headed(study.scale, headings)
        yield Table("Variables on a different scale", table, "Check their units.", "scale")


def _measures(table: pd.DataFrame) -> pd.DataFrame:
    table = table.assign(interval=interval(table), metric=table["metric"].replace(NAMES))
    return headed(table, _HEADINGS)
