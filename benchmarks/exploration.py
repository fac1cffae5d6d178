"""Correlations, PCA and covariate projection, beside pandas and scikit-learn, on simulated data."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import scale

import pyhoma
from benchmarks.measure import Comparison, timed


def comparisons() -> Iterator[Comparison]:
    for shape in ((300, 300), (20_000, 250)):
        yield from _at_shape(*shape)


def _at_shape(n_rows: int, n_columns: int) -> Iterator[Comparison]:
    rng = np.random.default_rng(0)
    shared = rng.normal(size=(n_rows, 5)) @ rng.normal(size=(5, n_columns))
    table = pd.DataFrame(shared + rng.normal(size=shared.shape)).add_prefix("x")
    covariates = ["x0", "x1", "x2"]

    def residuals() -> pd.DataFrame:
        return table - LinearRegression().fit(table[covariates], table).predict(table[covariates])

    jobs = {
        ("Pearson correlations", "DataFrame.corr"): (
            lambda: pyhoma.correlations(table).matrix,
            table.corr,
        ),
        ("Spearman correlations", "DataFrame.corr"): (
            lambda: pyhoma.correlations(table, method="spearman").matrix,
            lambda: table.corr("spearman"),
        ),
        ("PCA", "scikit-learn"): (
            lambda: pyhoma.pca(table, n_components=5).scores.abs(),
            lambda: np.abs(PCA(5).fit_transform(scale(table))) * np.sqrt(1 - 1 / n_rows),
        ),
        ("Covariate projection", "scikit-learn"): (
            lambda: pyhoma.CovariateProjection(covariates).fit_transform(table),
            residuals,
        ),
    }
    for (work, name), functions in jobs.items():
        ours, peer = map(timed, functions)
        agree = np.allclose(ours.result, peer.result, atol=1e-7)
        work = f"{work}, {n_rows:,} x {n_columns}"
        yield Comparison(work, name, ours.seconds, peer.seconds, 2, agree, ours.peak_mb)
