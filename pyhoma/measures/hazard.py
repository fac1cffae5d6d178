"""Risk over time: Cox's baseline hazard and Kaplan and Meier's estimate, as `survfit` has them.

Both are given at round times only. Their steps would tell when each person's event came.
"""

import math
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.errors import DataError
from pyhoma.target import Target

_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)  # in horizons
_MOST_STEPS = 100


@dataclass(frozen=True, eq=False)
class Baseline:
    """The cumulative hazard of a person whose score is 0. It is linear between the `times`."""

    horizon: float  # the one that the model was judged at
    times: Floats
    hazards: Floats

    @classmethod
    def of(cls, target: Target, link: Floats, horizon: float) -> Self:
        """With Efron's rule for ties: the tied leave the risk set by equal parts."""
        assert target.time is not None
        event, risks = target.y == 1, target.w * np.exp(link)
        times, tie, sizes = np.unique(target.time[event], return_inverse=True, return_counts=True)
        at_risk = _from(target.time, risks, times)
        if target.entry is not None:
            at_risk -= _from(target.entry, risks, times)
        weight, leaving = (np.bincount(tie, part[event]) / sizes for part in (target.w, risks))
        tie = np.sort(tie)
        gone = np.arange(len(tie)) - np.searchsorted(tie, tie)
        steps = np.bincount(tie, weight[tie] / (at_risk[tie] - gone * leaving[tie]))
        first = 0 if target.entry is None else target.entry.min()
        grid = round_times(first, target.time.max(), horizon)
        return cls(
            horizon, grid, np.append(0, steps.cumsum())[np.searchsorted(times, grid, "right")]
        )

    def risk(
        self, link: Floats, entry: Floats | None = None, horizon: float | None = None
    ) -> Floats:
        """The probability of the event within the horizon. NaN outside the times followed."""
        horizon = self.horizon if horizon is None else horizon
        if not 0 < horizon <= (longest := self.times[-1] - self.times[0]):
            raise DataError(f"horizon must be above 0 and at most {longest:g}; got {horizon:g}.")
        start = 0 if entry is None else entry
        known = (start >= self.times[0]) & (start + horizon <= self.times[-1])
        return np.where(known, self.extended_risk(link, entry, horizon), np.nan)

    def extended_risk(
        self, link: Floats, entry: Floats | None, horizon: float | None = None
    ) -> Floats:
        """`risk`, with no hazard outside the times followed, as `survfit` extends a curve."""
        start = 0 if entry is None else entry
        end = start + (horizon or self.horizon)
        before, after = (np.interp(time, self.times, self.hazards) for time in (start, end))
        return np.asarray(-np.expm1((before - after) * np.exp(link)))


def round_times(first: float, last: float, horizon: float) -> Floats:
    """Multiples of a tenth of the horizon, or of a longer step, that span `first` to `last`."""
    fitting = (s for s in _STEPS if last - first <= _MOST_STEPS * s * horizon)
    share = next(fitting, _STEPS[-1])
    step = share * horizon
    counts = np.arange(math.floor(first / step + 1e-9), math.ceil(last / step - 1e-9) + 1)
    # In tenths, so that 3 years is not 3.0000000000000004.
    times = counts * round(10 * share) * horizon / 10
    return np.union1d(times, [horizon]) if first == 0 and share > 1 else times


def incidence(target: Target, times: Floats, groups: Ints | None) -> tuple[Floats, Floats]:
    """One less Kaplan and Meier's estimate at `times` since entry, and its standard error.

    The error is the infinitesimal jackknife's: Greenwood's, unless there are groups or weights.
    """
    followed, weights, event = target.followed, target.w, target.y == 1
    at, tie = np.unique(followed[event], return_inverse=True)
    at_risk, events = _from(followed, weights, at), np.bincount(tie, weights[event])
    left = at_risk - events
    left[left <= 1e-12 * at_risk] = np.inf  # Nobody is left, so the estimate is 1 with no error.
    survival = np.append(1, np.cumprod(np.where(np.isinf(left), 0, left / at_risk)))
    greenwood = np.append(0, np.cumsum(events / (at_risk * left)))
    own, seen = np.zeros(len(target)), np.searchsorted(at, followed, "right")
    own[event] = 1 / left[tie]
    places, errors = np.searchsorted(at, times, "right"), []
    for place in places:
        parts = weights * (own * (seen <= place) - greenwood[np.minimum(seen, place)])
        errors.append(np.linalg.norm(parts if groups is None else np.bincount(groups, parts)))
    return 1 - survival[places], survival[places] * errors


def at_horizon(target: Target, horizon: float) -> Target:
    """Whether the event came within the horizon, weighted by the inverse chance of knowing it.

    That chance is Kaplan and Meier's estimate of staying uncensored, with events before censorings
    at one time. Whoever was censored before the horizon has no weight.
    """
    followed, weights, event = target.followed, target.w, target.y == 1
    case = event & (followed <= horizon)
    lost = ~event & (followed < horizon)
    at, tie = np.unique(followed[lost], return_inverse=True)
    censored = np.bincount(tie, weights[lost])
    staying = _from(followed, weights, at, side="right")
    uncensored = np.append(1, np.cumprod(staying / (staying + censored)))
    chance = uncensored[np.searchsorted(at, np.minimum(followed, horizon))]
    known = np.divide(weights, chance, out=np.zeros(len(target)), where=~lost)
    return Target(case.astype(float), weights=known)


def _from(
    times: Floats, values: Floats, at: Floats, side: Literal["left", "right"] = "left"
) -> Floats:
    """The sum of the values whose time is `at` or later; with "right", later."""
    order = np.argsort(times, kind="stable")
    sums = np.append(np.cumsum(values[order][::-1])[::-1], 0)
    return sums[np.searchsorted(times[order], at, side)]
