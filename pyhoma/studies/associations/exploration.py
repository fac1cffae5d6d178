"""A look at a study's own variables: correlations, PCA and normal probability."""

from dataclasses import dataclass
from typing import Final

import numpy as np
import pandas as pd

from pyhoma.explore.correlation import correlations
from pyhoma.explore.normality import NormalProbability, normal_probability
from pyhoma.explore.pca import Pca, pca

MOST_IN_MATRIX = 60  # features
_METHODS: Final = ("pearson", "spearman")


@dataclass(frozen=True, eq=False)
class Exploration:
    """Of the outcome and the features after any log and imputation, and before adjustment."""

    outcome_correlations: pd.DataFrame  # a row per feature: plain, and partial as the final stage
    matrix: pd.DataFrame  # Pearson's, among the outcome and the features that follow it most
    pca: Pca  # of the features
    normality: NormalProbability
    n_rows: int  # looked at: all of the study's, unless the table is very large

    def tables(self) -> dict[str, pd.DataFrame]:
        matrix = self.matrix.reset_index(names="column", allow_duplicates=True)
        return {
            "outcome_correlations": self.outcome_correlations,
            "correlation_matrix": matrix,
            **{f"pca_{name}": table for name, table in self.pca.tables().items()},
            **self.normality.tables(),
        }


def explore(table: pd.DataFrame, outcome: str, features: tuple[str, ...]) -> Exploration:
    """Explore a table whose other columns are the covariates."""
    covariates = tuple(table.columns.difference([outcome, *features], sort=False))
    found = {
        prefix + method: correlations(
            table, columns=features, against=outcome, covariates=adjusted_for, method=method
        ).matrix.iloc[:, 0]
        for prefix, adjusted_for in {"": (), "partial_": covariates}.items()
        for method in _METHODS
    }
    by_feature = pd.DataFrame(found).reindex(list(features))
    leading = np.sort(np.argsort(-by_feature["pearson"].abs().to_numpy())[:MOST_IN_MATRIX])
    return Exploration(
        by_feature.reset_index(names="feature").assign(n=len(table)),
        correlations(table, columns=(outcome, *by_feature.index[leading])).matrix,
        pca(table, columns=features),
        normal_probability(table, columns=(outcome, *features)),
        len(table),
    )
