"""An outcome that is a value."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints
from pyhoma.errors import DataError
from pyhoma.families.family import Cite, Family
from pyhoma.families.objectives import Normal
from pyhoma.families.outcome import Outcome, log_offset_of
from pyhoma.measures import assessment, metrics
from pyhoma.measures.assessment import Figure
from pyhoma.measures.estimate import Estimate
from pyhoma.measures.scores import Scores
from pyhoma.models.regressions.likelihoods import Likelihood, Linear
from pyhoma.prepare.ranks import normal_scores
from pyhoma.prepare.transform import constant_columns, is_categorical
from pyhoma.reading.cells import has_labels
from pyhoma.reading.origin import locate
from pyhoma.target import Target

_BINS = 4


class Gaussian(Family):
    """Linear models, judged by R² out of sample."""

    name = "gaussian"
    objective = Normal()
    metric = "r2"
    charts = ("predicted",)
    regression = "linear"
    deviance = "mean squared error"

    def define(self, table: pd.DataFrame, settings: Any) -> Outcome:
        name, offset = settings.outcome, log_offset_of(settings)
        if (
            table[name].dtype.kind != "b"
            and is_categorical(table[name])
            and not has_labels(table, name, 3)
        ):
            raise DataError(
                f"{locate(table, name)} holds labels. For two classes, set family='binomial' and "
                "name the cases' label in positive."
            )
        return Outcome(name, self.name, log_offset=offset, ranked=name in settings.inverse_normal)

    def target(self, outcome: Outcome, measured: Target, place: str) -> Target:
        y = outcome.on_its_scale(measured.y)
        if constant_columns(y[:, None])[0]:
            raise DataError(f"{place} does not vary in the rows used. Choose another outcome.")
        return dataclasses.replace(measured, y=normal_scores(y) if outcome.ranked else y)

    def strata(self, target: Target) -> Floats:
        return ((pd.Series(target.y).rank(method="min") - 1) * _BINS // len(target)).to_numpy()

    def scarce(self, target: Target, units: Ints) -> int:
        return len(np.unique(units))

    def likelihood(self, target: Target) -> Likelihood:
        return Linear(target.y, target.weights)

    def refit(self, x: Floats, target: Target) -> list[Figure]:
        value = metrics.refit_adjusted_r2(x, target.y)
        return [Figure("refit_adjusted_r2", value, np.nan, np.nan, "")]

    def performance(self, scores: Scores) -> list[Figure]:
        return [
            assessment.figure("r2", metrics.r2, scores, highest=1),
            assessment.figure("rmse", metrics.rmse, scores, lowest=0),
            assessment.correlation(scores),
        ]

    def main_estimate(self, scores: Scores) -> Estimate:
        return Estimate.of(metrics.r2, scores, scores.predicted)

    def methods(self, scores: Sequence[Scores], settings: Any, cite: Cite) -> Iterator[str]:
        yield "Performance is given as out-of-sample R², root mean squared error and Pearson's r."

    def describe(self, outcome: Outcome) -> str:
        return outcome.name_on_its_scale

    def coefficient_unit(self, outcome: Outcome) -> str:
        return outcome.name_on_its_scale
