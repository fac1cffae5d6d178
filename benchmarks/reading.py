"""Reading a clean CSV file of simulated concentrations, beside `pandas.read_csv`."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.measure import Comparison, timed
from pyhoma.reading.table import read_table

_AT_MOST = 1.5  # times pandas' time


def comparisons() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        for rows, columns in ((100_000, 250), (200, 20_000)):
            for cores in (1, 2):
                yield _compare(Path(folder) / "table.csv", rows, columns, cores)


def _compare(path: Path, rows: int, columns: int, cores: int) -> Comparison:
    values = np.random.default_rng(1).lognormal(size=(columns, rows)).round(6)
    ids = pa.array([f"P{row}" for row in range(rows)])
    names = ["ID", *(f"M{column}" for column in range(columns))]
    csv.write_csv(pa.table([ids, *values], names=names), path)
    pa.set_cpu_count(cores)
    with pd.option_context("mode.max_threads", cores):
        ours, peer = timed(lambda: read_table(path), 4), timed(lambda: pd.read_csv(path), 4)
    ours_values, peer_values = (run.result.iloc[:, 1:].to_numpy() for run in (ours, peer))
    return Comparison(
        work=f"Read a clean CSV, {rows:,} x {columns:,}",
        peer="pandas.read_csv",
        ours_seconds=ours.seconds,
        peer_seconds=peer.seconds,
        target=1 / _AT_MOST,
        agree=np.array_equal(ours_values, values.T) and np.allclose(ours_values, peer_values),
        peak_mb=ours.peak_mb,
        cores=cores,
    )
