"""`roc` and `compare_auc` against plain pROC, and pROC's AUC against scikit-learn's."""

import functools
from collections.abc import Callable

import numpy as np
from sklearn.metrics import roc_auc_score

from pyhoma.arrays import Floats
from pyhoma.measures.auc import compare_auc, roc
from validation import inputs, real_data
from validation.case import Case, Quantity, Values

SAME_CODE = 1e-14, "the same R code on the same doubles"
QUANTITIES = (
    Quantity("auc", "pROC::auc", *SAME_CODE),
    Quantity("interval", "pROC::ci.auc", *SAME_CODE),
    Quantity("standard_error", "pROC::var", *SAME_CODE),
    Quantity("curve", "pROC::roc", *SAME_CODE),
    Quantity("paired_test", "pROC::roc.test", *SAME_CODE),
    Quantity("auc_by_scikit_learn", "pROC::auc", 1e-12, "trapezoids summed in another order"),
)


def singapore() -> tuple[Floats, Floats]:
    table, lipids = real_data.singapore()
    table = table.dropna(subset=["HOMA_IR", *lipids[:2]])
    return table[lipids[:2]].to_numpy(), table["HOMA_IR"].to_numpy()


def two_scores(load: Callable[[], tuple[Floats, Floats]], level: float) -> Values:
    """The first two features as scores for the upper half of the outcome, or for its 1s."""
    x, y = load()
    events = y if np.isin(y, (0, 1)).all() else (y > np.median(y)).astype(float)
    return {"events": events, "scores": x[:, 0], "other_scores": x[:, 1], "level": level}


def ours(given: Values) -> Values:
    events, scores, level = given["events"], given["scores"], given["level"]
    found = roc(events, scores, level=level)
    test = compare_auc(events, scores, given["other_scores"], level=level)
    return {
        "auc": found.auc,
        "interval": [found.lower, found.upper],
        "standard_error": found.se,
        "curve": found.curve,
        "paired_test": [test.z, test.p_value, test.lower, test.upper],
        "auc_by_scikit_learn": roc_auc_score(events, scores),
    }


SOURCES = {
    "aSAH": functools.partial(inputs.package_data, "aSAH"),
    "admissions": functools.partial(inputs.package_data, "admissions"),
    "Singapore": singapore,
} | {kind: functools.partial(inputs.hard, kind) for kind in ("tied", "tiny", "offset")}

CASES = [
    Case(
        name,
        "proc",
        functools.partial(two_scores, load, 0.9 if name == "tied" else 0.95),
        ours,
        QUANTITIES,
        real_data=name == "Singapore",
    )
    for name, load in SOURCES.items()
]
