"""One PLS model from arrays: validated on given splits, and reduced to its target component."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from pyhoma.arrays import Floats, Mask
from pyhoma.limits import MAX_SPLIT_CELLS, check_limit
from pyhoma.models.pls.components import Validation
from pyhoma.models.pls.errors import prediction_errors
from pyhoma.models.pls.features import Features
from pyhoma.models.pls.products import SubsetFits
from pyhoma.models.pls.recurrence import Path, inverse
from pyhoma.models.pls.settings import ModelSettings
from pyhoma.models.pls.target import FeatureValues, feature_values
from pyhoma.prepare.transform import standardise
from pyhoma.progress import track

_CELLS_AT_ONCE = 250_000  # splits times features
_WEAK = 1e-4  # a score with less of its columns' sum of squares is mostly what cancels
_CENTRED = 1e-14  # a mean this small, in SDs, is not worth a copy of the matrix


@dataclass(frozen=True, eq=False)
class TargetModel:
    """A model of all rows. Weights, loadings and variances are of the matrix that PLS saw."""

    n_components: int
    coefficients: Floats  # in the units of the input
    intercept: float
    means: Floats  # taken from the features, before they were divided by `scales`
    scales: Floats
    weights: Floats  # w = b / |b|
    scores: Floats  # t = Xw
    loadings: Floats  # p = X't / t't
    r2_y_by_component: Floats
    r2_x_by_component: Floats
    explained_variance: Floats  # per feature, by the target component
    residual_variance: Floats
    values: FeatureValues

    @property
    def r2_y(self) -> float:
        """The share of the outcome's variance that the model explains, in sample."""
        return float(self.r2_y_by_component.sum())

    @property
    def r2_x_target(self) -> float:
        """The share of the features' variance that the target component explains."""
        explained = self.explained_variance.sum()
        return float(explained and explained / (explained + self.residual_variance.sum()))


@dataclass(frozen=True, eq=False)
class ValidatedModel:
    """A model, with the validation behind its count."""

    target: TargetModel
    validation: Validation
    at_ceiling: bool  # the count was chosen, is the most tried, and the data hold more
    per_split: FeatureValues | None  # at the model's count, from each split's calibration rows


def fit_target(x: Floats, y: Floats, n_components: int, *, scale: bool) -> TargetModel:
    """The model with `n_components`, or with as many as the data hold."""
    return _Problem(x, y, scale, n_components).target(n_components)


def fit_validated(
    x: Floats,
    y: Floats,
    splits: Mask,
    settings: ModelSettings,
    *,
    validation_rows: Mask | None = None,
    n_components: int | None = None,
    per_split: bool = False,
) -> ValidatedModel:
    """Validate every count on `splits` (splits x rows, true to calibrate), and fit the best.

    A given `n_components` is used instead of the best. Without `validation_rows`, a split is
    validated on all its other rows.
    """
    if per_split:
        cells = len(splits) * x.shape[1]
        check_limit("Splits times features", cells, MAX_SPLIT_CELLS // 10, "Ask for fewer splits.")
    most = max(settings.max_components, n_components or 0)
    problem = _Problem(x, y, settings.scale, most + 1)
    rank = problem.rank()
    errors, squared, kept = [], [], []
    step = min(1000, max(100, _CELLS_AT_ONCE // max(1, x.shape[1])))
    with track("Splits", len(splits)) as advance:
        for start in range(0, len(splits), step):
            some = slice(start, start + step)
            fits = SubsetFits(problem.features, problem.y, splits[some])
            path = fits.path(min(most, rank), scale=settings.scale, to_predict=not per_split)
            rows = None if validation_rows is None else validation_rows[some]
            loss, squares = prediction_errors(fits, path, problem.y, rows, settings.loss)
            errors.append(loss.T)
            squared.append(squares.sum(axis=1))
            if per_split:
                kept.append((fits, path))
            advance(len(fits.used))
    total = np.sum(squared, axis=0)
    q2 = (total[0] - total) * inverse(total[:1])
    validation = Validation(np.concatenate(errors), q2, settings.threshold)
    target = problem.target(validation.n_components if n_components is None else n_components)
    values = [problem.values(fits, path, target.n_components) for fits, path in kept]
    at_ceiling = n_components is None and target.n_components == most < rank
    return ValidatedModel(
        target, validation, at_ceiling, FeatureValues.joined(values) if values else None
    )


def held_out_scores(x: Floats, y: Floats, halves: Mask, count: int, *, scale: bool) -> Floats:
    """Halvings x rows: what the model of the other half predicts, less that half's mean."""
    problem, both = _Problem(x, y, scale, count), np.vstack([halves, ~halves])
    fits = SubsetFits(problem.features, problem.y, both)
    *_, coefficients = fits.path(problem.most, scale=scale).coefficients()
    first, second = np.split(fits.scores(coefficients, slice(None)), 2)
    return np.where(halves, second, first)


class _Problem:
    """The features and the outcome as PLS sees them: centred, and scaled if asked."""

    def __init__(self, x: Floats, y: Floats, scale: bool, most: int) -> None:
        self.scale, self.scales, self.means = scale, np.ones(x.shape[1]), x.mean(axis=0)
        if scale or (self.means**2 * len(x) > _CENTRED**2 * np.einsum("ij,ij->j", x, x)).any():
            x, self.means, sds = standardise(x)
            if scale:
                self.scales = sds
            else:
                x *= sds
        y, self.y_mean, y_sd = standardise(y)
        self.y, self.most = y * y_sd, min(most, len(x) - 1, x.shape[1])
        self._fit_all_rows(Features.of(x, self.means / self.scales))
        gains, steps = self.path.gains[:, 0], self.path.steps[:, 0]
        apart = np.square(self.path.directions[:, 0]) @ self.features.squares
        if (gains < _WEAK * steps**2 * apart).any():
            self._fit_all_rows(self.features.on_principal_axes())

    def _fit_all_rows(self, features: Features) -> None:
        self.features = features
        self.all_rows = SubsetFits(features, self.y, np.ones((1, len(self.y)), dtype=bool))
        self.path = self.all_rows.path(self.most)

    def rank(self) -> int:
        """The features' numerical rank, or `most` if that is less."""
        most, found = self.most, int(self.path.n_components[0])
        if found == most:  # which settles it without a decomposition
            return most
        return max(found, min(most, self.features.rank()))

    def values(self, fits: SubsetFits, path: Path, count: int) -> FeatureValues:
        """The feature values, with covariances in the units of the input."""
        values = feature_values(fits, path, count, scale=self.scale)
        return dataclasses.replace(values, sd_ratio=values.sd_ratio / self.scales)

    def target(self, n_components: int) -> TargetModel:
        """The model of all rows."""
        fits, path, x = self.all_rows, self.path, self.features.x
        count, squares = min(n_components, int(path.n_components[0])), fits.feature_squares[0]
        steps = path.steps[:count, 0]
        b = self.features.per_feature(steps @ path.directions[:count, 0]) * (squares > 0)
        weights = b * inverse(np.sqrt(np.vecdot(b, b)))
        scores = x @ weights
        values = FeatureValues(*(v[0] for v in vars(self.values(fits, path, count)).values()))
        variances, gains = squares / (len(x) - 1), path.gains[:count, 0]
        # A component takes its loading times its score from X, and its gain from y.
        taken = np.square(path.moved[:count, 0]).sum(axis=1) * steps**2 / gains
        return TargetModel(
            n_components=count,
            coefficients=b / self.scales,
            intercept=float(self.y_mean - self.means @ (b / self.scales)),
            means=self.means,
            scales=self.scales,
            weights=weights,
            scores=scores,
            loadings=scores @ x * inverse(np.vecdot(scores, scores)),
            r2_y_by_component=gains * inverse(fits.yy),
            r2_x_by_component=taken * inverse(squares.sum()),
            explained_variance=variances * values.correlation**2,
            residual_variance=variances * (1 - values.correlation**2),
            values=values,
        )
