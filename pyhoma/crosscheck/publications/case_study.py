"""The case study of the mvpa package, which uses exactly the public rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

import pandas as pd

from pyhoma.crosscheck.publications import printed
from pyhoma.crosscheck.publications.comparison import Cause, Comparison
from pyhoma.crosscheck.publications.source import (
    ACTIVITY,
    ADIPOSITY,
    AGE_AND_SEX,
    LIPOPROTEINS,
    fit,
)
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studies.associations.stages import Stage

LAST_BITS = Cause("floating-point arithmetic", 1e-12)


@dataclass(frozen=True, eq=False)
class CaseStudy:
    """HOMA-IR on adiposity and activity, adjusted in turn for age, sex and lipoproteins."""

    lipoproteins: AssociationStudy  # the model behind their score
    fixed: AssociationStudy  # Table 2, at its printed component count
    chosen: AssociationStudy  # the same, at the counts that the rule picks
    all_features: AssociationStudy

    @classmethod
    def rebuild(cls, table: pd.DataFrame) -> Self:
        """Run the case study's models."""
        block = fit(table, features=LIPOPROTEINS, max_components=printed.LIPOPROTEIN_MAX_COMPONENTS)
        covariates = AGE_AND_SEX | {"lipoproteins": "lipoprotein score"}
        scored = table.assign(**{"lipoprotein score": block.final.model.score})
        stages = [list(covariates)[:count] for count in range(len(covariates) + 1)]
        adjusted = partial(
            fit, scored, features=[ADIPOSITY, ACTIVITY], covariates=covariates, adjustments=stages
        )
        return cls(
            block,
            adjusted(n_components=int(printed.TABLE_2_COMPONENTS)),
            adjusted(),
            adjusted(features=[LIPOPROTEINS, ADIPOSITY, ACTIVITY], adjustments=stages[-1:]),
        )

    def table_2(self) -> pd.DataFrame:
        """A row per adjustment, in % of the original variance."""
        rows = []
        for name, stage in self.fixed.stages.items():
            row: dict[str, str | float] = {"adjusted_for": name}
            for kind, outcome, features in (
                ("left", stage.outcome_variance_left, stage.variance_left),
                ("explained", stage.outcome_variance_explained, stage.variance_explained),
            ):
                row[f"HOMA-IR_{kind}"] = 100 * outcome
                for block, span in {"adiposity": ADIPOSITY, "activity": ACTIVITY}.items():
                    row[f"{block}_{kind}"] = 100 * features.loc[slice(*span.split(":"))].mean()
            rows.append(row)
        return pd.DataFrame(rows)

    def cells(self) -> list[Comparison]:
        """The cells of Table 2."""
        return [
            Comparison("Table 2", f"{name}: {column.replace('_', ' ')}, %", text, ours)
            for name, row in self.table_2().set_index("adjusted_for").iterrows()
            for (column, ours), text in zip(row.items(), printed.TABLE_2[name], strict=True)
        ]

    def median_fractions(self) -> list[Comparison]:
        """BMI's median selectivity fraction over the splits, which only the same splits give."""
        stages = [
            (name, text, self.fixed.stages[name]) for name, text in printed.BMI_MEDIAN_SF.items()
        ]
        stages.append(("all features", printed.ALL_FEATURES_BMI_MEDIAN_SF, self.all_features.final))
        return [
            Comparison("Median SF", f"{name}: BMI", text, _median_of_bmi(stage), LAST_BITS)
            for name, text, stage in stages
        ]

    def comparisons(self) -> list[Comparison]:
        """Every published value."""
        return [*self.cells(), *self.median_fractions(), *self.score_shares(), *self.counts()]

    def score_shares(self) -> Iterator[Comparison]:
        """What the lipoprotein score explains."""
        stage, (of_block, of_outcome) = self.lipoproteins.final, printed.LIPOPROTEIN_SCORE
        for what, text, share in (
            ("Lipoproteins", of_block, stage.variance_explained.mean()),
            ("HOMA-IR", of_outcome, stage.outcome_variance_explained),
        ):
            quantity = f"{what} explained by the lipoprotein score, %"
            yield Comparison("Block", quantity, text, 100 * share)

    def counts(self) -> Iterator[Comparison]:
        """The component counts that the rule picks."""
        for name, text, stage in (
            ("lipoprotein block", printed.LIPOPROTEIN_COMPONENTS, self.lipoproteins.final),
            *((name, printed.TABLE_2_COMPONENTS, s) for name, s in self.chosen.stages.items()),
            ("all features", printed.ALL_FEATURES_COMPONENTS, self.all_features.final),
        ):
            yield Comparison.of_count("Components", f"{name}: by the rule", text, stage.model)


def _median_of_bmi(stage: Stage) -> float:
    return float(stage.model.features.loc["BMI", "selectivity_fraction_median"])
