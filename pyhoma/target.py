"""What a model is fitted to and judged by."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Target:
    """An entry per row in each array."""

    y: Floats  # a value; or 1 for the positive class or an event, and 0 for none
    time: Floats | None = None  # of the event or of censoring
    entry: Floats | None = None  # when follow-up began, on the same scale
    weights: Floats | None = None

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Ints | Mask | slice) -> Self:
        """The same for some of the rows."""
        parts = {name: part[rows] for name, part in vars(self).items() if part is not None}
        return type(self)(**parts)

    @property
    def w(self) -> Floats:
        """The weights, or ones."""
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def followed(self) -> Floats:
        """The time since entry."""
        assert self.time is not None
        # Rounded, so that 52.3 - 42.3 is 10.
        return self.time if self.entry is None else (self.time - self.entry).round(9)

    @property
    def incomplete(self) -> Mask:
        """The rows that miss any part."""
        parts = [part for part in vars(self).values() if part is not None]
        return np.asarray(np.isnan(parts).any(axis=0))
