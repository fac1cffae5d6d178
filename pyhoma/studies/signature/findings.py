"""A signature study in a few plain sentences, the most important first."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyhoma.measures.assessment import NAMES
from pyhoma.prepare.prepared import INTERNAL
from pyhoma.results import SIGNIFICANCE
from pyhoma.scoring.cohorts import miscalibration
from pyhoma.studies.signature.fitted import FittedSignature
from pyhoma.studies.signature.protocols.protocol import COVARIATES_ONLY
from pyhoma.wording import counted, joined

NOT_CHANGE = (
    "One measurement holds error, so a score that follows a person's usual level predicts the next "
    "measurement even if nobody changes (regression to the mean)."
)
_STABLE = 0.8
_FEWEST_REFITS = 40  # for one to fall in each tail of an interval


def answer(study: FittedSignature) -> list[str]:
    """What could mislead, then the model and its performance."""
    return [*_scale(study), _signature(study), *_performance(study), *_calibration(study)]


def further(study: FittedSignature) -> list[str]:
    """The further analyses."""
    return [*_features(study), *_tests(study), *_empty_fits(study), *_change(study), *_gaps(study)]


def _scale(study: FittedSignature) -> Iterator[str]:
    if study.scale is None:
        return
    scaled = study.cohorts.set_index("cohort")["scaled_separately"]
    for cohort, off in study.scale.groupby("cohort", sort=False):
        then = "Check the units, as a true difference of that size is rare."
        if scaled[cohort]:
            then = "Its features were scaled by their own means and SDs."
        yield (
            f"The {cohort} cohort is on a different scale in {len(off):,} of the model's variables "
            f"({joined(list(off['feature']))}). {then}"
        )


def _signature(study: FittedSignature) -> str:
    target, chosen = study.family.describe(study.prepared.train.outcome), study.model.signature
    covariates = joined(list(study.settings.covariates))
    start = f"In {study.prepared.train.size}, under the {study.protocol} protocol"
    among = counted(study.n_features, "feature")
    if study.predictive:
        beside = f", beside {covariates}" if covariates else ""
        return f"{start}, the signature of {target} has {len(chosen):,} of {among}{beside}."
    claim = f"add to {covariates} in predicting" if covariates else "predict"
    if chosen:
        return (
            f"{start}, there is no evidence that the features {claim} {target}. The model chose "
            f"{len(chosen):,} of {among}, as it can from noise, so they are no finding."
        )
    empty = f"{start}, the signature of {target} is empty: it has none of {among}"
    if any(study.evidence().values()):
        return f"{empty}, although fits on parts of the cohort did better than chance."
    return f"{empty}, and there is no evidence that they {claim} it."


def _features(study: FittedSignature) -> Iterator[str]:
    """Only resampling tells a feature that matters from one that came along."""
    if not study.predictive:
        return
    chosen = study.coefficients.query("selected and role == 'feature'")
    chosen = chosen.sort_values("coefficient", key=abs, ascending=False, kind="stable")
    if not (study.procedure.resamples_people and study.n_refits >= _FEWEST_REFITS):
        yield (
            f"The largest coefficients are those of {joined(list(chosen['feature'][:3]))}. The "
            "evidence is for the signature as a whole: single features were not judged by "
            "resampling the participants."
        )
        return
    often = f"chosen in at least {_STABLE:.0%} of {study.n_refits:,} resamples of the participants"
    if (stable := chosen[chosen["selection_frequency"] >= _STABLE]).empty:
        yield f"No feature was {often}, so the evidence is for the signature as a whole."
        return
    yield f"The features {often} are, strongest first, {joined(list(stable['feature']))}."
    sure = list(stable["feature"][stable["lower"] * stable["upper"] > 0])
    yield f"The coefficient's 95% interval excludes zero for {joined(sure) or 'none of them'}."


def _performance(study: FittedSignature) -> Iterator[str]:
    metric, evidence = study.metric, study.evidence()
    for row in study.performance[study.performance["metric"] == metric].itertuples():
        whose = f" of the {study.model_name(row.cohort)}" if study.settings.covariates else ""
        place = _place(study, row.cohort)
        if row.cohort != INTERNAL:
            place += f" ({study.prepared.external[row.cohort].size})"
        if np.isnan(row.value):
            yield f"{place}, everyone has the same score."
            continue
        main = f"{place}, the {NAMES[metric]}{whose} is {row.value:z.2f} ({_interval(row)})"
        if not (evidence[row.cohort] or study.settings.covariates):
            yield f"{main}, which is not clearly better than chance."
            continue
        figures = study.performance[study.performance["cohort"] == row.cohort].set_index("metric")
        yield f"{main}. {study.family.further(figures, study.settings)}".rstrip()


def _calibration(study: FittedSignature) -> Iterator[str]:
    for cohort in study.external if study.predictive else ():
        figures = study.performance[study.performance["cohort"] == cohort]
        yield from miscalibration(figures, f"In the {cohort} cohort")


def _empty_fits(study: FittedSignature) -> Iterator[str]:
    if study.n_empty_fits:
        empty = f"{study.n_empty_fits:,} of the {study.n_fits:,} internal fits chose no feature"
        yield f"{empty}{study.procedure.wording.empty_fits}."


def _tests(study: FittedSignature) -> Iterator[str]:
    if study.permutation is not None:
        test = next(study.permutation.itertuples())
        yield (
            f"Against {test.n_permutations:,} permutations of the features, each through the whole "
            f"procedure, p = {test.p_value:.2g}."
        )
    if study.comparisons is None:
        return
    for model, rows in study.comparisons.groupby("other_model", sort=False):
        other = f"without {joined(list(study.settings.without))}"
        other = "with the covariates alone" if model == COVARIATES_ONLY else other
        for row in rows.drop_duplicates("cohort").itertuples():
            yield (
                f"{_place(study, row.cohort)}, the {NAMES[row.metric]} is "
                f"{row.other_value:z.2f} {other} and {row.value:z.2f} with the full model "
                f"(difference {row.difference:z.3f}, p = {row.p_value:.2g})."
            )


def _change(study: FittedSignature) -> Iterator[str]:
    if study.change is None:
        return
    rows, outcome = study.change.drop_duplicates("cohort", keep="last"), study.settings.outcome
    adds = (rows["auc"] > rows["baseline_auc"]) & (rows["p_value"] <= SIGNIFICANCE)
    for row, added in zip(rows.itertuples(), adds, strict=True):
        claim = "the score predicts" if added else "there is no evidence that the score predicts"
        yield (
            f"In the {study.prepared.called(row.cohort)}, {claim} {outcome} at follow-up given its "
            f"baseline value: the {'cross-validated' if row.out_of_sample else 'in-sample'} AUC is "
            f"{row.auc:.2f} with the score and {row.baseline_auc:.2f} without it "
            f"(p = {row.p_value:.2g})."
        )
    if adds.any():
        yield f"That is no evidence of a true change in {outcome}. {NOT_CHANGE}"


def _gaps(study: FittedSignature) -> Iterator[str]:
    cohorts = study.cohorts.set_index("cohort")
    for counts, done in (
        (cohorts["n_imputed"].drop(INTERNAL), "Imputed"),  # The training cohort has a note.
        (cohorts["n_below_limit"], "Below a limit, taken as low"),
    ):
        parts = [
            f"{counted(n, 'value')} in the {study.prepared.called(c)}"
            for c, n in counts.items()
            if n
        ]
        if parts:
            yield f"{done}: {'; '.join(parts)}."


def _place(study: FittedSignature, cohort: str) -> str:
    if cohort == INTERNAL:
        return f"By {study.procedure.wording.validation}"
    return f"In the {study.prepared.called(cohort)}"


def _interval(row: Any) -> str:
    return f"95% interval {row.lower:z.2f} to {row.upper:z.2f}"
