"""Cluster-robust covariances of the models' own coefficients, with degrees of freedom.

With many groups this is the sandwich of `sandwich::vcovCL` or `coxph`, on as many degrees of
freedom as there are groups in effect (Carter, Schnepel and Steigerwald 2017). With few, that is too
small, so each group's score is enlarged by its leverage, with Satterthwaite's degrees of freedom
(Bell and McCaffrey 2002; CR2).
"""

from typing import NamedTuple

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.models.regressions.batch import Batch
from pyhoma.models.regressions.likelihoods import Likelihood

FEW_GROUPS = 99  # With 60 of unequal size, the plain sandwich still rejects 6.5% at 5%.
_SEEN = 0.999  # of a coefficient's variance, at the least
_NOTHING = 1e-9  # of an eigenvalue, beside the largest


class Groups(NamedTuple):
    """Who belongs together. Without groups, each person is one."""

    order: Ints | None
    starts: Ints | None

    @classmethod
    def of(cls, codes: Ints | None, order: Ints | slice) -> "Groups":
        """From a code per person, for people taken in `order`."""
        if codes is None:
            return cls(None, None)
        together = np.argsort(codes[order], kind="stable")
        return cls(together, np.unique(codes[order][together], return_index=True)[1])

    def sums(self, values: Floats) -> Floats:
        """Over each group's people, along the last axis."""
        if self.order is None or self.starts is None:
            return values
        return np.add.reduceat(values.take(self.order, axis=-1), self.starts, axis=-1)

    def members(self, group: int) -> Ints:
        """The places of one group's people."""
        if self.order is None or self.starts is None:
            return np.array([group])
        end = self.starts[group + 1] if group + 1 < len(self.starts) else None
        return self.order[self.starts[group] : end]


def robust_covariances(
    likelihood: Likelihood,
    batch: Batch,
    weights: Floats,
    groups: Groups,
    coefficients: Floats,
    inverse: Floats,
    rank: Floats,
) -> tuple[Floats, Floats]:
    """Models x own x own covariances, and models x own degrees of freedom."""
    n_models, n_own, n_people = batch.own.shape
    link, contrasts = batch.link(coefficients), inverse[:, -n_own:]
    sizes = groups.sums((weights > 0).astype(float))
    n_groups = np.broadcast_to(np.count_nonzero(sizes, axis=1).astype(float), n_models)

    # Scores are linear in the columns, so one column per coefficient gives each person's influence.
    directions = np.stack([batch.link(contrasts[:, own]) for own in range(n_own)], axis=1)
    scores, working = likelihood.scores(directions, link, weights)
    changes = groups.sums(scores)
    factor = likelihood.correction(n_groups, sizes.sum(axis=1), rank)
    covariances = changes @ changes.mT * factor[:, None, None]
    shares = groups.sums(
        _centred(likelihood, directions, working) ** 2 * (working * weights)[:, None]
    )
    df = shares.sum(axis=-1) ** 2 / np.vecdot(shares, shares)

    if (few := n_groups <= FEW_GROUPS).any():
        weights = np.broadcast_to(weights, (n_models, n_people))[few]
        covariances[few], df[few] = _with_leverage(
            likelihood, batch.take(few), weights, groups, link[few], contrasts[few]
        )
        if not likelihood.intercept:  # The baseline hazard has an intercept's leverage.
            covariances[few] *= (n_groups / (n_groups - 1))[few, None, None]
    return covariances, np.minimum(df, n_groups[:, None] - 1)


def _centred(likelihood: Likelihood, columns: Floats, working: Floats) -> Floats:
    """In Cox's model only differences between people carry information."""
    if likelihood.intercept:
        return columns
    means = np.vecdot(columns, working[:, None]) / working.sum(axis=1, keepdims=True)
    return columns - means[..., None]


def _with_leverage(
    likelihood: Likelihood,
    batch: Batch,
    weights: Floats,
    groups: Groups,
    link: Floats,
    contrasts: Floats,
) -> tuple[Floats, Floats]:
    """CR2, worked in the space of the coefficients: a group's hat matrix there is small."""
    columns = batch.whole()
    scores, working = likelihood.scores(columns, link, weights)
    columns = _centred(likelihood, columns, working) * np.sqrt(working)[:, None]
    gram = columns @ columns.mT
    whiten = _inverse_root(gram / gram.max(axis=(1, 2), keepdims=True))
    whiten /= np.sqrt(gram.max(axis=(1, 2), keepdims=True))
    columns = whiten @ columns
    present = np.flatnonzero(groups.sums(weights).any(axis=0))
    parts = (columns[..., groups.members(group)] for group in present.tolist())
    hats = np.stack([part @ part.mT for part in parts], axis=1)
    # Models x groups x own x coefficients.
    contrasts = contrasts @ gram @ whiten
    enlarged = contrasts[:, None] @ _inverse_root(np.eye(gram.shape[1]) - hats)
    changes = np.vecdot(enlarged, (whiten @ groups.sums(scores)[..., present]).mT[:, :, None])
    fitted = enlarged @ hats
    between = -np.einsum("mgop,mhop->mogh", fitted, fitted, optimize=True)
    diagonal = np.arange(len(present))
    between[..., diagonal, diagonal] += np.vecdot(fitted, enlarged).mT
    expected = np.trace(between, axis1=2, axis2=3)
    df = expected**2 / (between**2).sum(axis=(2, 3))
    # What one group alone determines leaves no residual, so its variance cannot be seen.
    df[expected < _SEEN * np.vecdot(contrasts, contrasts)] = np.nan
    return changes.mT @ changes, df


def _inverse_root(matrices: Floats) -> Floats:
    """Of symmetric matrices with entries up to 1, leaving out directions that they lack."""
    values, vectors = np.linalg.eigh(matrices)
    roots = np.where(values > _NOTHING, np.maximum(values, _NOTHING) ** -0.5, 0)
    return (vectors * roots[..., None, :]) @ vectors.mT
