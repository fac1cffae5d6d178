"""The nested protocol's splits, drawn before any fit so that no result depends on the workers."""

from typing import NamedTuple

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.families import Family
from pyhoma.resampling import group_codes, stratified_folds
from pyhoma.rng import RRandom
from pyhoma.target import Target

FEWEST_TO_TUNE = 3  # of each class, so that every inner fold leaves the two that glmnet needs


class Split(NamedTuple):
    """The rows to fit on, and their folds for tuning."""

    rows: Ints
    folds: Ints


class Splitter(NamedTuple):
    """Draws folds that are balanced in the outcome and part no group."""

    family: Family
    target: Target
    strata: Floats
    units: Ints  # each row's group, or the row itself

    @classmethod
    def of(cls, target: Target, family: Family, groups: Ints | None) -> "Splitter":
        """A splitter for the rows of one cohort."""
        units = np.arange(len(target)) if groups is None else groups
        return cls(family, target, family.strata(target), units)

    def scarce(self, rows: Ints | slice = slice(None)) -> int:
        """How many units hold what a fit on these rows runs short of first."""
        return self.family.scarce(self.target.take(rows), self.units[rows])

    def outer(self, rng: RRandom, n_folds: int, n_repeats: int) -> Ints:
        """Repeats x rows of fold numbers."""
        return stratified_folds(rng, self.strata, n_folds, n_repeats, self.units)

    def inner(self, rng: RRandom, rows: Ints, n_folds: int) -> Split:
        """Tuning folds for `rows`, at most one per unit. Copies of a row stay together."""
        units = group_codes(self.units[rows])
        n_folds = min(n_folds, int(units.max()) + 1)
        return Split(rows, stratified_folds(rng, self.strata[rows], n_folds, 1, units)[0])


def training_rows(folds: Ints) -> list[Ints]:
    """The rows outside each fold, repeat after repeat."""
    return [np.flatnonzero(repeat != fold) for repeat in folds for fold in np.unique(repeat)]
