"""Bootstrap intervals over people or groups. Each draw redoes the scaling, block scores and stages.

Component counts stay the study's: a split of a bootstrap draw would have a person on both sides.
An interval is the estimate plus or minus the 95% quantile of the draws' distances from it (Hall
1988). A percentile interval would add a fit's optimism a second time.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyhoma.arrays import Floats
from pyhoma.limits import MAX_SPLIT_CELLS, check_limit
from pyhoma.models.pls.products import path_from_cross_products
from pyhoma.models.pls.recurrence import inverse
from pyhoma.models.pls.target import selectivity_ratio
from pyhoma.models.projection import (
    joint_basis,
    net_correlations,
    orthonormal_bases,
    project_out,
    resampled,
    squares,
)
from pyhoma.parallel import run_tasks
from pyhoma.resampling import bootstrap_counts
from pyhoma.rng import RRandom
from pyhoma.studies.associations.blocks import Block
from pyhoma.studies.associations.groups import widening
from pyhoma.studies.associations.settings import AssociationSettings
from pyhoma.studies.associations.shares import nested, shares
from pyhoma.studies.associations.stages import Stage
from pyhoma.studies.associations.variables import Variables

COVERAGE = 0.95
_STACK_CELLS = 250_000  # worked on together
_TASK_DRAWS = 50
_LARGEST_R = 1 - 1e-15  # a lone feature is its own target score

Counts = NDArray[np.integer]


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """95% intervals. A change is from a stage to one that adjusts for its covariates and more."""

    intervals: pd.DataFrame  # stage, feature, lower, upper: of the selectivity ratio
    changes: pd.DataFrame  # the share of the explained variance that the added covariates take
    feature_changes: pd.DataFrame  # of each selectivity ratio


def bootstrap(
    variables: Variables,
    blocks: Mapping[str, Block],
    terms: Mapping[str, Floats],
    stages: Sequence[Stage],
    settings: AssociationSettings,
) -> Bootstrap:
    """Refit the study on each `sample(n, replace = TRUE)` after `set.seed(seed)`.

    `blocks` are those that enter by their scores, and `terms` what each covariate is in the study.
    """
    n_rows, n_columns = variables.values.shape
    total = settings.n_bootstrap
    size = total * max(n_rows, n_columns * len(stages))
    check_limit("Bootstrap refits times rows or columns", size, MAX_SPLIT_CELLS, "Ask for fewer.")
    rng = RRandom(settings.seed, settings.sample_kind)
    tasks = []
    for start in range(0, total, _TASK_DRAWS):
        drawn = bootstrap_counts(rng, n_rows, min(_TASK_DRAWS, total - start), variables.groups)
        tasks.append(drawn.astype(np.min_scalar_type(drawn.max())))
    refit = _Refit(
        variables,
        {name: block.n_components for name, block in blocks.items()},
        settings.block_adjustment == "components",
        [(stage.covariates, stage.model.n_components) for stage in stages],
        settings.scale,
    )
    done = run_tasks(refit.of_draws, tasks, n_jobs=settings.n_jobs, label="Bootstrap")
    # The study itself comes first, as the draw that takes everyone once.
    done.insert(0, refit.of_draws(np.ones((1, n_rows), dtype=int)))
    z = np.concatenate(done)

    features = list(variables.names[variables.features])
    wider = widening(variables.groups, COVERAGE)
    lower, upper = (_ratio(end).ravel() for end in _interval(z, wider))
    labels = pd.MultiIndex.from_product([[stage.name for stage in stages], features])
    intervals = labels.to_frame(index=False, name=["stage", "feature"])
    return Bootstrap(
        intervals.assign(lower=lower, upper=upper),
        shares(variables, terms, stages, np.vstack(tasks), settings),
        _feature_changes(stages, features, _ratio(z), wider),
    )


@dataclass(frozen=True, eq=False)
class _Refit:
    """The study's recipe, for stacks of draws x rows x columns."""

    variables: Variables
    blocks: Mapping[str, int]  # their component counts
    principal: bool  # whether they enter by principal components, or by a target score
    stages: Sequence[tuple[tuple[str, ...], int]]  # their covariates and counts
    scale: bool

    def of_draws(self, counts: Counts) -> Floats:
        """Draws x stages x features: Fisher's z of the correlation with the target score."""
        step = max(1, _STACK_CELLS // self.variables.values.size)
        starts = range(0, len(counts), step)
        return np.concatenate([self._of_stack(counts[at : at + step]) for at in starts])

    def _of_stack(self, counts: Counts) -> Floats:
        values = resampled(self.variables.values, counts.astype(float))
        outcome, features = values[..., :1], values[..., self.variables.features]
        terms = {
            name: self._term(name, values[..., columns], outcome)
            for name, columns in self.variables.covariates.items()
        }
        correlations = []
        for covariates, count in self.stages:
            basis = joint_basis(orthonormal_bases(terms[name] for name in covariates), values)
            x, y = project_out(features, basis), project_out(outcome, basis)
            correlations.append(net_correlations(x, self._fitted(x, y, count))[:, 0])
        r = np.clip(np.stack(correlations, axis=1), -_LARGEST_R, _LARGEST_R)
        return np.arctanh(r)

    def _term(self, name: str, columns: Floats, outcome: Floats) -> Floats:
        if name not in self.blocks:
            return columns
        if self.principal:
            return orthonormal_bases([columns])[0][..., : self.blocks[name]]
        return self._fitted(columns, outcome, self.blocks[name])

    def _fitted(self, x: Floats, y: Floats, count: int) -> Floats:
        """Draws x rows x 1: the fitted outcome, which is the target score rescaled."""
        if self.scale:
            x = x * np.sqrt(inverse(squares(x)))[:, None, :]
        if x.shape[2] > x.shape[1]:  # As many axes as rows give the same fit.
            x = np.asarray(np.linalg.qr(x.mT, mode="r")).mT
        xy = (y.mT @ x)[:, 0]
        path = path_from_cross_products(x.mT @ x, xy, squares(y)[:, 0], count)
        *_, coefficients = path.coefficients()
        return x @ coefficients[..., None]


def _ratio(z: Floats) -> Floats:
    """The selectivity ratio, from Fisher's z of the correlation with the target score."""
    return selectivity_ratio(np.tanh(z))


def _interval(values: Floats, wider: float) -> tuple[Floats, Floats]:
    """From the estimate in the first row and the draws below it."""
    reach = wider * np.quantile(np.abs(values[1:] - values[0]), COVERAGE, axis=0)
    return values[0] - reach, values[0] + reach


@np.errstate(invalid="ignore")  # An infinite ratio has no change.
def _feature_changes(
    stages: Sequence[Stage], features: list[str], ratios: Floats, wider: float
) -> pd.DataFrame:
    rows = []
    for a, b in nested(stages):
        change = ratios[:, b] - ratios[:, a]
        predictive = stages[a].predictive and stages[b].predictive
        for figures in zip(features, change[0], *_interval(change, wider), strict=True):
            rows.append((stages[a].name, stages[b].name, *figures, predictive))
    columns = ["before", "after", "feature", "change", "lower", "upper", "predictive"]
    return pd.DataFrame(rows, columns=columns)
