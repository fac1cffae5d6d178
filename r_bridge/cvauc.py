"""cvAUC: the mean AUC over folds, with the interval of LeDell, Petersen and van der Laan (2015)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from r_bridge import runtime, session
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
    events: ArrayLike,
    scores: ArrayLike,
    folds: ArrayLike,
    *,
    level: float = 0.95,
    ids: ArrayLike | None = None,
    label_ordering: Sequence[Any] | None = None,
) -> FoldAverage:
    """One round of cross-validation: each row appears once, with its fold's number or name.

    `events` are 0 and 1, or the two labels in `label_ordering`, controls first. Where people have
    several rows, `ids` says whose each is, and the interval is that of `ci.pooled.cvAUC`.
    """
    check_level(level)
    rows, _ = _rows(events, scores, folds, label_ordering)
    people = None if ids is None else _people(ids, rows["folds"])
    runtime.require("cvAUC")
    found = session.compute("cvauc_interval", **rows, ids=people, level=level)
    places = rows["folds"] + 1j * rows["scores"]  # a fold and a score, as one value to compare
    ties = np.intersect1d(places[rows["events"] == 0], places[rows["events"] == 1]).size > 0
    return FoldAverage(**found, ties=ties)


def fold_aucs(
    events: ArrayLike,
    scores: ArrayLike,
    folds: ArrayLike,
    *,
    label_ordering: Sequence[Any] | None = None,
) -> dict[Any, float]:
    """`cvAUC(...)$fold.AUC`, by each fold's number or name, in sorted order."""
    rows, names = _rows(events, scores, folds, label_ordering)
    runtime.require("cvAUC")
    return dict(zip(names.tolist(), session.compute("cvauc_by_fold", **rows), strict=True))


def _rows(
    events: ArrayLike, scores: ArrayLike, folds: ArrayLike, labels: Sequence[Any] | None
) -> tuple[dict[str, Any], NDArray[Any]]:
    """The arguments for R, and the folds' names. Folds that have no AUC are refused."""
    events = as_events(events, labels)
    scores = per_row(scores, events, "scores")
    names, numbers = _numbered(folds, events, "folds")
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
    return {"events": events, "scores": scores, "folds": numbers}, names


def _numbered(
    values: ArrayLike, events: Floats, name: str
) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The distinct names or numbers, and each row's place among them."""
    given = np.asarray(values)
    is_text = all(isinstance(value, str) for value in given.flat)
    per_row(np.zeros(given.shape) if is_text else given, events, name)
    return np.unique(given, return_inverse=True)


def _people(ids: ArrayLike, folds: NDArray[Any]) -> NDArray[np.intp]:
    names, people = _numbered(ids, folds, "ids")
    a_fold_of = np.empty(len(names), folds.dtype)
    a_fold_of[people] = folds
    if (split := people[a_fold_of[people] != folds]).size:
        raise InputError(
            f"The rows of id {names[split[0]]} are in several folds, so the model has seen the "
            "person that it scores. Keep each person in one fold."
        )
    return people
