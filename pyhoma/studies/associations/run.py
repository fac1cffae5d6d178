"""Net associations from a table: blocks, stages, checks, and inference on request."""

import dataclasses
from collections.abc import Iterable, Mapping

import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.progress import track
from pyhoma.settings import takes
from pyhoma.studies.associations.blocks import Block, fit_block
from pyhoma.studies.associations.bootstrap import bootstrap
from pyhoma.studies.associations.checks import leftover_check, whole_block_check
from pyhoma.studies.associations.keywords import Keywords, resolve
from pyhoma.studies.associations.permutation import draw_permutations, permutation_test
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studies.associations.settings import AssociationSettings, stage_name
from pyhoma.studies.associations.stage_model import Modeller
from pyhoma.studies.associations.stages import Stage, StageFitter, default_adjustments
from pyhoma.studies.associations.variables import Variables, prepare

FEWEST_GROUPS = 6  # Five have 16 pairs of opposite signs, so no p is as low as 0.05.


@takes(Keywords)
def net_associations(data: pd.DataFrame, keywords: Keywords) -> AssociationStudy:
    """How features are associated with an outcome, after adjusting both for covariates.

    Each stage projects its covariates out, validates a PLS model on Monte Carlo splits, and
    reduces it to one target component (Kvalheim, Rajalahti and Aadland 2022). With the same seed,
    the numbers are those of the R package mvpa.
    """
    data, settings = resolve(data, keywords)
    variables, settings, record = prepare(data, settings)
    _check_groups(variables, settings)
    adjustments = settings.adjustments or default_adjustments(settings)
    settings = dataclasses.replace(settings, adjustments=adjustments)
    counts = _fixed_counts(settings, adjustments)
    scored = [] if settings.block_adjustment == "span" else settings.blocks()
    checked = [name for name in adjustments[-1] if name in scored]

    with track("Models", len(settings.blocks()) + len(adjustments) + 2 * bool(checked)) as advance:
        modeller = Modeller.of(variables, settings)
        blocks = {}
        for name in settings.blocks():
            blocks[name] = fit_block(name, variables, modeller, settings)
            advance(1)
        scores = [pd.DataFrame(index=variables.rows), *(blocks[name].scores for name in scored)]
        fitter = StageFitter(variables, pd.concat(scores, axis=1), modeller)
        _check_names(pd.Index([*variables.names, *fitter.scores]))
        stages = []
        for covariates, count in zip(adjustments, counts, strict=True):
            stages.append(fitter.fit(_terms(covariates, variables, blocks), count))
            advance(1)
        leftover = whole_block = None
        if checked:
            terms, whole = (_terms(adjustments[-1], variables, some) for some in (blocks, {}))
            leftover = leftover_check(stages[-1], fitter, terms, checked, counts[-1])
            whole_block = whole_block_check(stages[-1], fitter, whole, counts[-1])
            advance(2)

    if settings.n_permutations:
        stages = _tested(stages, variables, blocks, settings)
    return AssociationStudy(
        {stage.name: stage for stage in stages},
        blocks,
        leftover,
        whole_block,
        bootstrap(variables, blocks, stages, settings) if settings.n_bootstrap else None,
        variables,
        settings,
        dataclasses.replace(record.provenance([data], settings), seed=settings.seed),
        data,
    )


def _check_groups(variables: Variables, settings: AssociationSettings) -> None:
    if variables.groups is None or not (settings.n_permutations or settings.n_bootstrap):
        return
    if (n_groups := variables.groups.max() + 1) < FEWEST_GROUPS:
        raise DataError(
            f"Permutations and the bootstrap need at least {FEWEST_GROUPS} groups, and "
            f"{settings.groups!r} has {n_groups}. Adjust for it as a categorical covariate "
            "instead, and leave out groups."
        )


def _check_names(names: pd.Index) -> None:
    if names.has_duplicates:
        raise DataError(
            f"{names[names.duplicated()][0]!r} would name both a column and a block's score or a "
            "category's level. Rename the column."
        )


def _fixed_counts(
    settings: AssociationSettings, adjustments: tuple[tuple[str, ...], ...]
) -> list[int | None]:
    """Each stage's fixed count, if any, after checking those of the blocks."""
    if stray := [name for name in settings.block_components if name not in settings.blocks()]:
        raise DataError(f"block_components: {stray[0]!r} is not a block among the covariates.")
    if settings.block_components and settings.block_adjustment == "span":
        raise DataError("block_components has no use with block_adjustment 'span'. Leave one out.")
    counts = list(settings.n_components or [None])
    if len(counts) not in (1, len(adjustments)):
        raise DataError(
            f"n_components has {len(counts)} counts. Give one, or one for each stage: "
            f"{'; '.join(map(stage_name, adjustments))}."
        )
    return list(counts * (len(adjustments) // len(counts)))


def _terms(
    covariates: Iterable[str], variables: Variables, blocks: Mapping[str, Block]
) -> dict[str, Floats]:
    """What is projected out for each covariate: its scores if among `blocks`, else its columns."""
    return {
        name: blocks[name].scores.to_numpy(float)
        if name in blocks
        else variables.values[:, variables.covariates[name]]
        for name in covariates
    }


def _tested(
    stages: list[Stage],
    variables: Variables,
    blocks: Mapping[str, Block],
    settings: AssociationSettings,
) -> list[Stage]:
    """The stages with their permutation tests, all from the same draws."""
    draws = draw_permutations(variables, settings)
    # A target score was fitted on this very outcome, so the test takes the whole block instead.
    unfitted = {name: block for name, block in blocks.items() if block.model is None}
    tested = []
    for stage in stages:
        terms = _terms(stage.covariates, variables, unfitted).values()
        test = permutation_test(variables, terms, draws, settings, stage.name)
        tested.append(dataclasses.replace(stage, permutation=test))
    return tested
