"""The cross-validation curve of `cv.glmnet`, from glmnet's fits without each fold."""

import functools
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.errors import DataError
from pyhoma.families.objectives import Loss
from pyhoma.models.elastic_net.long_sum import long_sum
from pyhoma.models.elastic_net.paths import Path, Paths


@dataclass(frozen=True)
class Curve:
    """The cross-validated loss at falling lambdas."""

    loss: Loss
    lambdas: Floats
    mean: Floats  # cvm
    se: Floats  # cvsd
    steady_se: Floats  # taken over rows where they have a loss, so far less up to the draw
    paired_se: Floats  # of each row's loss less its loss at the minimum; inf if rows have none
    complete: bool  # false if it ends, past its minimum, before the path does

    @property
    def cost(self) -> Floats:
        """`mean`, signed so that lower is better."""
        return -self.mean if self.loss == "auc" else self.mean

    @property
    def index_min(self) -> int:
        """The position of `lambda.min`, the largest lambda at the lowest cost."""
        return int(np.argmin(self.cost))

    @property
    def index_1se(self) -> int:
        """The position of `lambda.1se`, the largest lambda within one SE of the lowest cost."""
        return int(np.argmax(self.cost <= self.cost[self.index_min] + self.se[self.index_min]))


def cv_curve(data: Paths, path: Path, fits: Sequence[Path], folds: Ints) -> Curve:
    """The curve at those lambdas of the whole-data `path` that every fold's path reaches."""
    target, loss = data.target, _possible_loss(data.net.loss, len(folds) / len(fits))
    reached = path.lambdas >= max((fit.lambdas[-1] for fit in fits if not fit.complete), default=0)
    lambdas, complete = path.lambdas[reached], path.complete and bool(reached.all())
    if not len(lambdas):
        return Curve(loss, lambdas, lambdas, lambdas, lambdas, lambdas, complete)
    held = [np.flatnonzero(folds == number + 1) for number in range(len(fits))]
    losses = [
        data.objective.held_out(target, rows, functools.partial(fit.links, data.x, lambdas), loss)
        for rows, fit in zip(held, fits, strict=True)
    ]
    weights = target.w
    totals = np.array([weights[rows].sum() for rows in held])
    if loss in data.objective.fold_losses:
        if loss == "auc" and np.isnan(losses).all():  # cv.glmnet would choose a lambda of -Inf
            raise DataError(
                "loss='auc' needs a fold that holds both classes, and none does. Use stratified "
                "folds, or another loss."
            )
        mean, se = _mean_and_se(np.array(losses), totals)
        return Curve(loss, lambdas, mean, se, se, np.full_like(se, np.inf), complete)
    by_row, row_weights = np.hstack(losses), weights[np.concatenate(held)]
    if len(folds) < 3 * len(fits):  # cv.glmnet then sets grouped = FALSE
        mean, se = _mean_and_se(np.ascontiguousarray(by_row.T), row_weights)
    else:
        sums = [fold @ weights[rows] for fold, rows in zip(losses, held, strict=True)]
        mean, se = _mean_and_se(np.array(sums) / totals[:, None], totals)
    by_row -= mean[:, None]
    by_row *= row_weights / row_weights.sum()
    steady, paired = (np.sqrt(np.vecdot(d, d)) for d in (by_row, by_row - by_row[mean.argmin()]))
    return Curve(loss, lambdas, mean, se, steady, paired, complete)


def _possible_loss(loss: Loss, rows_per_fold: float) -> Loss:
    if loss != "auc" or rows_per_fold >= 10:
        return loss
    warnings.warn(
        "loss='auc' needs 10 rows a fold, so the deviance is used, as in glmnet. Use fewer folds.",
        stacklevel=2,
    )
    return "deviance"


def _mean_and_se(scores: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Over the rows that have a score; the others still count towards the SE's divisor."""
    scored = ~np.isnan(scores).any(axis=1)

    def average(values: Floats) -> Floats:
        return long_sum(values[scored] * weights[scored, None]) / weights[scored].sum()

    mean = average(scores)
    return mean, np.sqrt(average((scores - mean) ** 2) / (len(scores) - 1))
