"""PLS on vectors as long as a column (after Rännar et al. 1994, J. Chemometrics 8:111).

With more features than rows these are the short vectors. Held-out rows are carried along with the
calibration rows, so their residuals come at no cost.
"""

from collections.abc import Iterator

import numpy as np

from pyhoma.arrays import Floats, Mask
from pyhoma.associations.pls.kernel import USED_UP, combine, overlaps, ratio
from pyhoma.associations.pls.moments import Rows, centred_squares


class WideRows:
    """The rows of a wide table, ready for any batch of splits."""

    def __init__(self, rows: Rows, *, scale: bool) -> None:
        self.shift, self.y = rows.shift[:-1], rows.y - rows.shift[-1]
        self.x = rows.x - self.shift
        self.squares = self.x**2 if scale else None
        if not scale:
            # Unscaled PLS sees only XX'. Its triangular factor keeps the digits that XX' loses.
            self.x = np.linalg.qr(self.x.T, mode="r").T

    def residuals(self, splits: Mask, n_components: int) -> Iterator[Floats]:
        """Splits x rows of residuals, for each count from 0."""
        mask = splits.astype(float)
        sizes = mask.sum(axis=1)
        metric = self._metric(mask, sizes)
        left = self.y - (mask @ self.y / sizes)[:, None]
        yield left
        scores = np.empty((len(mask), n_components, len(self.y)))  # unit length where calibrated
        going = np.ones(len(mask), dtype=bool)
        for a in range(n_components):
            calibration_left = left * mask
            weights = calibration_left @ self.x
            if metric is not None:
                weights *= metric
            t = weights @ self.x.T
            noise = USED_UP * np.vecdot(t * mask, t)
            t -= (np.vecdot(t, mask) / sizes)[:, None]
            if a:
                t -= combine(overlaps(scores[:, :a], t * mask), scores[:, :a])
            tt = np.vecdot(t * mask, t)
            going &= tt > noise
            t *= ratio(1, np.sqrt(tt) * going)[:, None]
            scores[:, a] = t
            left = left - t * np.vecdot(t, calibration_left)[:, None]
            yield left

    def _metric(self, mask: Floats, sizes: Floats) -> Floats | None:
        if self.squares is None:
            return None
        means = (mask / sizes[:, None]) @ self.x
        return ratio(1, centred_squares(mask @ self.squares, means, sizes, self.shift))
