"""The estimators against `set.seed` and a plain loop over `cv.glmnet`."""

import dataclasses
import functools
import warnings
from typing import Any

import numpy as np

from pyhoma import RepeatedElasticNetClassifier, RepeatedElasticNetRegressor
from pyhoma.arrays import Floats
from validation import inputs, real_data
from validation.case import Case, Quantity, Values

SAME_FIT = "the same glmnet fit"
CHOICES = (
    Quantity("lambda_min", "cv.glmnet", 1e-12, "the same step of the path"),
    Quantity("lambda_1se", "cv.glmnet", 1e-12, "the same step of the path"),
    Quantity("intercepts", "coef", 1e-9, SAME_FIT),
    Quantity("coefficients", "coef", 1e-9, SAME_FIT),
    Quantity("consistent_model", "median", 1e-9, SAME_FIT),
)
CURVE = (
    Quantity("curve", "cv.glmnet cvm", 1e-9, "sums in another order"),
    Quantity("curve_se", "cv.glmnet cvsd", 1e-9, "sums in another order"),
)
OFFSET_CURVE = tuple(
    dataclasses.replace(q, tolerance=1e-6, reason="at 1e8, predictions on both sides lose 8 digits")
    for q in CURVE
)
DEFAULTS = {
    "l1_ratio": 0.5,
    "n_runs": 3,
    "n_folds": 5,
    "loss": "mse",
    "seed": 7,
    "sample_kind": "rejection",
}


def data_set(name: str) -> tuple[Floats, Floats]:
    if name == "Singapore":
        table, lipids = real_data.singapore()
        return table[lipids].to_numpy()[:236, :123], np.log(table["HOMA_IR"].to_numpy()[:236])
    if name not in EDGES:
        return inputs.named(name)
    x, y = inputs.hard("tied")
    return {
        "one column": (x[:, :1], y),
        "constant columns": (np.column_stack([np.ones(len(y)), x, np.zeros(len(y))]), y),
        "exact fit": (x, x[:, 0] - x[:, 1]),  # its path stops early
        "rows just above columns": (inputs.hard("wide")[0][:, :28], inputs.hard("wide")[1]),
    }[name]


def given(name: str, family: str, **options: Any) -> Values:
    x, y = data_set(name)
    if family == "binomial" and name != "BinomialExample":
        y = (y > np.median(y)).astype(float)
    return {"x": x, "y": y, "family": family} | DEFAULTS | options


def ours(values: Values) -> Values:
    options = dict(values)
    x, y, binomial = options.pop("x"), options.pop("y"), options.pop("family") == "binomial"
    estimator = RepeatedElasticNetClassifier if binomial else RepeatedElasticNetRegressor
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*(dangerous ground|10 rows a fold)")
        fitted = estimator(**options).fit(x, y)
    return {
        "lambda_min": fitted.lambda_runs_,
        "lambda_1se": fitted.lambda_1se_runs_,
        "intercepts": fitted.intercept_runs_,
        "coefficients": fitted.coef_runs_,
        "consistent_model": fitted.coef_,
        "curve": fitted.cv_curve_.mean,
        "curve_se": fitted.cv_curve_.se,
    }


def case(name: str, family: str, **options: Any) -> Case:
    return Case(
        ", ".join([name, family, *(f"{key}={value}" for key, value in options.items())]),
        "repeated_elastic_net",
        functools.partial(given, name, family, **options),
        ours,
        CHOICES + (OFFSET_CURVE if name == "offset" else CURVE),
        real_data=name == "Singapore",
    )


EDGES = ("one column", "constant columns", "exact fit", "rows just above columns")
CASES = [
    case("Singapore", "gaussian", n_folds=10),
    case("Singapore", "binomial", n_folds=10, n_jobs=2),
    *(case("QuickStartExample", "gaussian", loss=loss) for loss in ("mse", "deviance", "mae")),
    *(case("BinomialExample", "binomial", loss=loss) for loss in ("mse", "deviance", "mae")),
    case("BinomialExample", "binomial", loss="class", n_folds=7, n_runs=8),
    case("BinomialExample", "binomial", loss="auc", n_runs=2),
    case("tied", "binomial", loss="auc", n_runs=2),
    case("tied", "binomial", loss="auc", n_folds=10),  # glmnet turns to the deviance
    case("tied", "binomial", loss="class", n_folds=40, n_runs=2),  # folds of under 3 rows
    case("QuickStartExample", "gaussian", sample_kind="rounding", n_jobs=2),
    case("BinomialExample", "binomial", sample_kind="rounding", l1_ratio=1),
    case("QuickStartExample", "gaussian", l1_ratio=0),
    *(
        each
        for family in ("gaussian", "binomial")
        for each in (
            case("tied", family, penalty_factors=[0, 0, 2, *[1] * 7]),
            *(case(name, family) for name in (*inputs.HARD, *EDGES)),
        )
    ),
]
