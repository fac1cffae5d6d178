"""Each split's error of prediction on its validation rows, for every count of components."""

import numpy as np

from pyhoma.arrays import Floats, Mask
from pyhoma.models.pls.products import SubsetFits
from pyhoma.models.pls.recurrence import Path
from pyhoma.models.pls.settings import Loss

_RESOLVED = 1e-4  # a difference this large, relative to its terms, keeps 12 digits


def prediction_errors(
    fits: SubsetFits, path: Path, y: Floats, validation: Mask | None, loss: Loss
) -> tuple[Floats, Floats]:
    """Counts x splits: the loss, and the sum of squared errors.

    Without `validation`, a split is validated on every row that it was not fitted on.
    """
    intercepts = np.tile(fits.y_means, (1 + len(path.steps), 1))
    intercepts[1:] -= (path.steps * np.vecdot(path.directions, fits.means)).cumsum(axis=0)
    sizes = len(y) - fits.sizes if validation is None else validation.sum(axis=1)
    if loss == "rmsep" and validation is None:
        squared = _by_difference(fits, path, y, intercepts)
        if squared is not None:
            return np.sqrt(squared / sizes), squared
    squared, absolute = np.zeros((2, *intercepts.shape))
    coefficients = list(path.coefficients())
    for rows in fits.blocks:
        used = (~fits.used[:, rows] if validation is None else validation[:, rows]).astype(float)
        for count, b in enumerate(coefficients):
            residuals = b @ fits.features.coordinates[rows].T
            residuals += intercepts[count, :, None]
            residuals -= y[rows]
            absolute[count] += np.vecdot(np.abs(residuals, out=residuals), used)
            squared[count] += np.vecdot(np.square(residuals, out=residuals), used)
    return (np.sqrt(squared / sizes) if loss == "rmsep" else absolute / sizes), squared


def _by_difference(fits: SubsetFits, path: Path, y: Floats, intercepts: Floats) -> Floats | None:
    """The error on all rows less that on the fitted ones, which needs no pass over the rows.

    None if rounding could show in the difference, as it does in a nearly perfect fit.
    """
    features = fits.features
    xy = y @ features.coordinates
    squared = y @ y - fits.yy + len(y) * intercepts**2
    squared[1:] += path.gains.cumsum(axis=0)
    for count, b in enumerate(path.coefficients()):
        if count:
            squared[count] += np.vecdot(b, b @ features.cross_products) - 2 * (b @ xy)
    terms = y @ y + np.square(b) @ features.squares  # The last coefficients are the longest.
    return squared if (squared >= _RESOLVED * terms).all() else None
