"""The glmnet wrapper against plain R, and glmnet against scikit-learn's solvers."""

import functools

import numpy as np
from sklearn.linear_model import ElasticNet, LogisticRegression

from pyhoma.arrays import Floats
from r_bridge.glmnet import Glmnet
from validation import inputs
from validation.case import Case, Quantity, Values

QUANTITIES = (
    Quantity("at_lambda", "glmnet(lambda =)", 1e-12, "the same call"),
    Quantity("lambdas", "glmnet", 1e-12, "the same call"),
    Quantity("path", "glmnet", 1e-12, "the same call"),
    Quantity("cross_validation", "cv.glmnet", 1e-12, "the same call"),
    Quantity("predictions", "predict.glmnet", 1e-9, "sums in another order"),
    Quantity("by_scikit_learn", "glmnet(lambda =)", 1e-6, "two iterative solvers"),
)


def given(name: str, family: str, alpha: float) -> Values:
    x, y = inputs.named(name)
    folds = np.arange(len(y)) % 5 + 1
    return {"x": x, "y": y, "family": family, "alpha": alpha, "lambda": 0.05, "folds": folds}


def by_scikit_learn(x: Floats, y: Floats, family: str, alpha: float, penalty: float) -> Floats:
    """The intercept and coefficients. glmnet scales x, and a gaussian y, by the 1/n SD."""
    if family == "gaussian":
        lasso, ridge = penalty * alpha, penalty * (1 - alpha) / y.std()
        model = ElasticNet(lasso + ridge, l1_ratio=lasso / (lasso + ridge))
    else:
        model, strength = LogisticRegression(l1_ratio=alpha, solver="saga"), len(y) * penalty
        renamed = "alpha" in model.get_params()  # 1.10 replaced C by its inverse
        model.set_params(**{"alpha": strength} if renamed else {"C": 1 / strength})
        if model.get_params().get("penalty") == "l2":  # before 1.8, l1_ratio alone is ignored
            model.set_params(penalty="elasticnet")
    model.set_params(tol=1e-12, max_iter=100_000, random_state=0)
    model.fit((x - x.mean(axis=0)) / x.std(axis=0), y)
    coefficients = model.coef_.ravel() / x.std(axis=0)
    return np.r_[model.intercept_ - x.mean(axis=0) @ coefficients, coefficients]


def ours(values: Values) -> Values:
    x, y, family, alpha, penalty = (values[k] for k in ("x", "y", "family", "alpha", "lambda"))
    net = Glmnet(x, y, family=family, alpha=alpha)
    path, cv = net.path(), net.cross_validate(values["folds"])
    return {
        "at_lambda": np.hstack(net.fit(penalty, threshold=1e-20).at(penalty)),
        "lambdas": path.lambdas,
        "path": path.coefficients,
        "cross_validation": np.r_[cv.lambda_min, cv.lambda_1se, cv.mean, cv.se],
        "predictions": np.transpose([path.predict(x, s) for s in (1e3, penalty, 0)]),
        "by_scikit_learn": by_scikit_learn(x, y, family, alpha, penalty),
    }


CASES = [
    Case(
        f"{name}, alpha {alpha}",
        "glmnet",
        functools.partial(given, name, family, alpha),
        ours,
        QUANTITIES,
    )
    for name, family in (
        ("QuickStartExample", "gaussian"),
        ("BinomialExample", "binomial"),
        ("wide", "gaussian"),
    )
    for alpha in (0.5, 1.0)
]
