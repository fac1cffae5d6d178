"""A look at a study's own variables: correlations, PCA and normal probability."""

from dataclasses import dataclass
from typing import Final

import numpy as np
import pandas as pd

from pyhoma.arrays import Mask
from pyhoma.explore.normality import NormalProbability, normal_probability
from pyhoma.explore.pairwise import correlate
from pyhoma.explore.pca import Pca, pca

MOST_IN_MATRIX = 60  # features
_METHODS: Final = ("pearson", "spearman")


@dataclass(frozen=True, eq=False)
class Exploration:
    """Of the outcome and the features after any log. Only the PCA takes imputed values."""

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


def explore(
    table: pd.DataFrame, outcome: str, features: tuple[str, ...], imputed: Mask | None = None
) -> Exploration:
    """Explore a table of the outcome, the features and then the covariates."""
    names = pd.Index([outcome, *features])
    measured = table
    if imputed is not None:
        measured = table.mask(np.pad(imputed, ((0, 0), (1, table.shape[1] - len(names)))))
    values = measured.to_numpy()
    y, x, covariates = np.split(values, [1, len(names)], axis=1)
    found = {
        prefix + method: correlate(x, y, z, ranks=method == "spearman").r[:, 0]
        for prefix, z in {"": covariates[:, :0], "partial_": covariates}.items()
        for method in _METHODS
    }
    leading = np.r_[0, 1 + np.sort(np.argsort(-np.abs(found["pearson"]))[:MOST_IN_MATRIX])]
    matrix = correlate(values[:, leading], None, covariates[:, :0], ranks=False).r
    return Exploration(
        pd.DataFrame({"feature": features, **found, "n": (~np.isnan(x)).sum(axis=0)}),
        pd.DataFrame(matrix, names[leading], names[leading]),
        pca(table, columns=features),
        normal_probability(measured, columns=(outcome, *features)),
        len(table),
    )
