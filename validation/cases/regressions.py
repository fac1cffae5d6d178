"""One regression per feature, and a single fit, against `lm`, `glm` and `coxph`."""

import functools

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.models.regressions.each_feature import regress_each
from pyhoma.models.regressions.likelihoods import Cox, Likelihood, Linear, Logistic
from pyhoma.models.regressions.newton import fit
from validation import real_data
from validation.case import Case, Quantity, Values

FAMILIES = ("gaussian", "binomial", "cox")
STOPPING = "where Newton's method stops"
QUANTITIES = (
    Quantity("n", "nobs", 0, "a count"),
    Quantity("estimate", "lm, glm, coxph", 1e-8, STOPPING),
    Quantity("se", "vcov; the sandwich, written out", 1e-6, STOPPING),
    Quantity("margin", "qt", 1e-6, STOPPING),
    Quantity("p_value", "pt", 1e-6, STOPPING),
    Quantity("interaction_p", "pf", 1e-6, STOPPING),
    Quantity("coefficients", "lm, glm, coxph", 1e-9, STOPPING),
    Quantity("covariance", "vcov", 1e-9, STOPPING),
    Quantity("robust", "the sandwich, written out", 1e-9, STOPPING),
)


def dummies(codes: Floats) -> Floats:
    return (codes[:, None] == np.unique(codes)[1:]).astype(float)


def ours(given: Values) -> Values:
    y, weights, groups = given["y"], given.get("weights"), given.get("groups")
    likelihood: Likelihood
    if given["family"] == "cox":
        likelihood = Cox(y, given["time"], given.get("entry"), weights)
    else:
        likelihood = {"gaussian": Linear, "binomial": Logistic}[given["family"]](y, weights)
    covariates = np.hstack([given["numbers"], dummies(given["category"])])
    modifiers = dummies(given["by"]) if "by" in given else None
    slopes = regress_each(likelihood, given["x"], covariates, groups=groups, modifiers=modifiers)
    interaction = np.full(len(slopes.n), np.nan)
    if "by" in given:
        interaction = slopes.interaction_p_values(robust=groups is not None or weights is not None)
    return {
        "n": slopes.n,
        "estimate": slopes.estimates[:, 0],
        "se": slopes.se(),
        "margin": slopes.margins(0.95),
        "p_value": slopes.p_values(),
        "interaction_p": interaction,
        **fit(likelihood, covariates, groups)._asdict(),
    }


def varied(given: Values, kinds: str) -> Values:
    """With gaps, and with whichever of weights, groups and a modifier `kinds` names."""
    rng, n = np.random.default_rng(1), len(given["y"])
    x = np.array(given["x"], dtype=float)
    x[:, 1:][rng.random(x[:, 1:].shape) < 0.1] = np.nan
    x[given["category"] == given["category"][0], -1] = np.nan
    options = {
        "weights": ("weights", rng.uniform(0.5, 4, n)),
        "many groups": ("groups", rng.integers(n // 2, size=n)),
        "few groups": ("groups", rng.integers(12, size=n)),
        "interaction": ("by", rng.integers(3, size=n)),
    }
    return {**given, "x": x, **dict(options[kind] for kind in options if kind in kinds)}


def simulated(family: str, kinds: str) -> Values:
    rng, n = np.random.default_rng(0), 240
    numbers = rng.normal(size=(n, 2)) * [10, 1] + [50, 0]
    x = np.exp(rng.normal(size=(n, 4)) / 2 + numbers[:, 1:] / 3)
    link = x[:, 0] - x[:, 1] + numbers[:, 1] / 2
    y = link + rng.logistic(size=n)
    given = {"family": family, "x": x, "numbers": numbers, "category": np.arange(n) % 4}
    given["y"] = y if family == "gaussian" else (y > 0).astype(float)
    if family == "cox":
        time = rng.exponential(np.exp(-link)) * 5
        given["time"] = time if "untied" in kinds else np.ceil(time)
        if "entry" in kinds:
            given["entry"] = np.floor(time * rng.random(n))
    return varied(given, kinds)


def nightingale(family: str, kinds: str) -> Values:
    table, biomarkers = real_data.nightingale()
    table = table.dropna(subset=["BMI", "baseline_age", "incident_diabetes"])
    table = table[table["age_at_diabetes"].round(1) > table["baseline_age"].round(1)]
    given = {
        "family": family,
        "x": table[biomarkers[::10]],
        "y": table["BMI" if family == "gaussian" else "incident_diabetes"].to_numpy(float),
        "numbers": table[["baseline_age"]].assign(sex=pd.factorize(table["gender"])[0]).to_numpy(),
        "category": np.arange(len(table)) % 5,
    }
    if family == "cox":
        given["time"] = table["age_at_diabetes"].round(1).to_numpy()
        given["entry"] = table["baseline_age"].round(1).to_numpy()
    return varied(given, kinds)


def singapore(family: str, kinds: str) -> Values:
    """It has no follow-up, so insulin in whole units stands in for a much tied time."""
    table, lipids = real_data.singapore()
    table = table.dropna(subset=["HOMA_IR", "Insulin", "Age", "BMI", "Gender"])
    y = np.log(table["HOMA_IR"].to_numpy())
    given = {
        "family": family,
        "x": table[lipids[::6]],
        "y": y if family == "gaussian" else (y > np.median(y)).astype(float),
        "numbers": table[["Age", "BMI"]].to_numpy(),
        "category": pd.factorize(table["Gender"])[0] * 2 + np.arange(len(table)) % 2,
    }
    if family == "cox":
        given["time"] = np.ceil(table["Insulin"].to_numpy())
    return varied(given, kinds)


KINDS = (
    "gaps",
    "weights and entry",
    "many groups, untied",
    "few groups",
    "few groups, weights, entry and interaction",
    "interaction",
    "many groups and interaction",
)
CASES = [
    Case(
        f"{source.__name__}, {family}, {kinds}",
        "regressions",
        functools.partial(source, family, kinds),
        ours,
        QUANTITIES,
        real_data=source is not simulated,
    )
    for source in (simulated, nightingale, singapore)
    for family in FAMILIES
    for kinds in (KINDS if source is simulated else ("gaps", "many groups and weights"))
]
