"""The imputer beside missForest on real data with 5% of the cells hidden, and at scale."""

import functools
from collections.abc import Iterator

import numpy as np

from benchmarks.measure import Comparison, Measurement, timed
from pyhoma.arrays import Floats
from pyhoma.models.imputer import Imputer
from r_bridge import missforest, session
from validation import real_data
from validation.gaps import with_gaps

# Paper 2's size once; the rest are cut down, as missForest takes minutes on all of MetaHIT.
TRIALS = (
    ("Singapore", "raw", 236, 123),
    ("Singapore", "logged", 150, 50),
    ("MetaHIT", "raw", 150, 50),
    ("MetaHIT", "logged", 150, 50),
)
LARGE = ((20_000, 250), (100_000, 250), (200, 20_000))


def comparisons() -> Iterator[Comparison | Measurement]:
    session.versions()  # R starts outside the clock
    for source, form, n_rows, n_columns in TRIALS:
        truth = _real(source, form)[:n_rows, :n_columns]
        hidden = with_gaps(truth, 0.05)
        ours = timed(functools.partial(Imputer().fit_transform, hidden))
        peer = timed(functools.partial(missforest.impute, hidden, seed=1), repeats=1)
        error, peer_error = (_error(x, truth, hidden) for x in (ours.result, peer.result.values))
        work = f"Impute {source}, {form}, {n_rows} x {n_columns}"
        yield Comparison(work, "missForest", ours.seconds, peer.seconds, target=100, agree=None)
        yield Measurement(
            f"{work}: error (missForest {peer_error:.3f})", error, "SD", 1.05 * peer_error
        )

    rng = np.random.default_rng(1)
    for n_rows, n_columns in LARGE:
        shared = rng.normal(size=(n_rows, 5)) @ rng.normal(size=(5, n_columns)) / 5
        hidden = with_gaps(np.exp(rng.normal(shared, 0.3)), 0.05)
        ours = timed(functools.partial(Imputer().fit_transform, hidden), repeats=1)
        work = f"Impute simulated {n_rows:,} x {n_columns:,}"
        yield Measurement(work, ours.seconds, "s")
        yield Measurement(f"{work}: peak memory", ours.peak_mb, "MB")


def _real(source: str, form: str) -> Floats:
    table, names = {"Singapore": real_data.singapore, "MetaHIT": real_data.metahit}[source]()
    values = table[names].to_numpy()
    if form == "raw":
        return values
    smallest = np.where(values > 0, values, np.inf).min(axis=0)
    return np.log(np.maximum(values, smallest / 2))


def _error(imputed: Floats, truth: Floats, hidden: Floats) -> float:
    """The RMSE of the hidden cells, in SDs of their columns."""
    errors = (imputed - truth) / truth.std(axis=0, ddof=1)
    return float(np.sqrt(np.mean(errors[np.isnan(hidden)] ** 2)))
