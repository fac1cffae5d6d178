"""cvAUC: the mean AUC over folds, with the interval of LeDell, Petersen and van der Laan (2015)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from r_bridge import session
from r_bridge.checks import Floats, as_events, check_level, per_row
from r_bridge.errors import InputError


@dataclass(frozen=True)
class FoldAverage:
    """`ci.cvAUC`. With `ties`, two classes share a score in some fold, and `se` is too large."""

    auc: float
    se: float
    lower: float
    upper: float
    ties: bool


def cv_auc(
    events: ArrayLike, scores: ArrayLike, folds: ArrayLike, *, level: float = 0.95
) -> FoldAverage:
    """One round of cross-validation: each row appears once, with its fold's number or name."""
    events = as_events(events)
    check_level(level)
    scores = per_row(scores, events, "scores")
    numbers = _number_folds(folds, events)
    found = session.call("cvauc_interval", events=events, scores=scores, folds=numbers, level=level)
    places = numbers + 1j * scores  # a fold and a score, as one value to compare
    ties = np.intersect1d(places[events == 0], places[events == 1]).size > 0
    return FoldAverage(**{name: value.item() for name, value in found.items()}, ties=ties)


def _number_folds(folds: ArrayLike, events: Floats) -> Floats:
    """Number the folds from 0, refusing those that have no AUC."""
    given = np.asarray(folds)
    if all(isinstance(fold, str) for fold in given.flat):
        names, numbers = np.unique(given, return_inverse=True)
        per_row(numbers, events, "folds")
    else:
        names, numbers = np.unique(per_row(given, events, "folds"), return_inverse=True)
    sizes, positives = np.bincount(numbers), np.bincount(numbers, events)
    if (sizes == 1).all():  # cvAUC would pool them
        raise InputError(
            "Every fold is a single row, which has no AUC. For leave-one-out scores, use roc."
        )
    if (bad := np.flatnonzero((positives == 0) | (positives == sizes))).size:
        name = str(names[bad[0]]).removesuffix(".0")
        raise InputError(
            f"Fold {name} has only one class in its {sizes[bad[0]]} row(s), and so no AUC. "
            "Use stratified folds, or fewer."
        )
    return numbers.astype(float)
