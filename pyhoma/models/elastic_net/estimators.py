"""Paper 2's repeated elastic net, as scikit-learn estimators."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from pyhoma.arrays import Floats, Ints
from pyhoma.errors import DataError, as_data_error
from pyhoma.families import BINOMIAL, GAUSSIAN, Family
from pyhoma.families.objectives import Loss
from pyhoma.models.elastic_net.paths import Net
from pyhoma.models.elastic_net.settings import NetSettings
from pyhoma.models.elastic_net.tuning import consistent_model, tune_runs
from pyhoma.models.estimator_input import check_order, checked, in_fitted_order, to_predict
from pyhoma.models.given_splits import given_folds
from pyhoma.resampling import glmnet_folds, group_codes, stratified_folds
from pyhoma.rng import RRandom
from pyhoma.settings import SampleKind, StudySettings, build, fields_of
from pyhoma.target import Target


class _RepeatedElasticNet(BaseEstimator, ABC):
    _family: ClassVar[Family]

    def __init__(
        self,
        l1_ratio: float = NetSettings.l1_ratio,
        *,
        n_runs: int = NetSettings.n_runs,
        n_folds: int = NetSettings.n_folds,
        loss: Loss = Net.loss,
        penalty_factors: ArrayLike | None = None,
        seed: int = StudySettings.seed,
        sample_kind: SampleKind = StudySettings.sample_kind,
        cv: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.l1_ratio = l1_ratio
        self.n_runs = n_runs
        self.n_folds = n_folds
        self.loss = loss
        self.penalty_factors = penalty_factors
        self.seed = seed
        self.sample_kind = sample_kind
        self.cv = cv
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Cross-validate `n_runs` times. Rows that share a label in `groups` share a fold."""
        chosen = build(NetSettings, {name: getattr(self, name) for name in fields_of(NetSettings)})
        check_order(X, groups, "groups")
        check_order(X, self.cv, "cv")
        check_order(X, self.penalty_factors, "penalty_factors", "columns")
        x, target = checked(self, X, y, ensure_min_samples=3)
        with as_data_error(ValueError):
            outcome = self._outcome(target)
        self.folds_ = self._folds(chosen, x, outcome, groups)
        net = Net(self._family, chosen.l1_ratio, self.loss)
        _, runs = tune_runs(net, x, Target(outcome), self.folds_, self.penalty_factors, self.n_jobs)
        self.cv_curve_ = runs[0].curve
        self.lambda_runs_ = np.array([run.lambda_min for run in runs])
        self.lambda_1se_runs_ = np.array([run.lambda_1se for run in runs])
        self.intercept_runs_ = np.array([run.intercept for run in runs])
        self.coef_runs_ = np.array([run.coefficients for run in runs])
        self.selection_frequency_ = (self.coef_runs_ != 0).mean(axis=0)
        self.intercept_, self.coef_ = consistent_model(x, runs)
        return self

    def _folds(self, chosen: NetSettings, x: Floats, y: Floats, groups: ArrayLike | None) -> Ints:
        codes = None if groups is None else group_codes(groups)
        if self.cv is not None:
            return given_folds(self.cv, x, y, codes)
        rng = RRandom(self.seed, self.sample_kind)
        if codes is None:
            return glmnet_folds(rng, len(y), chosen.n_folds, chosen.n_runs)
        return stratified_folds(rng, self._strata(y), chosen.n_folds, chosen.n_runs, codes)

    def _link(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "coef_")
        return to_predict(self, in_fitted_order(self, X)) @ self.coef_ + self.intercept_

    @abstractmethod
    def _outcome(self, y: NDArray[Any]) -> Floats:
        """`y` as glmnet takes it."""

    @abstractmethod
    def _strata(self, y: Floats) -> Floats:
        """What folds of groups are balanced in."""


class RepeatedElasticNetRegressor(RegressorMixin, _RepeatedElasticNet):
    """The features that a cross-validated elastic net selects in every run.

    With `seed=s` and no `cv` or groups, this is R's `set.seed(s)` and then `n_runs` calls of
    `cv.glmnet`, each read at `lambda.min`. glmnet standardises the features itself.

    Parameters
    ----------
    l1_ratio
        The mix of lasso (1) and ridge (0): glmnet's `alpha`.
    n_runs, n_folds
        How often to cross-validate, and on how many folds.
    loss
        glmnet's `type.measure`: "mse", "deviance" (the same here) or "mae".
    penalty_factors
        A weight on each feature's penalty; 0 keeps a covariate in the model, unpenalised.
    seed, sample_kind
        As in R's `set.seed`. R's sampler is "rejection" since 3.6, and was "rounding" before.
    cv
        Your own folds, which replace `n_runs`, `n_folds` and `seed`: a fold number per row,
        runs x rows of them, or a scikit-learn splitter such as `RepeatedKFold`.
    n_jobs
        R workers; -1 uses every core. Results do not depend on it.

    Attributes
    ----------
    coef_, intercept_
        The model that predicts: the median coefficient of each feature that every run selected,
        and 0 for the others. At the features' means it gives the runs' median linear predictor.
    selection_frequency_
        The share of runs that selected each feature. Runs differ only in their folds, so this
        says nothing of how a new sample of people would differ.
    lambda_runs_, lambda_1se_runs_
        Each run's `lambda.min` and `lambda.1se`.
    coef_runs_, intercept_runs_
        Runs x features, and the intercepts, at `lambda.min`.
    folds_
        Runs x rows of fold numbers: glmnet's `foldid`.
    cv_curve_
        The first run's `lambdas`, with the `mean` loss and its `se`.
    """

    _family = GAUSSIAN

    def predict(self, X: ArrayLike) -> Floats:
        """The predicted outcome."""
        return self._link(X)

    def _outcome(self, y: NDArray[Any]) -> Floats:
        return y.astype(float)

    def _strata(self, y: Floats) -> Floats:
        return np.zeros(len(y))


class RepeatedElasticNetClassifier(ClassifierMixin, _RepeatedElasticNet):
    """The logistic form of `RepeatedElasticNetRegressor`, with its parameters and attributes.

    `loss` may also be "class" or "auc"; "mse" is twice the Brier score. As in scikit-learn and
    glmnet, coefficients are log odds of the label that sorts last, `classes_[1]`.
    """

    _family = BINOMIAL

    def decision_function(self, X: ArrayLike) -> Floats:
        """The log odds of `classes_[1]`."""
        return self._link(X)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Rows x the two `classes_`."""
        return expit(np.outer(self._link(X), (-1, 1)))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The more probable label."""
        is_event = self._link(X) > 0
        return self.classes_[is_event.astype(int)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _outcome(self, y: NDArray[Any]) -> Floats:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise DataError(
                f"Only binary classification is supported, and y has {len(self.classes_)} "
                "class(es). Give it two."
            )
        return codes.astype(float)

    def _strata(self, y: Floats) -> Floats:
        return y
