"""How much of an association goes when more covariates are adjusted for, judged out of sample.

A ratio of fitted R² finds a share where there is none, as both models overfit and the second has
less to overfit. A ratio of Q² errs the other way. So each stage gives every participant a held-out
score, and the share compares the scores' squared semi-partial correlations with the outcome.
"""

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyhoma.arrays import Floats
from pyhoma.models.pls.fit import held_out_scores
from pyhoma.models.projection import (
    joint_basis,
    net_correlations,
    orthonormal_bases,
    project_out,
    resampled,
)
from pyhoma.resampling import monte_carlo_splits
from pyhoma.rng import RRandom
from pyhoma.studies.adjustments import stage_name
from pyhoma.studies.associations.groups import widening
from pyhoma.studies.associations.settings import AssociationSettings
from pyhoma.studies.associations.stages import Stage
from pyhoma.studies.associations.variables import Variables

HALVINGS = 20
# Held-out scores depend on each other, which no resample shows. With this quantile in place of the
# 95% one, the intervals held the truth in 94% of simulated cohorts or more.
_QUANTILE = 0.975
_COLUMNS = [
    *("before", "after", "added", "n_components", "explained_before", "explained_after"),
    *("share", "lower", "upper", "predictive"),
]


def nested(stages: Sequence[Stage]) -> list[tuple[int, int]]:
    """The pairs in which the first stage has a model, and the second has more covariates."""
    return [
        (a, b)
        for a, b in itertools.permutations(range(len(stages)), 2)
        if stages[a].model.n_components and set(stages[a].covariates) < set(stages[b].covariates)
    ]


def shares(
    variables: Variables,
    terms: Mapping[str, Floats],
    stages: Sequence[Stage],
    counts: NDArray[Any],
    settings: AssociationSettings,
) -> pd.DataFrame:
    """A row per nested pair of stages. `counts` is bootstrap draws x rows."""
    y, x = variables.values[:, :1], variables.values[:, variables.features]
    rng = RRandom(settings.seed, settings.sample_kind)
    halves = monte_carlo_splits(rng, len(y), HALVINGS, 0.5, variables.groups)
    bases = [joint_basis(orthonormal_bases(terms[c] for c in s.covariates), y) for s in stages]
    bases = [basis[:, basis.any(axis=0)] for basis in bases]

    @functools.cache
    def scores(stage: int, count: int) -> Floats:
        net_x, net_y = project_out(x, bases[stage]), project_out(y, bases[stage])[:, 0]
        return held_out_scores(net_x, net_y, halves, count, scale=settings.scale)

    rows, wider = [], widening(variables.groups, 0.95)
    for a, b in nested(stages):
        first, count = stages[a], stages[a].model.n_components
        pair = np.stack([scores(a, count), scores(b, count)], axis=2)
        measure = functools.partial(_correlations, y, bases[a], bases[b])
        before, after = measure(pair.mean(axis=0), np.ones((1, len(y))))[:, 0]
        # A draw takes the scores of one halving, and so shows the luck in learning them too.
        draws = np.hstack([measure(pair[h], counts[h::HALVINGS]) for h in range(HALVINGS)])
        kept = after / before if before > 0 else np.nan
        distances = np.abs(draws[1] / np.maximum(draws[0], 1e-6) - kept)
        reach = wider * np.quantile(distances, _QUANTILE)
        explained = np.maximum([before, after], 0) ** 2
        share = 1 - np.maximum([kept, kept + reach, kept - reach], 0) ** 2
        added = stage_name(name for name in stages[b].covariates if name not in first.covariates)
        rows.append(
            (first.name, stages[b].name, added, count, *explained, *share, first.predictive)
        )
    return pd.DataFrame(rows, columns=_COLUMNS)


def _correlations(
    y: Floats, before: Floats, after: Floats, pair: Floats, counts: NDArray[Any]
) -> Floats:
    """Per draw: the semi-partial correlation of the first score, then of the better one `after`.

    The later stage's own score finds what is left where the covariates change the pattern. The
    earlier one's was learnt from a stronger signal, and does better where they only weaken it.
    """
    stack = resampled(np.hstack([y, pair, before, after]), counts.astype(float))
    outcome, both, *covariates = np.split(stack, [1, 3, 3 + before.shape[1]], axis=2)
    first, second = (
        net_correlations(project_out(both, orthonormal_bases([columns])[0]), outcome)[:, 0]
        for columns in covariates
    )
    return np.array([first[:, 0], second.max(axis=1)])
