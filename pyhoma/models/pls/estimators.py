"""PLS with target projection, as scikit-learn estimators."""

import numbers
from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.limits import MAX_COMPONENTS
from pyhoma.models.estimator_input import check_order, to_fit, to_predict
from pyhoma.models.given_splits import split_masks
from pyhoma.models.pls.fit import TargetModel, fit_target, fit_validated
from pyhoma.models.pls.settings import Loss, ModelSettings
from pyhoma.models.pls.target import QUANTITIES
from pyhoma.resampling import group_codes, monte_carlo_splits
from pyhoma.rng import RRandom
from pyhoma.settings import SampleKind, StudySettings, build, fields_of


class _Target(ClassNamePrefixFeaturesOutMixin, TransformerMixin, RegressorMixin, BaseEstimator):
    _n_features_out = 1

    def predict(self, X: Any) -> Floats:
        """The predicted outcome."""
        return self._centred(X) @ self.coef_ + self._y_mean

    def transform(self, X: Any) -> Floats:
        """The target score, as one column."""
        return (self._centred(X) @ (self.weights_ / self._scales))[:, None]

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """The name of that column."""
        check_is_fitted(self, "coef_")
        return super().get_feature_names_out(input_features)

    def _centred(self, X: Any) -> Floats:
        check_is_fitted(self, "coef_")
        return to_predict(self, X) - self._means

    def _keep(self, model: TargetModel, y: Floats) -> None:
        self.n_components_ = model.n_components
        self.coef_, self.intercept_ = model.coefficients, model.intercept
        self.weights_, self.loadings_ = model.weights, model.loadings
        self.r2_y_by_component_ = model.r2_y_by_component
        self.r2_x_by_component_ = model.r2_x_by_component
        self.r2_x_target_ = model.r2_x_target
        self.explained_variance_ = model.explained_variance
        self.residual_variance_ = model.residual_variance
        for quantity in QUANTITIES:
            setattr(self, f"{quantity}_", getattr(model.values, quantity))
        constant = np.flatnonzero(model.explained_variance + model.residual_variance == 0)
        names = getattr(self, "feature_names_in_", None)
        self.constant_features_ = tuple(f"x{j}" if names is None else names[j] for j in constant)
        self._means, self._scales, self._y_mean = model.means, model.scales, y.mean()


class TargetProjection(_Target):
    """PLS regression, reduced to the one component that predicts the outcome.

    Parameters
    ----------
    n_components : int
        PLS components. The fit stops earlier if the data hold fewer.
    scale : bool
        Whether to scale the features to SD 1. Turn it off for adjusted data.

    Attributes
    ----------
    coef_, intercept_
        The regression, in the units of the input.
    selectivity_ratio_, selectivity_fraction_, multivariate_correlation_, multivariate_covariance_
        Per feature, with the sign of its loading.
    vip_, weights_, loadings_, explained_variance_, residual_variance_
        Per feature, on the matrix that PLS saw.
    n_components_, r2_y_by_component_, r2_x_by_component_, r2_x_target_
        The components that were fitted, and the shares of variance that they explain.
    constant_features_
        The features that were left out for not varying. Their values are all 0.
    """

    def __init__(self, n_components: int = 2, *, scale: bool = True) -> None:
        self.n_components = n_components
        self.scale = scale

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the model to all rows."""
        count = self.n_components
        if not isinstance(count, numbers.Integral) or not 0 <= count <= MAX_COMPONENTS:
            raise DataError(f"n_components must be from 0 to {MAX_COMPONENTS}; got {count!r}.")
        x, y = to_fit(self, X, y)
        scale = build(ModelSettings, {"scale": self.scale}).scale
        self._keep(fit_target(x, y, count, scale=scale), y)
        return self


class TargetProjectionCV(_Target):
    """`TargetProjection`, with its number of components chosen on Monte Carlo splits.

    Parameters
    ----------
    max_components, n_splits, calibration_fraction, threshold, loss, seed, sample_kind
        As in `net_associations`. The splits are those that mvpa draws after `set.seed(seed)`.
    scale : bool
        Whether each split scales the features by its own SDs. Turn it off for adjusted data.
    cv : splitter, int, list of (train, test), or a 0/1 matrix of splits x rows
        Your own splits, instead of drawn ones. In a matrix, 1 marks the rows to calibrate on.
    bands : bool
        Whether to keep each split's values too.

    Attributes
    ----------
    Those of `TargetProjection`, and:

    cv_errors_ : splits x counts, from 0 components
    median_errors_, q2_ : per count, from 0
    fractions_ : per count, from 1; the share of splits no better than the median before
    at_ceiling_ : whether `max_components` was chosen, while the data hold more
    component_chances_ : per count, how often other splits would choose it
    split_values_, bands_ : with `bands`; by quantity, splits x features and (median, lower, upper)
    """

    def __init__(
        self,
        max_components: int = ModelSettings.max_components,
        *,
        n_splits: int = ModelSettings.n_splits,
        calibration_fraction: float = ModelSettings.calibration_fraction,
        threshold: float = ModelSettings.threshold,
        scale: bool = True,
        loss: Loss = ModelSettings.loss,
        seed: int = StudySettings.seed,
        sample_kind: SampleKind = StudySettings.sample_kind,
        cv: Any = None,
        bands: bool = False,
    ) -> None:
        self.max_components = max_components
        self.n_splits = n_splits
        self.calibration_fraction = calibration_fraction
        self.threshold = threshold
        self.scale = scale
        self.loss = loss
        self.seed = seed
        self.sample_kind = sample_kind
        self.cv = cv
        self.bands = bands

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Validate every count and fit the chosen one. No split parts one of the `groups`."""
        settings = build(ModelSettings, {n: getattr(self, n) for n in fields_of(ModelSettings)})
        x, y = to_fit(self, X, y)
        check_order(X, groups, "groups")
        if self.cv is None:
            codes = None if groups is None else group_codes(groups)
            rng = RRandom(self.seed, self.sample_kind)
            drawn = settings.n_splits, settings.calibration_fraction
            splits, rows = monte_carlo_splits(rng, len(x), *drawn, codes), None
        else:
            splits, rows = split_masks(self.cv, x, y, groups)
        model = fit_validated(x, y, splits, settings, validation_rows=rows, per_split=self.bands)
        self._keep(model.target, y)
        self.validation_ = found = model.validation
        self.cv_errors_, self.median_errors_ = found.errors, found.medians
        self.fractions_, self.q2_, self.at_ceiling_ = found.fractions, found.q2, model.at_ceiling
        kept = QUANTITIES if model.per_split else ()
        self.split_values_ = {name: getattr(model.per_split, name) for name in kept}
        self.bands_ = {name: model.per_split.band(name) for name in kept if model.per_split}
        return self

    @property
    def component_chances_(self) -> Floats:
        """Per count from 0, the share of resamples of the splits that choose it."""
        return self.validation_.chances
