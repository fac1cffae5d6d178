"""Target projection (Kvalheim and Karstang 1989), and what it says of each feature."""

from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np

from pyhoma.arrays import Floats
from pyhoma.models.pls.components import sorted_median
from pyhoma.models.pls.products import SubsetFits
from pyhoma.models.pls.recurrence import Path, inverse

QUANTITIES = (
    "selectivity_ratio",
    "selectivity_fraction",
    "multivariate_correlation",
    "multivariate_covariance",
    "vip",
)
_ALL_EXPLAINED = 1e-12  # a residual share below this is rounding


class Band(NamedTuple):
    """A quantity over the splits, per feature: its median, 2.5% and 97.5% points."""

    median: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True, eq=False)
class FeatureValues:
    """The `QUANTITIES`, as fits x features or for one fit. All but VIP have the loading's sign."""

    correlation: Floats  # of the feature with the target score
    r2: Floats  # of the outcome, on an axis of length 1 in place of the features
    sd_ratio: Floats  # the outcome's SD over the feature's
    vip: Floats

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """The fits of all `parts`, in order."""
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @property
    def selectivity_fraction(self) -> Floats:
        """Explained over total variance."""
        return self.correlation * np.abs(self.correlation)

    @property
    def selectivity_ratio(self) -> Floats:
        """Explained over residual variance (equation 6)."""
        return selectivity_ratio(self.correlation)

    @property
    def multivariate_correlation(self) -> Floats:
        """The correlation with the outcome that passes through the target score."""
        return self.correlation * np.sqrt(self.r2)

    @property
    def multivariate_covariance(self) -> Floats:
        """The same, in the outcome's units per unit of the feature."""
        return self.multivariate_correlation * self.sd_ratio

    def band(self, quantity: str) -> Band:
        """One of the `QUANTITIES` over the fits."""
        ordered = np.sort(getattr(self, quantity), axis=0)
        # R's quantile type 3 is one of the values, so its place is enough.
        places = np.quantile(np.arange(len(ordered)), [0.025, 0.975], method="closest_observation")
        return Band(sorted_median(ordered), *ordered[places.astype(int)])


def selectivity_ratio(correlation: Floats) -> Floats:
    """r² / (1 - r²) with the sign of r, and infinite where nothing is left."""
    left = 1 - correlation**2
    with np.errstate(divide="ignore"):
        return correlation * np.abs(correlation) / (left * (left > _ALL_EXPLAINED) + 0.0)


def target_correlation(covariances: Floats, explained: Floats, squares: Floats) -> Floats:
    """Each feature's correlation with the target score, which is the fitted outcome rescaled.

    It takes X' times the fitted outcome, and the sums of squares of that and of the features.
    """
    return np.clip(covariances * np.sqrt(inverse(explained[..., None] * squares)), -1, 1)


def feature_values(fits: SubsetFits, path: Path, count: int, *, scale: bool) -> FeatureValues:
    """The values of each fit's model with `count` components."""
    per_feature, squares = fits.features.per_feature, fits.feature_squares
    explained, per_square = path.gains[:count].sum(axis=0), inverse(squares)
    fitted = per_feature(np.einsum("af,afj->fj", path.steps[:count], path.moved[:count]))
    importance = np.zeros_like(squares)
    for gain, covariances in zip(path.gains[:count], path.covariances(), strict=False):
        weights = np.square(per_feature(covariances)) * (per_square if scale else squares > 0)
        weights *= (gain * inverse(weights.sum(axis=1) * explained))[:, None]
        importance += weights
    return FeatureValues(
        target_correlation(fitted, explained, squares),
        (explained * inverse(fits.yy))[:, None],
        np.sqrt(fits.yy[:, None] * per_square),
        np.sqrt(importance * np.count_nonzero(squares, axis=1)[:, None]),
    )
