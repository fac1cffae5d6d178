"""The held-out error of every split at every component count, by the path that suits the shape."""

from dataclasses import dataclass

import numpy as np

from pyhoma.arrays import Floats, Mask
from pyhoma.associations.model_settings import Loss
from pyhoma.associations.pls.kernel import Components, kernel_pls
from pyhoma.associations.pls.moments import Rows, WeightedRows, batches
from pyhoma.associations.pls.wide import WideRows
from pyhoma.progress import track

# A difference of sums of squares keeps ten digits while it is at least this share of their terms.
_SAFE_SHARE = 1e-5


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Splits x component counts from 0."""

    errors: Floats  # RMSEP or MAE
    squares: Floats  # the sums of squared residuals


def held_out_errors(
    rows: Rows, splits: Mask, tests: Mask | None, n_components: int, *, scale: bool, loss: Loss
) -> HeldOut:
    """Calibrate on `splits` and predict `tests`, which by default are all the other rows."""
    n_rows, n_features = rows.x.shape
    wide = WideRows(rows, scale=scale) if n_features >= n_rows else None
    powers = (2,) if loss == "rmsep" else (2, 1)
    sums = np.empty((len(powers), len(splits), n_components + 1))
    sizes = np.empty((len(splits), 1))
    with track("Monte Carlo splits", len(splits)) as advance:
        for batch in batches(len(splits), wide.x.shape[1] if wide else n_features):
            held = ~splits[batch] if tests is None else tests[batch]
            sizes[batch, 0] = np.bitwise_count(np.packbits(held, axis=1)).sum(axis=1)
            if wide:
                for count, left in enumerate(wide.residuals(splits[batch], n_components)):
                    sums[:, batch, count] = _power_sums(left, held, powers)
            else:
                weighted = WeightedRows(rows, splits[batch])
                fit = kernel_pls(weighted.moments, n_components, scale=scale)
                sums[:, batch] = _tall_sums(weighted, fit, held, powers, all_others=tests is None)
            advance(len(held))
    return HeldOut((sums[-1] / sizes) ** (1 / powers[-1]), sums[0])


def _tall_sums(
    weighted: WeightedRows, fit: Components, held: Mask, powers: tuple[int, ...], all_others: bool
) -> Floats:
    contrasts = _contrasts(weighted, fit)
    sums = np.zeros((len(powers), len(held), len(contrasts)))
    unsure = np.ones(len(held), dtype=bool)
    if all_others and powers == (2,):
        sums[0], unsure = _by_difference(weighted.rows.cross_products, contrasts, fit)
    if unsure.any():
        sums[:, unsure] = _row_by_row(weighted.rows, contrasts[:, unsure], held[unsure], powers)
    return sums


def _contrasts(weighted: WeightedRows, fit: Components) -> Floats:
    """Counts x splits x the columns of a tile: what turns a row into its residual."""
    n_splits, n_components, n_features = fit.rotations.shape
    contrasts = np.zeros((n_components + 1, n_splits, n_features + 2))
    contrasts[:, :, -2] = 1
    for a in range(n_components):
        step = fit.y_loadings[:, a, None] * fit.rotations[:, a]
        np.subtract(contrasts[a, :, :-2], step, out=contrasts[a + 1, :, :-2])
    contrasts[:, :, -1] = -np.vecdot(contrasts[:, :, :-1], weighted.means)
    return contrasts


def _by_difference(products: Floats, contrasts: Floats, fit: Components) -> tuple[Floats, Mask]:
    """All rows' squares less the calibration rows', and the splits where too much cancels."""
    overall = np.array([np.vecdot(contrast @ products, contrast) for contrast in contrasts]).T
    terms = np.array([contrast**2 @ products.diagonal() for contrast in contrasts]).T
    squares = overall - fit.moments.y_squares[:, None]
    squares[:, 1:] += fit.explained.cumsum(axis=1)
    return squares, (squares < _SAFE_SHARE * terms).any(axis=1)


def _row_by_row(rows: Rows, contrasts: Floats, held: Mask, powers: tuple[int, ...]) -> Floats:
    sums = np.zeros((len(powers), len(held), len(contrasts)))
    for some, tile in rows.tiles():
        mask = held[:, some].astype(float)
        for count, contrast in enumerate(contrasts):
            sums[:, :, count] += _power_sums(contrast @ tile.T, mask, powers)
    return sums


def _power_sums(residuals: Floats, held: Mask | Floats, powers: tuple[int, ...]) -> list[Floats]:
    kept = residuals * held
    return [np.vecdot(kept, kept) if power == 2 else np.abs(kept).sum(axis=1) for power in powers]
