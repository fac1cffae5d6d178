"""One PLS model with its target projection: validated on given splits, then fitted to all rows."""

from dataclasses import dataclass

import numpy as np

from pyhoma.arrays import Floats, Mask
from pyhoma.associations.components import Validation
from pyhoma.associations.model_settings import ModelSettings
from pyhoma.associations.pls.held_out import held_out_errors
from pyhoma.associations.pls.kernel import Components, feature_metric, kernel_pls, ratio
from pyhoma.associations.pls.moments import Rows, WeightedRows
from pyhoma.associations.target import Selectivity, selectivity, vip


@dataclass(frozen=True, eq=False)
class Model:
    """A fit to all rows. Weights, loadings and variances are of the matrix that PLS saw."""

    n_components: int
    coefficients: Floats  # in the input's units
    intercept: float
    x_means: Floats
    x_scales: Floats  # the SDs if scaled, else ones
    constant: Mask  # the features that do not vary, and have no part in the model
    target_weights: Floats
    target_loadings: Floats
    target_scores: Floats  # a value per row
    r2_x_by_component: Floats
    r2_y_by_component: Floats
    explained_variance: Floats  # per feature, by the target score
    residual_variance: Floats
    selectivity: Selectivity
    vip: Floats

    @property
    def r2_y(self) -> float:
        """The share of the outcome's variance that the model explains."""
        return float(self.selectivity.r2_y)

    @property
    def r2_x_target(self) -> float:
        """The share of the features' variance that the target score explains."""
        explained = self.explained_variance.sum()
        return float(ratio(explained, explained + self.residual_variance.sum()))


@dataclass(frozen=True, eq=False)
class ValidatedModel:
    """A model, and the errors behind its component count."""

    model: Model
    validation: Validation
    fixed: bool  # whether the count was given
    at_ceiling: bool  # whether the rule chose `max_components` though the data allow more

    @property
    def q2(self) -> float:
        """Q² at the model's count."""
        return float(self.validation.q2[self.model.n_components])


def fit_model(x: Floats, y: Floats, n_components: int, *, scale: bool) -> Model:
    """Fit `n_components`, or as many as the rank allows."""
    whole = _all_rows(x, y)
    return _model(whole, kernel_pls(whole.moments, n_components, scale=scale), scale)


def validate_model(
    x: Floats,
    y: Floats,
    splits: Mask,
    settings: ModelSettings,
    *,
    n_components: int | None = None,
    tests: Mask | None = None,
) -> ValidatedModel:
    """Validate on splits x rows (true to calibrate), and fit the chosen or the given count.

    A split predicts its row of `tests`, by default every row that it does not calibrate on.
    """
    whole, scale = _all_rows(x, y), settings.scale
    ceiling = max(settings.max_components, n_components or 0)
    fit = kernel_pls(whole.moments, ceiling + 1, scale=scale)  # one more, to see if there is room
    rank = int(fit.counts[0])
    held = held_out_errors(
        whole.rows, splits, tests, min(ceiling, rank), scale=scale, loss=settings.loss
    )
    squares = held.squares.sum(axis=0)
    validation = Validation(
        held.errors, ratio(squares[0] - squares, squares[0]), settings.threshold
    )
    fixed = n_components is not None
    count = validation.chosen if n_components is None else n_components
    model = _model(whole, fit.first(count), scale)
    return ValidatedModel(model, validation, fixed, not fixed and count == ceiling < rank)


def _all_rows(x: Floats, y: Floats) -> WeightedRows:
    return WeightedRows(Rows(x, y), np.ones((1, len(y)), dtype=bool))


def _model(whole: WeightedRows, fit: Components, scale: bool) -> Model:
    fit = fit.first(fit.counts[0])
    x_squares, degrees = fit.moments.x_squares[0], whole.sizes[0] - 1
    varies = x_squares > 0
    scales = np.where(varies & scale, np.sqrt(x_squares / degrees), 1)
    variances = x_squares / degrees / scales**2
    means = whole.rows.shift + whole.means[0]

    coefficients = fit.coefficients[0]
    length = np.linalg.norm(coefficients * scales)
    fitted = np.concatenate([tile[:, :-2] @ coefficients for _, tile in whole.rows.tiles()])
    batch = selectivity(fit)
    measures = Selectivity(batch.fraction[0], batch.r2_y[0], batch.sd_ratio[0])
    metric = feature_metric(x_squares, scale=scale)
    removed = fit.score_squares[0] * (fit.loadings[0] ** 2 @ metric)
    return Model(
        n_components=int(fit.counts[0]),
        coefficients=coefficients,
        intercept=float(means[-1] - means[:-1] @ coefficients),
        x_means=means[:-1],
        x_scales=scales,
        constant=~varies,
        target_weights=ratio(coefficients * scales, float(length)),
        target_loadings=ratio(fit.x_fitted[0] * varies / scales * length, fit.explained.sum()),
        target_scores=ratio(fitted - fitted.mean(), float(length)),
        r2_x_by_component=ratio(removed, x_squares @ metric),
        r2_y_by_component=ratio(fit.explained[0], fit.moments.y_squares[0]),
        explained_variance=variances * np.abs(measures.fraction),
        residual_variance=variances * (1 - np.abs(measures.fraction)),
        selectivity=measures,
        vip=vip(fit, scale=scale)[0],
    )
