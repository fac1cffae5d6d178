"""What a net association study computed, before it is put in words and tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.models.projection import joint_basis, orthonormal_bases, project_out
from pyhoma.prepare.codes import CODES
from pyhoma.reading.origin import REAL_VALUES
from pyhoma.studies.associations.blocks import Block
from pyhoma.studies.associations.bootstrap import Bootstrap
from pyhoma.studies.associations.checks import Check
from pyhoma.studies.associations.settings import AssociationSettings
from pyhoma.studies.associations.stages import Stage
from pyhoma.studies.associations.variables import Variables
from pyhoma.studies.study import Study

if TYPE_CHECKING:
    from pyhoma.explore.pca import Pca
    from pyhoma.studies.associations.exploration import Exploration


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FittedAssociations(Study):
    """The stages and their checks."""

    kind: ClassVar[str] = "associations"

    stages: Mapping[str, Stage]  # by name, in order
    blocks: Mapping[str, Block]
    leftover: Check | None  # both are None unless the final stage adjusts for a block's scores
    whole_block: Check | None
    overruled: Check | None  # the disagreement for which every stage adjusts for whole blocks
    bootstrap: Bootstrap | None
    variables: Variables
    settings: AssociationSettings

    @property
    def final(self) -> Stage:
        """The last stage."""
        return list(self.stages.values())[-1]

    def scores_across(self, stage: Stage) -> Floats:
        """The features' first principal component, without the covariates and the target score."""
        from pyhoma.explore.pca import principal_components  # loads SciPy

        variables = self.variables
        terms = [
            self.blocks[name].scores.to_numpy(float)
            if name in self.blocks
            else variables.values[:, variables.covariates[name]]
            for name in stage.covariates
        ]
        bases = orthonormal_bases([*terms, stage.model.score[:, None]])
        left = project_out(variables.values[:, variables.features], joint_basis(bases, bases[-1]))
        return principal_components(left, 1).scores[:, 0] if left.any() else left[:, 0]

    @cached_property
    def pca(self) -> "Pca":
        return self.exploration.pca

    @cached_property
    def exploration(self) -> "Exploration":
        """Correlations, PCA and normal probability, computed on first use."""
        from pyhoma.studies.associations.exploration import explore  # loads SciPy
        from pyhoma.studies.participants import rows_to_explore

        variables = self.variables
        rows = rows_to_explore(self.prepared)
        parts = [variables.frame(rows, slice(variables.features.stop))]
        for name in self.final.covariates:
            if name in self.blocks and not self.overruled:
                parts.append(self.blocks[name].scores.iloc[rows])
            else:
                parts.append(variables.frame(rows, variables.covariates[name]))
        table = pd.concat(parts, axis=1)
        table.attrs = {REAL_VALUES: CODES}  # the study has checked them
        imputed = None if variables.imputed is None else variables.imputed[rows]
        return explore(table, variables.names[0], variables.names[variables.features], imputed)
