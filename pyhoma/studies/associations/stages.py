"""A stage: the outcome and the features adjusted for some covariates, and their model."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.models.projection import (
    joint_basis,
    orthonormal_bases,
    project_out,
    variance_partition,
)
from pyhoma.results import SIGNIFICANCE
from pyhoma.studies.adjustments import stage_name
from pyhoma.studies.associations.permutation import PermutationTest
from pyhoma.studies.associations.stage_model import Modeller, NetModel
from pyhoma.studies.associations.variables import Variables

_CELLS_AT_ONCE = 500_000  # so that a large table is copied only once


@dataclass(frozen=True, eq=False)
class Stage:
    """One adjustment and the net associations after it. Shares are of the original variance."""

    name: str
    covariates: tuple[str, ...]
    skipped: tuple[str, ...]  # covariates that add nothing to those before them
    partition: pd.DataFrame  # every column and score, by the covariates and "residual"
    model: NetModel
    permutation: PermutationTest | None = None

    @property
    def outcome_variance_left(self) -> float:
        return float(self.partition.iloc[0, -1])

    @property
    def variance_left(self) -> pd.Series:
        """Of each of the model's features."""
        return self.partition.iloc[:, -1].groupby(level=0).first()[self.model.features.index]

    @property
    def variance_explained(self) -> pd.Series:
        """Of each of the model's features, by the target score."""
        return self.variance_left * self.model.features["selectivity_fraction"].abs()

    @property
    def outcome_variance_explained(self) -> float:
        return self.model.r2 * self.outcome_variance_left

    @property
    def outcome_variance_predicted(self) -> float:
        """The same out of sample, and so below zero where the model does worse than a mean."""
        return self.model.q2 * self.outcome_variance_left

    @property
    def predictive(self) -> bool:
        """Whether the model validates, and passes the permutation test if there was one."""
        refuted = self.permutation is not None and self.permutation.p_value > SIGNIFICANCE
        return self.model.predictive and not refuted


@dataclass(frozen=True, eq=False)
class StageFitter:
    """What all stages of a study share."""

    variables: Variables
    scores: pd.DataFrame  # the blocks' scores, which the variance partition shows too
    modeller: Modeller

    def fit(
        self,
        terms: Mapping[str, Floats],
        n_components: int | None,
        *,
        name: str | None = None,
        further: tuple[slice, ...] = (),
    ) -> Stage:
        """Adjust for the `terms` in order, and model the features and any `further` columns."""
        values, names = self.variables.values, self.variables.names
        bases = dict(zip(terms, orthonormal_bases(terms.values()), strict=True))
        basis = joint_basis(bases.values(), values)
        columns = np.r_[(self.variables.features, *further)]
        x, step = np.empty((len(values), len(columns))), max(1, _CELLS_AT_ONCE // len(values))
        for at in range(0, len(columns), step):
            x[:, at : at + step] = project_out(values[:, columns[at : at + step]], basis)
        y = project_out(values[:, :1], basis)[:, 0]
        partition = [
            variance_partition(values, names, bases),
            variance_partition(self.scores.to_numpy(float), self.scores.columns, bases),
        ]
        return Stage(
            name or stage_name(terms),
            tuple(terms),
            tuple(covariate for covariate, added in bases.items() if not added.any()),
            pd.concat(partition),
            self.modeller.fit(x, y, [names[j] for j in columns], n_components, basis),
        )
