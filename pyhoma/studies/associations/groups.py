"""What rows that come in groups, such as schools or families, do to inference."""

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.models.pls.recurrence import inverse
from pyhoma.models.projection import USED_UP


def restored(residuals: Floats, basis: Floats, groups: Ints) -> Floats:
    """Each group's residuals, grown by what it gave to the fit (Bell and McCaffrey 2002).

    With few groups, the mean and the covariates in `basis` take much of what a group shares.
    """
    sizes, order = np.bincount(groups), groups.argsort(kind="stable")
    grown, size_of_row = residuals.copy(), sizes[groups[order]]
    for size in np.unique(sizes):
        rows = order[size_of_row == size].reshape(-1, size)
        mean = np.full((*rows.shape, 1), len(groups) ** -0.5)
        axes, held, _ = np.linalg.svd(np.dstack([mean, basis[rows]]), full_matrices=False)
        left = 1 - held**2
        growth = np.sqrt(inverse(left * (left > USED_UP))) - 1
        along = np.einsum("gia,gi->ga", axes, residuals[rows])
        grown[rows] += np.einsum("gia,ga->gi", axes, growth * along)
    return grown


def design_effect(residuals: Floats, basis: Floats, groups: Ints | None) -> float:
    """How many rows tell as much about the outcome's mean as one independent row."""
    if groups is None or not residuals.any():
        return 1.0
    y = restored(residuals, basis, groups)
    return max(1.0, float(np.square(np.bincount(groups, y)).sum() * inverse(y @ y)))


def widening(groups: Ints | None, coverage: float) -> float:
    """For a bootstrap interval, whose spread is too small and itself unsure if groups are few."""
    if groups is None:
        return 1.0
    from scipy.special import ndtri, stdtrit  # A study without groups is spared the import.

    n_groups, point = groups.max() + 1, (1 + coverage) / 2
    return float(stdtrit(n_groups - 1, point) / ndtri(point) * np.sqrt(n_groups / (n_groups - 1)))
