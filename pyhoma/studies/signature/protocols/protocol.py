"""What every protocol provides, and what it makes of one set of features."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.families import FAMILIES
from pyhoma.measures.assessment import Figure
from pyhoma.measures.scores import Scores
from pyhoma.models.elastic_net.tuning import Tuned
from pyhoma.prepare.design import Design
from pyhoma.prepare.prepared import Cohort, Prepared, Rules
from pyhoma.scoring.formula import Formula
from pyhoma.scoring.model import SignatureModel
from pyhoma.scoring.model_file import Training
from pyhoma.scoring.rounding import cutoff_near
from pyhoma.studies.signature.protocols.permutation import PermutationTest
from pyhoma.studies.signature.settings import SignatureSettings
from pyhoma.target import Target

Samples = Prepared[SignatureSettings]
COVARIATES_ONLY = "covariates only"  # the name of that rival


class Run(NamedTuple):
    """One cross-validation of the whole training cohort."""

    number: int
    l1_ratio: float
    tuned: Tuned
    used: bool  # in the model


@dataclass(frozen=True, eq=False)
class Analysis:
    """A model, how it was tuned, and its scores of people whom it had not seen."""

    model: SignatureModel
    design: Design  # of the columns that passed the filter, of which the model keeps some
    coefficients: Floats  # theirs, per SD
    scores: dict[str, Scores]  # by cohort: "internal", then the external ones
    runs: list[Run]
    tuning_folds: Ints  # theirs: runs x rows, or one row that all share
    refits: Floats  # resamples or runs x those columns, per SD
    n_fits: int  # behind the internal estimate
    n_empty: int  # of those, the fits that chose no feature
    baseline_scores: Floats  # of the training cohort, for the analysis of change
    scaled_separately: tuple[str, ...]  # external cohorts
    in_sample: Mapping[str, list[Figure]] = field(default_factory=dict)  # by cohort
    permutation: PermutationTest | None = None
    selected: Mask | None = None  # by each of the `refits`, if not simply where they are not 0


class Wording(NamedTuple):
    """How a report speaks of a protocol."""

    validation: str  # the name of the internal estimate
    interval: str  # the name of the coefficients' interval
    refit: str  # what that interval is taken over, in a word
    refits_in_full: str
    interval_caption: str
    tuning_caption: str
    internal_caption: str
    roc_caption: str
    predicted_caption: str
    empty_fits: str  # what follows their count
    cutoff: str  # where a value is split, unless the settings say so
    metrics: Mapping[str, str]  # any that it reports in place of a family's main measure


class Protocol(ABC):
    """The protocol for one study. Building it checks and draws the folds, and needs no R."""

    name: ClassVar[Any]
    own_settings: ClassVar[tuple[str, ...]]  # which another protocol refuses
    wording: ClassVar[Wording]
    resamples_people: ClassVar[bool]  # whether its refits say how sure a feature is

    def __init__(self, samples: Samples) -> None:
        self.settings = samples.settings  # which a protocol gives its defaults
        self.family = FAMILIES[samples.settings.family]

    @staticmethod
    @abstractmethod
    def rules(settings: SignatureSettings, shared: Rules) -> Rules:
        """What it asks of the preparation, beyond what every signature does."""

    @abstractmethod
    def analyse(self, samples: Samples, *, in_full: bool = True) -> Analysis:
        """The model and its scores. `in_full` adds what a mere comparison does not need."""

    def refusals(self, samples: Samples) -> dict[str, list[str | None]]:
        """By external cohort and participant, why the saved model gives no score, if it judges."""
        return {}

    def saved(self, formula: Formula, train: Cohort) -> SignatureModel:
        """The model as it is saved."""
        outcome, link = train.outcome, formula.link(formula.own_columns(train.x))
        if outcome.cutoff is not None and self.settings.cutoff is None:
            outcome = replace(outcome, cutoff=cutoff_near(outcome.cutoff, train.measured.y))
        threshold, training = self.threshold(train.target), Training.of(link)
        baseline = self.family.baseline(train.target, link, self.settings.horizon)
        return SignatureModel(self.name, outcome, formula, threshold, baseline, training)

    def rivals(self, samples: Samples) -> dict[str, dict[str, Scores]]:
        """The scores of the models that the signature is compared with, by model and cohort."""
        if not (without := self.settings.without):
            return {}
        name = f"without {without[0] if len(without) == 1 else f'{len(without)} features'}"
        return {name: self.analyse(samples.without(without), in_full=False).scores}

    @abstractmethod
    def change_folds(self, higher: Target, groups: Ints | None) -> Ints | None:
        """Repeats x rows of folds for the analysis of change, or None to judge it in sample."""

    @staticmethod
    @abstractmethod
    def methods(
        settings: SignatureSettings, n_refits: int, imputed: bool, cite: Callable[[str], str]
    ) -> Iterator[str]:
        """Its sentences of the methods text."""

    @staticmethod
    def forest_input(samples: Samples) -> list[Floats]:
        """Each cohort as missForest gets it, if the protocol calls that."""
        return []

    def threshold(self, target: Target) -> float | None:
        """The score above which a model of these rows calls a person positive, if it does."""
        return self.family.threshold(target, self.settings.threshold)


def cohort_scores(cohort: Cohort, predicted: Floats, threshold: Floats | float | None) -> Scores:
    """One score per row of a cohort."""
    threshold = np.nan if threshold is None else threshold
    return Scores(cohort.target, predicted[None], threshold, groups=cohort.groups)
