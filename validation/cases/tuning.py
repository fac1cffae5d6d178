"""The tuner against `cv.glmnet`, with sample weights and with times to an event."""

import functools

import numpy as np

from pyhoma.families import FAMILIES
from pyhoma.models.elastic_net.paths import Net
from pyhoma.models.elastic_net.tuning import Tuner
from pyhoma.target import Target
from validation.case import Case, Quantity, Values

QUANTITIES = (
    Quantity("lambdas", "cv.glmnet", 1e-12, "the same step of the path"),
    Quantity("curve", "cv.glmnet cvm, cvsd", 1e-9, "sums in another order"),
    Quantity("coefficients", "coef", 1e-9, "the same glmnet fit"),
)


def given(family: str, *parts: str) -> Values:
    """Simulated, with a dependent, a constant and a rare column, and with tied times."""
    rng = np.random.default_rng(0)
    x, entry = rng.normal(size=(200, 12)), rng.integers(0, 20, 200) * ("entry" in parts)
    x[:, 3], x[:, 4], x[:, 5] = x[:, 1] + x[:, 2], 0.1, np.arange(200) == 0
    y = x[:, 0] + rng.normal(size=200)
    optional = {
        "time": entry + np.ceil(10 * rng.exponential(np.exp(-x[:, 0]))),
        "entry": entry.astype(float),
        "weights": rng.uniform(0.5, 3, 200),
    }
    y = y if family == "gaussian" else 1.0 * (y > 0)
    values = {"x": x, "y": y, "family": family, "folds": np.arange(200) % 7 + 1}
    return values | {part: optional[part] for part in parts}


def ours(values: Values) -> Values:
    target = Target(*map(values.get, ("y", "time", "entry", "weights")))
    net = Net(FAMILIES[values["family"]], 0.5, "deviance")
    run = Tuner.from_pilot(net, values["x"], target, values["folds"]).pilot
    return {
        "lambdas": np.array([run.lambda_min, run.lambda_1se]),
        "curve": np.r_[run.curve.mean, run.curve.se],
        "coefficients": run.coefficients,
    }


CASES = [
    Case(", ".join(parts), "tuning", functools.partial(given, *parts), ours, QUANTITIES)
    for parts in (
        ("gaussian", "weights"),
        ("binomial", "weights"),
        ("cox", "time"),
        ("cox", "time", "entry", "weights"),
    )
]
