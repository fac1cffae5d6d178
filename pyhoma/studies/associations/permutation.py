"""A permutation test that respects the covariates (Freedman and Lane 1983).

The outcome's residuals are shuffled and adjusted again. With groups, each group's residuals are
restored, and keep or change their sign together instead, which needs no groups of equal size.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyhoma.arrays import Floats
from pyhoma.limits import MAX_SPLIT_CELLS, check_limit
from pyhoma.models.pls.features import Features
from pyhoma.models.pls.products import path_from_cross_products
from pyhoma.models.pls.recurrence import inverse
from pyhoma.models.projection import (
    joint_basis,
    net_correlations,
    orthonormal_bases,
    project_out,
    rank_of,
    squares,
)
from pyhoma.parallel import run_tasks
from pyhoma.rng import RRandom
from pyhoma.studies.associations.groups import restored
from pyhoma.studies.associations.settings import AssociationSettings
from pyhoma.studies.associations.variables import Variables

_TASK_CELLS = 2_000_000
_TASK_DRAWS = 250
_TIE = 1e-9  # statistics this close differ by rounding alone

Draws = NDArray[np.integer]


@dataclass(frozen=True, eq=False)
class PermutationTest:
    """Whether the features are associated with the outcome, given the covariates."""

    p_value: float  # of the model
    statistic: float  # the most extreme R² over the counts, in SDs of the permutations
    null: Floats  # the same for each permutation
    feature_p: Floats  # of each feature's net correlation, on its own
    feature_p_familywise: Floats


def draw_permutations(variables: Variables, settings: AssociationSettings) -> list[Draws]:
    """After `set.seed(seed)`, a `sample(n)` each, or `sample(2, n_groups, TRUE)`; in chunks."""
    n_rows, n_columns = variables.values.shape
    total, longest = settings.n_permutations, max(n_rows, n_columns)
    check_limit(
        "Permutations times rows or columns", total * longest, MAX_SPLIT_CELLS, "Ask for fewer."
    )
    step = min(_TASK_DRAWS, max(1, _TASK_CELLS // longest))
    sizes = [min(step, total - start) for start in range(0, total, step)]
    rng = RRandom(settings.seed, settings.sample_kind)
    if variables.groups is None:
        return [(rng.samples(k, n_rows) - 1).astype(np.min_scalar_type(n_rows)) for k in sizes]
    n_groups = variables.groups.max() + 1
    return [(2 * rng.samples(k, 2, n_groups, replace=True) - 3).astype(np.int8) for k in sizes]


def permutation_test(
    variables: Variables,
    terms: Iterable[Floats],
    draws: Sequence[Draws],
    settings: AssociationSettings,
    label: str,
) -> PermutationTest | None:
    """The test given `terms`, none of them fitted on the outcome; None if they leave too little."""
    basis = joint_basis(orthonormal_bases(terms), variables.values)
    x = project_out(variables.values[:, variables.features], basis)
    y = project_out(variables.values[:, :1], basis)
    if len(x) - 1 - rank_of(basis) < 2 or not (x.any() and y.any()):
        return None
    strengths = np.abs(net_correlations(x, y)[0])
    groups = variables.groups
    residuals = y[:, 0] if groups is None else restored(y[:, 0], basis, groups)
    null = _Null(Features.of(x), residuals, basis, groups, strengths, settings.max_components)
    done = run_tasks(null.count, draws, n_jobs=settings.n_jobs, label=f"Permuting, {label}")
    r2, alone, familywise = zip(*done, strict=True)

    statistics = _most_extreme(np.vstack([null.r2_by_count(y), *r2]))
    n_values = len(statistics)  # The observed order counts among the permutations.
    stepped = np.empty_like(strengths)
    stepped[null.rising] = np.maximum.accumulate(np.sum(familywise, axis=0)[::-1])[::-1]
    return PermutationTest(
        float(np.mean(statistics >= statistics[0] - _TIE)),
        float(statistics[0]),
        statistics[1:],
        (1 + np.sum(alone, axis=0)) / n_values,
        (1 + stepped) / n_values,
    )


@dataclass(frozen=True, eq=False)
class _Null:
    """The adjusted data, from which a task makes outcomes with no net association."""

    features: Features
    y: Floats
    basis: Floats
    groups: Draws | None
    strengths: Floats  # the observed correlations, without sign
    max_components: int

    @property
    def rising(self) -> Draws:
        return np.argsort(self.strengths, kind="stable")

    def r2_by_count(self, outcomes: Floats) -> Floats:
        """Outcomes x counts from 1."""
        xx, xy = self.features.cross_products, outcomes.T @ self.features.coordinates
        yy = squares(outcomes)
        path = path_from_cross_products(xx, xy, yy, self.max_components)
        return (path.gains.cumsum(axis=0) * inverse(yy)).T

    def count(self, draws: Draws) -> tuple[Floats, Draws, Draws]:
        """Each draw's R² by count; how often each feature is matched by itself, or by any weaker.

        The last, in rising order, is Westfall and Young's (1993) step-down maximum.
        """
        drawn = self.y[draws] if self.groups is None else self.y * draws[:, self.groups]
        outcomes = project_out(drawn.T - drawn.mean(axis=1), self.basis)
        strengths = np.abs(net_correlations(self.features.x, outcomes)) + _TIE
        maxima = np.maximum.accumulate(strengths[:, self.rising], axis=1)
        return (
            self.r2_by_count(outcomes),
            (strengths >= self.strengths).sum(axis=0),
            (maxima >= self.strengths[self.rising]).sum(axis=0),
        )


def _most_extreme(r2: Floats) -> Floats:
    """Every permutation gets its own best count, as the study's count was chosen on the data."""
    spread = r2.std(axis=0, ddof=1)
    return ((r2 - r2.mean(axis=0)) / np.where(spread > _TIE, spread, np.inf)).max(axis=1)
