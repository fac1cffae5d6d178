"""What every family provides, as R's `family` objects do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.families.objectives import Objective
from pyhoma.families.outcome import Outcome
from pyhoma.measures import assessment
from pyhoma.measures.assessment import Comparison, Figure
from pyhoma.measures.estimate import Estimate
from pyhoma.measures.hazard import Baseline
from pyhoma.measures.scores import Scores
from pyhoma.models.regressions import newton
from pyhoma.models.regressions.likelihoods import Likelihood
from pyhoma.target import Target

Cite = Callable[[str], str]


class Family(ABC):
    """One kind of outcome. It holds no data."""

    name: ClassVar[Any]  # glmnet's
    objective: ClassVar[Objective]
    own_settings: ClassVar[tuple[str, ...]] = ()  # which another family refuses
    has_intercept: ClassVar[bool] = True
    has_threshold: ClassVar[bool] = False  # above which a model calls a person positive
    metric: ClassVar[str]  # the main measure
    curves: ClassVar[Mapping[str, Callable[[Scores], pd.DataFrame]]] = {}  # by their tables' names
    charts: ClassVar[tuple[str, ...]]  # of performance, by their names in the report

    # Wording
    regression: ClassVar[str]  # as in "logistic regression"
    ratio: ClassVar[str] = ""  # the name of an exponentiated coefficient, if it has one
    deviance: ClassVar[str] = "deviance"
    scarce_wording: ClassVar[str] = "{}"  # what `scarce` counts, around "people" or "groups"

    @abstractmethod
    def define(self, table: pd.DataFrame, settings: Any) -> Outcome:
        """The outcome as the training cohort and the study's settings fix it."""

    def read(self, outcome: Outcome, table: pd.DataFrame, settings: Any) -> Target:
        """A cohort's outcome in its own units, with NaN where it is missing."""
        return Target(outcome.read(table, settings.outcome))

    @abstractmethod
    def target(self, outcome: Outcome, measured: Target, place: str) -> Target:
        """What `read` gave, as it is modelled. `place` names the column in an error."""

    def strata(self, target: Target) -> Floats:
        """What folds are balanced in."""
        return target.y

    @abstractmethod
    def scarce(self, target: Target, units: Ints) -> int:
        """How many of the `units` hold what a fit runs short of first."""

    def measurable(self, target: Target, folds: Ints) -> Mask:
        """The rows whose fold has the main measure."""
        return np.ones(len(target), dtype=bool)

    def response(self, link: Floats) -> Floats:
        """The score, from the linear predictor."""
        return link

    def link(self, scores: Floats) -> Floats:
        """The linear predictor, from the score."""
        return scores

    def predict(self, x: Floats, intercept: float, coefficients: Floats) -> Floats:
        """The scores. A sum per row, so that not even rounding depends on other rows."""
        used = np.flatnonzero(coefficients)
        terms = np.ascontiguousarray(x[:, used] * coefficients[used])
        return self.response(intercept + terms.sum(axis=1))

    def rankable(self, scores: Floats) -> Floats:
        """Held-out scores, with no difference left that is only rounding."""
        return scores

    def threshold(self, target: Target, given: float | None) -> float | None:
        """The score above which a person is called positive, if people are classed at all."""
        return None

    def horizon(self, target: Target, given: float | None) -> float | None:
        """The time since entry at which risks are judged, if the outcome takes time."""
        return None

    def baseline(self, target: Target, link: Floats, horizon: float | None) -> Baseline | None:
        """What turns the linear predictor into a risk by a time, if the outcome takes time."""
        return None

    @abstractmethod
    def likelihood(self, target: Target) -> Likelihood:
        """Of the unpenalised model, with any weights."""

    def fit(self, x: Floats, target: Target) -> newton.Fit:
        """The unpenalised fit on columns that may be none, constant or linearly dependent."""
        return newton.fit(self.likelihood(target), x)

    def refit(self, x: Floats, target: Target) -> list[Figure]:
        """In-sample figures of an unpenalised refit, as the published protocol reports them."""
        return []

    @abstractmethod
    def performance(self, scores: Scores) -> list[Figure]:
        """Every measure with its interval."""

    @abstractmethod
    def main_estimate(self, scores: Scores) -> Estimate:
        """The `metric`, with what its standard error needs."""

    def compare(self, scores: Scores, other: Scores) -> Iterator[Comparison]:
        """Two models on the same rows. The first test is on the figures of `performance`."""
        yield assessment.paired(self.metric, self.main_estimate, scores, other)

    def further(self, figures: pd.DataFrame, settings: Any) -> str:
        """Any sentence to follow the main measure, from a cohort's figures by metric."""
        return ""

    @abstractmethod
    def methods(self, scores: Sequence[Scores], settings: Any, cite: Cite) -> Iterator[str]:
        """How each cohort's `scores` were judged, for a methods text."""

    @abstractmethod
    def describe(self, outcome: Outcome) -> str:
        """What is predicted, to follow "the signature of"."""

    def event(self, outcome: Outcome) -> str:
        """What a `ratio` is for."""
        return self.describe(outcome)

    @abstractmethod
    def coefficient_unit(self, outcome: Outcome) -> str:
        """What a coefficient is a change in."""
