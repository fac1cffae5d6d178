"""How a net association study was done, from its own settings."""

from collections.abc import Iterator

from pyhoma.notes import Kind
from pyhoma.report.references import Citations
from pyhoma.report.sections.methods import stages
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studies.associations.shares import HALVINGS
from pyhoma.wording import counted, joined

_LOSSES = {"rmsep": "root mean squared error of prediction", "mae": "mean absolute error"}


def sentences(study: AssociationStudy, cite: Citations) -> Iterator[str]:
    """In the order of the analysis."""
    yield (
        f"Net associations of {counted(len(study.final.model.features), 'feature')} with "
        f"{study.prepared.train.outcome.name_on_its_scale} were estimated by covariate projection "
        f"and target projection {cite('net associations')}, with the conventions of the R package "
        f"mvpa {cite('mvpa')}."
    )
    if classes := study.prepared.train.outcome.classes:
        yield f"The outcome was coded 1 for {classes[1]} and 0 for {classes[0]}."
    for note in study.provenance.noted:
        if note.kind is Kind.GAPS_FILLED:
            yield (
                f"Missing values ({note.facts['count']:,}) were imputed once, by their conditional "
                f"means under probabilistic principal component analysis {cite('PPCA')}, without "
                "the outcome."
            )
    yield from _adjustment(study)
    yield from _model(study, cite)
    yield from _inference(study)


def _adjustment(study: AssociationStudy) -> Iterator[str]:
    settings = study.settings
    yield "All variables were centred and scaled to unit variance once, before any adjustment."
    if any(stage.covariates for stage in study.stages.values()):
        yield "The outcome and the features were adjusted for the covariates by least squares."
        yield from stages([stage.covariates for stage in study.stages.values()], "stage")
    for name, block in study.blocks.items():
        if study.overruled or settings.block_adjustment == "span":
            how = "entered whole"
        elif not block.n_components:
            how = "did not predict the outcome, and was not adjusted for"
        elif block.model:
            how = f"entered as the target score of a {block.n_components}-component model"
        else:
            how = f"entered as {counted(block.n_components, 'principal component')}"
        yield f"The {name} block ({joined(block.columns, 8)}) {how}."
    if study.overruled:
        yield (
            "The blocks entered whole because adjustment for their target scores alone gave a "
            "materially different result."
        )
    elif study.leftover:
        yield (
            "As sensitivity analyses, the final stage was repeated with the blocks' adjusted "
            "variables among the features, and with adjustment for every variable of the blocks."
        )


def _model(study: AssociationStudy, cite: Citations) -> Iterator[str]:
    settings = study.settings
    units = "participants" if study.variables.groups is None else "groups, which were kept whole"
    scaled = ", with the features scaled again in each" if settings.scale else ""
    yield (
        f"At each stage, partial least squares (PLS) regression {cite('PLS')} with up to "
        f"{counted(settings.max_components, 'component')} was validated by Monte Carlo "
        f"cross-validation, on {counted(settings.n_splits, 'random split')}{scaled}; each was "
        f"fitted on {100 * settings.calibration_fraction:.4g}% of the {units}."
    )
    counts = joined([str(stage.model.n_components) for stage in study.stages.values()], 99)
    if settings.n_components:
        yield f"The number of components was fixed at {counts}."
    else:
        yield (
            f"From the number of components with the lowest median {_LOSSES[settings.loss]}, "
            f"components were dropped until at most {100 * settings.threshold:.4g}% of splits did "
            f"no better than the median with one fewer, which left {counts}"
            f"{', respectively' if len(study.stages) > 1 else ''}."
        )
    yield (
        "The variance predicted out of sample is the cross-validated R² (Q²) times the share of "
        "the outcome's variance that adjustment left. Each model was reduced to one component by "
        "target projection. A feature's selectivity ratio is its variance along that component "
        "over its remaining variance, with the sign of its loading; bands are the 2.5% and 97.5% "
        "quantiles over the splits."
    )


def _inference(study: AssociationStudy) -> Iterator[str]:
    settings, grouped = study.settings, study.variables.groups is not None
    if any(stage.permutation for stage in study.stages.values()):
        draws = "sign changes, by group," if grouped else "permutations"
        yield (
            f"P-values come from {settings.n_permutations:,} {draws} of the adjusted outcome "
            "(the Freedman–Lane scheme), with Westfall–Young step-down control of the family-wise "
            "error rate over the features."
        )
        if not study.overruled and any(block.model for block in study.blocks.values()):
            yield "In this test, the blocks entered whole."
    if study.bootstrap:
        yield (
            f"Symmetric 95% confidence intervals come from {settings.n_bootstrap:,} bootstrap "
            f"samples of the {'groups' if grouped else 'participants'}, each refitted at the "
            "study's numbers of components."
        )
        if len(study.bootstrap.changes):
            yield (
                "The share of an association that covariates account for is the relative fall in "
                "the squared semi-partial correlation of the outcome with a held-out PLS score, "
                f"from {HALVINGS} repeats of two-fold cross-validation."
            )
    if grouped and (settings.n_permutations or study.bootstrap):
        yield "This inference was corrected for the limited number of groups."
