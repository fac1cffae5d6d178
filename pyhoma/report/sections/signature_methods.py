"""How a signature study was done, from its own settings."""

from collections.abc import Iterator

from pyhoma.report.plots.performance import ADJUSTED_FOR
from pyhoma.report.references import Citations
from pyhoma.studies.signature.protocols.protocol import COVARIATES_ONLY
from pyhoma.studies.signature.result import SignatureStudy
from pyhoma.studies.signature.tables import SIGNATURE
from pyhoma.wording import counted, joined


def sentences(study: SignatureStudy, cite: Citations) -> Iterator[str]:
    """In the order of the analysis."""
    yield from _model(study, cite)
    imputed = bool(study.cohorts["n_imputed"].any())
    yield from study.procedure.methods(study.settings, study.n_refits, imputed, cite)
    yield from _evaluation(study, cite)
    yield from _further(study, cite)


def _model(study: SignatureStudy, cite: Citations) -> Iterator[str]:
    settings, outcome, design = study.settings, study.prepared.train.outcome, study.model.design
    target = study.family.describe(outcome)
    if outcome.cutoff is not None and settings.cutoff is None:
        target += f" ({study.procedure.wording.cutoff})"
    ratios = joined([f"{ratio:g}" for ratio in settings.l1_ratio], 99)
    yield (
        f"We modelled {target} on "
        f"{counted(study.n_features, 'feature')} by "
        f"{study.family.regression} elastic-net regression in "
        f"glmnet {study.provenance.versions['glmnet']} {cite('glmnet')}, with "
        f"the mixing parameter {'tuned among' if settings.l1_ratio[1:] else 'fixed at'} {ratios}."
    )
    if design.covariates:
        yield f"The model included {joined(design.covariates, 99)} without a penalty."
    limit = f"{100 * settings.max_missing:.4g}%"
    yield f"Features missing in {limit} or more of participants were excluded."


def _evaluation(study: SignatureStudy, cite: Citations) -> Iterator[str]:
    settings, scores = study.settings, list(study.scores[SIGNATURE].values())
    if settings.test_fraction:
        yield "The test set was drawn before any fit, stratified by the outcome."
    if rows := list(study.cohorts[1:].itertuples()):
        cohorts = [f"the {study.prepared.called(row.cohort)} (n = {row.n:,})" for row in rows]
        yield f"Without refitting, the model was tested in {joined(cohorts, 99)}."
    if settings.scale_separately:
        apart = joined([f"the {name} cohort" for name in settings.scale_separately], 99)
        yield f"In {apart}, features were standardised by that cohort's own means and SDs."
    yield from study.family.methods(scores, settings, cite)
    if settings.sample_weight:
        yield (
            f"The sampling weights in {settings.sample_weight} were used in the fit, the tuning "
            "and every measure of performance, with robust standard errors."
        )
    if any(some.folds is None and some.groups is not None for some in scores):
        yield "Intervals in a validation cohort with groups used cluster-robust standard errors."


def _further(study: SignatureStudy, cite: Citations) -> Iterator[str]:
    if study.comparisons is not None:
        others = joined(
            [
                f"the model {name}" if name != COVARIATES_ONLY else "the covariates alone"
                for name in study.comparisons["other_model"].unique()
            ]
        )
        tests = joined([*study.comparisons["method"].str.split(",").str[0].unique()])
        cited = f" {cite('DeLong')}" if "DeLong" in tests else ""
        yield f"The model was compared with {others} by {tests} tests{cited}."
    if study.permutation is not None:
        yield (
            f"The whole procedure was repeated on {study.settings.n_permutations:,} permutations "
            "of the participants' features."
        )
    if study.change is not None:
        adjusted = [
            ADJUSTED_FOR[name] for name in study.change["analysis"].unique() if name != "raw"
        ]
        yield (
            "A difference between visits above its median was modelled on the baseline score by "
            f"logistic regression, unadjusted and adjusted for {', and for '.join(adjusted)}, each "
            "beside a model with the baseline outcome and no score."
        )
