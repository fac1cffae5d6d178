"""A study's results in plain sentences, with whatever puts them in doubt first."""

from collections.abc import Iterator

import numpy as np

from pyhoma.studies.associations.fitted import FittedAssociations
from pyhoma.studies.associations.permutation import SIGNIFICANCE
from pyhoma.studies.associations.settings import block_name
from pyhoma.studies.associations.stage_model import NetModel
from pyhoma.studies.associations.stages import Stage
from pyhoma.studies.associations.tables import models
from pyhoma.wording import counted, joined, listing

SURE = 0.9  # the share of reruns that a component count must get to be called stable
_FEWEST_SPLITS = 10  # to resample
_SAME = 0.9999  # a correlation
_FEWEST_DF = 3  # with fewer, noise reaches that too
_NAMED = 3  # features


def answer(study: FittedAssociations) -> list[str]:
    """The final stage, after whatever puts it in doubt."""
    return [*_disagreements(study), *_copies(study), _headline(study)]


def further(study: FittedAssociations) -> list[str]:
    """The other findings, the most important first."""
    return [
        *_pattern(study.final),
        *_permutations(study),
        *_changes(study),
        *_earlier_stages(study),
        *_agreements(study),
        *_counts(study),
        *_unused(study),
    ]


def _disagreements(study: FittedAssociations) -> Iterator[str]:
    final, outcome = study.final, study.settings.outcome
    if (check := study.whole_block) and check.agrees is False:
        yield (
            "Caution: the final stage and the whole-block adjustment differ, so the blocks' scores "
            f"do not stand for their blocks. The net correlation of {check.column} with {outcome} "
            f"is {check.expected:z.2f} after the scores and {check.correlation:z.2f} after the "
            f"whole blocks, and the features explain {final.outcome_variance_explained:.1%} "
            f"against {check.stage.outcome_variance_explained:.1%}. Rely on the whole blocks "
            "(block_adjustment 'span')."
        )
    if (check := study.leftover) and check.agrees is False:
        yield (
            "Caution: the leftover check finds covariate signal in the final stage. "
            f"{check.column} still correlates {check.correlation:z.2f} with {outcome}."
        )


def _copies(study: FittedAssociations) -> Iterator[str]:
    model = study.final.model
    copies = model.features.index[model.features["net_correlation"].abs() > _SAME]
    if len(copies) and model.df > _FEWEST_DF:
        yield (
            f"Caution: {listing(list(copies))} and {study.settings.outcome} are the same after "
            "adjustment, but for their units. Exclude a feature that is the outcome again."
        )


def _agreements(study: FittedAssociations) -> Iterator[str]:
    if (check := study.whole_block) and check.agrees:
        yield (
            "Adjusting for the whole blocks agrees with the final stage: the features then explain "
            f"{check.stage.outcome_variance_explained:.1%}, and no net correlation moves by more "
            f"than {abs(check.correlation - check.expected):.2f}."
        )
    elif check and check.agrees is None:
        yield "The whole-block adjustment leaves too little to compare the final stage with."
    if (check := study.leftover) and check.agrees:
        yield "The leftover check finds no clear signal left in the blocks' columns."


def _headline(study: FittedAssociations) -> str:
    final, outcome = study.final, study.settings.outcome
    model, n_rows = final.model, len(study.variables.rows)
    adjusted_for = [name for name in final.covariates if name not in _without_score(study)]
    setting = f"In {n_rows:,} rows, " + (
        f"adjusted for {joined(adjusted_for)}" if adjusted_for else "with no adjustment"
    )
    if not final.outcome_variance_left:
        return f"{setting}, nothing is left of {outcome}: the covariates determine it."
    if not final.predictive:
        return f"{setting}, the features do not predict {outcome}: {_why_not(final)}."
    return (
        f"{setting}, the features explain {final.outcome_variance_explained:.1%} of the variance "
        f"of {outcome}, with {counted(model.n_components, 'component')}. That is {model.r2:.1%} "
        f"of what adjustment leaves, and {model.q2:.1%} out of sample (Q²)."
    )


def _why_not(stage: Stage) -> str:
    if not stage.model.n_components:
        return "the model has zero components, so there is no pattern to read"
    if stage.permutation and stage.model.predictive:
        reason = f"the permutation test gives p = {stage.permutation.p_value:.2g}"
    else:
        reason = f"out of sample, Q² = {stage.model.q2:z.3f} is within reach of chance"
    return f"{reason}, so its selectivity ratios are no finding, however large"


def _pattern(stage: Stage) -> Iterator[str]:
    if stage.predictive and len(stage.model.features) > 1:
        ratios = stage.model.features["selectivity_ratio"]
        largest = ratios.iloc[np.argsort(-ratios.abs().to_numpy(), kind="stable")[:_NAMED]]
        named = [f"{name} ({ratio:+.2f})" for name, ratio in largest.items()]
        yield f"The largest selectivity ratios are those of {joined(named)}."


def _permutations(study: FittedAssociations) -> Iterator[str]:
    if test := study.final.permutation:
        found = (test.feature_p_familywise <= SIGNIFICANCE).sum()
        yield (
            f"In {len(test.null):,} permutations that respect the covariates, the model has "
            f"p = {test.p_value:.2g}, and {found:,} of {len(test.feature_p):,} features a net "
            f"correlation with family-wise p ≤ {SIGNIFICANCE}."
        )
    if study.settings.n_permutations and (
        untested := [name for name, stage in study.stages.items() if not stage.permutation]
    ):
        wide = study.whole_block is not None and study.whole_block.stage.model.df < 2
        yield (
            f"There is no permutation test of {listing(untested)}: the covariates' columns leave "
            "nothing to permute."
        ) + " For a wide block, set block_adjustment to 'components'." * wide


def _changes(study: FittedAssociations) -> Iterator[str]:
    if study.bootstrap is None:
        return
    changes = study.bootstrap.changes.query("predictive")
    for change in changes[changes["before"] == next(iter(changes["before"]), None)].itertuples():
        earlier = study.stages[change.before].covariates
        yield (
            (f"After {joined(earlier)}" if earlier else "On its own")
            + f", {change.added} accounts for {change.share:z.0%} ({100 * change.lower:z.0f} to "
            f"{100 * change.upper:z.0f}) of the association."
        )


def _earlier_stages(study: FittedAssociations) -> Iterator[str]:
    for stage in study.stages.values():
        if stage is not study.final and not stage.predictive:
            yield f"At the stage {stage.name!r} the features predict nothing: {_why_not(stage)}."


def _counts(study: FittedAssociations) -> Iterator[str]:
    by_name = models(study)
    shown = [*study.stages, *map(block_name, study.blocks)]
    chosen = {name: m for name in shown if (m := by_name.get(name)) and m.asked is None}
    unsure = [_odds(name, model) for name, model in chosen.items() if model.count_share < SURE]
    if chosen and study.settings.n_splits < _FEWEST_SPLITS:
        yield f"With under {_FEWEST_SPLITS} splits, another seed may choose any component count."
    elif unsure:
        yield f"Another seed may choose another component count. Roughly: {'; '.join(unsure)}."
    elif chosen:
        yield f"The component counts are stable: {SURE:.0%} or more of seeds would choose each."
    if capped := [name for name, model in chosen.items() if model.fit.at_ceiling]:
        yield (
            f"The component count hit its ceiling of {study.settings.max_components} in "
            f"{listing(capped)}. Raise max_components to see whether more would predict better."
        )
    for name in shown:
        if (model := by_name.get(name)) and model.asked is not None:
            by_rule = counted(model.fit.validation.n_components, "component")
            short = f", but the data hold {model.n_components}" * (model.n_components < model.asked)
            yield f"{name!r} is fixed at {model.asked}{short}; validation gives {by_rule}."


def _odds(name: str, model: NetModel) -> str:
    shares = model.components["count_share"]
    likeliest = sorted({model.n_components, *shares[shares > 0].nlargest(2).index})
    return f"{name!r}: " + ", ".join(f"{count} in {shares[count]:.0%}" for count in likeliest)


def _without_score(study: FittedAssociations) -> list[str]:
    return [name for name, block in study.blocks.items() if not block.n_components]


def _unused(study: FittedAssociations) -> Iterator[str]:
    empty = _without_score(study)
    for name in empty:
        yield (
            f"The block {name!r} has zero components, so it has no score and no stage adjusts for "
            "it. block_adjustment 'span' adjusts for its columns all the same."
        )
    stages = study.stages.values()
    skipped = dict.fromkeys(name for stage in stages for name in stage.skipped if name not in empty)
    if skipped:
        yield f"Skipped, as constant or used up by earlier covariates: {listing(list(skipped))}."
    used_up = dict.fromkeys(
        name for stage in stages for name in stage.variance_left.loc[lambda left: left == 0].index
    )
    if used_up:
        yield f"The covariates leave nothing of these features: {listing(list(used_up))}."
