"""A study's results in plain sentences, with whatever puts them in doubt first."""

from collections.abc import Iterator

import numpy as np

from pyhoma.results import SIGNIFICANCE
from pyhoma.studies.associations.checks import Check
from pyhoma.studies.associations.fitted import FittedAssociations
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
    return [*_disagreements(study), *_copies(study), _headline(study), *_overruled(study)]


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
    if study.overruled:
        return
    if (check := study.whole_block) and check.agrees is False:
        yield (
            f"Caution: the final stage and the whole-block adjustment differ. {_gap(study, check)} "
            "Rely on the whole blocks (block_adjustment 'span')."
        )
    elif check and check.agrees is None and study.final.predictive:
        yield (
            "Caution: the blocks have too many variables to adjust for them whole, so confounding "
            "that their scores leave behind cannot be ruled out."
        )
    if (check := study.leftover) and check.agrees is False:
        yield (
            "Caution: the blocks' scores leave some of their association with the outcome. After "
            f"adjustment, {check.column} still has a correlation of {check.correlation:z.2f} with "
            f"{study.settings.outcome}."
        )


def _overruled(study: FittedAssociations) -> Iterator[str]:
    if check := study.overruled:
        yield (
            "Every stage is adjusted for all the variables of its blocks, because at the stage "
            f"{check.compared.name!r} the target scores and the whole-block adjustment differ. "
            f"{_gap(study, check)} block_adjustment 'target' gives the paper's method."
        )


def _gap(study: FittedAssociations, check: Check) -> str:
    scored, whole = (_predicted(stage) for stage in (check.compared, check.stage))
    return (
        f"The net correlation of {check.column} with {study.settings.outcome} is "
        f"{check.expected:z.2f} after the scores and {check.correlation:z.2f} after the whole "
        f"blocks, and the variance predicted is {scored} after the scores and {whole} after the "
        "whole blocks."
    )


def _predicted(stage: Stage) -> str:
    return f"{stage.outcome_variance_predicted:.1%}" if stage.predictive else "no more than chance"


def _copies(study: FittedAssociations) -> Iterator[str]:
    model = study.final.model
    copies = model.features.index[model.features["net_correlation"].abs() > _SAME]
    if len(copies) and model.df > _FEWEST_DF:
        yield (
            f"Caution: {listing(list(copies))} and {study.settings.outcome} are the same after "
            "adjustment, but for their units. Exclude a feature that is the outcome again."
        )


def _agreements(study: FittedAssociations) -> Iterator[str]:
    if study.overruled:
        return
    if (check := study.whole_block) and check.agrees:
        yield (
            "Adjusting for all the variables of the blocks agrees with the final stage: no net "
            f"correlation moves by more than {abs(check.correlation - check.expected):.2f}."
        )
    if (check := study.leftover) and check.agrees:
        yield "After adjustment, no variable of the blocks is clearly associated with the outcome."


def _headline(study: FittedAssociations) -> str:
    final, outcome = study.final, study.prepared.train.outcome.name_on_its_scale
    adjusted_for = [name for name in final.covariates if name not in _without_score(study)]
    adjusted = f"adjusted for {joined(adjusted_for)}" if adjusted_for else "with no adjustment"
    setting = f"In {study.prepared.train.size}, {adjusted}"
    if not final.outcome_variance_left:
        return f"{setting}, nothing is left of {outcome}: the covariates determine it."
    if not final.predictive:
        return f"{setting}, {_verdict(final, outcome)}"
    return (
        f"{setting}, the features predict {final.outcome_variance_predicted:.1%} of the variance "
        f"of {outcome} out of sample. In sample, as the method's paper reports it, they explain "
        f"{final.outcome_variance_explained:.1%}, with "
        f"{counted(final.model.n_components, 'component')}."
    )


def _verdict(stage: Stage, outcome: str) -> str:
    """What can be said of a stage that is not predictive, from the strongest evidence there is."""
    model, test = stage.model, stage.permutation
    why = "the model has zero components, so there is no pattern to read"
    if model.n_components:
        why = f"Q² is {model.q2:z.3f} out of sample"
        if test and model.predictive:
            why = f"the permutation test gives p = {test.p_value:.2g}"
        why += ", which chance can give, so the selectivity ratios are no finding"
    if test and test.p_value <= SIGNIFICANCE:
        return (
            f"the features are associated with {outcome} (permutation p = {test.p_value:.2g}), but "
            f"too weakly for a model to show it out of sample: {why}."
        )
    if found := _associated(stage):
        return (
            f"there is evidence of an association with {outcome} for {joined(found)} (family-wise "
            f"p ≤ {SIGNIFICANCE}), but not for a model of all the features: {why}."
        )
    return f"there is no evidence that the features predict {outcome}: {why}."


def _associated(stage: Stage) -> list[str]:
    if stage.permutation is None:
        return []
    return list(stage.model.features.index[stage.permutation.feature_p_familywise <= SIGNIFICANCE])


def _pattern(stage: Stage) -> Iterator[str]:
    if stage.predictive and len(stage.model.features) > 1:
        ratios = stage.model.features["selectivity_ratio"]
        largest = ratios.iloc[np.argsort(-ratios.abs().to_numpy(), kind="stable")[:_NAMED]]
        named = [f"{name} ({ratio:+.2f})" for name, ratio in largest.items()]
        yield f"The largest selectivity ratios are those of {joined(named)}."


def _permutations(study: FittedAssociations) -> Iterator[str]:
    if test := study.final.permutation:
        found = _associated(study.final)
        named = f": {joined(found)}" if found else ""
        yield (
            f"In {len(test.null):,} permutations that respect the covariates, the model has "
            f"p = {test.p_value:.2g}. Taken one by one, {len(found):,} of "
            f"{len(test.feature_p):,} features have a family-wise p ≤ {SIGNIFICANCE}{named}."
        )
    if study.settings.n_permutations and (
        untested := [name for name, stage in study.stages.items() if not stage.permutation]
    ):
        wide = study.whole_block is not None and study.whole_block.stage.model.df < 2
        remedy = " For a wide block, set block_adjustment to 'components'." if wide else ""
        yield (
            f"There is no permutation test of {listing(untested)}: the covariates leave "
            f"nothing to permute.{remedy}"
        )


def _changes(study: FittedAssociations) -> Iterator[str]:
    if study.bootstrap is None:
        return
    changes = study.bootstrap.changes.query("predictive").dropna()
    first = changes["before"] == next(iter(changes["before"]), None)
    changes = changes[first | (changes["after"] == study.final.name)]
    for change in changes.itertuples():
        earlier = study.stages[change.before].covariates
        start = f"After {joined(earlier)}" if earlier else "With no other adjustment"
        lower = f"{change.lower:z.0%}" if change.lower > -1 else "below -100%"
        interval = f"95% interval {lower} to {change.upper:z.0%}"
        if change.lower > 0:
            yield (
                f"{start}, {change.added} accounts for {change.share:.0%} of the association out "
                f"of sample ({interval})."
            )
        elif change.upper < 0:
            yield (
                f"{start}, adjusting for {change.added} strengthens the association (share "
                f"accounted for {change.share:.0%}, {interval})."
            )
        else:
            yield (
                f"{start}, there is no evidence that {change.added} accounts for part of the "
                f"association (share {change.share:z.0%}, {interval})."
            )
    if (changes["lower"] > 0).any():
        yield (
            "Such a share is the part of the association that goes with adjustment. It does not "
            "tell confounding from mediation."
        )


def _earlier_stages(study: FittedAssociations) -> Iterator[str]:
    alike: dict[str, list[str]] = {}
    for stage in study.stages.values():
        if stage is not study.final and not stage.predictive:
            verdict = _verdict(stage, study.prepared.train.outcome.name_on_its_scale)
            alike.setdefault(verdict, []).append(repr(stage.name))
    for verdict, names in alike.items():
        yield f"At the {'stages' if names[1:] else 'stage'} {joined(names)}, {verdict}"


def _counts(study: FittedAssociations) -> Iterator[str]:
    by_name = models(study)
    shown = [*study.stages, *map(block_name, () if study.overruled else study.blocks)]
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
            short = f", but the data hold {model.n_components}"
            short = short if model.n_components < model.asked else ""
            yield (
                f"The count of {name!r} is fixed at {model.asked}{short}; validation gives "
                f"{by_rule}."
            )


def _odds(name: str, model: NetModel) -> str:
    shares = model.components["count_share"]
    likeliest = sorted({model.n_components, *shares[shares > 0].nlargest(2).index})
    odds = (f"{counted(n, 'component')} for {shares[n]:.0%} of seeds" for n in likeliest)
    return f"{name!r}: {', '.join(odds)}"


def _without_score(study: FittedAssociations) -> list[str]:
    return [
        name for name, block in study.blocks.items() if not (block.n_components or study.overruled)
    ]


def _unused(study: FittedAssociations) -> Iterator[str]:
    empty = _without_score(study)
    for name in empty:
        yield (
            f"The block {name!r} has zero components, so it has no score and no stage adjusts for "
            "it. block_adjustment 'span' adjusts for its variables all the same."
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
