"""The cross-validation curve of `cv.glmnet`, from glmnet's fits without each fold."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.signature.net_settings import Family, Loss
from r_bridge.glmnet_path import HeldOut, Path, interpolate, probability

_SMALLEST_PROBABILITY = 1e-5  # where glmnet clips before taking the deviance


@dataclass(frozen=True)
class Curve:
    """The cross-validated loss at falling lambdas."""

    loss: Loss
    lambdas: Floats
    mean: Floats  # cvm
    se: Floats  # cvsd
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
    sizes = np.bincount(folds)[1:].astype(float)
    by_row = len(y) < 3 * len(fits)  # cv.glmnet then sets grouped = FALSE
    scores = []
    for number, fit in enumerate(fits, 1):
        link = interpolate(fit.lambdas, fit.links, lambdas)
        predicted = probability(link) if path.family == "binomial" else link
        observed = y[folds == number]
        if loss == "auc":
            scores.append(_auc(observed, predicted))
        else:
            losses = _row_losses(observed, predicted, path.family, loss)
            scores.extend(losses.T if by_row else [losses.mean(axis=1)])
    mean, se = _mean_and_se(np.array(scores), np.ones(len(y)) if by_row else sizes)
    return Curve(loss, lambdas, mean, se, path.complete and bool(reached.all()))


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


def _mean_and_se(scores: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Over the rows that have a score; the others still count towards the SE's divisor."""
    scored = ~np.isnan(scores).any(axis=1)

    def average(values: Floats) -> Floats:
        # R sums in long double. That rounding decides between lambdas with equal error counts.
        total = (values[scored] * weights[scored, None]).sum(axis=0, dtype=np.longdouble)
        return total.astype(float) / weights[scored].sum()

    mean = average(scores)
    return mean, np.sqrt(average((scores - mean) ** 2) / (len(scores) - 1))
