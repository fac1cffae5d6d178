"""A permutation test of the whole procedure: do the features predict anything at all?

The features' rows are shuffled, and the outcome and covariates stay. So do the folds, which depend
on the outcome alone. The statistic is the internal estimate of the first repeat.
"""

import dataclasses
import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.measures.scores import Scores
from pyhoma.parallel import run_tasks
from pyhoma.prepare.steps import take
from pyhoma.rng import RRandom
from pyhoma.studies.signature.protocols.pipeline import Pipeline, by_row
from pyhoma.studies.signature.protocols.splits import Split
from pyhoma.studies.signature.settings import SignatureSettings


@dataclass(frozen=True, eq=False)
class PermutationTest:
    """The AUC or R² of the first repeat, and the same after each permutation."""

    observed: float
    null: Floats

    @property
    def p_value(self) -> float:
        """The observed data count as one permutation (Phipson and Smyth 2010)."""
        return float(1 + np.sum(self.null >= self.observed - 1e-12)) / (1 + len(self.null))


def permutation_test(
    pipeline: Pipeline, splits: Sequence[Split], scores: Scores, settings: SignatureSettings
) -> PermutationTest:
    """Test the internal `scores`, which came from `splits`."""
    assert scores.folds is not None
    first = Scores(scores.target, scores.predicted[:1], folds=scores.folds[:1])
    rng = RRandom(settings.seed, settings.sample_kind)
    orders = [
        shuffle(rng, len(pipeline.target), scores.groups) for _ in range(settings.n_permutations)
    ]
    statistic = functools.partial(
        _statistic, pipeline, splits[: scores.folds[0].max()], scores.folds[:1]
    )
    null = run_tasks(statistic, orders, n_jobs=settings.n_jobs, label="Permutations")
    return PermutationTest(pipeline.family.main_estimate(first).value, np.array(null))


def shuffle(rng: RRandom, n_rows: int, groups: Ints | None) -> Ints:
    """The row that each row takes its features from: `sample(n)`.

    With `groups`, rows move within their group, and whole groups of equal size change places.
    """
    drawn = rng.sample(n_rows) - 1
    if groups is None:
        return drawn
    sizes, places = np.bincount(groups)[groups], rng.sample(int(groups.max()) + 1)[groups]
    order = np.empty_like(drawn)
    order[np.lexsort((groups, sizes))] = np.lexsort((drawn, places, sizes))
    return order


def _statistic(pipeline: Pipeline, splits: Sequence[Split], folds: Ints, order: Ints) -> float:
    x, stay = take(pipeline.x, order), ~pipeline.design.is_feature
    for name in ("values", "below", "limits"):
        if (cells := getattr(x, name)) is not None:
            cells[:, stay] = getattr(pipeline.x, name)[:, stay]
    shuffled = dataclasses.replace(pipeline, x=x)
    predicted = by_row(folds, [shuffled.hold_out(split).predicted for split in splits])
    return pipeline.family.main_estimate(Scores(pipeline.target, predicted, folds=folds)).value
