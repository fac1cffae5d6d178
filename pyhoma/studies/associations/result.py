"""The result of a net association study."""

from dataclasses import dataclass

import pandas as pd

from pyhoma.studies.associations import findings, tables
from pyhoma.studies.associations.fitted import FittedAssociations
from pyhoma.studies.study import Permuted


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AssociationStudy(FittedAssociations):
    """Net associations of an outcome with features, stage by stage."""

    def answer(self) -> list[str]:
        return findings.answer(self)

    def further_findings(self) -> list[str]:
        return findings.further(self)

    def headline(self) -> pd.DataFrame:
        """The summary table, with the share out of sample first."""
        table = tables.summary(self).drop(columns=["count_share", "at_ceiling"])
        table.insert(1, "outcome_variance_predicted", table.pop("outcome_variance_predicted"))
        return table

    def own_tables(self) -> dict[str, pd.DataFrame]:
        return tables.of_study(self) | self.exploration.tables()

    def permuted(self) -> dict[str, Permuted | None]:
        statistic = "R², in SDs of the permutations"
        tests = {name: stage.permutation for name, stage in self.stages.items()}
        return {
            n: Permuted(statistic, t.null, t.statistic, t.p_value) if t else None
            for n, t in tests.items()
        }

    def participant_tables(self) -> dict[str, pd.DataFrame]:
        scores = self.exploration.pca.participant_tables()["scores"]
        own = tables.scores(self)
        if self.prepared.train.outcome.classes:
            own[f"score across the target, {self.final.name}"] = self.scores_across(self.final)
        return {"scores": own, "pca_scores": scores}
