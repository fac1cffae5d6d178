"""Bootstrap intervals over people or groups. Each draw redoes the scaling, block scores and stages.

Component counts stay the study's: a split of a bootstrap draw would have a person on both sides.
An interval is the estimate plus or minus the 95% quantile of the draws' distances from it (Hall
1988). A percentile interval would add a fitted R²'s optimism a second time.
"""

import itertools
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
    USED_UP,
    joint_basis,
    net_correlations,
    orthonormal_bases,
    project_out,
    squares,
)
from pyhoma.parallel import run_tasks
from pyhoma.resampling import bootstrap_counts
from pyhoma.rng import RRandom
from pyhoma.studies.adjustments import stage_name
from pyhoma.studies.associations.blocks import Block
from pyhoma.studies.associations.groups import widening
from pyhoma.studies.associations.settings import AssociationSettings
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
    stages: Sequence[Stage],
    settings: AssociationSettings,
) -> Bootstrap:
    """Refit the study on each `sample(n, replace = TRUE)` after `set.seed(seed)`."""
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
        settings.block_adjustment,
        [(stage.covariates, stage.model.n_components) for stage in stages],
        settings.scale,
    )
    done = run_tasks(refit.of_draws, tasks, n_jobs=settings.n_jobs, label="Bootstrap")
    # The study itself comes first, as the draw that takes everyone once.
    done.insert(0, refit.of_draws(np.ones((1, n_rows), dtype=int)))
    explained, z = (np.concatenate(parts) for parts in zip(*done, strict=True))

    features = list(variables.names[variables.features])
    wider = widening(variables.groups, COVERAGE)
    lower, upper = (_ratio(end).ravel() for end in _interval(z, wider))
    labels = pd.MultiIndex.from_product([[stage.name for stage in stages], features])
    intervals = labels.to_frame(index=False, name=["stage", "feature"])
    return Bootstrap(
        intervals.assign(lower=lower, upper=upper),
        _changes(stages, explained, wider),
        _feature_changes(stages, features, _ratio(z), wider),
    )


@dataclass(frozen=True, eq=False)
class _Refit:
    """The study's recipe, for stacks of draws x rows x columns."""

    variables: Variables
    blocks: Mapping[str, int]  # their component counts
    block_adjustment: str
    stages: Sequence[tuple[tuple[str, ...], int]]  # their covariates and counts
    scale: bool

    def of_draws(self, counts: Counts) -> tuple[Floats, Floats]:
        """Per draw and stage: the variance explained by count, and each feature's Fisher z."""
        step = max(1, _STACK_CELLS // self.variables.values.size)
        stacks = (self._of_stack(counts[at : at + step]) for at in range(0, len(counts), step))
        explained, z = map(np.concatenate, zip(*stacks, strict=True))
        return explained, z

    def _of_stack(self, counts: Counts) -> tuple[Floats, Floats]:
        values = _resampled(self.variables.values, counts.astype(float))
        outcome, features = values[..., :1], values[..., self.variables.features]
        terms = {
            name: self._term(name, values[..., columns], outcome)
            for name, columns in self.variables.covariates.items()
        }
        most = max(count for _, count in self.stages)
        explained, correlations = [], []
        for covariates, count in self.stages:
            basis = joint_basis(orthonormal_bases(terms[name] for name in covariates), values)
            x, y = project_out(features, basis), project_out(outcome, basis)
            fitted = self._fitted(x, y, most)
            explained.append(squares(fitted))
            correlations.append(net_correlations(x, fitted[..., [count]])[:, 0])
        r = np.clip(np.stack(correlations, axis=1), -_LARGEST_R, _LARGEST_R)
        return np.stack(explained, axis=1), np.arctanh(r)

    def _term(self, name: str, columns: Floats, outcome: Floats) -> Floats:
        if name not in self.blocks or self.block_adjustment == "span":
            return columns
        if self.block_adjustment == "components":
            return orthonormal_bases([columns])[0][..., : self.blocks[name]]
        return self._fitted(columns, outcome, self.blocks[name])[..., -1:]

    def _fitted(self, x: Floats, y: Floats, most: int) -> Floats:
        """Draws x rows x counts from 0: the fitted outcome, which is the target score rescaled."""
        if self.scale:
            x = x * np.sqrt(inverse(squares(x)))[:, None, :]
        if x.shape[2] > x.shape[1]:  # As many axes as rows give the same fit.
            x = np.asarray(np.linalg.qr(x.mT, mode="r")).mT
        xy = (y.mT @ x)[:, 0]
        path = path_from_cross_products(x.mT @ x, xy, squares(y)[:, 0], most)
        return x @ np.stack(list(path.coefficients()), axis=2)


def _resampled(values: Floats, counts: Floats) -> Floats:
    """Centred columns of length 1. A row taken k times stands once, times the root of k."""
    means = counts @ values / counts.sum(axis=1, keepdims=True)
    stack = values - means[:, None, :]
    stack *= np.sqrt(counts)[..., None]
    lengths = np.sqrt(squares(stack))[:, None, :]
    stack /= np.where(lengths > USED_UP * np.sqrt(len(values)), lengths, np.inf)
    return stack


def _ratio(z: Floats) -> Floats:
    """The selectivity ratio, from Fisher's z of the correlation with the target score."""
    return selectivity_ratio(np.tanh(z))


def _interval(values: Floats, wider: float) -> tuple[Floats, Floats]:
    """From the estimate in the first row and the draws below it."""
    reach = wider * np.quantile(np.abs(values[1:] - values[0]), COVERAGE, axis=0)
    return values[0] - reach, values[0] + reach


def _nested(stages: Sequence[Stage]) -> list[tuple[int, int]]:
    """The pairs in which the first stage has a model, and the second has more covariates."""
    return [
        (a, b)
        for a, b in itertools.permutations(range(len(stages)), 2)
        if stages[a].model.n_components and set(stages[a].covariates) < set(stages[b].covariates)
    ]


def _changes(stages: Sequence[Stage], explained: Floats, wider: float) -> pd.DataFrame:
    """Both stages get the first one's count, or a change of count would pass for an effect."""
    rows = []
    for a, b in _nested(stages):
        first, count = stages[a], stages[a].model.n_components
        added = stage_name(name for name in stages[b].covariates if name not in first.covariates)
        before, after = explained[:, a, count], explained[:, b, count]
        share = 1 - np.divide(after, before, out=np.ones_like(after), where=before > 0)
        lower, upper = _interval(share, wider)
        figures = (count, before[0], after[0], share[0], lower, min(upper, 1))
        rows.append((first.name, stages[b].name, added, *figures, first.predictive))
    columns = ["before", "after", "added", "n_components", "explained_before", "explained_after"]
    return pd.DataFrame(rows, columns=[*columns, "share", "lower", "upper", "predictive"])


@np.errstate(invalid="ignore")  # An infinite ratio has no change.
def _feature_changes(
    stages: Sequence[Stage], features: list[str], ratios: Floats, wider: float
) -> pd.DataFrame:
    rows = []
    for a, b in _nested(stages):
        change = ratios[:, b] - ratios[:, a]
        predictive = stages[a].predictive and stages[b].predictive
        for figures in zip(features, change[0], *_interval(change, wider), strict=True):
            rows.append((stages[a].name, stages[b].name, *figures, predictive))
    columns = ["before", "after", "feature", "change", "lower", "upper", "predictive"]
    return pd.DataFrame(rows, columns=columns)
