"""One PLS model from arrays: validated on given splits, and reduced to its target component."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from pyhoma.arrays import Floats, Mask
from pyhoma.associations.components import Validation
from pyhoma.associations.model_settings import ModelSettings
from pyhoma.associations.pls.errors import prediction_errors
from pyhoma.associations.pls.products import RANK_TOLERANCE, Features, WeightedFits
from pyhoma.associations.pls.recurrence import Path, inverse
from pyhoma.associations.target import FeatureValues, feature_values
from pyhoma.data.transform import standardise
from pyhoma.limits import MAX_SPLIT_CELLS, check_limit
from pyhoma.progress import track

_SPLITS_AT_ONCE = 250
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
    return _Problem(x, y, scale).target(n_components)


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
    problem = _Problem(x, y, settings.scale)
    most = max(settings.max_components, n_components or 0)
    rank = problem.rank(most + 1)
    errors, squared, kept = [], [], []
    with track("Splits", len(splits)) as advance:
        for start in range(0, len(splits), _SPLITS_AT_ONCE):
            some = slice(start, start + _SPLITS_AT_ONCE)
            fits = WeightedFits(problem.features, problem.y, splits[some])
            path = fits.path(min(most, rank), scale=settings.scale)
            rows = None if validation_rows is None else validation_rows[some]
            loss, squares = prediction_errors(fits, path, problem.y, rows, settings.loss)
            errors.append(loss.T)
            squared.append(squares.sum(axis=1))
            kept += [(fits, path)] * per_split
            advance(len(fits.weights))
    total = np.sum(squared, axis=0)
    q2 = (total[0] - total) * inverse(total[:1])
    validation = Validation(np.concatenate(errors), q2, settings.threshold)
    target = problem.target(validation.n_components if n_components is None else n_components)
    values = [problem.values(fits, path, target.n_components) for fits, path in kept]
    at_ceiling = n_components is None and target.n_components == most < rank
    return ValidatedModel(
        target, validation, at_ceiling, FeatureValues.joined(values) if values else None
    )


class _Problem:
    """The features and the outcome as PLS sees them: centred, and scaled if asked."""

    def __init__(self, x: Floats, y: Floats, scale: bool) -> None:
        self.scale, self.scales, self.means = scale, np.ones(x.shape[1]), x.mean(axis=0)
        if scale or (self.means**2 * len(x) > _CENTRED**2 * np.einsum("ij,ij->j", x, x)).any():
            x, self.means, sds = standardise(x)
            if scale:
                self.scales = sds
            else:
                x *= sds
        y, self.y_mean, y_sd = standardise(y)
        self.y, self.features = y * y_sd, Features(x)
        self.all_rows = WeightedFits(self.features, self.y, np.ones((1, len(x)), dtype=bool))

    def rank(self, most: int) -> int:
        """The features' numerical rank, or `most` if that is less."""
        z = self.features.coordinates
        most = min(most, len(z) - 1, z.shape[1])
        found = int(self.all_rows.path(most).n_components[0])
        if found == most:  # which settles it without a decomposition
            return most
        return max(found, min(most, int(np.linalg.matrix_rank(z, rtol=RANK_TOLERANCE))))

    def values(self, fits: WeightedFits, path: Path, count: int) -> FeatureValues:
        """The feature values, with covariances in the units of the input."""
        values = feature_values(fits, path, count, scale=self.scale)
        return dataclasses.replace(values, sd_ratio=values.sd_ratio / self.scales)

    def target(self, n_components: int) -> TargetModel:
        """The model of all rows."""
        fits, x = self.all_rows, self.features.x
        path = fits.path(n_components)
        count, squares = int(path.n_components[0]), fits.feature_squares[0]
        b = self.features.per_feature(path.coefficients[count, 0]) * (squares > 0)
        weights = b * inverse(np.linalg.norm(b, keepdims=True))
        scores = x @ weights
        values = FeatureValues(*(v[0] for v in vars(self.values(fits, path, count)).values()))
        variances, gains = squares / (len(x) - 1), path.gains[:count, 0]
        # A component takes its loading times its score from X, and its gain from y.
        taken = np.square(np.diff(path.covariances[: count + 1, 0], axis=0)).sum(axis=1) / gains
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
