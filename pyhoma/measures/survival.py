"""How well a score foretells the time to an event: its hazard ratio, and its fit at a horizon."""

import dataclasses
from collections.abc import Iterator

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Mask
from pyhoma.measures import assessment, curves, metrics
from pyhoma.measures.assessment import Figure
from pyhoma.measures.hazard import at_horizon, incidence, round_times
from pyhoma.measures.intervals import LEVEL, normal_quantile
from pyhoma.measures.metrics import Measure
from pyhoma.measures.scores import Scores
from pyhoma.models.regressions.likelihoods import Cox
from pyhoma.models.regressions.newton import fit
from pyhoma.target import Target

_VAGUEST = 100.0  # the variance of a log hazard ratio per SD that is still an estimate


def calibration_slope(target: Target, predicted: Floats, *covariates: Floats) -> Measure:
    """The score's coefficient in `coxph(Surv(...) ~ score + ...)`, with its `dfbeta` residuals."""
    assert target.time is not None
    likelihood = Cox(target.y, target.time, target.entry, target.weights)
    x = np.column_stack([predicted, *covariates])
    if np.ptp(predicted) < 1e-9:
        return metrics.undefined(target)
    found = fit(likelihood, x)
    # A category with no event has no finite coefficient, but the score may still have one.
    if not (found.converged or found.covariance[0, 0] * predicted.var() < _VAGUEST):
        return metrics.undefined(target)
    columns, weights = (x - x.mean(axis=0))[likelihood.order].T, target.w[likelihood.order]
    link = found.coefficients @ columns
    influence = np.empty(len(target))
    scores, _ = likelihood.scores(
        (found.covariance[0] @ columns)[None, None], link[None], weights[None]
    )
    influence[likelihood.order] = scores[0, 0]
    return Measure(found.coefficients[0], influence)


def hazard_ratios(scores: Scores) -> Iterator[Figure]:
    """Per SD of the score; and of its features' part, adjusted for the model's covariates."""

    def per_sd(target: Target, predicted: Floats, *covariates: Floats) -> Measure:
        slope = calibration_slope(target, predicted, *covariates)
        sd = float(np.sqrt(np.cov(predicted, aweights=target.w)))  # taken as a known unit
        return Measure(slope.value * sd, slope.influence * sd)

    yield _exponentiated(assessment.of_spread("hazard_ratio", per_sd, scores))
    if scores.of_features is not None and (others := scores.covariates) is not None:
        alone = dataclasses.replace(scores, predicted=scores.of_features)
        logged = assessment.figure(
            "adjusted_hazard_ratio", lambda t, p: per_sd(t, p, others), alone
        )
        yield _exponentiated(logged)


def by_horizon(scores: Scores, *, risks: bool = False) -> Scores:
    """The scores, or the predicted risks, beside whether the event came within the horizon."""
    assert scores.horizon is not None
    predicted = scores.risk if risks else scores.predicted
    assert predicted is not None
    target = at_horizon(scores.target, scores.horizon)
    return dataclasses.replace(scores, target=target, predicted=predicted)


def reaches_horizon(scores: Scores) -> bool:
    """Whether some had the event within the horizon, and some were followed so long without it."""
    if scores.horizon is None:
        return False
    known = at_horizon(scores.target, scores.horizon)
    return bool(known.w @ known.y > 0 and known.w @ (1 - known.y) > 0)


def figures_at_horizon(scores: Scores) -> list[Figure]:
    """The cumulative/dynamic AUC; and of predicted risks, the Brier score and observed/expected."""
    if not reaches_horizon(scores):
        return []
    figures = [assessment.area(by_horizon(scores))]
    if scores.risk is not None:
        risks = by_horizon(scores, risks=True)

        def log_ratio(known: Target, predicted: Floats) -> Measure:
            observed, expected = (
                metrics.mean(known.y, known.w),
                metrics.mean(predicted, scores.target.w),
            )
            influence = observed.influence / observed.value - expected.influence / expected.value
            return Measure(np.log(observed.value / expected.value), influence)

        figures += [
            assessment.figure("brier", metrics.squared_error, risks, lowest=0, highest=1),
            _exponentiated(assessment.figure("observed_to_expected", log_ratio, risks)),
        ]
    return figures


def roc_curve(scores: Scores) -> pd.DataFrame:
    """For the event within the horizon."""
    return curves.roc_curve(by_horizon(scores)) if reaches_horizon(scores) else pd.DataFrame()


def decision_curve(scores: Scores) -> pd.DataFrame:
    """For acting on the predicted risk within the horizon."""
    if scores.risk is None or not reaches_horizon(scores):
        return pd.DataFrame()
    return curves.decision_curve(by_horizon(scores, risks=True))


def calibration_curve(scores: Scores) -> pd.DataFrame:
    """Kaplan and Meier's risk at the horizon, in bins of the first repeat's predicted risk."""
    if scores.risk is None or not reaches_horizon(scores):
        return pd.DataFrame()
    target, risk, rows = scores.target, scores.risk[0], []
    bins = curves.bins(risk, target.w, curves.bin_count(2 * int(target.y.sum())))
    for members in (bins == number for number in np.unique(bins)):
        seen = _observed(scores, members, np.array([scores.horizon])).iloc[0]
        mean = np.average(risk[members], weights=target.w[members])
        rows.append((mean, seen["incidence"], members.sum(), seen["lower"], seen["upper"]))
    return pd.DataFrame(rows, columns=["predicted", "observed", "n", "lower", "upper"])


def incidence_curve(scores: Scores) -> pd.DataFrame:
    """Cumulative incidence since entry by quartile of the first repeat's score, at round times."""
    followed = scores.target.followed
    times = round_times(0, followed.max(), scores.horizon or 1)
    quartiles = curves.bins(scores.predicted[0], scores.target.w, 4) + 1
    parts = {q: _observed(scores, quartiles == q, times) for q in np.unique(quartiles)}
    curve = pd.concat(parts, names=["quartile"]).reset_index(level=0)
    return curve[curve["at_risk"] > 0].reset_index(drop=True)


def _observed(scores: Scores, members: Mask, times: Floats) -> pd.DataFrame:
    """With the interval on the scale of the log cumulative hazard: `conf.type = "log-log"`."""
    target = scores.target.take(members)
    risk, se = incidence(target, times, None if scores.groups is None else scores.groups[members])
    with np.errstate(divide="ignore", invalid="ignore"):  # A risk of 0 or 1 has no interval.
        hazard = -np.log1p(-risk)
        reach = np.exp(normal_quantile(LEVEL) * se / ((1 - risk) * hazard))
        lower, upper = -np.expm1(-hazard / reach), -np.expm1(-hazard * reach)
    at_risk = len(target) - np.searchsorted(np.sort(target.followed), times)
    return pd.DataFrame(
        {"time": times, "incidence": risk, "lower": lower, "upper": upper, "at_risk": at_risk}
    )


def _exponentiated(figure: Figure) -> Figure:
    with np.errstate(over="ignore"):
        value, lower, upper = np.exp([figure.value, figure.lower, figure.upper])
    return figure._replace(value=value, lower=lower, upper=upper)
