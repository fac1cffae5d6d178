"""The default signature study at biobank size, on simulated data, and scoring with its model."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import pyhoma
from benchmarks.measure import Measurement, timed


def comparisons() -> Iterator[Measurement]:
    for shape in ((20_000, 250), (200, 20_000)):
        yield from _at_shape(*shape)


def _at_shape(n_rows: int, n_features: int) -> Iterator[Measurement]:
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n_rows, n_features)) + 0.5 * rng.normal(size=(n_rows, 1))
    y = x[:, :5].sum(axis=1) + 2 * rng.normal(size=n_rows)
    table = pd.DataFrame(x).add_prefix("x").assign(y=y)
    options = {"outcome": "y", "features": "x*", "n_repeats": 1, "n_bootstrap": 0}
    study = timed(lambda: pyhoma.metabolite_signature(table, **options), repeats=1)
    shape = f"{n_rows:,} x {n_features:,}"
    work = f"Nested signature, {shape}, one repeat and no resamples, two cores"
    yield Measurement(f"{work}: time", study.seconds, "s")
    yield Measurement(f"{work}: peak memory, R included", study.peak_mb, "MB")
    yield Measurement(
        f"Scoring {shape}", timed(lambda: study.result.model.predict(table)).seconds, "s"
    )
