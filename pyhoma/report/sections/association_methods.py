"""How a net association study was done, from its own settings."""

from collections.abc import Iterator

from pyhoma.report.references import Citations
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.wording import counted, joined


def sentences(study: AssociationStudy, cite: Citations) -> Iterator[str]:
    """In the order of the analysis."""
    yield from _adjustment(study, cite)
    yield from _model(study)
    yield from _inference(study)


def _adjustment(study: AssociationStudy, cite: Citations) -> Iterator[str]:
    settings = study.settings
    yield (
        f"Net associations of {counted(len(study.final.model.features), 'feature')} with "
        f"{settings.outcome} were estimated in {counted(len(study.variables.rows), 'row')}, "
        f"by covariate and target projection {cite('net associations')}, following the "
        f"conventions of the R package mvpa {cite('mvpa')}."
    )
    if settings.impute:
        yield (
            "Missing features and numeric covariates were imputed by their conditional means, "
            "without the outcome."
        )
    yield "Every column was centred and scaled to unit variance once, before any adjustment."
    if any(stage.covariates for stage in study.stages.values()):
        yield (
            "Covariates were projected out of the outcome and the features, one after another, in "
            f"{counted(len(study.stages), 'stage')}: {'; '.join(study.stages)}."
        )
    for name, block in study.blocks.items():
        how = {
            "target": f"the target score of a {block.n_components}-component PLS model of "
            f"{settings.outcome}",
            "components": counted(block.n_components, "principal component"),
            "span": "all its columns",
        }[settings.block_adjustment]
        verb = f"was adjusted for by {how}"
        if not block.n_components:
            verb = "had no component, and was not adjusted for"
        yield f"The {name} block ({counted(len(block.columns), 'column')}) {verb}."


def _model(study: AssociationStudy) -> Iterator[str]:
    settings = study.settings
    units = f"the groups of {settings.groups}, kept whole" if settings.groups else "the rows"
    scaled = ", with the features scaled again" * settings.scale
    yield (
        "At each stage, partial least squares (PLS) regression with up to "
        f"{counted(settings.max_components, 'component')} was validated on "
        f"{counted(settings.n_splits, 'Monte Carlo split')}, each fitted on "
        f"{100 * settings.calibration_fraction:.4g}% of {units}{scaled}."
    )
    counts = joined([str(stage.model.n_components) for stage in study.stages.values()], 99)
    if settings.n_components:
        yield f"The number of components was fixed at {counts}."
    else:
        yield (
            f"From the number of components with the lowest median {settings.loss.upper()}, "
            f"components were dropped until at most {100 * settings.threshold:.4g}% of splits did "
            f"no better than the median with one fewer, which gave {counts}."
        )
    yield (
        "Each model was reduced to one component by target projection. A feature's selectivity "
        "ratio is its variance along that component over its remaining variance, with the sign of "
        "its loading; bands are the 2.5% and 97.5% quantiles over the splits."
    )
    if study.leftover:
        yield (
            "As checks, the final stage was repeated with the blocks' adjusted columns among the "
            "features, and with adjustment for every column of the blocks."
        )


def _inference(study: AssociationStudy) -> Iterator[str]:
    settings = study.settings
    if any(stage.permutation for stage in study.stages.values()):
        draws = "sign changes, by group," if settings.groups else "permutations"
        whole = " Here a block was adjusted for by all its columns."
        yield (
            f"P-values come from {settings.n_permutations:,} {draws} of the adjusted outcome "
            "(the Freedman–Lane scheme), with step-down family-wise control over the features."
        ) + whole * any(block.model for block in study.blocks.values())
    if study.bootstrap:
        yield (
            f"Symmetric 95% intervals come from {settings.n_bootstrap:,} bootstrap samples of the "
            f"{'groups' if settings.groups else 'rows'}, each refitted in full at the study's "
            "numbers of components."
        )
    if settings.groups and (settings.n_permutations or study.bootstrap):
        yield "This inference was corrected for the limited number of groups."
