"""The cross-validation curve of `cv.glmnet`, from glmnet's fits without each fold."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.errors import DataError
from pyhoma.models.elastic_net.long_sum import long_sum
from pyhoma.models.elastic_net.settings import Family, Loss
from r_bridge.glmnet_path import HeldOut, Path, interpolate, probability

_SMALLEST_PROBABILITY = 1e-5  # where glmnet clips before taking the deviance


@dataclass(frozen=True)
class Curve:
    """The cross-validated loss at falling lambdas."""

    loss: Loss
    lambdas: Floats
    mean: Floats  # cvm
    se: Floats  # cvsd
    steady_se: Floats  # taken over rows, not folds (but for the AUC), so far less up to the draw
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


def cv_curve(path: Path, fits: Sequence[HeldOut], y: Floats, folds: Ints, loss: Loss) -> Curve:
    """The curve at those lambdas of the whole-data `path` that every fold's path reaches."""
    loss = _possible_loss(loss, len(y) / len(fits))
    reached = path.lambdas >= max((fit.lambdas[-1] for fit in fits if not fit.complete), default=0)
    lambdas = path.lambdas[reached]
    links = [interpolate(fit.lambdas, fit.links, lambdas) for fit in fits]
    predicted = list(map(probability, links)) if path.family == "binomial" else links
    by_fold = [(y[folds == number], values) for number, values in enumerate(predicted, 1)]
    sizes, complete = np.bincount(folds)[1:], path.complete and bool(reached.all())
    if loss == "auc":
        areas = np.array([_auc(*fold) for fold in by_fold])
        if np.isnan(areas).all():  # cv.glmnet would choose a lambda of -Inf
            raise DataError(
                "loss='auc' needs a fold that holds both classes, and none does. Use stratified "
                "folds, or another loss."
            )
        mean, se = _mean_and_se(areas, sizes)
        return Curve(loss, lambdas, mean, se, se, complete)
    losses = [_row_losses(*fold, path.family, loss) for fold in by_fold]
    by_row = np.hstack(losses)
    if len(y) < 3 * len(fits):  # cv.glmnet then sets grouped = FALSE
        mean, se = _mean_and_se(np.ascontiguousarray(by_row.T), np.ones_like(folds))
    else:
        mean, se = _mean_and_se(np.array([fold.mean(axis=1) for fold in losses]), sizes)
    return Curve(loss, lambdas, mean, se, by_row.std(axis=1) / np.sqrt(len(y) - 1), complete)


def _possible_loss(loss: Loss, rows_per_fold: float) -> Loss:
    if loss != "auc" or rows_per_fold >= 10:
        return loss
    warnings.warn(
        "loss='auc' needs 10 rows a fold, so the deviance is used, as in glmnet. Use fewer folds.",
        stacklevel=2,
    )
    return "deviance"


def _row_losses(y: Floats, predicted: Floats, family: Family, loss: Loss) -> Floats:
    if loss == "class":
        return ((predicted > 0.5) != y).astype(float)
    if family == "binomial" and loss == "deviance":
        clipped = np.clip(predicted, _SMALLEST_PROBABILITY, 1 - _SMALLEST_PROBABILITY)
        return -2 * np.log(np.where(y == 1, clipped, 1 - clipped))
    errors = np.abs(y - predicted) if loss == "mae" else (y - predicted) ** 2
    return 2 * errors if family == "binomial" else errors  # glmnet sums over both classes


def _auc(y: Floats, predicted: Floats) -> Floats:
    """Per row of `predicted`, through Somers' D, so that equal areas round as glmnet's do."""
    n_pairs = y.sum() * (1 - y).sum()
    if not n_pairs:
        return np.full(len(predicted), np.nan)
    from scipy.stats import rankdata  # slow to import, and only this loss needs it

    surplus = (2 * rankdata(predicted, axis=1) - len(y) - 1) @ y  # concordant less discordant
    return (surplus / n_pairs + 1) / 2


def _mean_and_se(scores: Floats, weights: Ints) -> tuple[Floats, Floats]:
    """Over the rows that have a score; the others still count towards the SE's divisor."""
    scored = ~np.isnan(scores).any(axis=1)

    def average(values: Floats) -> Floats:
        return long_sum(values[scored] * weights[scored, None]) / weights[scored].sum()

    mean = average(scores)
    return mean, np.sqrt(average((scores - mean) ** 2) / (len(scores) - 1))
