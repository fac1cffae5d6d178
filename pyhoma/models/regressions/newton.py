"""Newton's method for a batch of models, and the fit of a single one."""

from typing import NamedTuple

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.models.regressions.batch import Batch, whitened
from pyhoma.models.regressions.likelihoods import Likelihood
from pyhoma.models.regressions.sandwich import Groups

_STEPS = 80
# Columns have a mean square of 1 and weights a mean of 1, so these are all per person.
_RIDGE = 1e-13  # lets a model go on without a category that none of its people are in
_SETTLED = 1e-16  # twice the gain in log likelihood that another step promises
_ROUNDING = 1e-10  # of a log likelihood
NO_INFORMATION = 1e9  # a variance from which a coefficient is infinite or undefined


class Maxima(NamedTuple):
    """Where each model ended."""

    coefficients: Floats
    value: Floats
    inverse: Floats  # of the information
    rank: Floats
    converged: Mask
    steps: Ints


def maximise(likelihood: Likelihood, batch: Batch, weights: Floats, start: Floats) -> Maxima:
    """From the `start` of the shared coefficients. A step that loses ground is halved."""
    n_models, n_own, n_people = batch.own.shape
    size = len(start) + n_own
    found = Maxima(
        np.tile(np.append(start, np.zeros(n_own)), (n_models, 1)),
        np.full(n_models, -np.inf),
        np.zeros((n_models, size, size)),
        np.zeros(n_models),
        np.zeros(n_models, dtype=bool),
        np.zeros(n_models, dtype=np.intp),
    )
    ridge = _RIDGE * n_people
    active, steps = np.arange(n_models), np.zeros((n_models, size))
    link = (start @ batch.shared)[None]
    for count in range(_STEPS):
        with np.errstate(all="ignore"):  # A step too far overflows, and is taken back.
            value, score, information = likelihood.derivatives(batch, link, weights)
        value = np.broadcast_to(value, active.shape)
        gained = value >= found.value[active] - _ROUNDING * n_people
        gained &= np.isfinite(information).all(axis=(1, 2))
        on, back = active[gained], active[~gained]
        steps[back] /= 2
        found.coefficients[back] -= steps[back]

        inverse, steps[on] = _solve(information[gained] + ridge * np.eye(size), score[gained])
        promised = np.vecdot(steps[on], score[gained])
        variances = np.abs(np.diagonal(inverse, axis1=1, axis2=2))
        found.coefficients[on] += steps[on]
        found.value[on] = value[gained] + (promised / 2 if likelihood.quadratic else 0)
        found.inverse[on], found.steps[on] = inverse, count
        found.rank[on] = np.rint(size - ridge * variances.sum(axis=1))
        lost = (variances[:, len(start) :] * n_people > NO_INFORMATION).any(axis=1)
        settled = likelihood.quadratic | (np.abs(promised) < _SETTLED * n_people)
        found.converged[on] = settled & ~lost

        going = ~gained
        going[gained] = ~(settled | lost)
        if not going.any():
            break
        if not going.all():
            active, batch = active[going], batch.take(going)
            weights = weights if len(weights) == 1 else weights[going]
        link = batch.link(found.coefficients[active])
    return found


def _solve(matrices: Floats, vectors: Floats) -> tuple[np.ndarray, np.ndarray]:
    """The inverses and the solutions. Multiplying by a nearly singular inverse loses digits."""
    identity = np.broadcast_to(np.eye(vectors.shape[1]), matrices.shape)
    sides = np.concatenate([identity, vectors[..., None]], axis=2)
    try:
        solved = np.linalg.solve(matrices, sides)
    except np.linalg.LinAlgError:  # Rounding swallowed the ridge.
        solved = np.linalg.pinv(matrices, hermitian=True) @ sides
    return solved[..., :-1].mT, solved[..., -1]


class Fit(NamedTuple):
    """One model. It has not `converged` where a coefficient is infinite, as with separation."""

    intercept: float  # In Cox's model, what centres the linear predictor.
    coefficients: Floats
    covariance: Floats  # of the coefficients, from the model
    robust: Floats  # the sandwich, with no correction for few groups: coxph's `robust = TRUE`
    converged: bool


def fit(likelihood: Likelihood, x: Floats, groups: Ints | None = None) -> Fit:
    """The outcome on people x columns, which may be none, constant or linearly dependent.

    Dependent columns share their coefficient. A constant one has coefficient and variance 0.
    """
    shared, back = whitened(x[likelihood.order], intercept=likelihood.intercept)
    batch, weights = Batch.of(shared), likelihood.weights[None]
    found = maximise(likelihood, batch, weights, np.zeros(len(shared)))
    # A further step costs little here, and leaves the covariance exact to rounding.
    found = maximise(likelihood, batch, weights, found.coefficients[0])
    inverse, scale = found.inverse[0], 1 / likelihood.mean_weight
    if likelihood.quadratic:
        scale = -2 * found.value[0] / max(np.count_nonzero(weights) - found.rank[0], 1)
    scores, _ = likelihood.scores(batch.whole(), batch.link(found.coefficients), weights)
    changes = back[1:] @ inverse @ Groups.of(groups, likelihood.order).sums(scores[0])
    coefficients = back @ found.coefficients[0]
    finite = np.abs(np.diag(inverse)).max(initial=0) * len(x) < NO_INFORMATION
    return Fit(
        float(coefficients[0]),
        coefficients[1:],
        scale * back[1:] @ inverse @ back[1:].T,
        changes @ changes.T,
        bool(found.converged[0] and finite),
    )
