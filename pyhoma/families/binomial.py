"""An outcome of two classes: two labels, or a value split at a cut-off."""

import dataclasses
from collections.abc import Iterator, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.errors import DataError
from pyhoma.families.family import Cite, Family
from pyhoma.families.objectives import Bernoulli
from pyhoma.families.outcome import Outcome, log_offset_of, two_labels
from pyhoma.measures import assessment, curves, metrics
from pyhoma.measures.assessment import Comparison, Figure
from pyhoma.measures.estimate import Estimate
from pyhoma.measures.scores import Scores, in_two_class_folds
from pyhoma.models.regressions.likelihoods import Likelihood, Logistic, expit, logit
from pyhoma.prepare.transform import is_categorical
from pyhoma.reading.cells import exact_values, has_labels
from pyhoma.target import Target


class Binomial(Family):
    """Logistic models, judged by the AUC."""

    name = "binomial"
    objective = Bernoulli()
    own_settings = ("positive", "cutoff", "threshold")
    has_threshold = True
    metric = "auc"
    curves = MappingProxyType(
        {
            "roc": curves.roc_curve,
            "calibration": curves.calibration_curve,
            "decision_curve": curves.decision_curve,
        }
    )
    charts = ("roc", "calibration", "decision_curve", "predicted")
    regression = "logistic"
    ratio = "odds ratio"
    scarce_wording = "{} in the rarer class"

    def define(self, table: pd.DataFrame, settings: Any) -> Outcome:
        name, cutoff = settings.outcome, settings.cutoff
        looks_labelled = not has_labels(table, name, 3) or is_categorical(table[name])
        if settings.positive is not None or (cutoff is None and looks_labelled):
            return Outcome(name, self.name, two_labels(table, name, settings.positive))
        cutoff = float(np.nanmedian(exact_values(table, name))) if cutoff is None else cutoff
        return Outcome(name, self.name, ("low", "high"), cutoff, log_offset_of(settings))

    def target(self, outcome: Outcome, measured: Target, place: str) -> Target:
        assert outcome.classes
        y = measured.y if outcome.cutoff is None else (measured.y > outcome.cutoff).astype(float)
        if min(y.sum(), (1 - y).sum()) < 2:
            split = "" if outcome.labelled else f" at the cut-off {outcome.cutoff:g}"
            raise DataError(
                f"{place}: two classes of 2 or more people are needed; found {(1 - y).sum():.0f} "
                f"{outcome.classes[0]!r} and {y.sum():.0f} {outcome.classes[1]!r}{split}. Check "
                "the column, its units, the cut-off and the rows chosen."
            )
        return dataclasses.replace(measured, y=y)

    def scarce(self, target: Target, units: Ints) -> int:
        return min(len(np.unique(units[target.y == label])) for label in (0, 1))

    def measurable(self, target: Target, folds: Ints) -> Mask:
        return in_two_class_folds(target.y, folds)

    def response(self, link: Floats) -> Floats:
        return expit(link)

    def link(self, scores: Floats) -> Floats:
        return logit(scores)

    def rankable(self, scores: Floats) -> Floats:
        return scores.round(12)  # as categories give equal probabilities

    def threshold(self, target: Target, given: float | None) -> float:
        # For calibrated probabilities, the prevalence maximises sensitivity plus specificity.
        return given or float(np.average(target.y, weights=target.weights))

    def likelihood(self, target: Target) -> Likelihood:
        return Logistic(target.y, target.weights)

    def performance(self, scores: Scores) -> list[Figure]:
        y = scores.observed
        return [
            assessment.area(scores),
            assessment.share("sensitivity", metrics.sensitivity, scores, y),
            assessment.share("specificity", metrics.specificity, scores, 1 - y),
            assessment.figure("brier", metrics.squared_error, scores, lowest=0, highest=1),
            assessment.figure("calibration_intercept", metrics.calibration_intercept, scores),
            assessment.of_spread("calibration_slope", metrics.calibration_slope, scores),
        ]

    def main_estimate(self, scores: Scores) -> Estimate:
        return assessment.within_folds(metrics.auc, scores)

    def compare(self, scores: Scores, other: Scores) -> Iterator[Comparison]:
        if not scores.independent:
            yield from super().compare(scores, other)
        if scores.groups is None and scores.target.weights is None:
            yield assessment.delong(scores, other)

    def methods(self, scores: Sequence[Scores], settings: Any, cite: Cite) -> Iterator[str]:
        if (first := scores[0]).folds is not None:
            tool = f", as in cvAUC {cite('cvAUC')}" if first.target.weights is None else ""
            yield f"The internal AUC is the mean over the folds{tool}."
        if any(some.independent for some in scores):
            yield (
                f"For a whole cohort, pROC {cite('pROC')} gave the AUC, with DeLong's interval "
                f"{cite('DeLong')} unless the classes were completely separated."
            )
        threshold = settings.threshold or "the prevalence among the training participants"
        yield f"Sensitivity and specificity are for a probability above {threshold}."

    def describe(self, outcome: Outcome) -> str:
        assert outcome.classes
        if outcome.labelled:
            return f"{outcome.name} ({outcome.classes[1]} against {outcome.classes[0]})"
        return f"{outcome.name} above {outcome.cutoff:.4g}"

    def coefficient_unit(self, outcome: Outcome) -> str:
        return "log odds"
