"""Paper 1's analysis on the public rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import pandas as pd

from pyhoma.crosscheck.publications import printed
from pyhoma.crosscheck.publications.comparison import Cause, Comparison
from pyhoma.crosscheck.publications.source import (
    ACTIVITY,
    ADIPOSITY,
    AGE_AND_SEX,
    LIPOPROTEINS,
    ROWS,
    fit,
)
from pyhoma.studies.adjustments import stage_name
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studies.associations.stages import Stage

MISSING_ROWS = Cause(f"{printed.PAPER_ROWS - ROWS} of {printed.PAPER_ROWS} rows not public", 0.7)
_BLOCKS = {"adiposity": ADIPOSITY, "activity": ACTIVITY}


@dataclass(frozen=True, eq=False)
class Paper:
    """HOMA-IR on the lipoproteins, adjusted for age, sex, adiposity and activity."""

    study: AssociationStudy  # Table 1, and Figs. 1 and 3
    all_columns: AssociationStudy  # Fig. 2, which shows the blocks' own columns too
    adiposity_by_activity: AssociationStudy

    @classmethod
    def rebuild(cls, table: pd.DataFrame) -> Self:
        """Run the paper's models."""
        study = fit(table, features=LIPOPROTEINS, covariates=AGE_AND_SEX | _BLOCKS)
        scored = table.assign(**{name: b.scores.iloc[:, 0] for name, b in study.blocks.items()})
        # As a block of one column, a score is itself, and gets a row in the variance plot.
        all_columns = fit(
            scored,
            features=[LIPOPROTEINS, ADIPOSITY, ACTIVITY],
            covariates=AGE_AND_SEX | {name: [name] for name in _BLOCKS},
            adjustments=[study.final.covariates],
        )
        by_activity = fit(scored, outcome="adiposity", features=ACTIVITY)
        return cls(study, all_columns, by_activity)

    @property
    def leftover(self) -> Stage:
        """The model of Fig. 3."""
        assert self.study.leftover
        return self.study.leftover.stage

    def table_1(self) -> pd.DataFrame:
        """A row per adjustment, in % of the original variance."""
        rows = [
            {
                "adjusted_for": name,
                "components": stage.model.n_components,
                "HOMA-IR_left": 100 * stage.outcome_variance_left,
                "lipoproteins_left": 100 * stage.variance_left.mean(),
                "HOMA-IR_explained": 100 * stage.outcome_variance_explained,
                "lipoproteins_explained": 100 * stage.variance_explained.mean(),
            }
            for name, stage in self.study.stages.items()
        ]
        return pd.DataFrame(rows)

    def comparisons(self) -> list[Comparison]:
        """Every percentage that the paper's text gives."""
        return [
            Comparison(place, f"{quantity}, %", text, 100 * share, MISSING_ROWS)
            for place, quantity, text, share in self._shares()
        ]

    def statements(self) -> pd.DataFrame:
        """What the text says of the table and the figures, beside the same read from ours."""
        base, adiposity, activity = (
            self._stage(*block).outcome_variance_explained
            for block in ([], ["adiposity"], ["activity"])
        )
        first, last, leftover, by_activity = (
            stage.model.features["selectivity_ratio"]
            for stage in (
                self._stage(),
                self.study.final,
                self.leftover,
                self.adiposity_by_activity.final,
            )
        )
        columns = leftover.drop(last.index)
        by_sex = 100 * self.study.final.partition.loc[by_activity.index, "sex"]
        rows = [
            (
                "Table 1",
                "Adjusting for adiposity halves the explained variance of HOMA-IR",
                f"It falls from {base:.1%} to {adiposity:.1%}",
            ),
            (
                "Table 1",
                "Adjusting for activity lowers it by about half as much as that",
                f"By {(base - activity) / (base - adiposity):.0%} as much, to {activity:.1%}",
            ),
            (
                "Fig. 1a",
                "Strongly positive for chylomicrons and VLDL, moderately negative for HDL",
                f"Highest SR: {_named(first.nlargest(4))}. Lowest: {_named(first.nsmallest(3))}",
            ),
            (
                "Fig. 2",
                "Sex shares most variance with activity around 5500–6000 cpm",
                f"Largest shares, %: {_named(by_sex.nlargest(3))}",
            ),
            (
                "Fig. 3",
                "No adiposity or activity column is associated any longer",
                f"Their largest absolute SR: {_named(columns.abs().nlargest(1))}",
            ),
            (
                "Fig. 3",
                "The lipoproteins' pattern is that of Fig. 1d",
                f"The two sets of SRs correlate at {last.corr(leftover):.4f}",
            ),
            (
                "Section 4",
                "Adiposity's inverse association with activity peaks around 7500–8000 cpm",
                f"Lowest SR: {_named(by_activity.nsmallest(3))}",
            ),
        ]
        return pd.DataFrame(rows, columns=["place", "the_paper_finds", "we_find"])

    def _stage(self, *blocks: str) -> Stage:
        return self.study.stages[stage_name([*AGE_AND_SEX, *blocks])]

    def _shares(self) -> Iterator[tuple[str, str, str, float]]:
        for name, (of_block, of_outcome) in printed.BLOCK_SCORES.items():
            block, what = self.study.blocks[name], f"explained by the {name} score"
            own = f"{name.capitalize()} {what}"
            yield "Section 3.8", own, of_block, block.block_variance_explained
            yield "Section 3.8", f"HOMA-IR {what}", of_outcome, block.outcome_variance_explained
        before = self._stage()
        for name, (of_outcome, of_features) in printed.REMOVED.items():
            after, what = self._stage(name), f"removed by {name} after age and sex"
            removed = before.outcome_variance_left - after.outcome_variance_left
            yield "Table 1", f"HOMA-IR {what}", of_outcome, removed
            removed = (before.variance_left - after.variance_left).mean()
            yield "Table 1", f"Lipoproteins {what}", of_features, removed
        yield (
            "Table 1",
            "HOMA-IR explained after all four covariates",
            printed.EXPLAINED_AFTER_ALL,
            self.study.final.outcome_variance_explained,
        )
        yield (
            "Fig. 3",
            "HOMA-IR explained with the blocks' columns too",
            printed.EXPLAINED_WITH_BLOCK_COLUMNS,
            self.leftover.outcome_variance_explained,
        )
        yield (
            "Section 4",
            "Adiposity score explained by activity",
            printed.ADIPOSITY_BY_ACTIVITY,
            self.adiposity_by_activity.final.outcome_variance_explained,
        )


def _named(values: pd.Series) -> str:
    return ", ".join(f"{name} ({value:.2f})" for name, value in values.items())
