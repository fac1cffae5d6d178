"""Values below a detection limit, which are low and not missing at random."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pyhoma.arrays import Floats, Mask
from pyhoma.prepare.transform import constant_columns, standardise
from pyhoma.reading.cells import batches


@dataclass(frozen=True, eq=False)
class DetectionLimits:
    """What a cell such as `<LOD` becomes in each column, before any log.

    It goes half an SD below its bound, but to no less than half of a bound that is not negative.
    A skewed concentration thus gets the customary half minimum, and a column that is already
    logged gets no outlier.
    """

    bound: Floats  # the smallest measured value or stated limit; NaN if there was neither
    step: Floats  # half the SD of the measured values

    @classmethod
    def learn(cls, values: Floats, limits: Floats | None = None) -> Self:
        """Learn from the training rows of `Measurements.values` and `.limits`."""
        bound = np.fmin.reduce(values, axis=0, initial=np.nan)
        if limits is not None:
            bound = np.fmin(bound, np.fmin.reduce(limits, axis=0, initial=np.nan))
        sds = np.empty(len(bound))
        for some in batches(*values.shape):
            sds[some] = standardise(values[:, some])[2]
        return cls(bound, np.where(constant_columns(values), np.abs(bound), sds) / 2)

    def fill(self, values: Floats, below: Mask | None, limits: Floats | None = None) -> None:
        """Fill the cells marked in `below`, in place. A cell's own limit can lower its bound."""
        if below is None:
            return
        rows, columns = np.nonzero(below)
        bound = self.bound[columns]
        if limits is not None:
            bound = np.fmin(bound, limits[rows, columns])
        floor = np.where(bound >= 0, bound / 2, -np.inf)
        values[rows, columns] = np.maximum(bound - self.step[columns], floor)
