"""Correlations, normal probability plots, PCA and the cohort table, through the public names."""

import functools

import numpy as np
import pandas as pd

import pyhoma
from pyhoma.arrays import Floats
from validation import real_data
from validation.case import Case, Quantity, Values
from validation.gaps import with_gaps
from validation.inputs import HARD, named

METHODS = ("pearson", "spearman")
QUANTITIES = (
    *(
        Quantity(method + suffix, r_function, tolerance, reason)
        for method in METHODS
        for suffix, r_function, tolerance, reason in (
            ("", "cor.test", 1e-12, "rounding"),
            ("_p", "cor.test", 1e-9, "a tail area magnifies rounding"),
            ("_p_adjusted", "p.adjust", 1e-9, "a tail area magnifies rounding"),
            ("_partial", "lm, cor", 1e-10, "rounding in the residuals"),
            ("_partial_p", "summary.lm", 1e-9, "a tail area magnifies rounding"),
            ("_partial_n", "na.omit", 0, "whole numbers"),
        )
    ),
    Quantity("normal_quantiles", "qqnorm", 1e-12, "rounding"),
    Quantity("straightness", "qqnorm, cor", 1e-12, "rounding"),
    Quantity("line_slope", "IQR, qnorm", 1e-12, "rounding"),
    Quantity("scores", "prcomp", 1e-9, "cross-products against an SVD"),
    Quantity("loadings", "prcomp", 1e-9, "cross-products against an SVD"),
    Quantity("variance_shares", "prcomp", 1e-12, "rounding"),
    Quantity("score_distance", "mahalanobis", 1e-9, "cross-products against an SVD"),
    Quantity("orthogonal_distance", "prcomp", 1e-9, "cross-products against an SVD"),
    Quantity("limits", "qchisq, mad", 1e-9, "cross-products against an SVD"),
    Quantity("summaries", "mean, sd, quantile", 1e-12, "rounding"),
    Quantity("welch_p", "t.test, oneway.test", 1e-9, "a tail area magnifies rounding"),
    Quantity("chi_squared_p", "chisq.test", 1e-12, "rounding"),
)


def inputs(name: str, gaps: bool) -> Values:
    x, y = _data(name)
    rng = np.random.default_rng(2)
    if gaps:
        x = np.column_stack([x[:, 0], with_gaps(x[:, 1:3], 0.1), x[:, 3:]])
        y = with_gaps(y, 0.05, seed=2)
    return {
        "x": x,
        "covariate": y,
        "scale": not gaps,
        "group": rng.permutation(len(x)) % (2 + gaps) + 1,
        "categories": np.column_stack([rng.permutation(len(x)) % levels for levels in (2, 4)]),
    }


def _data(name: str) -> tuple[Floats, Floats]:
    if name != "ASK":
        return named(name)
    table, blocks = real_data.ask()
    return table[blocks["lipoproteins"]].to_numpy(), table["HOMA_IR"].to_numpy()


def ours(inputs: Values) -> Values:
    x = pd.DataFrame(inputs["x"]).add_prefix("x")
    group = [f"group {number}" for number in inputs["group"]]
    table = x.iloc[:, :6].assign(covariate=inputs["covariate"], group=group)
    table[["two", "four"]] = inputs["categories"]
    return {
        **_correlations(table, list(x)[:6]),
        **_normality(x),
        **_components(x, inputs["scale"]),
        **_cohorts(table),
    }


def _correlations(table: pd.DataFrame, names: list[str]) -> Values:
    answers = {}
    for method in METHODS:
        plain, partial = (
            pyhoma.correlations(table, columns=names, method=method, covariates=covariates).pairs
            for covariates in ((), ("covariate", "group"))
        )
        answers |= {
            method: plain["r"],
            f"{method}_p": plain["p_value"],
            f"{method}_p_adjusted": plain["p_adjusted"],
            f"{method}_partial": partial["r"],
            f"{method}_partial_p": partial["p_value"],
            f"{method}_partial_n": partial["n"],
        }
    return answers


def _normality(x: pd.DataFrame) -> Values:
    result = pyhoma.normal_probability(x)
    return {
        "normal_quantiles": result.participant_tables()["normal_points"]["theoretical"],
        **result.normality[["straightness", "line_slope"]],
    }


def _components(x: pd.DataFrame, scale: bool) -> Values:
    result = pyhoma.pca(x, scale=scale)
    return {
        "scores": result.scores,
        "loadings": result.loadings,
        "variance_shares": result.headline()["share"],
        "limits": result.tables()["outlier_limits"]["limit"],
        **result.participant_tables()["scores"][["score_distance", "orthogonal_distance"]],
    }


def _cohorts(table: pd.DataFrame) -> Values:
    result = pyhoma.cohort_table(table, columns="x0:x2", by="group", categorical=["two", "four"])
    p_values = result.table.groupby("method")["p_value"]
    return {
        "summaries": result.statistics[["mean", "sd", "median", "q1", "q3"]].dropna(),
        "welch_p": p_values.get_group("Welch"),
        "chi_squared_p": p_values.get_group("chi-squared"),
    }


CASES = [
    Case(
        name + ", with gaps" * gaps,
        "exploration",
        functools.partial(inputs, name, gaps),
        ours,
        QUANTITIES,
        real_data=name == "ASK",
    )
    for name in (*HARD, "gasoline", "ASK")
    for gaps in (False, True)
]
