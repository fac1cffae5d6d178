"""One model's scores of one cohort, with what an honest interval needs to know about them."""

from dataclasses import dataclass

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.target import Target

# An empty model scores everyone at the prevalence, give or take rounding. Nobody is above it.
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Scores:
    """Probabilities, or predicted values, beside the outcome."""

    target: Target
    predicted: Floats  # repeats x rows; one repeat unless there are `folds`
    threshold: Floats | float = np.nan  # of the model that gave each score
    folds: Ints | None = None  # repeats x rows, from 1, for repeated K-fold scores
    groups: Ints | None = None  # a code per row, where rows are not independent
    horizon: float | None = None  # the time since entry at which a time to an event is judged
    risk: Floats | None = None  # of the event within the horizon, repeats x rows
    of_features: Floats | None = None  # the features' part of the linear predictor, repeats x rows
    covariates: Floats | None = None  # the columns that the model has beside them
    mostly_empty: bool = False  # most of the fits behind the scores gave everyone the same
    by_proc: bool = True  # false in a study that needs no R, for which the AUC is computed here

    @property
    def observed(self) -> Floats:
        """The outcome of each row."""
        return self.target.y

    @property
    def independent(self) -> bool:
        """Whether the textbook intervals hold, as they do for a new cohort of unrelated people."""
        return self.folds is None and self.groups is None and self.target.weights is None

    @property
    def called(self) -> Mask:
        """Repeats x rows, true where the score is above the threshold."""
        return is_above(self.predicted, self.threshold)


def in_two_class_folds(observed: Floats, folds: Ints) -> Mask:
    """The rows whose fold has an AUC."""
    events = np.bincount(folds, weights=observed)
    return ((events > 0) & (events < np.bincount(folds)))[folds]


def is_above(scores: Floats, threshold: Floats | float) -> Mask:
    """Who is called positive."""
    return scores > threshold + _ROUNDING
