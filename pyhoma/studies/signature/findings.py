"""A signature study in a few plain sentences, the most important first."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyhoma.measures.assessment import CHANCE, NAMES
from pyhoma.prepare.prepared import INTERNAL
from pyhoma.scoring.cohorts import miscalibration
from pyhoma.studies.signature.fitted import FittedSignature
from pyhoma.wording import counted, joined

_STABLE = 0.8
_FEWEST_REFITS = 40  # for one to fall in each tail of an interval


def answer(study: FittedSignature) -> list[str]:
    """What could mislead, then the model and its performance."""
    return [*_scale(study), *_signature(study), *_performance(study), *_calibration(study)]


def further(study: FittedSignature) -> list[str]:
    """The further analyses."""
    return [*_empty_fits(study), *_tests(study), *_change(study), *_gaps(study)]


def _scale(study: FittedSignature) -> Iterator[str]:
    if study.scale is None:
        return
    scaled = study.cohorts.set_index("cohort")["scaled_separately"]
    for cohort, off in study.scale.groupby("cohort", sort=False):
        then = "Check the units, as a true difference of that size is rare."
        if scaled[cohort]:
            then = "Its features were scaled by their own means and SDs."
        yield (
            f"The {cohort} cohort is on a different scale in {len(off):,} of the model's columns "
            f"({joined(list(off['feature']))}). {then}"
        )


def _signature(study: FittedSignature) -> Iterator[str]:
    model, target = study.model, study.family.describe(study.prepared.train.outcome)
    chosen = sorted(model.signature, key=lambda name: -abs(model.signature[name]))
    among = f"{counted(study.n_features, 'feature')} in {study.cohorts['n'][0]:,} rows"
    start = f"Under the {study.protocol} protocol, the signature of {target}"
    if not chosen:
        yield f"{start} is empty: it has none of {among}."
        return
    beside = f", beside {joined(list(model.design.covariates))}" if model.design.covariates else ""
    yield f"{start} has {len(chosen):,} of {among}{beside}. Strongest first: {joined(chosen)}."
    if study.procedure.resamples_people and study.n_refits >= _FEWEST_REFITS:
        ours = study.coefficients[study.coefficients["feature"].isin(chosen)]
        yield (
            f"Of these, {(ours['selection_frequency'] >= _STABLE).sum()} were chosen in at least "
            f"{_STABLE:.0%} of {study.n_refits:,} resamples of the people, and "
            f"{(ours['lower'] * ours['upper'] > 0).sum()} have a 95% interval that leaves out zero."
        )


def _performance(study: FittedSignature) -> Iterator[str]:
    wording = study.procedure.wording
    metric = wording.metrics.get(study.family.metric, study.family.metric)
    sizes = study.cohorts.set_index("cohort")["n"]
    for row in study.performance[study.performance["metric"] == metric].itertuples():
        place = f"In the {study.prepared.called(row.cohort)} ({sizes[row.cohort]:,} rows)"
        if row.cohort == INTERNAL:
            place = f"By {wording.validation}"
        if np.isnan(row.value):
            yield f"{place}, everyone has the same score."
            continue
        verdict = "" if row.lower > CHANCE[metric] else ", which is not clearly better than chance"
        main = f"{place}, the {NAMES[metric]} is {row.value:.2f} ({_interval(row)}){verdict}."
        figures = study.performance[study.performance["cohort"] == row.cohort].set_index("metric")
        further = "" if verdict else study.family.further(figures, study.settings)
        yield f"{main} {further}".rstrip()


def _calibration(study: FittedSignature) -> Iterator[str]:
    for cohort in study.external if study.model.signature else ():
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
        first = rows.drop_duplicates("cohort")
        figures = "; ".join(
            f"{row.cohort} {row.other_value:.2f} against {row.value:.2f}, p = {row.p_value:.2g}"
            for row in first.itertuples()
        )
        start = f"Without {joined(list(study.settings.without))}"
        start = "With the covariates alone" if model == "covariates only" else start
        yield f"{start}, the {NAMES[first['metric'].iloc[0]]} is: {figures}."


def _change(study: FittedSignature) -> Iterator[str]:
    if study.change is None:
        return
    for row in study.change.drop_duplicates("cohort", keep="last").itertuples():
        yield (
            f"For the change in the {study.prepared.called(row.cohort)}, adjusted for "
            f"{row.analysis}, the {'cross-validated' if row.out_of_sample else 'in-sample'} AUC is "
            f"{row.auc:.2f} with the score and {row.baseline_auc:.2f} without it "
            f"(p = {row.p_value:.2g})."
        )


def _gaps(study: FittedSignature) -> Iterator[str]:
    for column, done in (
        ("n_imputed", "Imputed"),
        ("n_below_limit", "Below a limit, taken as low"),
    ):
        counts = study.cohorts.set_index("cohort")[column]
        parts = [
            f"{counted(n, 'value')} in the {study.prepared.called(c)}"
            for c, n in counts.items()
            if n
        ]
        if parts:
            yield f"{done}: {'; '.join(parts)}."


def _interval(row: Any) -> str:
    return f"95% interval {row.lower:z.2f} to {row.upper:z.2f}"
