"""How each feature's measures vary over the Monte Carlo splits."""

from dataclasses import dataclass

import numpy as np

from pyhoma.arrays import Floats, Mask
from pyhoma.associations.pls.kernel import kernel_pls
from pyhoma.associations.pls.moments import Rows, WeightedRows, batches
from pyhoma.associations.target import Selectivity, selectivity
from pyhoma.limits import MAX_CELLS, check_limit
from pyhoma.progress import track


@dataclass(frozen=True, eq=False)
class Band:
    """Per feature, the median over splits and the 2.5% and 97.5% points (R's quantile type 3)."""

    median: Floats
    lower: Floats
    upper: Floats


def per_split(x: Floats, y: Floats, splits: Mask, n_components: int, *, scale: bool) -> Selectivity:
    """Splits x features: the measures from each split's calibration rows."""
    shape = len(splits), x.shape[1]
    check_limit("Splits times features", shape[0] * shape[1], MAX_CELLS, "Ask for fewer splits.")
    rows, found = Rows(x, y), Selectivity(np.empty(shape), np.empty(len(splits)), np.empty(shape))
    with track("Bands", len(splits)) as advance:
        for batch in batches(*shape):
            moments = WeightedRows(rows, splits[batch]).moments
            part = selectivity(kernel_pls(moments, n_components, scale=scale))
            found.fraction[batch], found.r2_y[batch] = part.fraction, part.r2_y
            found.sd_ratio[batch] = part.sd_ratio
            advance(len(part.r2_y))
    return found


def band(values: Floats) -> Band:
    """The band of splits x features, such as `per_split(...).ratio`."""
    ordered, n = np.sort(values, axis=0), len(values)
    # Type 3 takes the nearest rank, and the even one in a tie, as round() does.
    lower, upper = (ordered[max(round(n * share), 1) - 1].copy() for share in (0.025, 0.975))
    left, right = ordered[(n - 1) // 2], ordered[n // 2]
    # Opposite values have the median 0, even infinite ones.
    median = np.add(left, right, out=np.zeros_like(left), where=left != -right) / 2
    return Band(median, lower, upper)
