"""Covariate projection on centred arrays (Kvalheim, Rajalahti and Aadland 2022, section 2).

Steps i to iv, taken for one covariate after another, build an orthonormal basis of the covariates
and take each column's part in it away. Arrays are rows x columns, or stacks of such.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats

# A column is used up when less than this share of its length is left, as in R's lm.
USED_UP = 1e-7
RESIDUAL = "residual"


def squares(values: Floats) -> Floats:
    """Each column's sum of squares."""
    return np.einsum("...ij,...ij->...j", values, values)


def orthonormal_bases(covariates: Iterable[Floats]) -> list[Floats]:
    """For each covariate, of one column or several, a basis of what it adds to those before it.

    A direction that is used up is a column of zeros, so that all bases of a stack have one shape.
    """
    bases: list[Floats] = []
    for covariate in covariates:
        lengths = np.sqrt(squares(covariate))[..., None, :]
        left = covariate / np.where(lengths > 0, lengths, 1)
        for basis in 2 * bases:  # The second round takes out what rounding left in the first.
            left -= basis @ (basis.mT @ left)
        directions, sizes, _ = np.linalg.svd(left, full_matrices=False)
        bases.append(directions * (sizes > USED_UP)[..., None, :])
    return bases


def joint_basis(bases: Iterable[Floats], like: Floats) -> Floats:
    """The bases side by side; with none, no columns and the rows of `like`."""
    return np.concatenate([like[..., :0], *bases], axis=-1)


def rank_of(basis: Floats) -> int:
    """How many directions of a basis are in use."""
    return int(basis.any(axis=0).sum())


def project_out(values: Floats, basis: Floats) -> Floats:
    """A new array of what the basis leaves. Used-up columns are zeros, not rounding noise."""
    weights = -(basis.mT @ values)
    # Adding arrays is several times faster when they share a memory order.
    left = (
        (weights.T @ basis.T).T
        if weights.ndim == 2 and values.flags.f_contiguous
        else basis @ weights
    )
    left += values
    used_up = squares(left) <= USED_UP**2 * squares(values)
    if used_up.any():
        left *= ~used_up[..., None, :]
    return left


def variance_partition(
    values: Floats, names: Sequence[str], bases: Mapping[str, Floats]
) -> pd.DataFrame:
    """A row per column: the share of its variance that each covariate removes, then the residual.

    Each row sums to one, as nothing is removed from a constant column.
    """
    totals = squares(values)
    shares = np.zeros((len(totals), len(bases) + 1))
    for number, basis in enumerate(bases.values()):
        np.divide(squares(basis.T @ values), totals, out=shares[:, number], where=totals > 0)
    left = 1 - shares.sum(axis=1)
    shares[:, -1] = np.where(left > USED_UP**2, left, 0)
    return pd.DataFrame(shares, index=list(names), columns=[*bases, RESIDUAL])


def net_correlations(features: Floats, outcomes: Floats) -> Floats:
    """Outcomes x features: the correlations of adjusted columns, and 0 where one is used up."""
    lengths = np.sqrt(squares(outcomes)[..., :, None] * squares(features)[..., None, :])
    return outcomes.mT @ features / np.where(lengths > 0, lengths, 1)


def resampled(values: Floats, counts: Floats) -> Floats:
    """Per draw, centred columns of length 1. A row taken k times stands once, times √k."""
    means = counts @ values / counts.sum(axis=1, keepdims=True)
    stack = values - means[:, None, :]
    stack *= np.sqrt(counts)[..., None]
    lengths = np.sqrt(squares(stack))[:, None, :]
    stack /= np.where(lengths > USED_UP * np.sqrt(len(values)), lengths, np.inf)
    return stack
