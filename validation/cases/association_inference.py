"""A study's permutation test and bootstrap intervals against plain R loops over `plsr`."""

import functools
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.studies.associations.run import net_associations
from validation import inputs, real_data
from validation.case import Case, Quantity, Values

_COUNTED = "counts of the same draws, divided"
_REFITTED = "rounding in another PLS algorithm"
QUANTITIES = (
    Quantity("statistics", "plsr on permuted residuals", 1e-8, _REFITTED),
    Quantity("p_value", "plsr on permuted residuals", 1e-15, _COUNTED),
    Quantity("feature_p", "cor on permuted residuals", 1e-15, _COUNTED),
    Quantity("feature_p_familywise", "cor on permuted residuals", 1e-15, _COUNTED),
    Quantity("selectivity_ratio", "plsr on bootstrap draws", 1e-9, _REFITTED),
    Quantity("share", "plsr on bootstrap draws", 1e-9, _REFITTED),
    Quantity("feature_change", "plsr on bootstrap draws", 1e-8, "a difference of large ratios"),
)
_SETTINGS = {
    "seed": 55,
    "max_components": 3,
    "n_components": [3, 2],
    "n_permutations": 39,
    "n_bootstrap": 25,
    "block_adjustment": "target",
}


def ours(given: Values) -> Values:
    parts = [pd.DataFrame(given[name]).add_prefix(name) for name in ("y", "x", "z", "block")]
    span = given["block_adjustment"] == "span"
    study = net_associations(
        pd.concat(parts, axis=1).assign(group=given.get("groups", 0)),
        outcome="y0",
        features="x*",
        covariates={"z": "z0", "block": "block*"},
        groups="group" if "groups" in given else None,
        block_components={} if span else {"block": given["block_components"]},
        n_splits=20,
        **{name: given[name] for name in _SETTINGS},
    )
    test, bootstrap = study.final.permutation, study.bootstrap
    ratios = pd.concat(s.model.features["selectivity_ratio"] for s in study.stages.values())
    return {
        "statistics": [test.statistic, *test.null],
        "p_value": test.p_value,
        "feature_p": test.feature_p,
        "feature_p_familywise": test.feature_p_familywise,
        "selectivity_ratio": np.column_stack([ratios, bootstrap.intervals[["lower", "upper"]]]),
        "share": bootstrap.changes[["share", "lower", "upper"]],
        "feature_change": bootstrap.feature_changes[["change", "lower", "upper"]],
    }


def hard(kind: str, **others: Any) -> Values:
    x, y = inputs.hard(kind)
    columns = {"y": y, "z": x[:, 0], "block": x[:, 1:4], "x": x[:, 4:]}
    return {**columns, **_SETTINGS, "block_components": 2, **others}


def ask() -> Values:
    table, blocks = real_data.ask()
    names = {"y": "HOMA_IR", "z": "Sex", "block": blocks["activity"], "x": blocks["lipoproteins"]}
    columns = {role: table[chosen].to_numpy(float) for role, chosen in names.items()}
    return {**columns, **_SETTINGS, "block_components": 2}


_INPUTS = {
    "wide": functools.partial(hard, "wide"),
    "tied, principal components": functools.partial(hard, "tied", block_adjustment="components"),
    "near-collinear, span": functools.partial(hard, "near-collinear", block_adjustment="span"),
    "unequal groups": functools.partial(hard, "tied", groups=1 + np.arange(80) % 23),
}
CASES = [
    *(Case(name, "association_inference", f, ours, QUANTITIES) for name, f in _INPUTS.items()),
    Case("ASK", "association_inference", ask, ours, QUANTITIES, real_data=True),
]
