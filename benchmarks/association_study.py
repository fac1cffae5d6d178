"""The association study: its speed beside mvpa's, and its growth and memory at biobank size."""

import functools
import resource
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import pyhoma
from benchmarks.measure import Comparison, Measurement, timed
from pyhoma.arrays import Floats
from pyhoma.resampling import monte_carlo_splits
from pyhoma.studies.associations.result import AssociationStudy
from validation import real_data

MVPA_IN_LOOPS = 370  # mvpa 0.2.2 took 79 s for the ASK study where one ikpls loop took 0.21 s
PEER = f"mvpa, as {MVPA_IN_LOOPS} ikpls loops"


def comparisons() -> Iterator[Comparison | Measurement]:
    yield from _ask()
    yield from _growth()
    # A process of its own, so that its peak holds the interpreter, the table and the study.
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        seconds, peak_mb, table_mb = fresh.submit(_biobank).result()
    work = "Association study, four stages, 100,000 x 250"
    yield Measurement(f"{work}: time", seconds, "s")
    yield Measurement(f"{work}: the process's peak", peak_mb, "MB", 3 * table_mb + 400)


def _ask() -> Iterator[Comparison]:
    table, blocks = real_data.ask()
    features = blocks.pop("lipoproteins")
    covariates = {"age": "Age", "sex": "Sex", **blocks}
    given = {"outcome": "HOMA_IR", "features": features, "covariates": covariates, "seed": 55}
    mvpa_seconds = MVPA_IN_LOOPS * _ikpls_seconds(table[features].to_numpy(), table["HOMA_IR"])
    inference = {"n_permutations": 1000, "n_bootstrap": 1000}
    for work, more, target in (
        ("The ASK study: two blocks, four stages, bands, both checks", {}, 200),
        ("The same with 1,000 permutations and 1,000 bootstrap refits", inference, 1),
    ):
        ours = timed(lambda more=more: pyhoma.net_associations(table, n_jobs=1, **given, **more))
        yield Comparison(work, PEER, ours.seconds, mvpa_seconds, target, None, ours.peak_mb)


def _ikpls_seconds(x: Floats, y: pd.Series) -> float:
    from benchmarks.pls import numpy_loop  # not in the process whose memory is measured

    splits = monte_carlo_splits(pyhoma.RRandom(55), len(x), 1000, 0.5)
    loop = functools.partial(numpy_loop, np.ascontiguousarray(x), y.to_numpy(), False, splits)
    return min(timed(functools.partial(loop, algorithm)).seconds for algorithm in (1, 2))


def _growth() -> Iterator[Measurement]:
    base = {"n_rows": 1000, "n_columns": 100, "n_splits": 200}

    def seconds(n_rows: int, n_columns: int, n_splits: int) -> float:
        table = _simulated(n_rows, n_columns)
        return timed(lambda: _study(table, n_splits=n_splits), repeats=1).seconds

    small = min(seconds(**base) for _ in range(3))
    for name, size in base.items():
        work = f"Association study: time with 10 times the {name.removeprefix('n_')}"
        yield Measurement(work, seconds(**base | {name: 10 * size}) / small, "times", 15)


def _biobank() -> tuple[float, float, float]:
    table = _simulated(100_000, 250)
    with threadpool_limits(1):
        seconds = timed(lambda: _study(table), repeats=1).seconds
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    return seconds, peak_mb, table.memory_usage().sum() / 1e6


def _simulated(n_rows: int, n_columns: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    factors, values = rng.normal(size=(4, n_rows)), rng.normal(size=(n_columns, n_rows))
    for column in values:
        column += rng.normal(size=4) @ factors
    return pd.DataFrame(values.T, columns=[f"c{j}" for j in range(n_columns)], copy=False)


def _study(table: pd.DataFrame, **options: Any) -> AssociationStudy:
    covariates = {"age": "c1", "sex": "c2", "first": "c3:c5", "second": "c6:c15"}
    return pyhoma.net_associations(
        table, outcome="c0", features="c*", covariates=covariates, n_jobs=1, **options
    )
