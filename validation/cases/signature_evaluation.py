"""The measures of performance, against base R."""

import functools

import numpy as np
from scipy.special import expit, logit

from pyhoma.families import BINOMIAL, GAUSSIAN
from pyhoma.measures import curves, metrics
from pyhoma.measures.scores import Scores
from pyhoma.target import Target
from validation.case import Case, Quantity, Values
from validation.inputs import named

SUMS = 1e-11, "sums in another order"
NEWTON = 1e-8, "both stop iterating at about 1e-9"
QUANTITIES = (
    Quantity("sensitivity", "prop.test", *SUMS),
    Quantity("specificity", "prop.test", *SUMS),
    Quantity("brier", "t.test", *SUMS),
    Quantity("calibration_intercept", "glm", *NEWTON),
    Quantity("calibration_slope", "glm", *NEWTON),
    Quantity("net_benefit", "mean", *SUMS),
    Quantity("r2", "sum", *SUMS),
    Quantity("r2_difference", "sum", *SUMS),
    Quantity("rmse", "mean", *SUMS),
    Quantity("r", "cor.test", *SUMS),
    Quantity("refit_adjusted_r2", "lm", *SUMS),
)
WEIGHTED = (
    Quantity("auc", "survival::concordance", *SUMS),
    *(Quantity(name, "a complex step", *SUMS) for name in ("brier", "r2", "rmse", "r")),
    Quantity("calibration_intercept", "glm", *NEWTON),
    Quantity("calibration_slope", "glm", *NEWTON),
    Quantity("sensitivity", "weighted.mean", *SUMS),
    Quantity("net_benefit", "weighted.mean", *SUMS),
)


def inputs(name: str) -> Values:
    """Two scores, from the two columns that go best with the outcome."""
    x, value = named(name)
    r = np.corrcoef(x.T, value)[-1, :-1]
    best, second = ((x - x.mean(axis=0)) / x.std(axis=0) * np.sign(r)).T[np.argsort(-abs(r))[:2]]
    y = (value > value.mean()).astype(float)
    return {"y": y, "value": value, "p": expit(best), "other": second, "threshold": 0.45}


def ours(given: Values) -> Values:
    binary = Scores(Target(given["y"]), given["p"][None], given["threshold"])
    link, other = logit(given["p"]), given["other"]
    linear, rival = (Scores(Target(given["value"]), scores[None]) for scores in (link, other))
    figures = [
        *BINOMIAL.performance(binary),
        *GAUSSIAN.performance(linear),
    ]
    found = {f.metric: [f.value, f.lower, f.upper] for f in figures}
    dependent = np.column_stack([link, other, link - other])
    return found | {
        "net_benefit": curves.decision_curve(binary)["net_benefit"],
        "r2": found["r2"][0],
        "rmse": found["rmse"][0],
        "r2_difference": next(GAUSSIAN.compare(linear, rival)).difference,
        "refit_adjusted_r2": metrics.refit_adjusted_r2(dependent, given["value"]),
    }


def with_weights(name: str) -> Values:
    given = inputs(name)
    return {**given, "weights": np.random.default_rng(1).lognormal(5, 0.7, len(given["y"]))}


def weighted(given: Values) -> Values:
    weights, p = given["weights"], given["p"][None]
    binary = Scores(Target(given["y"], weights=weights), p, given["threshold"])
    linear = Scores(Target(given["value"], weights=weights), logit(p))
    figures = [*BINOMIAL.performance(binary), *GAUSSIAN.performance(linear)]
    found = {f.metric: [f.value, f.lower, f.upper] for f in figures}
    benefit = curves.decision_curve(binary)["net_benefit"]
    return found | {"sensitivity": found["sensitivity"][0], "net_benefit": benefit}


CASES = [
    Case(name, script, functools.partial(make, name), answer, quantities)
    for script, make, answer, quantities in (
        ("signature_evaluation", inputs, ours, QUANTITIES),
        ("weighted_measures", with_weights, weighted, WEIGHTED),
    )
    for name in ("aSAH", "QuickStartExample", "tied")
]
