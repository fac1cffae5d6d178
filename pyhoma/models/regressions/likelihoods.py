"""What differs between the linear, the logistic and Cox's model, for a batch of models at once."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.models.regressions.batch import Batch

_LARGEST_LINK = 300.0  # so that neither exp nor its square overflows


class Derivatives(NamedTuple):
    """Per model: the log likelihood, its gradient, and minus its second derivatives."""

    value: Floats
    score: Floats
    information: Floats


class Likelihood(ABC):
    """An outcome, with any sampling weights.

    Methods take people in `order`. Their `weights` are models x people: 0 leaves a person out.
    """

    intercept: ClassVar[bool] = True
    quadratic: ClassVar[bool] = False  # One Newton step ends it, and the variance is estimated.

    def __init__(self, y: Floats, weights: Floats | None, order: Ints | slice) -> None:
        self.order = order
        self.y = np.asarray(y, dtype=float)[order]
        self.weighted = weights is not None
        self.mean_weight = 1.0 if weights is None else float(np.mean(weights))
        self.weights = np.ones(len(y)) if weights is None else weights[order] / self.mean_weight

    @abstractmethod
    def derivatives(self, batch: Batch, link: Floats, weights: Floats) -> Derivatives:
        """At these linear predictors."""

    @abstractmethod
    def scores(self, columns: Floats, link: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Each person's part in the score of models x columns x people, and working weight."""

    @abstractmethod
    def correction(self, n_groups: Floats, n_people: Floats, rank: Floats) -> Floats:
        """The factor on a sandwich variance that R's usual function for this model applies."""


class Linear(Likelihood):
    """Least squares, as `lm`. The value is minus half the sum of squared residuals."""

    quadratic = True

    def __init__(self, y: Floats, weights: Floats | None = None) -> None:
        super().__init__(y, weights, slice(None))

    def derivatives(self, batch: Batch, link: Floats, weights: Floats) -> Derivatives:
        residuals = self.y - link
        weighted = weights * residuals
        value = -np.vecdot(weighted, residuals) / 2
        return Derivatives(value, batch.times(weighted), batch.gram(weights))

    def scores(self, columns: Floats, link: Floats, weights: Floats) -> tuple[Floats, Floats]:
        return columns * (weights * (self.y - link))[:, None], weights

    def correction(self, n_groups: Floats, n_people: Floats, rank: Floats) -> Floats:
        return n_groups / (n_groups - 1) * (n_people - 1) / (n_people - rank)


class Logistic(Likelihood):
    """An outcome of 0 and 1, as `glm(family = binomial)`."""

    def __init__(self, y: Floats, weights: Floats | None = None) -> None:
        super().__init__(y, weights, slice(None))
        self._signs = 1 - 2 * self.y

    def derivatives(self, batch: Batch, link: Floats, weights: Floats) -> Derivatives:
        right, residuals, working = self._terms(link, weights)
        value = np.vecdot(np.log(right, out=right), weights)
        return Derivatives(value, batch.times(residuals), batch.gram(working))

    def scores(self, columns: Floats, link: Floats, weights: Floats) -> tuple[Floats, Floats]:
        _, residuals, working = self._terms(link, weights)
        return columns * residuals[:, None], working

    def correction(self, n_groups: Floats, n_people: Floats, rank: Floats) -> Floats:
        return n_groups / (n_groups - 1)

    def _terms(self, link: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """The probability of what was seen, weighted residuals and working weights."""
        odds = link * self._signs  # against what was seen
        np.exp(np.clip(odds, -_LARGEST_LINK, _LARGEST_LINK, out=odds), out=odds)
        right = odds + 1
        np.reciprocal(right, out=right)
        odds *= right
        wrong = odds * weights
        working = wrong * right
        wrong *= -self._signs
        return right, wrong, working


class Cox(Likelihood):
    """The partial likelihood with Efron's ties, as `coxph`. People are at risk in (entry, time].

    People are held from the last time to the first, with a time's events after its censored. A
    risk set is then everyone up to some place, less those who have yet to enter.
    """

    intercept = False

    def __init__(
        self, y: Floats, time: Floats, entry: Floats | None = None, weights: Floats | None = None
    ) -> None:
        super().__init__(y, weights, np.lexsort((y, -time)))
        back = -time[self.order]
        self._events = events = np.flatnonzero(self.y)
        at = back[events]
        # Each event's tie, as a range of events; and the first event at which each is at risk.
        self._first, self._end = np.searchsorted(at, at), np.searchsorted(at, at, side="right")
        self._tied = bool((self._end - self._first > 1).any())
        self._ties, self._tie = np.unique(self._first, return_inverse=True)
        ends = [events[self._end - 1] + 1, *([events[self._first]] if self._tied else [])]
        self._up_to = _Prefixes(np.array(ends), len(y))
        self._since = np.searchsorted(at, back)
        self._entering: tuple[Ints, _Prefixes, Ints] | None = None
        if entry is not None:
            start = -entry[self.order]
            order = np.argsort(start, kind="stable")
            waiting = np.searchsorted(start[order], at, side="right")
            self._entering = order, _Prefixes(waiting[None], len(y)), np.searchsorted(at, start)

    def derivatives(self, batch: Batch, link: Floats, weights: Floats) -> Derivatives:
        risks, gone, counts, totals = self._risks(link, weights)
        expected = risks * self._while_at_risk(counts / totals, gone)
        observed = weights * self.y
        value = np.vecdot(observed, link) - np.vecdot(counts, np.log(totals))
        sums = batch.joined(
            self._over_risk_sets(batch.shared * risks[:, None], gone[:, None]),
            self._over_risk_sets(batch.own * risks[:, None], gone[:, None]),
        )
        sums *= (np.sqrt(counts) / totals)[:, None]
        information = batch.gram(expected) - sums @ sums.mT
        return Derivatives(value, batch.times(observed - expected), information)

    def scores(self, columns: Floats, link: Floats, weights: Floats) -> tuple[Floats, Floats]:
        risks, gone, counts, totals = (term[:, None] for term in self._risks(link, weights))
        means = self._over_risk_sets(columns * risks, gone) / totals
        expected = risks * self._while_at_risk(counts / totals, gone)
        scores = risks * self._while_at_risk(means * (counts / totals), gone) - columns * expected
        of_events = weights[:, None, self._events]
        present = (of_events > 0).astype(float)
        of_tie = self._over_ties(means * present) / np.maximum(self._over_ties(present), 1)
        scores[..., self._events] += of_events * (columns[..., self._events] - of_tie)
        return scores, np.maximum(expected[:, 0], 0)

    def correction(self, n_groups: Floats, n_people: Floats, rank: Floats) -> Floats:
        return np.ones_like(n_groups)

    def _risks(self, link: Floats, weights: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Weighted risks; and per event Efron's share of its tie, its weight and the total risk."""
        risks = np.exp(np.clip(link, -_LARGEST_LINK, _LARGEST_LINK)) * weights
        counts = weights[:, self._events]
        present, gone = counts > 0, np.zeros_like(counts)
        if self._tied:
            seen = _running(present)
            sizes = np.maximum(seen[:, self._end] - seen[:, self._first], 1)
            gone = (seen[:, :-1] - seen[:, self._first]) / sizes
            counts = self._over_ties(counts) / sizes * present
        totals = self._over_risk_sets(risks, gone)
        return risks, gone, counts, np.where(present & (totals > 0), totals, 1)

    def _over_risk_sets(self, values: Floats, gone: Floats) -> Floats:
        """Per event, the sum over those at risk."""
        sums, *before_tie = self._up_to.sums(values)
        if self._tied:
            sums -= gone * (sums - before_tie[0])
        if self._entering:
            order, waiting, _ = self._entering
            sums -= waiting.sums(values.take(order, axis=-1))[0]
        return sums

    def _while_at_risk(self, values: Floats, gone: Floats) -> Floats:
        """Per person, the sum over the events at which they are at risk."""
        # From the earliest event on, as the latest have few at risk and so the largest terms.
        running = _running(values[..., ::-1])
        sums = running.take(len(self._events) - self._since, axis=-1)
        if self._entering:
            sums -= running.take(len(self._events) - self._entering[2], axis=-1)
        if self._tied:
            sums[..., self._events] -= self._over_ties(values * gone)
        return sums

    def _over_ties(self, values: Floats) -> Floats:
        """Per event, the sum over the events at its time."""
        return np.add.reduceat(values, self._ties, axis=-1).take(self._tie, axis=-1)


def expit(link: Floats) -> Floats:
    """The probability, from the log odds."""
    return np.exp(-np.logaddexp(0, -link))


def logit(probabilities: Floats) -> Floats:
    """The log odds, finite even at 0 and 1."""
    held = np.clip(probabilities, 1e-15, 1 - 1e-15)
    return np.log(held) - np.log1p(-held)


class _Prefixes:
    """Sums of the first so many of `length` values, for each row of `counts`."""

    def __init__(self, counts: Ints, length: int) -> None:
        starts = np.union1d(counts[counts < length], [0])
        # Running sums are slow, so the values between two counts are added first if they are many.
        self._starts = starts if 4 * len(starts) < length else None
        self._places = counts if self._starts is None else np.searchsorted(starts, counts)

    def sums(self, values: Floats) -> list[Floats]:
        """Along the last axis."""
        if self._starts is not None:
            values = np.add.reduceat(values, self._starts, axis=-1)
        running = _running(values)
        return [running.take(places, axis=-1) for places in self._places]


def _running(values: np.ndarray) -> Floats:
    """Sums of the first 0, 1, 2, ... values along the last axis."""
    sums = np.empty((*values.shape[:-1], values.shape[-1] + 1))
    sums[..., 0] = 0
    np.cumsum(values, axis=-1, out=sums[..., 1:])
    return sums
