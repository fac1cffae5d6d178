"""The area under the ROC curve, by pROC and cvAUC. A higher score always means positive."""

import contextlib
import dataclasses
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyhoma.arrays import Floats, Ints
from pyhoma.errors import DataError, as_data_error
from pyhoma.limits import MAX_RUNS, check_limit
from pyhoma.measures import metrics
from pyhoma.measures.auc_results import AucComparison, CvAuc, Roc
from pyhoma.measures.curves import roc_band
from pyhoma.measures.intervals import normal_quantile, separation_bound
from pyhoma.measures.labels import CodedLabels, code_labels
from pyhoma.provenance import Provenance, hash_tables, python_versions
from pyhoma.target import Target
from r_bridge import InputError, checks, cvauc, proc, session

_FINE = 10  # distinct scores


def roc(labels: ArrayLike, scores: ArrayLike, *, positive: Any = None, level: float = 0.95) -> Roc:
    """The ROC curve, and its area with DeLong's interval, as pROC gives them.

    `positive` names the label that high scores point to; 0/1 and False/True need none. Where the
    scores separate the classes completely, DeLong's interval has no width, and an exact bound takes
    its place.
    """
    with _checked(labels, scores):
        coded = code_labels(labels, positive)
        scores = checks.per_row(scores, coded.events, "scores")
        checks.check_level(level)
        cases, controls = scores[coded.events == 1], scores[coded.events == 0]
        separated = cases.min() > controls.max() or cases.max() < controls.min()
        fit = proc.roc(coded.events, scores, level=None if separated else level)
    lower, upper = fit.lower, fit.upper
    if separated:
        bound = separation_bound(min(len(cases), len(controls)), level)
        lower, upper = (bound, 1.0) if fit.auc > 0.5 else (0.0, 1 - bound)
    curve = pd.DataFrame(
        {
            "threshold": fit.thresholds[::-1],
            "specificity": fit.specificities[::-1],
            "sensitivity": fit.sensitivities[::-1],
        }
    )
    return Roc(
        auc=fit.auc,
        se=fit.se,
        lower=lower,
        upper=upper,
        level=level,
        method="exact bound" if separated else "DeLong",
        provenance=_provenance(coded, level, scores),
        n_positive=len(cases),
        n_negative=len(controls),
        curve=curve,
        band=roc_band(curve, len(cases), len(controls), level),
    )


def cv_auc(
    labels: ArrayLike,
    scores: ArrayLike,
    folds: ArrayLike,
    *,
    positive: Any = None,
    level: float = 0.95,
) -> CvAuc:
    """The mean AUC over folds of out-of-fold scores, with cvAUC's interval.

    cvAUC's influence curve counts a tie between the classes as a loss. Here it counts half, as it
    does in the AUC; `r_bridge.cvauc` gives the package's own figure.

    `folds` holds each row's fold, as a number or a name. For repeated cross-validation, give
    `scores` and `folds` as repeats by rows, and the labels once. Repeats add no people, so their
    AUCs and their variances are averaged. Stacked end to end, repeats would pass for new people;
    only exact copies are recognised.
    """
    with _checked(labels, scores, folds):
        labels, scores, folds = _by_repeat(labels, checks.as_numbers(scores, "scores"), folds)
        coded = code_labels(labels, positive)
        fits = [_fold_average(coded.events, *r, level) for r in zip(scores, folds, strict=True)]
    repeats = pd.DataFrame(map(dataclasses.asdict, fits))
    repeats.insert(0, "repeat", repeats.index + 1)
    auc, se = float(repeats["auc"].mean()), float(np.sqrt((repeats["se"] ** 2).mean()))
    return CvAuc(
        auc=auc,
        se=se,
        lower=max(auc - normal_quantile(level) * se, 0.0),
        upper=min(auc + normal_quantile(level) * se, 1.0),
        level=level,
        method="influence curve",
        provenance=_provenance(coded, level, scores, pd.factorize(folds.ravel())[0]),
        ties=any(fit.ties for fit in fits),
        repeats=repeats,
    )


def has_cvauc() -> bool:
    """Whether the R in use has cvAUC, which conda-forge does not build for every R."""
    return "cvAUC" in _versions()


def compare_auc(
    labels: ArrayLike,
    scores: ArrayLike,
    other_scores: ArrayLike,
    *,
    positive: Any = None,
    level: float = 0.95,
) -> AucComparison:
    """Whether two scores for the same people differ in AUC: DeLong's paired test, two-sided."""
    with _checked(labels, scores, other_scores):
        coded = code_labels(labels, positive)
        test = proc.paired_test(coded.events, scores, other_scores, level=level)
    return AucComparison(
        **dataclasses.asdict(test),
        difference=test.auc - test.other_auc,
        level=level,
        provenance=_provenance(coded, level, scores, other_scores),
    )


def _fold_average(events: Floats, scores: Floats, folds: Any, level: float) -> cvauc.FoldAverage:
    """cvAUC's, but with the standard error that allows for ties where there are any."""
    fit = cvauc.cv_auc(events, scores, folds, level=level)
    if not fit.ties:
        return fit
    numbers, squares = pd.factorize(folds)[0], []
    for rows in (numbers == number for number in np.unique(numbers)):
        y = events[rows]
        influence = metrics.auc(Target(y), scores[rows]).influence
        # cvAUC divides by each class's share of everyone, and not by its size in the fold.
        scale = np.where(y == 1, y.sum() / events.mean(), (1 - y).sum() / (1 - events.mean()))
        squares.append(np.mean((influence * scale) ** 2))
    se = float(np.sqrt(np.mean(squares) / len(events)))
    reach = normal_quantile(level) * se
    lower, upper = max(fit.auc - reach, 0.0), min(fit.auc + reach, 1.0)
    return dataclasses.replace(fit, se=se, lower=lower, upper=upper)


@contextlib.contextmanager
def _checked(*columns: ArrayLike) -> Iterator[None]:
    """Refuse columns that are not aligned, and report the wrappers' refusals as `DataError`."""
    indexes = [column.index for column in columns if isinstance(column, pd.Series)]
    repeats = [column.columns for column in columns if isinstance(column, pd.DataFrame)]
    indexes += [rows for rows in repeats if indexes and len(rows) == len(indexes[0])]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise DataError(
            "The pandas indexes of the inputs differ, so their rows may not be the same people. "
            "Align them first, as with scores.loc[labels.index]."
        )
    with as_data_error(InputError):
        yield


def _by_repeat(labels: Any, scores: Floats, folds: ArrayLike) -> tuple[Any, Floats, np.ndarray]:
    """The labels once, and the scores and folds as repeats by rows."""
    given = np.asarray(folds, dtype=object)
    shapes = f"got shapes {np.shape(labels)}, {scores.shape} and {given.shape}"
    if np.ndim(labels) == 1 and np.shape(labels) == scores.shape == given.shape:
        shape = _copies(pd.factorize(pd.Series(labels))[0], scores), -1
        if shape[0] > 1:
            labels, scores, given = (
                np.reshape(np.array(a), shape) for a in (labels, scores, given)
            )
    if np.ndim(labels) == 2 and len(pd.DataFrame(labels).drop_duplicates()) == 1:
        labels = np.asarray(labels)[0]
    scores, given = np.atleast_2d(scores, given)
    fitting = given.shape[1:] == scores.shape[1:] and len({1, len(given), len(scores)}) <= 2
    if scores.ndim != 2 or not (scores.size and given.size and fitting):
        raise DataError(
            f"scores and folds must each have a value per label, or be repeats by rows; {shapes}."
        )
    scores, given = np.broadcast_arrays(scores, given)
    check_limit("Repeats", len(scores), MAX_RUNS, "Give the scores as repeats by rows.")
    return labels, scores, given


def _copies(classes: Ints, scores: Floats) -> int:
    """How often the same predictions are stacked end to end. A coarse score repeats by chance."""
    if len(np.unique(scores)) >= _FINE:
        sizes = np.arange(_FINE, len(scores))
        for size in sizes[len(scores) % sizes == 0]:
            if all(np.array_equal(a[size:], a[:-size]) for a in (classes, scores)):
                return int(len(scores) // size)
    return 1


def _provenance(coded: CodedLabels, level: float, *columns: ArrayLike) -> Provenance:
    tables = (pd.DataFrame(np.asarray(c, dtype=float).ravel()) for c in (coded.events, *columns))
    settings = {"positive": coded.positive, "level": level}
    return Provenance(settings, None, dict(_versions()), hash_tables(tables))


@functools.cache
def _versions() -> dict[str, str]:
    return python_versions() | session.versions()
