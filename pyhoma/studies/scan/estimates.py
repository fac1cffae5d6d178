"""One outcome's regressions at every stage, in everyone and in subgroups, as tables."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints
from pyhoma.errors import DataError
from pyhoma.explore.significance import q_values
from pyhoma.families import FAMILIES
from pyhoma.limits import MAX_SUBGROUPS, check_limit
from pyhoma.measures.intervals import LEVEL
from pyhoma.models.regressions.each_feature import Slopes, Status, regress_each
from pyhoma.prepare.prepared import Prepared
from pyhoma.prepare.steps import transformed_whole
from pyhoma.prepare.transform import level_codes, levels_of
from pyhoma.settings import columns_in
from pyhoma.studies.adjustments import stage_name
from pyhoma.studies.scan.settings import OneOutcome

_PROBLEMS = {
    Status.FITTED: "",
    Status.TOO_FEW: "too few participants, groups or events",
    Status.CONSTANT: "no variation",
    Status.COLLINEAR: "determined by the covariates",
    Status.SEPARATED: "separation",
    Status.NOT_CONVERGED: "no convergence",
}


def tables_of(prepared: Prepared[OneOutcome]) -> Iterator[tuple[str, pd.DataFrame]]:
    """Parts of the tables estimates, subgroups and interactions, each under its table's name."""
    design = prepared.design
    levels, codes = subgroups_of(prepared)
    values = transformed_whole(prepared.train.x, design)
    features = values[:, : len(design.features)]
    for name, columns in stage_columns(prepared).items():
        stage = _Stage(prepared, name, features, values[:, design.marking(columns)])
        whole = stage.fit()
        yield "estimates", stage.table(whole, whole.sd)
        for code, level in enumerate(levels):
            table = stage.table(stage.fit(np.flatnonzero(codes == code)), whole.sd)
            table.insert(2, "subgroup", level)
            yield "subgroups", table
        if levels:
            yield "interactions", stage.interactions(codes)


def stage_columns(prepared: Prepared[OneOutcome]) -> dict[str, list[str]]:
    """The design's columns that each stage adjusts for. A block enters whole."""
    settings, design = prepared.settings, prepared.design
    return {
        stage_name(stage): [
            name
            for column in columns_in([settings.covariates[covariate] for covariate in stage])
            for name in design.names_of(column)
        ]
        for stage in settings.stages()
    }


def is_robust(prepared: Prepared[OneOutcome]) -> bool:
    """Whether the standard errors are a sandwich's."""
    return prepared.train.groups is not None or prepared.train.target.weights is not None


def subgroups_of(prepared: Prepared[OneOutcome]) -> tuple[tuple[str, ...], Ints]:
    """The labels, and each participant's place among them or -1."""
    by, table = prepared.settings.by, prepared.train.described
    if by is None:
        return (), np.arange(0)
    levels = levels_of(table[by])
    remedy = "Make a column of a few categories, such as thirds of it."
    check_limit(f"by: subgroups of {by!r}", len(levels), MAX_SUBGROUPS, remedy)
    if len(levels) < 2:
        raise DataError(f"by: {by!r} does not vary among the participants. Choose another column.")
    return levels, level_codes(table, by, levels)


@dataclass(frozen=True)
class _Stage:
    prepared: Prepared[OneOutcome]
    name: str
    features: Floats
    covariates: Floats

    def fit(self, rows: Ints | None = None, modifiers: Floats | None = None) -> Slopes:
        settings, train = self.prepared.settings, self.prepared.train
        chosen = slice(None) if rows is None else rows
        covariates = self.covariates[chosen]
        if modifiers is not None:
            # Else a covariate whose effect differs lends the difference to features that follow it.
            covariates = np.hstack([covariates, *(covariates * m[:, None] for m in modifiers.T)])
        return regress_each(
            FAMILIES[settings.family].likelihood(train.target.take(chosen)),
            self.features,
            covariates,
            rows=rows,
            groups=None if train.groups is None else train.groups[chosen],
            modifiers=modifiers,
            n_jobs=settings.n_jobs,
        )

    def table(self, slopes: Slopes, sd: Floats) -> pd.DataFrame:
        """Per `sd` of each feature, so that subgroups share a scale."""
        scale = sd / np.where(slopes.sd > 0, slopes.sd, np.nan)
        estimates, margins = slopes.estimates[:, 0] * scale, slopes.margins(LEVEL) * scale
        counted = (
            {"n_events": slopes.total.astype(int)} if self.prepared.train.outcome.classes else {}
        )
        return self._frame(
            slopes,
            slopes.p_values(),
            before={
                "estimate": estimates,
                "se": slopes.se() * scale,
                "lower": estimates - margins,
                "upper": estimates + margins,
            },
            after={**counted, "sd": sd, "transform": self._transforms()},
        )

    def _transforms(self) -> np.ndarray:
        """What each feature's SD is of, as a panel may be logged only in part."""
        design = self.prepared.design
        done = [design.marking(design.ranked), design.is_logged]
        return np.select(done, ["inverse normal", "log"], "none")[: len(design.features)]

    def interactions(self, codes: Ints) -> pd.DataFrame:
        """Whether each feature's slope differs between the subgroups."""
        rows = np.flatnonzero(codes >= 0)
        slopes = self.fit(rows, (codes[rows, None] == np.arange(1, codes.max() + 1)).astype(float))
        robust = is_robust(self.prepared)
        return self._frame(slopes, slopes.interaction_p_values(robust=robust), {}, {})

    def _frame(
        self,
        slopes: Slopes,
        p_values: Floats,
        before: dict[str, Floats],
        after: dict[str, np.ndarray],
    ) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "stage": self.name,
                "feature": self.prepared.design.features,
                "n": slopes.n,
                **before,
                "p_value": p_values,
                "q_value": q_values(p_values),
                "outcome": self.prepared.settings.outcome,
                **after,
                "problem": [_PROBLEMS[code] for code in slopes.status.tolist()],
            }
        )
