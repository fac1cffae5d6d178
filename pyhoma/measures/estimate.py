"""Standard errors that respect groups, and the overlap between cross-validation's training sets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

from pyhoma.arrays import Floats
from pyhoma.measures.intervals import TAILS
from pyhoma.measures.metrics import Metric
from pyhoma.measures.scores import Scores


@dataclass(frozen=True, eq=False)
class Estimate:
    """A value, with its error split into a part per fold, group or row."""

    value: float
    parts: Sequence[Floats]  # per repeat
    resampled: bool  # whether the parts are folds

    @classmethod
    def of(cls, metric: Metric, scores: Scores, predicted: Floats) -> "Estimate":
        """The mean over the repeats of `metric(scores.target, predicted[repeat])`."""
        values, parts = [], list[Any]()
        for repeat, row in enumerate(predicted):
            value, influence = metric(scores.target, row)
            units = scores.groups if scores.folds is None else scores.folds[repeat] - 1
            values.append(value)
            parts.append(influence if units is None else np.bincount(units, weights=influence))
        return cls(float(np.mean(values)), parts, scores.folds is not None)

    @classmethod
    def over_folds(cls, values: Sequence[Floats]) -> "Estimate":
        """The mean of a value per fold, given per repeat."""
        if min(map(len, values)) < 2:
            return cls(np.nan, [np.full(2, np.nan)], True)
        parts = [(repeat - repeat.mean()) / len(repeat) for repeat in values]
        return cls(float(np.mean([repeat.mean() for repeat in values])), parts, True)

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The paired difference between two models' estimates on the same rows and folds."""
        parts = [ours - theirs for ours, theirs in zip(self.parts, other.parts, strict=True)]
        return Estimate(self.value - other.value, parts, self.resampled)

    @property
    def se(self) -> float:
        """Over K folds and R repeats, s²(1/KR + 1/(K-1)) of Nadeau and Bengio (2003) as an SE."""
        variances = []
        for parts in self.parts:
            bessel = len(parts) / (len(parts) - 1)
            overlap = 1 / len(self.parts) + bessel if self.resampled else 1
            variances.append(overlap * bessel * (parts @ parts))
        return float(np.sqrt(np.mean(variances)))

    @property
    def df(self) -> int:
        """Repeats bring no new people, so they add no degrees of freedom."""
        return min(map(len, self.parts)) - 1

    @property
    def critical(self) -> float:
        """The t quantile of the interval."""
        return float(stdtrit(self.df, TAILS[1]))

    @property
    def p_value(self) -> float:
        """Two-sided, against zero."""
        if self.se == 0:
            return float(self.value == 0)
        return float(2 * stdtr(self.df, -abs(self.value) / self.se))

    def limits(self, lowest: float = -np.inf, highest: float = np.inf) -> tuple[float, float]:
        """The t interval, held within what is possible."""
        reach = self.critical * self.se
        lower, upper = np.clip([self.value - reach, self.value + reach], lowest, highest)
        return float(lower), float(upper)
