"""An imported cv.glmnet model and its evaluation, in people whom it was not fitted to."""

import functools
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import pyhoma
from validation import plain_r
from validation.case import Case, Quantity, Values
from validation.inputs import package_data

FITS = 1e-8, "both stop iterating at about 1e-9"
QUANTITIES = (
    Quantity("scores", "glmnet::predict.cv.glmnet", 1e-12, "rounding"),
    Quantity("per_sd", "lm, glm or coxph", *FITS),
    Quantity("quartiles", "lm, glm or coxph", *FITS),
    Quantity("discrimination", "cor, pROC::auc or concordance", 1e-12, "rounding"),
)


@functools.cache
def inputs(name: str, family: str) -> Values:
    x, y = package_data(name)
    complete = ~np.isnan(x).any(axis=1)
    x, y = x[complete], y[complete]
    half = {"x": x[::2, 1:], "y": y[::2], "family": family}
    content = plain_r.run("_foreign_model", [half]).answers[0]["bytes"].astype(np.uint8).tobytes()
    others = {"x": x[1::2, 1:], "covariate": x[1::2, 0], "y": y[1::2]}
    return {"model.rds": content, "family": family, **others}


def ours(given: Values) -> Values:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model.rds")).write_bytes(given["model.rds"])
        models = [pyhoma.import_model(path, lambda_rule=rule) for rule in ("min", "1se", 0.0123)]
    outcome = dict(zip(["y", "time"], np.atleast_2d(given["y"].T), strict=False))
    table = pd.DataFrame(given["x"]).add_prefix("x").assign(covariate=given["covariate"], **outcome)
    time = "time" if "time" in outcome else None
    study = pyhoma.evaluate_model(
        models[0], table, outcome="y", time=time, covariates="covariate", log=[]
    )
    adjusted = study.associations.query("stage == 'adjusted'")[["estimate", "se", "p_value"]]
    return {
        "scores": np.transpose([model.predict(table) for model in models]),
        "per_sd": adjusted.iloc[0],
        "quartiles": adjusted.iloc[1:],
        "discrimination": study.performance["value"][0],
    }


CASES = [
    Case(
        f"{name}, {family}",
        "saved_model",
        functools.partial(inputs, name, family),
        ours,
        QUANTITIES,
    )
    for name, family in (
        ("QuickStartExample", "gaussian"),
        ("BinomialExample", "binomial"),
        ("pbc", "cox"),
    )
]
