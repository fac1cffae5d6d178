"""The rank-based inverse normal transform: exact within a cohort, or learnt for new people."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pyhoma.arrays import Floats

_FEWEST = 5  # people behind a knot
_EDGES = np.arange(-12, 13) / 4  # of the bands of normal scores that each give a knot
_NUDGE = 1e-6  # so that no tie is decided by a rounding error
_STEPS = 32  # or up to twice as many, on the grid between a knot and its nearest neighbour


def normal_scores(values: Floats) -> Floats:
    """Blom's: qnorm((rank - 3/8) / (n + 1/4)), with mean ranks for ties. Gaps stay."""
    from scipy.special import ndtri

    scores, present = np.full(len(values), np.nan), ~np.isnan(values)
    _, places, counts = np.unique(values[present], return_inverse=True, return_counts=True)
    ranks = counts.cumsum() - (counts - 1) / 2
    scores[present] = ndtri((ranks - 3 / 8) / (len(places) + 1 / 4))[places]
    return scores


@dataclass(frozen=True)
class NormalCurve:
    """One column's normal scores as a broken line, level beyond its ends.

    A knot is the rounded mean of five or more people, so a saved model holds nobody's value.
    """

    knots: tuple[float, ...]
    scores: tuple[float, ...]

    @classmethod
    def learn(cls, values: Floats) -> Self:
        """From the training people's values, which may have gaps."""
        ordered = np.sort(values[~np.isnan(values)])
        scores, starts = normal_scores(ordered), [0]
        for start in np.searchsorted(scores, _EDGES).tolist():
            if starts[-1] + _FEWEST <= start <= len(ordered) - _FEWEST:
                starts.append(start)
        if len(starts) < 2:  # too few people to tell high from low
            return cls((0.0,), (0.0,))
        sizes = np.diff([*starts, len(ordered)])
        means, heights = (np.add.reduceat(v, starts) / sizes for v in (ordered, scores))
        gaps = np.diff(means)
        nearest = np.minimum(np.r_[np.inf, gaps], np.r_[gaps, np.inf])
        grid = 2 ** np.floor(np.log2(nearest / _STEPS) + _NUDGE)
        knots = np.floor(means / grid + 0.5 + _NUDGE) * grid
        return cls(tuple(knots.tolist()), tuple(heights.round(3).tolist()))

    def __post_init__(self) -> None:
        if not 0 < len(self.knots) == len(self.scores) or (np.diff(self.knots) <= 0).any():
            raise ValueError("a curve needs rising knots, with a score for each")

    def apply(self, values: Floats) -> Floats:
        """The scores of any people. Gaps stay."""
        return np.where(np.isnan(values), np.nan, np.interp(values, self.knots, self.scores))
