"""The page of a net association study."""

from collections.abc import Iterator

import numpy as np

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
    "outcome_variance_explained": "Outcome explained (%)",
    "q2": "Q² of what is left (%)",
    "predictive": "Predicts",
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


def sections(study: AssociationStudy) -> list[Section]:
    """From the findings to the methods."""
    summary = Table(
        "The stages",
        headed(tables.summary(study), {"stage": "Adjusted for", **_FIGURES}),
        "Variance explained by the features, and left by the adjustment, as shares of the "
        "original. Q² is out of sample, and on another scale: the share of what is left of the "
        "outcome that is predicted in rows that the model did not see.",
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
    outcome = study.settings.outcome
    yield Chart(
        "selectivity",
        "Selectivity ratios, stage by stage",
        "in sample",
        figure_of(plots.compare_stages(list(study.stages.values()))[0]),
        f"{_HEADED} The ratio is the part of a feature's "
        f"variance that follows the pattern predicting {outcome}, over the rest. A bar to the "
        f"right goes with higher {outcome}. {_BAND}",
    )
    if len(study.final.model.features) > marks.ALL_NAMED:
        caption = "The final stage. Neighbours in the table stand side by side."
        figure = figure_of(plots.plot_profile(study))
        yield Chart("profile", "Selectivity ratios of all features", "in sample", figure, caption)
    table = tables.features(study)
    table = table[table["stage"] == study.final.name]
    table = table.iloc[np.argsort(-table["selectivity_ratio"].abs().to_numpy(), kind="stable")]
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
    caption = "The largest selectivity ratio first."
    if not study.final.predictive:
        caption = "This model predicts nothing, so its ratios, fractions and VIP are no finding."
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


def _covariates(study: AssociationStudy) -> Iterator[Part]:
    if study.final.covariates:
        yield Chart(
            "variance",
            "Variance that the covariates remove",
            "in sample",
            figure_of(plots.plot_variance(study)),
            "The outcome is at the top, then the features, then any blocks' scores. Each covariate "
            "is credited with what it removes after those before it.",
        )
    if study.bootstrap and len(changes := study.bootstrap.changes):
        headings = {
            "before": "Adjusted for",
            "added": "Adding",
            "explained_before": "Explained before (%)",
            "explained_after": "Explained after (%)",
            "share": "Accounts for (%)",
            "lower": "From (%)",
            "upper": "To (%)",
            "predictive": "Predicts before",
        }
        caption = (
            "The share of the association that is lost, with its 95% bootstrap interval. Both "
            "models have the earlier one's number of components, so 'after' can differ from the "
            "table of the stages."
        )
        yield Table(
            "What the covariates account for", headed(changes, headings), caption, "changes"
        )
    if study.blocks:
        headings = {
            "block": "Block",
            "n_columns": "Columns",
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
        "The leftover check puts the blocks' adjusted columns among the features. The last row "
        "adjusts for every column of the blocks.",
        "checks",
    )
    if study.whole_block.agrees is False:
        yield Chart(
            "whole_blocks",
            "The final stage beside the whole-block adjustment",
            "in sample",
            figure_of(plots.compare_stages([study.final, study.whole_block.stage])[0]),
            f"The two disagree, and the second is the one to rely on. {_BAND}",
        )
    yield Chart(
        "leftover",
        "Covariate signal left after adjustment",
        "in sample",
        figure_of(plots.plot_leftover(study)),
        "The blocks' own columns are below the dotted line. If the scores took their signal out, "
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
        f"The line is the median {loss} in the rows that each split left out, and the shapes are "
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
    some = f" They show {explored.n_rows:,} evenly spaced rows." * (explored.n_rows < total)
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
        "The outcome, and the features that are furthest from normal. An upward bend suggests a "
        "log. tables/normality.csv has every column.",
    )
