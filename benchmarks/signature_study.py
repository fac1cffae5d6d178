"""The default signature study beside plain `cv.glmnet` calls, in CPU time; and at biobank size."""

import tracemalloc
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import pyhoma
from benchmarks.elastic_net import r_loop, simulated
from benchmarks.measure import Comparison, Measurement, timed
from pyhoma.families import FAMILIES
from pyhoma.resampling import glmnet_folds
from pyhoma.rng import RRandom
from validation import real_data

CALLS = 111  # one for the model, 10 outer folds and 100 resamples
MOST_CALLS = 6


def comparisons() -> Iterator[Comparison | Measurement]:
    for family in ("binomial", "cox"):
        yield on_nightingale(family)
    for family in FAMILIES:
        yield at_20_000(family)
    yield from at_100_000()


def on_nightingale(family: str) -> Measurement:
    table, names = real_data.nightingale()
    table = table.assign(years=table["age_at_diabetes"] - table["baseline_age"])
    table = table[[*names, "years"]].assign(y=table["incident_diabetes"]).dropna()
    ours, one_call = _beside_one_call(table, names, family, log=[])
    work = f"Default {family} signature, {len(table):,} x 250, in {ours:.0f} s"
    return Measurement(work, ours / one_call, "cv.glmnet calls", MOST_CALLS)


def at_20_000(family: str) -> Comparison:
    table = _table(20_000)
    names = list(table.columns[:-1])
    if family == "cox":
        years = 30 * np.random.default_rng(1).exponential(np.exp(-0.2 * table["y"]))
        table = table.assign(y=1.0 * (years < 10), years=np.minimum(years, 10))
    elif family == "binomial":
        table = table.assign(y=1.0 * (table["y"] > 0))
    ours, one_call = _beside_one_call(table, names, family)
    peer = f"{CALLS} cv.glmnet calls, scaled from 1"
    return Comparison(
        f"Default {family} signature, 20,000 x 250", peer, ours, CALLS * one_call, 10, None
    )


def at_100_000() -> Iterator[Measurement]:
    table, work = _table(100_000), "Default gaussian signature, 100,000 x 250, two cores"
    options = {"outcome": "y", "features": "x*", "family": "gaussian", "n_jobs": 2}
    tracemalloc.start()
    study = timed(lambda: pyhoma.metabolite_signature(table, **options), repeats=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Measurement(f"{work}: time", study.seconds, "s")
    yield Measurement(f"{work}: CPU time", study.cpu_seconds, "s")
    yield Measurement(f"{work}: Python's peak", 1 + peak / table.memory_usage().sum(), "tables", 5)


def _table(n_rows: int) -> pd.DataFrame:
    x, y = simulated(n_rows, 250)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def _beside_one_call(
    table: pd.DataFrame, names: list[str], family: str, **options: Any
) -> tuple[float, float]:
    y = table["y"]
    if family == "cox":
        y, options["time"] = table[["years", "y"]], "years"
    options |= {"outcome": "y", "features": names, "family": family, "n_jobs": 1}
    study = timed(lambda: pyhoma.metabolite_signature(table, **options), repeats=1)
    folds = glmnet_folds(RRandom(1), len(table), 10, 1)
    peer = r_loop(table[names].to_numpy(), y.to_numpy(float), family, folds, loss="deviance")
    return study.cpu_seconds, peer["seconds"].item()
