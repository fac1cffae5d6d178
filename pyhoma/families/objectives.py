"""What glmnet maximises for each family, and how `cv.glmnet` scores the rows left out."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, Literal

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.target import Target

Loss = Literal["mse", "deviance", "mae", "class", "auc"]
Links = Callable[[Ints | slice], Floats]  # of some rows, as lambdas x rows

_SMALLEST_PROBABILITY = 1e-5  # where glmnet clips before taking the deviance


class Objective(ABC):
    """A family's part in the elastic net."""

    losses: ClassVar[tuple[Loss, ...]]
    fold_losses: ClassVar[tuple[Loss, ...]] = ()  # which a fold has, and no single row
    cross_products_suffice: ClassVar[bool] = False  # whether a fit needs no more of the rows

    def response(self, target: Target) -> Floats:
        """glmnet's `y`."""
        return target.y

    @abstractmethod
    def fault(self, target: Target) -> str | None:
        """Why glmnet would refuse to fit these rows, if it would."""

    @abstractmethod
    def residuals(self, target: Target, link: Floats) -> Floats:
        """Observed less expected."""

    @abstractmethod
    def held_out(self, target: Target, held: Ints, links: Links, loss: Loss) -> Floats:
        """The loss of a fit without the `held` rows: lambdas x those rows, or one per lambda."""


class Normal(Objective):
    """Least squares."""

    losses = ("mse", "deviance", "mae")
    cross_products_suffice = True

    def fault(self, target: Target) -> str | None:
        return None if np.ptp(target.y) else "the outcome is constant"

    def residuals(self, target: Target, link: Floats) -> Floats:
        return target.y - link

    def held_out(self, target: Target, held: Ints, links: Links, loss: Loss) -> Floats:
        return _error_sizes(target.y[held] - links(held), loss)


class Bernoulli(Objective):
    """Logistic regression of 0 and 1."""

    losses = ("mse", "deviance", "mae", "class", "auc")
    fold_losses = ("auc",)

    def fault(self, target: Target) -> str | None:
        fewest = min(target.y.sum(), len(target) - target.y.sum())
        if fewest < 2:
            return f"one class has {fewest:.0f} of the 2 members that glmnet needs"
        return None

    def residuals(self, target: Target, link: Floats) -> Floats:
        return target.y - _probability(link)

    def held_out(self, target: Target, held: Ints, links: Links, loss: Loss) -> Floats:
        y, predicted = target.y[held], _probability(links(held))
        if loss == "auc":
            assert target.weights is None  # only the estimators offer it, and they take none
            return _auc(y, predicted)
        if loss == "class":
            return ((predicted > 0.5) != y).astype(float)
        if loss == "deviance":
            clipped = np.clip(predicted, _SMALLEST_PROBABILITY, 1 - _SMALLEST_PROBABILITY)
            return -2 * np.log(np.where(y == 1, clipped, 1 - clipped))
        return 2 * _error_sizes(y - predicted, loss)  # glmnet sums over both classes


class PartialLikelihood(Objective):
    """Cox's, with Breslow's rule for tied times. A row is at risk after `entry`, up to `time`."""

    losses = fold_losses = ("deviance",)

    def response(self, target: Target) -> Floats:
        parts = (target.entry, target.time, target.y)
        return np.column_stack([part for part in parts if part is not None])

    def fault(self, target: Target) -> str | None:
        return "there are fewer than 2 events" if target.y.sum() < 2 else None

    def residuals(self, target: Target, link: Floats) -> Floats:
        """Martingale residuals."""
        sets, risk = _RiskSets(target), np.exp(link - link.max())
        hazard = np.r_[0, np.cumsum(sets.events / sets.totals(risk[None])[0])]
        return target.y - risk * (hazard[sets.leaves] - hazard[sets.joins])

    def held_out(self, target: Target, held: Ints, links: Links, loss: Loss) -> Floats:
        """The deviance of all rows less that of the fitted ones, per unit of held-out weight."""
        link = links(slice(None))
        link -= link.max(axis=1, keepdims=True)
        risk, sets = np.exp(link), _RiskSets(target)
        fitted = np.ones(len(target))
        fitted[held] = 0
        added = sets.deviance(link, risk) - _RiskSets(target, fitted).deviance(link, risk)
        return added / sets.weights[held].sum()


class _RiskSets:
    """Who is at risk at each distinct time of an event, among the rows `counted`."""

    def __init__(self, target: Target, counted: Floats | float = 1.0) -> None:
        assert target.time is not None
        self.weights = counted * target.w
        self.event_weights = self.weights * target.y
        times = np.unique(target.time[self.event_weights > 0])
        entry = np.full(len(target), -np.inf) if target.entry is None else target.entry
        # A row is at risk at times[joins:leaves].
        self.joins, self.leaves = np.searchsorted(times, [entry, target.time], side="right")
        self.events = np.bincount(self.leaves, self.event_weights, len(times) + 1)[1:]

    def totals(self, risk: Floats) -> Floats:
        """The weighted sum of each row of `risk` over each risk set."""
        size, delayed = len(self.events) + 1, self.joins.any()
        changes = np.empty((len(risk), size))
        for change, values in zip(changes, risk * self.weights, strict=True):
            change[:] = np.bincount(self.leaves, values, size)
            if delayed:
                change -= np.bincount(self.joins, values, size)
        return changes[:, :0:-1].cumsum(axis=1)[:, ::-1]

    def deviance(self, link: Floats, risk: Floats) -> Floats:
        """Twice the saturated log partial likelihood less that of each row of `link`."""
        return 2 * (
            np.log(self.totals(risk) / self.events) @ self.events - link @ self.event_weights
        )


def _error_sizes(errors: Floats, loss: Loss) -> Floats:
    return np.abs(errors) if loss == "mae" else errors**2


def _probability(link: Floats) -> Floats:
    """The inverse logit, rounded as glmnet rounds it."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-link))


def _auc(y: Floats, predicted: Floats) -> Floats:
    """Per row of `predicted`, through Somers' D, so that equal areas round as glmnet's do."""
    n_pairs = y.sum() * (1 - y).sum()
    if not n_pairs:
        return np.full(len(predicted), np.nan)
    from scipy.stats import rankdata  # slow to import, and only this loss needs it

    surplus = (2 * rankdata(predicted, axis=1) - len(y) - 1) @ y  # concordant less discordant
    return (surplus / n_pairs + 1) / 2
