"""`TargetProjectionCV.fit` beside ikpls, on simulated data: 1,000 splits and 8 components."""

import os
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from ikpls.numpy import PLS

from benchmarks.measure import Comparison, Measurement, Timed, timed
from pyhoma import RRandom, TargetProjectionCV
from pyhoma.arrays import Floats, Mask
from pyhoma.resampling import monte_carlo_splits

SHAPES = (836, 26), (236, 123), (600, 40), (300, 200), (100, 5000), (8000, 150), (20_000, 250)
COMPONENTS = 8


def comparisons() -> Iterator[Comparison | Measurement]:
    # JAX has no thread limit of its own; its threads inherit this one core (Linux).
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        for shape in SHAPES:
            yield from at_shape(*shape)
    finally:
        os.sched_setaffinity(0, cores)


def at_shape(n: int, p: int) -> Iterator[Comparison | Measurement]:
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(n, 5))
    x = factors @ rng.normal(size=(5, p)) + rng.normal(size=(n, p))
    y = factors.sum(axis=1) + rng.normal(size=n)
    splits = monte_carlo_splits(RRandom(1), n, 1000, 0.5)
    small = (n, p) in SHAPES[:2]

    def compare(
        work: str, name: str, peer: Timed[Floats], target: int, **how: object
    ) -> Comparison:
        model = TargetProjectionCV(COMPONENTS, seed=1, **how)
        ours = timed(lambda: model.fit(x, y).cv_errors_[:, 1:], 7 if small else 2)
        agree = np.allclose(ours.result, peer.result, rtol=1e-7, atol=0)
        label = f"PLS, {n:,} x {p:,}, {work}"
        return Comparison(label, name, ours.seconds, peer.seconds, target, agree, ours.peak_mb)

    for scale in (False, True):
        loop, work = partial(numpy_loop, x, y, scale), "scaled" if scale else "unscaled"
        algorithm = min((1, 2), key=lambda a: timed(partial(loop, splits[:3], a), 2).seconds)
        peer = timed(partial(loop, splits, algorithm), 3 if small else 1)
        yield (row := compare(work, "ikpls, NumPy", peer, 10, cv=splits, scale=scale))
        if row.peer_seconds < row.target * row.ours_seconds:
            ratio = row.ours_seconds / timed(partial(bare_products, x, len(splits))).seconds
            yield Measurement(f"{row.work}: our time over that of its products", ratio, "times")
        if (n, p) == SHAPES[0]:
            yield compare(f"{work}, drawing splits", "ikpls, NumPy", peer, 5, scale=scale)
    if small:
        peers = (timed(compiled_jax(x, y, splits, algorithm)) for algorithm in (1, 2))
        peer = min(peers, key=lambda run: run.seconds)
        yield compare("unscaled", "ikpls, JAX", peer, 3, cv=splits, scale=False)


def bare_products(x: Floats, n_splits: int) -> None:
    """The floor: two products with the rows per component, and one that sums each split."""
    directions, scores = np.ones((n_splits, x.shape[1])), np.ones((n_splits, len(x)))
    for _ in range(COMPONENTS):
        np.matmul(directions, x.T, out=scores)
        scores @ x
    scores @ x


def numpy_loop(x: Floats, y: Floats, scale: bool, splits: Mask, algorithm: int) -> Floats:
    model, errors = PLS(algorithm, scale_X=scale, scale_Y=False), []
    for split in splits:
        predicted = model.fit(x[split], y[split], COMPONENTS).predict(x[~split])[:, :, 0]
        errors.append(np.sqrt(np.mean((predicted - y[~split]) ** 2, axis=1)))
    return np.array(errors)


def compiled_jax(x: Floats, y: Floats, splits: Mask, algorithm: int) -> Callable[[], Floats]:
    import jax
    from ikpls.jax import PLS as JaxPLS

    jax.config.update("jax_enable_x64", True)
    model = JaxPLS(algorithm, scale_X=False, scale_Y=False)

    def errors(x: jax.Array, y: jax.Array, train: jax.Array, test: jax.Array) -> jax.Array:
        b, *_, x_mean, y_mean, _, _ = model.stateless_fit(x[train], y[train, None], COMPONENTS)
        left = b[:, :, 0] @ (x[test] - x_mean).T + y_mean - y[test]
        return (left**2).mean(axis=1) ** 0.5

    batched = jax.jit(jax.vmap(errors, in_axes=(None, None, 0, 0)))
    rows = [np.nonzero(side)[1].reshape(len(side), -1) for side in (splits, ~splits)]
    batched(x, y, *rows).block_until_ready()
    return lambda: np.asarray(batched(x, y, *rows))
