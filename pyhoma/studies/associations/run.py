"""Net associations from a table: blocks, stages, checks, and inference on request."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.families import linear_family
from pyhoma.prepare.cohorts import prepare
from pyhoma.prepare.prepared import Prepared, Rules
from pyhoma.prepare.request import request
from pyhoma.progress import track
from pyhoma.settings import documented
from pyhoma.studies.adjustments import stage_name
from pyhoma.studies.associations.blocks import Block, fit_block
from pyhoma.studies.associations.bootstrap import bootstrap
from pyhoma.studies.associations.checks import leftover_check, whole_block_check
from pyhoma.studies.associations.permutation import draw_permutations, permutation_test
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studies.associations.settings import AssociationSettings
from pyhoma.studies.associations.stage_model import Modeller
from pyhoma.studies.associations.stages import Stage, StageFitter
from pyhoma.studies.associations.variables import Variables, variables_of

FEWEST_ROWS = 6  # three to calibrate on and three to validate on
FEWEST_GROUPS = 6  # Five have 16 pairs of opposite signs, so no p is as low as 0.05.


@documented(AssociationSettings)
def net_associations(data: pd.DataFrame, **keywords: Any) -> AssociationStudy:
    """How features are associated with an outcome, after adjusting both for covariates.

    Each stage projects its covariates out, validates a PLS model on Monte Carlo splits, and
    reduces it to one target component (Kvalheim, Rajalahti and Aadland 2022). With the same seed,
    the numbers are those of the R package mvpa. `groups` also takes a label per row.
    """
    asked = request(AssociationSettings, data, keywords)
    impute, share = asked.settings.impute, asked.settings.max_missing
    rules = Rules(
        feature_gaps=bool(impute),
        covariate_gaps=impute is True,
        max_missing=share,
        ranks_outcome=True,
    )
    prepared = prepare(asked, linear_family(asked.data, asked.settings), rules)
    _check_size(prepared)
    variables, notes = variables_of(prepared)
    prepared, settings = prepared.without_measurements(), prepared.settings
    adjustments = settings.stages()
    settings = dataclasses.replace(settings, adjustments=adjustments)
    counts = _fixed_counts(settings, adjustments)
    scored = [] if settings.block_adjustment == "span" else settings.blocks()

    with track("Models", len(settings.blocks()) + len(adjustments)) as advance:
        modeller = Modeller.of(variables, settings)
        blocks = {}
        for name in settings.blocks():
            blocks[name] = fit_block(name, variables, modeller, settings)
            advance(1)
        scores = [pd.DataFrame(index=variables.rows), *(blocks[name].scores for name in scored)]
        fitter = StageFitter(variables, pd.concat(scores, axis=1), modeller)
        _check_names(pd.Index([*variables.names, *fitter.scores]))
        reduced = {name: blocks[name] for name in scored}
        stages, checks = [], {}
        for covariates, count in zip(adjustments, counts, strict=True):
            stages.append(stage := fitter.fit(_terms(covariates, variables, reduced), count))
            wanted = settings.block_adjustment == "auto" or covariates == adjustments[-1]
            if wanted and reduced.keys() & covariates:
                whole = _terms(covariates, variables, {})
                checks[stage.name] = whole_block_check(stage, fitter, whole, count)
            advance(1)
        leftover = None
        if checked := [name for name in stage.covariates if name in reduced]:
            terms = _terms(stage.covariates, variables, reduced)
            leftover = leftover_check(stage, fitter, terms, checked, counts[-1])

    overruled = None
    if settings.block_adjustment == "auto":
        overruled = next((c for c in reversed(checks.values()) if c.agrees is False), None)
    if overruled:
        wholes = {name: dataclasses.replace(c.stage, name=name) for name, c in checks.items()}
        stages, reduced = [wholes.get(stage.name, stage) for stage in stages], {}
    if settings.n_permutations:
        stages = _tested(stages, variables, reduced, settings)
    intervals = None
    if settings.n_bootstrap:
        terms = _terms(settings.covariates, variables, reduced)
        intervals = bootstrap(variables, reduced, terms, stages, settings)
    return AssociationStudy(
        stages={stage.name: stage for stage in stages},
        blocks=blocks,
        leftover=leftover,
        whole_block=checks.get(stages[-1].name),
        overruled=overruled,
        bootstrap=intervals,
        variables=variables,
        settings=settings,
        provenance=prepared.provenance(settings, notes=notes),
        prepared=prepared,
        data=asked.data,
    )


def _check_size(prepared: Prepared[AssociationSettings]) -> None:
    settings, groups, n_rows = prepared.settings, prepared.train.groups, len(prepared.train.rows)
    if n_rows < FEWEST_ROWS:
        why = " ".join(o.sentence() for o in prepared.left_out if o.what == "rows")
        raise DataError(f"A study needs at least {FEWEST_ROWS} rows, and has {n_rows}. {why}")
    if groups is None or not (settings.n_permutations or settings.n_bootstrap):
        return
    if (n_groups := groups.max() + 1) < FEWEST_GROUPS:
        raise DataError(
            f"Permutations and the bootstrap need at least {FEWEST_GROUPS} groups, and "
            f"there are {n_groups}. Adjust for their column as a categorical covariate "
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
