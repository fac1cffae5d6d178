"""`cv_auc` against plain cvAUC, and cvAUC's mean against scikit-learn's AUCs."""

import functools

import numpy as np
from sklearn.metrics import roc_auc_score

from pyhoma.measures.auc import cv_auc
from r_bridge import cvauc
from validation.case import Case, Quantity, Values
from validation.cases.proc import SOURCES, two_scores

SUMS = 1e-12, "folds summed in another order"
QUANTITIES = (
    Quantity("mean_auc", "cvAUC::ci.cvAUC", *SUMS),
    Quantity("standard_error", "cvAUC::ci.cvAUC", *SUMS),
    Quantity("standard_error_with_ties", "outer", *SUMS),
    Quantity("interval", "cvAUC::ci.cvAUC", *SUMS),
    Quantity("mean_auc_by_scikit_learn", "cvAUC::ci.cvAUC", *SUMS),
)


def with_folds(name: str, n_folds: int, level: float) -> Values:
    """Rows dealt to the folds in turn, class by class."""
    given = two_scores(SOURCES[name], level)
    rank = np.argsort(np.argsort(given["events"], kind="stable"))
    return {**given, "folds": n_folds - rank % n_folds}


def ours(given: Values) -> Values:
    events, scores, folds = given["events"], given["scores"], given["folds"]
    found = cv_auc(events, scores, folds, level=given["level"])
    by_fold = [roc_auc_score(events[folds == k], scores[folds == k]) for k in np.unique(folds)]
    theirs = cvauc.cv_auc(events, scores, folds, level=given["level"])
    return {
        "mean_auc": found.auc,
        "standard_error": theirs.se,
        "interval": [theirs.lower, theirs.upper],
        "standard_error_with_ties": found.se,
        "mean_auc_by_scikit_learn": np.mean(by_fold),
    }


CASES = [
    Case(
        f"{name}, {n_folds} folds",
        "cvauc",
        functools.partial(with_folds, name, n_folds, level),
        ours,
        QUANTITIES,
        real_data=name == "Singapore",
    )
    for name, n_folds, level in (
        ("admissions", 10, 0.95),
        ("aSAH", 5, 0.95),
        ("Singapore", 10, 0.95),
        ("tied", 3, 0.9),
        ("tiny", 6, 0.95),
        ("offset", 4, 0.99),
    )
]
