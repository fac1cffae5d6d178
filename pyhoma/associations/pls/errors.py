"""Each split's error of prediction on its validation rows, for every count of components."""

import numpy as np

from pyhoma.arrays import Floats, Mask
from pyhoma.associations.model_settings import Loss
from pyhoma.associations.pls.products import WeightedFits
from pyhoma.associations.pls.recurrence import Path

_RESOLVED = 1e-4  # a difference this large, relative to its terms, keeps 12 digits


def prediction_errors(
    fits: WeightedFits, path: Path, y: Floats, validation: Mask | None, loss: Loss
) -> tuple[Floats, Floats]:
    """Counts x splits: the loss, and the sum of squared errors.

    Without `validation`, a split is validated on every row that it was not fitted on.
    """
    intercepts = fits.y_means - np.vecdot(path.coefficients, fits.means)
    sizes = len(y) - fits.sizes if validation is None else validation.sum(axis=1)
    if loss == "rmsep" and validation is None:
        squared = _by_difference(fits, path, y, intercepts)
        if squared is not None:
            return np.sqrt(squared / sizes), squared
    squared, absolute = np.zeros((2, *intercepts.shape))
    for rows in fits.blocks():
        used = (~fits.weights[:, rows] if validation is None else validation[:, rows]).astype(float)
        for count, coefficients in enumerate(path.coefficients):
            residuals = coefficients @ fits.features.coordinates[rows].T
            residuals += intercepts[count, :, None]
            residuals -= y[rows]
            absolute[count] += np.vecdot(np.abs(residuals, out=residuals), used)
            squared[count] += np.vecdot(np.square(residuals, out=residuals), used)
    return (np.sqrt(squared / sizes) if loss == "rmsep" else absolute / sizes), squared


def _by_difference(fits: WeightedFits, path: Path, y: Floats, intercepts: Floats) -> Floats | None:
    """The error on all rows less that on the fitted ones, which needs no pass over the rows.

    None if rounding could show in the difference, as it does in a nearly perfect fit.
    """
    features, b = fits.features, path.coefficients
    fitted = b @ features.cross_products
    fitted -= 2 * y @ features.coordinates
    everywhere = y @ y + np.vecdot(b, fitted) + len(y) * intercepts**2
    squared = everywhere - fits.yy
    squared[1:] += path.gains.cumsum(axis=0)
    terms = y @ y + np.square(b, out=fitted) @ features.squares
    return squared if (squared >= _RESOLVED * terms).all() else None
