"""How a signature study was done, from its own settings."""

from collections.abc import Iterator

from pyhoma.report.plots.performance import ADJUSTED_FOR
from pyhoma.studies.signature.inputs.roles import INTERNAL
from pyhoma.studies.signature.result import SignatureStudy
from pyhoma.studies.signature.tables import SIGNATURE
from pyhoma.wording import counted, joined


def sentences(study: SignatureStudy) -> Iterator[str]:
    """In the order of the analysis."""
    yield from _model(study)
    yield from _published(study) if study.protocol == "published" else _nested(study)
    yield from _evaluation(study)
    yield from _further(study)


def _model(study: SignatureStudy) -> Iterator[str]:
    settings, outcome, design = study.settings, study.model.outcome, study.model.design
    if outcome.cutoff is not None:
        target = f"{outcome.name} above {outcome.cutoff:.4g}"
        if study.protocol == "published":
            target = f"{outcome.name} above each cohort's own median"
        elif settings.cutoff is None:
            target += " (the training median)"
    elif outcome.classes:
        target = f"{outcome.name} ({outcome.classes[1]} against {outcome.classes[0]})"
    else:
        target = outcome.name
    ratios = joined([f"{ratio:g}" for ratio in settings.l1_ratio], 99)
    yield (
        f"In {counted(study.cohorts['n'].iloc[0], 'row')}, {target} was modelled on "
        f"{counted(len(design.features), 'feature')} by "
        f"{'logistic' if settings.family == 'binomial' else 'linear'} elastic-net regression in "
        f"glmnet {study.provenance.versions['glmnet']} (Friedman et al. 2010), with "
        f"the mixing parameter {'tuned among' if settings.l1_ratio[1:] else 'at'} {ratios}."
    )
    if design.covariates:
        yield f"The model also held {joined(design.covariates, 99)}, unpenalised."
    yield f"Features missing in {100 * settings.max_missing:.4g}% or more were dropped."
    if study.cohorts["n_below_limit"].any():
        yield "Values below a detection limit were taken as low, not as missing."


def _published(study: SignatureStudy) -> Iterator[str]:
    settings = study.settings
    yield "The procedure is pyhoma's reading of that of the SATIN and GLYNDIET study."
    if study.cohorts["n_imputed"].any():
        yield "Missing values were imputed per cohort by missForest (Stekhoven and Bühlmann 2012)."
    yield (
        "Features were scaled per cohort, before validation. The penalty with the lowest mean "
        f"squared error was found in {counted(study.n_refits, 'run')} of {settings.n_folds}-fold "
        "cross-validation. The signature holds the features chosen in every run, at their median "
        "coefficient. Internal performance was estimated by leave-one-out, tuned afresh each time."
    )


def _nested(study: SignatureStudy) -> Iterator[str]:
    settings, folds = study.settings, study.scores[SIGNATURE][INTERNAL].folds
    assert folds is not None
    loss = "deviance" if settings.family == "binomial" else "mean squared error"
    rule = f"the one with the lowest {loss}"
    if settings.lambda_rule == "1se":
        rule = f"the largest within one standard error of the lowest {loss}"
    imputed = ", imputation by conditional means" * bool(study.cohorts["n_imputed"].any())
    outer = f"stratified {settings.outer_folds}-fold cross-validation"
    if settings.folds:
        outer = f"cross-validation on the folds in {joined(settings.folds)}"
    yield (
        f"The penalty was {rule} in {settings.n_folds}-fold cross-validation. Internal performance "
        f"was estimated by {counted(len(folds), 'repeat')} of {outer}, with that filter{imputed}, "
        "scaling and tuning learnt inside each training fold, and with intervals from the "
        "corrected resampled t (Nadeau–Bengio)."
    )
    if units := [column for column in (settings.groups, settings.person) if column]:
        yield f"No split parted rows that share a value of {' or '.join(dict.fromkeys(units))}."
    if study.n_refits:
        yield (
            "Selection frequencies and the coefficients' intervals come from the whole procedure "
            f"on {counted(study.n_refits, 'bootstrap sample')}."
        )


def _evaluation(study: SignatureStudy) -> Iterator[str]:
    settings, nested = study.settings, study.protocol == "nested"
    if rows := list(study.cohorts[1:].itertuples()):
        cohorts = joined([f"the {row.cohort} cohort ({row.n:,} rows)" for row in rows], 99)
        yield f"Without refitting, the model was tested in {cohorts}."
    if settings.scale_separately:
        yield f"Each of these was scaled on its own: {joined(settings.scale_separately, 99)}."
    if settings.family == "gaussian":
        yield "Performance is given as out-of-sample R², root mean squared error and Pearson's r."
        return
    if nested:
        yield "The internal AUC is the mean over the folds, by cvAUC (LeDell et al. 2015)."
    whole = [scores for scores in study.scores[SIGNATURE].values() if scores.folds is None]
    if any(scores.independent for scores in whole):
        delong = " and DeLong's interval (DeLong et al. 1988)"
        delong *= "DeLong" in "".join(study.performance["method"])
        yield f"For a whole cohort, pROC (Robin et al. 2011) gave the AUC{delong}."
    if not all(scores.independent for scores in whole):
        yield "Where a whole cohort has groups, its intervals use standard errors over the groups."
    threshold = settings.threshold or "the prevalence in the training rows"
    yield f"Sensitivity and specificity are for a probability above {threshold}."


def _further(study: SignatureStudy) -> Iterator[str]:
    if study.comparisons is not None:
        others = joined([f"'{name}'" for name in study.comparisons["other_model"].unique()])
        tests = joined([*study.comparisons["method"].str.split(",").str[0].unique()])
        cited = " (DeLong et al. 1988)" * ("DeLong" in tests)
        yield f"The signature was compared with {others} on the same rows, by {tests} tests{cited}."
    if study.permutation is not None:
        yield (
            f"The whole procedure was repeated on {study.settings.n_permutations:,} permutations "
            "of the features' rows."
        )
    if study.change is not None:
        adjusted = [
            ADJUSTED_FOR[name] for name in study.change["analysis"].unique() if name != "raw"
        ]
        yield (
            "A change in the outcome above its median was modelled on the baseline score by "
            f"logistic regression, unadjusted and adjusted for {', and for '.join(adjusted)}, each "
            "beside a model with the baseline outcome and no score."
        )
