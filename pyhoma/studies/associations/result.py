"""The result of a net association study."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import pandas as pd

from pyhoma.prepare.codes import CODES
from pyhoma.provenance import Provenance
from pyhoma.reading.origin import REAL_VALUES
from pyhoma.results import Result
from pyhoma.studies.associations import findings, tables
from pyhoma.studies.associations.blocks import Block
from pyhoma.studies.associations.bootstrap import Bootstrap
from pyhoma.studies.associations.checks import Check
from pyhoma.studies.associations.settings import AssociationSettings
from pyhoma.studies.associations.stages import Stage
from pyhoma.studies.associations.variables import Variables

if TYPE_CHECKING:
    from pyhoma.studies.associations.exploration import Exploration


@dataclass(frozen=True, eq=False, repr=False)
class AssociationStudy(Result):
    """Net associations of an outcome with features, stage by stage."""

    kind: ClassVar[str] = "associations"

    stages: Mapping[str, Stage]  # by name, in order
    blocks: Mapping[str, Block]
    leftover: Check | None  # both are None unless the final stage adjusts for a block's scores
    whole_block: Check | None
    bootstrap: Bootstrap | None
    variables: Variables
    settings: AssociationSettings  # resolved: passing them again gives the same study
    provenance: Provenance
    data: pd.DataFrame  # as given

    @property
    def final(self) -> Stage:
        """The last stage."""
        return list(self.stages.values())[-1]

    @cached_property
    def exploration(self) -> "Exploration":
        """Correlations, PCA and normal probability, computed on first use."""
        from pyhoma.studies.associations.exploration import explore, rows_to_explore  # loads SciPy

        variables = self.variables
        rows = rows_to_explore(*variables.values.shape)
        parts = [variables.frame(rows, slice(variables.features.stop))]
        for name in self.final.covariates:
            if name in self.blocks:
                parts.append(self.blocks[name].scores.iloc[rows])
            else:
                parts.append(variables.frame(rows, variables.covariates[name]))
        table = pd.concat(parts, axis=1)
        table.attrs = {REAL_VALUES: CODES}  # the study has checked them
        return explore(table, variables.names[0], variables.names[variables.features])

    def findings(self) -> list[str]:
        return findings.describe(self)

    def headline(self) -> pd.DataFrame:
        """The summary table, without the columns that the findings put in words."""
        return tables.summary(self).drop(columns=["count_share", "at_ceiling"])

    def tables(self) -> dict[str, pd.DataFrame]:
        left_out = self.provenance.left_out_table()
        return {**tables.of_study(self), **self.exploration.tables(), "left_out": left_out}

    def participant_tables(self) -> dict[str, pd.DataFrame]:
        scores = self.exploration.pca.participant_tables()["scores"]
        return {"scores": tables.scores(self), "pca_scores": scores}
