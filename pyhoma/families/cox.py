"""The time to an event, which may be censored, in people who may enter late."""

from collections.abc import Iterator, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.errors import DataError
from pyhoma.families.family import Cite, Family
from pyhoma.families.objectives import PartialLikelihood
from pyhoma.families.outcome import Outcome, two_labels
from pyhoma.measures import assessment, survival
from pyhoma.measures.assessment import Figure
from pyhoma.measures.concordance import c_index
from pyhoma.measures.estimate import Estimate
from pyhoma.measures.hazard import Baseline
from pyhoma.measures.scores import Scores
from pyhoma.models.regressions import likelihoods
from pyhoma.reading.cells import exact_values, labels, refuse_cells
from pyhoma.reading.origin import locate
from pyhoma.settings import columns_in
from pyhoma.target import Target
from pyhoma.wording import joined, listing

_SAME_TIME = np.sqrt(np.finfo(float).eps)  # survival's tolerance in `aeqSurv`


class Cox(Family):
    """Proportional hazards, judged by Harrell's C. The score is the log relative hazard."""

    name = "cox"
    objective = PartialLikelihood()
    own_settings = ("time", "entry", "horizon", "positive")
    has_intercept = False
    metric = "c_index"
    curves = MappingProxyType(
        {
            "incidence": survival.incidence_curve,
            "roc": survival.roc_curve,
            "calibration": survival.calibration_curve,
            "decision_curve": survival.decision_curve,
        }
    )
    charts = ("incidence", "roc", "calibration", "decision_curve")
    regression = "Cox"
    ratio = "hazard ratio"
    deviance = "partial-likelihood deviance"
    scarce_wording = "{} with an event"

    def define(self, table: pd.DataFrame, settings: Any) -> Outcome:
        name = settings.outcome
        if settings.time is None:
            raise DataError(
                f"family='cox' needs time: the column that says when {name!r} came, or when "
                "follow-up ended without it."
            )
        if settings.time in (*columns_in(settings.covariates), settings.entry):
            raise DataError(f"time: {settings.time!r} cannot be the entry or a covariate as well.")
        if len(found := list(labels(table, name).cat.categories)) != 2:
            raise DataError(
                f"{locate(table, name)}: the outcome must tell an event from censoring by two "
                f"values, such as 1 and 0; found {listing(found)}. Times go in time. With "
                "competing events, make a column with 1 for the event studied and 0 otherwise."
            )
        classes = two_labels(table, name, settings.positive)
        return Outcome(name, self.name, classes, entry=settings.entry)

    def read(self, outcome: Outcome, table: pd.DataFrame, settings: Any) -> Target:
        event, time = outcome.read(table, settings.outcome), exact_values(table, settings.time)
        remedy = "Correct it, or exclude these people with where."
        if settings.entry is None:
            refuse_cells(table, settings.time, time, time <= 0, "a time must be above 0", remedy)
            return Target(event, _with_ties(time))
        entry = exact_values(table, settings.entry)
        refuse_cells(table, settings.entry, entry, entry < 0, "entry must be 0 or later", remedy)
        time, entry = _with_ties(np.array([time, entry]))
        rule = f"a time must be after its {settings.entry!r}, and on the same scale"
        refuse_cells(table, settings.time, time, time <= entry, rule, remedy)
        return Target(event, time, entry)

    def target(self, outcome: Outcome, measured: Target, place: str) -> Target:
        if (events := int(measured.y.sum())) < 2:
            raise DataError(
                f"{place}: 2 or more events are needed; found {events} in {len(measured):,} "
                "participants. Check the column, positive and the participants chosen."
            )
        return measured

    def scarce(self, target: Target, units: Ints) -> int:
        return len(np.unique(units[target.y == 1]))

    def measurable(self, target: Target, folds: Ints) -> Mask:
        values = assessment.by_fold(c_index, target, np.zeros(len(target)), folds)
        return np.isin(folds, np.unique(folds)[~np.isnan(values)])

    def rankable(self, scores: Floats) -> Floats:
        return scores.round(12)  # as categories give equal scores

    def horizon(self, target: Target, given: float | None) -> float:
        followed, event = target.followed, target.y == 1
        if given is None:
            usual = np.median(followed if event.all() else followed[~event])
            unit = 10 ** np.floor(np.log10(usual))
            return float(f"{np.floor(usual / unit + 1e-9) * unit:.1g}")
        if not followed[event].min() <= given < followed.max() + _SAME_TIME:
            raise DataError(
                f"horizon must lie between the first event and the end of follow-up, about "
                f"{followed[event].min():.2g} to {followed.max():.3g}; got {given:g}. It counts "
                "from each participant's entry, in the units of time."
            )
        return given

    def baseline(self, target: Target, link: Floats, horizon: float | None) -> Baseline:
        return Baseline.of(target, link, horizon or self.horizon(target, None))

    def likelihood(self, target: Target) -> likelihoods.Likelihood:
        assert target.time is not None
        return likelihoods.Cox(target.y, target.time, target.entry, target.weights)

    def performance(self, scores: Scores) -> list[Figure]:
        return [
            assessment.bounded("c_index", self.main_estimate(scores), scores, 0, 1),
            *survival.hazard_ratios(scores),
            *survival.figures_at_horizon(scores),
            assessment.of_spread("calibration_slope", survival.calibration_slope, scores),
        ]

    def main_estimate(self, scores: Scores) -> Estimate:
        return assessment.within_folds(c_index, scores)

    def further(self, figures: pd.DataFrame, settings: Any) -> str:
        def said(metric: str) -> str:
            value, lower, upper = figures.loc[metric, ["value", "lower", "upper"]]
            return f"{value:.2f} ({lower:.2f} to {upper:.2f})"

        known, parts = figures["value"].dropna().index, []
        if "adjusted_hazard_ratio" in known:
            parts.append(
                f"Adjusted for {joined(settings.covariates)}, the hazard ratio per SD of the "
                f"features' score is {said('adjusted_hazard_ratio')}."
            )
        elif "hazard_ratio" in known and not settings.covariates:
            parts.append(f"The hazard ratio per SD of the score is {said('hazard_ratio')}.")
        if "observed_to_expected" in known:
            parts.append(
                f"At the horizon of {settings.horizon:g}, the AUC is {said('auc')}, and the "
                f"observed risk is {said('observed_to_expected')} times the predicted."
            )
        elif "auc" not in figures.index:
            parts.append(f"Its follow-up gives no figures at the horizon of {settings.horizon:g}.")
        return " ".join(parts)

    def methods(self, scores: Sequence[Scores], settings: Any, cite: Cite) -> Iterator[str]:
        entry = f", with delayed entry at {settings.entry}" if settings.entry else ""
        yield (
            f"The time scale was {settings.time}{entry}. Tied times were handled by Breslow's "
            f"method in the penalised fit {cite('coxnet')}, and by Efron's in the baseline hazard "
            f"and unpenalised fits {cite('survival')}."
        )
        yield (
            "Discrimination is given as Harrell's C, averaged over the folds, and the hazard ratio "
            "per SD of the model's linear predictor."
        )
        if settings.covariates:
            yield "The adjusted ratio is that of the features' part of it, beside the covariates."
        yield (
            f"At a horizon of {settings.horizon:g} after entry, the cumulative/dynamic AUC and the "
            "Brier score were weighted by the inverse probability of censoring, and predicted "
            "risks were compared with Kaplan–Meier estimates. Competing risks were not modelled."
        )

    def describe(self, outcome: Outcome) -> str:
        return f"time to {outcome.name}"

    def event(self, outcome: Outcome) -> str:
        return outcome.name

    def coefficient_unit(self, outcome: Outcome) -> str:
        return "log hazard"


def _with_ties(times: Floats) -> Floats:
    """Times that differ only by rounding, as 0.3 and 0.1 + 0.2 do, are one time."""
    distinct = np.unique(times[~np.isnan(times)])
    if len(distinct) < 2:
        return times
    firsts = distinct[np.append(True, np.diff(distinct) > _SAME_TIME * max(1, distinct.mean()))]
    return np.where(np.isnan(times), np.nan, firsts[np.searchsorted(firsts, times, "right") - 1])
