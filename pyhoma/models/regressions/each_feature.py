"""One regression per feature, each on the people who have it, fitted in batches."""

import functools
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.models.regressions.batch import Batch, whitened
from pyhoma.models.regressions.likelihoods import Likelihood
from pyhoma.models.regressions.newton import NO_INFORMATION, Maxima, maximise
from pyhoma.models.regressions.sandwich import Groups, robust_covariances
from pyhoma.parallel import run_tasks

_BATCH_CELLS = 100_000  # people x features: a batch's arrays stay in the processor's cache
_BATCHES_A_TASK = 8
_PERFECT = 1e-12  # of the outcome's sum of squares, left by a fit


class Status(IntEnum):
    """Why a feature has no estimate, if it has none."""

    FITTED = 0
    TOO_FEW = 1  # people, groups or events
    CONSTANT = 2
    COLLINEAR = 3  # with the covariates
    SEPARATED = 4  # or, in a linear model, fitted perfectly
    NOT_CONVERGED = 5


class Slopes(NamedTuple):
    """A row per feature. Estimates are per SD among its people, and NaN where the fit failed."""

    n: Ints
    total: Floats  # of the outcome over those people: the number of cases or events
    sd: Floats
    estimates: Floats  # features x terms
    covariances: Floats  # features x terms x terms
    df: Floats  # features x terms; infinite for a normal reference
    status: Ints

    def se(self) -> Floats:
        """Of the feature's own term."""
        return np.sqrt(self.covariances[:, 0, 0])

    def p_values(self) -> Floats:
        """Wald's test of the feature's own term."""
        from scipy.special import stdtr

        return 2 * stdtr(self.df[:, 0], -np.abs(self.estimates[:, 0] / self.se()))

    def margins(self, level: float) -> Floats:
        """Half the width of its confidence interval."""
        from scipy.special import stdtrit

        values, places = np.unique(self.df[:, 0], return_inverse=True)
        return stdtrit(values, (1 + level) / 2)[places] * self.se()

    def interaction_p_values(self, *, robust: bool) -> Floats:
        """Wald's test of all the product terms: F, or with robust errors Hotelling's T²."""
        from scipy.special import chdtrc, fdtrc

        good = self.status == Status.FITTED
        terms, df = self.estimates[good, 1:], self.df[good, 1:].min(axis=1)
        size = terms.shape[1]
        precision = np.linalg.pinv(self.covariances[good, 1:, 1:], hermitian=True)
        wald = np.einsum("mi,mij,mj->m", terms, precision, terms)
        p_values = np.full(len(good), np.nan)
        if np.isinf(df).all():
            p_values[good] = chdtrc(size, wald)
        else:
            left = df - size + 1 if robust else df
            p_values[good] = fdtrc(size, left, wald / size * left / df)
        return p_values


def regress_each(
    likelihood: Likelihood,
    features: Floats,
    covariates: Floats,
    *,
    rows: Ints | None = None,
    groups: Ints | None = None,
    modifiers: Floats | None = None,
    n_jobs: int | None = 1,
) -> Slopes:
    """The outcome on the complete `covariates` and each column of `features`, which may hold NaN.

    `rows` picks the likelihood's people out of `features`, with no copy of the whole. Each column
    of `modifiers` enters with its product with the feature. Groups or weights make errors robust.
    """
    order = likelihood.order
    if modifiers is None:
        modifiers = np.empty((len(covariates), 0))
    shared, _ = whitened(np.hstack([covariates, modifiers])[order], intercept=likelihood.intercept)
    base = Batch.of(shared)
    start = maximise(likelihood, base, likelihood.weights[None], np.zeros(len(shared)))
    robust = groups is not None or likelihood.weighted
    model = _Model(
        likelihood,
        base,
        start.coefficients[0],
        order if rows is None else rows[order],
        modifiers[order].T,
        Groups.of(groups, order) if robust else None,
    )
    # Many columns make each model's own matrices the larger part.
    size = (len(shared) + 1 + modifiers.shape[1]) ** 2
    width = max(1, _BATCH_CELLS // max(len(covariates) * (1 + len(shared) // 16), size))
    if likelihood.quadratic:  # It holds fewer arrays at a time.
        width *= 2
    step = width * _BATCHES_A_TASK
    tasks = [features[:, first : first + step] for first in range(0, features.shape[1], step)]
    work = functools.partial(model.fit_all, width)
    return _stacked(run_tasks(work, tasks, n_jobs=n_jobs, label="Regressions"))


def _stacked(parts: list[Slopes]) -> Slopes:
    return Slopes(*(np.concatenate(field) for field in zip(*parts, strict=True)))


@dataclass(frozen=True)
class _Model:
    """All that the features' regressions have in common."""

    likelihood: Likelihood
    base: Batch
    start: Floats
    rows: Ints | slice
    modifiers: Floats
    groups: Groups | None

    def fit_all(self, width: int, features: Floats) -> Slopes:
        starts = range(0, features.shape[1], width)
        # A fit that fails leaves NaN or infinity behind, and its status says so.
        with np.errstate(all="ignore"):
            return _stacked([self._fit(features.T[first : first + width]) for first in starts])

    def _fit(self, features: Floats) -> Slopes:
        likelihood = self.likelihood
        x, present, sd = _standardised(features[:, self.rows])
        own = x[:, None]
        if len(self.modifiers):
            own = np.concatenate([own, own * self.modifiers], axis=1)
        batch, n_own = replace(self.base, own=own), own.shape[1]
        weights = likelihood.weights * present
        found = maximise(likelihood, batch, weights, self.start)

        used = weights > 0
        n = np.broadcast_to(_counts(used), len(x))
        total = np.broadcast_to(used @ likelihood.y, len(x))
        status = self._status(found, n, total, sd)
        covariances = found.inverse[:, -n_own:, -n_own:].copy()
        df = np.full((len(x), n_own), np.inf)
        if self.groups is not None and (good := status == Status.FITTED).any():
            covariances[good], df[good] = robust_covariances(
                likelihood,
                batch if good.all() else batch.take(good),
                weights if len(weights) == 1 else weights[good],
                self.groups,
                found.coefficients[good],
                found.inverse[good],
                found.rank[good],
            )
            status[good & ~(df > 0.5).all(axis=1)] = Status.TOO_FEW
        elif likelihood.quadratic:
            df[:] = (n - found.rank)[:, None]
            covariances *= (-2 * found.value / df[:, 0])[:, None, None]
        estimates = found.coefficients[:, -n_own:]
        for values in (estimates, covariances, df):
            values[status != Status.FITTED] = np.nan
        return Slopes(n, total, sd, estimates, covariances, df, status)

    def _status(self, found: Maxima, n: Ints, total: Floats, sd: Floats) -> Ints:
        y = self.likelihood.y
        variances = np.diagonal(found.inverse, axis1=1, axis2=2)[:, len(self.start) :]
        lost = np.abs(variances).max(axis=1) * len(y) > NO_INFORMATION
        few = (n <= found.rank) | (lost & (n <= found.inverse.shape[1]))
        if self.likelihood.quadratic:
            perfect = -2 * found.value <= _PERFECT * len(y) * y.var()
        else:
            perfect = lost
            few |= (total == 0) | ((total == n) & self.likelihood.intercept)
        reasons = {
            Status.TOO_FEW: few,
            Status.CONSTANT: sd == 0,
            Status.COLLINEAR: lost & (found.steps == 0),
            Status.SEPARATED: perfect,
            Status.NOT_CONVERGED: ~found.converged,
        }
        return np.select(list(reasons.values()), list(reasons), Status.FITTED)


def _standardised(features: Floats) -> tuple[Floats, Mask, Floats]:
    """Features x people in SDs with 0 in the gaps; who has each (one row, if all do); the SDs."""
    high, low = np.fmax.reduce(features, axis=1), np.fmin.reduce(features, axis=1)
    # Within -1 and 1 first, so that squares neither overflow nor vanish.
    spread = np.where(high > low, high - low, np.inf)
    x = np.subtract(features, low[:, None], order="C")
    x *= 1 / spread[:, None]
    sums = x.sum(axis=1)
    present = np.ones((1, x.shape[1]), dtype=bool)
    if gaps := bool(np.isnan(sums).any()):
        present = ~np.isnan(x)
        sums = np.fmax(x, 0, out=x).sum(axis=1)
    counts = _counts(present)
    x -= (sums / np.maximum(counts, 1))[:, None]
    if gaps:
        x *= present
    sd = np.sqrt(np.vecdot(x, x) / np.maximum(counts - 1, 1))
    x *= 1 / np.where(sd > 0, sd, 1)[:, None]
    return x, present, np.where(sd > 0, sd * spread, 0)


def _counts(marked: Mask) -> Ints:
    """Per row. Along an axis, NumPy counts many times slower."""
    return np.array([np.count_nonzero(row) for row in marked])
