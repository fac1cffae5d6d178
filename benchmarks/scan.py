"""The scan through its study function, beside a loop in R over the features, on simulated data."""

import tempfile
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import pyhoma
from benchmarks.measure import Comparison, Measurement, timed
from r_bridge.rscript import run_script

FAMILIES: dict[str, tuple[str, dict[str, Any]]] = {
    "lm": ("Linear", {"outcome": "y"}),
    "glm": ("Logistic", {"outcome": "event", "family": "binomial"}),
    "coxph": ("Cox", {"outcome": "event", "family": "cox", "time": "time"}),
}
SHARED = {"features": "x*", "covariates": ["age", "sex", "bmi"], "log": "x*", "n_jobs": 1}


def cohort(n_rows: int, n_features: int = 250) -> pd.DataFrame:
    """Skewed features that share a factor with the outcomes. Times are whole days, so many tie."""
    rng = np.random.default_rng(0)
    factor, bmi = rng.normal(size=n_rows), rng.normal(26, 4, n_rows)
    logs = (rng.normal(size=(n_rows, n_features)) + np.outer(factor, rng.random(n_features))) / 2
    y = factor / 2 + (bmi - 26) / 10
    onset, end = rng.exponential(30_000 * np.exp(-y)), rng.uniform(3000, 5000, n_rows)
    others = {
        "age": rng.uniform(30, 70, n_rows),
        "sex": rng.integers(2, size=n_rows),
        "bmi": bmi,
        "y": y + rng.normal(size=n_rows),
        "event": (onset < end).astype(int),
        "time": np.ceil(np.minimum(onset, end)),
    }
    return pd.concat([pd.DataFrame(others), pd.DataFrame(np.exp(logs)).add_prefix("x")], axis=1)


def comparisons() -> Iterator[Comparison | Measurement]:
    for n_rows in (1_887, 20_000):
        yield from _beside_r(cohort(n_rows))
    table = cohort(100_000)
    size = table.memory_usage().sum() / 1e6
    for name, keywords in FAMILIES.values():
        tracemalloc.start()
        pyhoma.metabolite_scan(table, **SHARED, **keywords)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        work = f"{name} scan, 100,000 x 250: peak memory with the table"
        yield Measurement(work, size + peak, "MB", 3 * size + 400)


def _beside_r(table: pd.DataFrame) -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        table.to_numpy(float).tofile(Path(folder, "table"))
        run_script(Path(__file__).with_suffix(".R"), str(len(table)), cwd=folder)
        theirs = {name: np.fromfile(Path(folder, name)) for name in FAMILIES}
    for function, (name, keywords) in FAMILIES.items():
        ours = timed(lambda own=keywords: pyhoma.metabolite_scan(table, **SHARED, **own))
        seconds, *found = theirs[function]
        agree = np.allclose(
            ours.result.estimates[["estimate", "se"]].to_numpy().ravel(), found, 1e-3
        )
        work = f"{name} scan, {len(table):,} x 250"
        yield Comparison(work, f"A loop of {function}", ours.seconds, seconds, 10, agree)
