"""The page of a net association study."""

from collections.abc import Iterator

from pyhoma.report import plots
from pyhoma.report.canvas import figure_of, grid, panels
from pyhoma.report.page import Chart, Part, Section, Table
from pyhoma.report.plots import marks
from pyhoma.report.sections import association_methods, methods, participants, record
from pyhoma.report.sections.cells import headed, interval
from pyhoma.studies.associations import tables
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studies.associations.settings import block_name
from pyhoma.wording import counted

_FIGURES = {
    "outcome_variance_predicted": "Outcome predicted, out of sample (%)",
    "outcome_variance_explained": "Outcome explained, in sample (%)",
    "feature_variance_explained": "Features explained, in sample (%)",
    "predictive": "Better than chance",
    "p_value": "p",
    "n_components": "Components",
    "outcome_variance_left": "Outcome left (%)",
    "feature_variance_left": "Features left (%)",
}
_HEADED = "A stage's panel is headed by what it adjusts for."
_BAND = "Lines span 2.5% to 97.5% of the splits, and are not confidence intervals."


def heading(study: AssociationStudy) -> list[str]:
    """The title, then facts for the line below it."""
    return [
        f"Net associations with {study.settings.outcome}",
        counted(len(study.final.model.features), "feature"),
        counted(len(study.stages), "adjustment stage"),
    ]


def _classes(study: AssociationStudy) -> list[str]:
    return study.classes_of(study.final.model.features.index)


def sections(study: AssociationStudy) -> list[Section]:
    """From the findings to the methods."""
    summary = Table(
        "The stages",
        headed(tables.summary(study), {"stage": "Adjusted for", **_FIGURES}),
        "All are shares of the original variance. Out of sample is what the features predict in "
        "participants whom the model did not see; in sample is the figure of the method's paper, "
        "and is too high where features are many. Left is what adjustment leaves.",
        "summary",
    )
    return [
        record.findings(study, summary),
        Section("Net associations", [*_pattern(study), *_importance(study)]),
        Section("Covariates", [*_covariates(study), *_checks(study)]),
        Section("Validation", list(_validation(study))),
        Section("The data", [*participants.characteristics(study), *_exploration(study)]),
        record.left_out(study),
        methods.section(study, association_methods.sentences),
    ]


def _pattern(study: AssociationStudy) -> Iterator[Part]:
    outcome = study.prepared.train.outcome.name_on_its_scale
    yield Chart(
        "selectivity",
        "Selectivity ratios, stage by stage",
        "in sample",
        figure_of(plots.compare_stages(list(study.stages.values()), classes=_classes(study))[0]),
        f"{_HEADED} The percentages are of the variance of {outcome}. "
        "The ratio is the part of a feature's "
        f"variance that follows the pattern predicting {outcome}, over the rest. A bar to the "
        f"right goes with higher {outcome}. {_BAND}",
    )
    if study.prepared.train.outcome.classes and study.final.model.n_components:
        caption = (
            "The final stage, with a dot per participant. The target is the pattern that predicts "
            "the class, and the upright axis the largest variation that is left. The model was "
            "fitted to these classes, so they lie further apart than new participants would."
        )
        figure = figure_of(plots.plot_scores(study))
        yield Chart("scores", "Scores along and across the target", "in sample", figure, caption)
    if len(study.final.model.features) > marks.ALL_NAMED and study.final.predictive:
        caption = "The final stage. Neighbours in the table stand side by side."
        figure = figure_of(plots.plot_profile(study))
        yield Chart("profile", "Selectivity ratios of all features", "in sample", figure, caption)
    table = tables.features(study)
    table = table[table["stage"] == study.final.name]
    if study.bootstrap:
        table = table.assign(interval=interval(table, "bootstrap_lower", "bootstrap_upper"))
    headings = {
        "feature": "Feature",
        "selectivity_ratio": "Selectivity ratio",
        "interval": "95% interval",
        "selectivity_fraction": "Selectivity fraction",
        "vip": "VIP",
        "net_correlation": "Net correlation",
        "p_familywise": "Family-wise p",
    }
    caption = "In the table's order. The ratios, fractions and VIP of this model are no finding."
    if study.final.predictive:
        table = table.sort_values("selectivity_ratio", key=abs, ascending=False, kind="stable")
        caption = "The largest selectivity ratio first."
    title = "The features at the final stage"
    yield Table(title, headed(table, headings), caption, "features", not study.final.predictive)


def _importance(study: AssociationStudy) -> Iterator[Part]:
    yield Chart(
        "importance",
        "Selectivity fraction, VIP and predictive variance",
        "in sample",
        figure_of(plots.compare_measures(study)[0]),
        "The final stage. The selectivity fraction is the signed share of a feature's adjusted "
        "variance that follows the pattern. VIP is its importance in the PLS model, where 1 is "
        "average. The last panel parts its original variance into the predictive, the residual and "
        f"what the covariates removed. {_BAND}",
    )
    if len(study.stages) > 1:
        yield Chart(
            "vip",
            "Variable importance in projection (VIP), stage by stage",
            "in sample",
            figure_of(
                plots.compare_stages(
                    list(study.stages.values()), quantity="vip", classes=_classes(study)
                )[0]
            ),
            f"{_HEADED} VIP has no sign, and the dashed line at 1 is the average feature. {_BAND}",
        )


def _covariates(study: AssociationStudy) -> Iterator[Part]:
    if study.final.covariates:
        yield Chart(
            "variance",
            "Variance that the covariates remove",
            "in sample",
            figure_of(plots.plot_variance(study)),
            "The outcome is at the top, then the features, then any blocks' variables and scores. "
            "Each covariate is credited with what it removes after those before it.",
        )
    if study.bootstrap and len(changes := study.bootstrap.changes):
        headings = {
            "before": "Adjusted for",
            "added": "Adding",
            "explained_before": "Predicted before (%)",
            "explained_after": "Predicted after (%)",
            "share": "Accounts for (%)",
            "lower": "From (%)",
            "upper": "To (%)",
            "predictive": "Better than chance before",
        }
        caption = (
            "The share of the association that goes with adjustment, with its 95% interval. It "
            "does not tell confounding from mediation, and means nothing unless the earlier stage "
            "is better than chance. Before and after are squared correlations with held-out "
            "scores, and so lie above the Q² of the stages."
        )
        yield Table(
            "What the covariates account for", headed(changes, headings), caption, "changes"
        )
    if study.blocks:
        headings = {
            "block": "Block",
            "n_columns": "Variables",
            "n_components": "Components",
            "block_variance_explained": "Block explained (%)",
            "outcome_variance_explained": "Outcome explained (%)",
        }
        caption = "What each block's scores explain, before any adjustment."
        yield Table("The blocks", headed(tables.blocks(study), headings), caption, "blocks")


def _checks(study: AssociationStudy) -> Iterator[Part]:
    if not (study.leftover and study.whole_block):
        return
    yield Table(
        "Were the blocks' scores enough?",
        headed(tables.checks(study), {"check": "Model", **_FIGURES, "agrees": "Agrees"}),
        "The leftover check puts the blocks' adjusted variables among the features. The last row "
        "adjusts for every variable of the blocks.",
        "checks",
    )
    if study.whole_block.agrees is False:
        yield Chart(
            "whole_blocks",
            "Adjustment for the blocks' scores, and for the whole blocks",
            "in sample",
            figure_of(
                plots.compare_stages([study.whole_block.compared, study.whole_block.stage])[0]
            ),
            f"The two disagree, and the second is the one to rely on. {_BAND}",
        )
    if study.overruled:
        return
    yield Chart(
        "leftover",
        "What the blocks' scores leave of their association with the outcome",
        "in sample",
        figure_of(plots.plot_leftover(study)),
        "The blocks' own variables are below the dotted line. If the scores stand for them, "
        f"their bars are near zero. {_BAND}",
    )


def _validation(study: AssociationStudy) -> Iterator[Part]:
    loss = study.settings.loss.upper()
    names = [*study.stages, *(block_name(name) for name, b in study.blocks.items() if b.model)]
    yield Chart(
        "components",
        "Prediction error by number of components",
        "out of sample",
        panels(lambda name, ax: plots.plot_components(study, model=name, ax=ax), names, 1.8, 1.3),
        f"The line is the median {loss} in those whom each split held out, and the shapes are "
        f"its spread over the splits. The diamond is the number used. {_HEADED}",
    )
    yield Chart(
        "split_errors",
        "Whether the last component helps",
        "out of sample",
        figure_of(plots.plot_split_errors(study)),
        "The final stage's errors, split by split. The rule keeps a component if at most "
        f"{study.settings.threshold:.0%} of splits do no better than the median without it. That "
        "share is not a p-value.",
    )
    if tested := [name for name, stage in study.stages.items() if stage.permutation]:
        yield Chart(
            "permutation",
            "The models beside chance",
            "in sample",
            panels(
                lambda name, ax: plots.plot_permutation(study, stage=name, ax=ax), tested, 2.6, 1.2
            ),
            "Each permutation breaks the outcome's link to the features and keeps its link to the "
            "covariates. The statistic is the most extreme R² over the numbers of components. "
            + _HEADED,
        )


def _exploration(study: AssociationStudy) -> Iterator[Part]:
    explored, total = study.exploration, len(study.variables.rows)
    some = f" They show {explored.n_rows:,} participants, evenly spaced in the table."
    some = some if explored.n_rows < total else ""
    yield f"These figures are of the data after any log and imputation.{some}"
    yield participants.pca(study)
    yield Chart(
        "by_feature",
        "Correlations with the outcome, and loadings",
        "in sample",
        figure_of(plots.compare_features(study)[0]),
        "Each feature's Pearson correlation, before and after any adjustment of the final stage, "
        "and its loadings on the first principal components.",
    )
    figure = figure_of(plots.plot_correlations(study))
    caption = "The outcome and the features before adjustment, clustered by their correlations."
    yield Chart("correlations", "Correlations", "in sample", figure, caption)
    outcome = study.settings.outcome
    ranked = explored.normality.normality.sort_values("straightness", kind="stable")["column"]
    columns = [*ranked[ranked == outcome], *ranked[ranked != outcome][:2]]
    with grid(len(columns), 1.7, 1.7) as axes:
        for column, ax in zip(columns, axes, strict=True):
            plots.plot_normal_probability(study, column=column, ax=ax)
    yield Chart(
        "normal_probability",
        "Normal probability",
        "in sample",
        figure_of(axes[0]),
        "The outcome, and the features that are furthest from normal. An upward bend means a "
        "long right tail. tables/normality.csv has every variable.",
    )
