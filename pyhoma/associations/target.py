"""Target projection (Kvalheim and Karstang 1989) and what it says of each feature.

The target score is the fitted outcome, rescaled. So every measure follows from how a feature
correlates with the fit, and carries the sign of that correlation.
"""

from dataclasses import dataclass

import numpy as np

from pyhoma.arrays import Floats
from pyhoma.associations.pls.kernel import USED_UP, Components, feature_metric, ratio


@dataclass(frozen=True, eq=False)
class Selectivity:
    """Per feature, or models x features. All is 0 for a constant feature or zero components."""

    fraction: Floats  # SF: explained over total variance
    r2_y: Floats  # one per model
    sd_ratio: Floats  # sd(y) / sd(x), before any scaling

    @property
    def ratio(self) -> Floats:
        """SR: explained over residual variance. Infinite for a feature that is the target score."""
        left = 1 - np.abs(self.fraction)
        exact = np.copysign(np.inf, self.fraction)
        return np.divide(self.fraction, left, out=exact, where=left > USED_UP)

    @property
    def correlation(self) -> Floats:
        """The multivariate correlation with the outcome."""
        return np.sign(self.fraction) * np.sqrt(np.abs(self.fraction) * self.r2_y[..., None])

    @property
    def covariance(self) -> Floats:
        """The multivariate covariance: that correlation, in outcome units per feature unit."""
        return self.correlation * self.sd_ratio


def selectivity(fit: Components) -> Selectivity:
    """Models x features, for a batch of models."""
    x_squares, y_squares = fit.moments.x_squares, fit.moments.y_squares
    explained, products = fit.explained.sum(axis=1), fit.x_fitted
    fraction = ratio(products * np.abs(products), x_squares * explained[:, None])
    sd_ratio = np.sqrt(ratio(y_squares[:, None], x_squares))
    return Selectivity(fraction.clip(-1, 1), ratio(explained, y_squares), sd_ratio)


def vip(fit: Components, *, scale: bool) -> Floats:
    """Models x features: variable importance in projection (Wold et al. 1993).

    Its square averages 1 over the features that vary.
    """
    moments = fit.moments
    removed = fit.loadings * (fit.y_loadings * fit.score_squares)[:, :, None]
    xy = moments.xy[:, None] - (removed.cumsum(axis=1) - removed)  # each component's weights
    squares = xy**2 * feature_metric(moments.x_squares, scale=scale)[:, None]
    shares = ratio(squares, squares.sum(axis=2, keepdims=True))
    importance = (fit.explained[:, :, None] * shares).sum(axis=1)
    n_varying = (moments.x_squares > 0).sum(axis=1, keepdims=True)
    return np.sqrt(n_varying * ratio(importance, importance.sum(axis=1, keepdims=True)))
