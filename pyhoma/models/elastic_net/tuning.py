"""`cv.glmnet` on given folds: glmnet makes every fit, but only as far down the path as matters.

Most of a path's cost lies at small lambdas, far past the cross-validated minimum. A pilot run
over the whole path shows where related runs can stop (`shortening`).
"""

import functools
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pyhoma.arrays import Floats, Ints
from pyhoma.models.elastic_net.cv_curve import Curve, cv_curve
from pyhoma.models.elastic_net.paths import Net, Path, Paths
from pyhoma.models.elastic_net.shortening import (
    SMOOTH_LOSSES,
    TRIAL_RUNS,
    corrected_depth,
    depths_to_try,
    is_past_minimum,
    safe_depth,
)
from pyhoma.parallel import run_tasks
from pyhoma.target import Target


@dataclass(frozen=True)
class Tuned:
    """One run: the whole-data fit at the lambda that the rule chose."""

    lambda_min: float
    lambda_1se: float
    chosen: float  # one of those two
    intercept: float
    coefficients: Floats
    cost: float  # the cross-validated loss at that lambda, signed so that lower is better
    curve: Curve
    depth: float  # the share of the largest lambda at which the paths were cut; 0 for not at all

    @classmethod
    def of(cls, net: Net, path: Path, curve: Curve, depth: float) -> Self:
        """Read the whole-data `path` where `curve` says."""
        step = curve.index_min if net.rule == "min" else curve.index_1se
        return cls(
            lambda_min=float(curve.lambdas[curve.index_min]),
            lambda_1se=float(curve.lambdas[curve.index_1se]),
            chosen=float(curve.lambdas[step]),
            intercept=float(path.intercepts[step]),
            coefficients=path.coefficients(step),
            cost=float(curve.cost[step]),
            curve=curve,
            depth=depth,
        )


@dataclass(frozen=True)
class Tuner:
    """Tunes one data set and its close relatives: other folds, or a row fewer.

    It holds no data, pickles, and may be used from several threads.
    """

    net: Net
    pilot: Tuned  # the run that it was built from, with the whole curve
    depth: float  # where related runs are first cut
    pilot_ends: tuple[float, float]

    @classmethod
    def from_pilot(
        cls,
        net: Net,
        x: Floats,
        target: Target,
        folds: Ints,
        penalty_factors: ArrayLike | None = None,
    ) -> "Tuner":
        """Run the whole path once, on `folds` numbered from 1."""
        return tune_runs(net, x, target, folds[None], penalty_factors, n_jobs=1)[0]

    def tune(
        self, x: Floats, target: Target, folds: Ints, penalty_factors: ArrayLike | None = None
    ) -> Tuned:
        """What `cv.glmnet(x, y, foldid = folds, penalty.factor = penalty_factors)` chooses."""
        data = Paths(self.net, x, target, penalty_factors)
        data.check_folds(folds)
        return self._run(data, None, folds)

    def _run(self, data: Paths, whole_path: Path | None, folds: Ints) -> Tuned:
        # Of paths that go on past the end of its own, the pilot can tell nothing.
        unseen = np.less(_ends(data, folds), self.pilot_ends).any()
        for depth in depths_to_try(0.0 if unseen else self.depth):
            path = whole_path or data.whole(depth)
            curve = cv_curve(data, path, data.without_each(folds, depth), folds)
            if is_past_minimum(curve):
                break
        return Tuned.of(self.net, path, curve, depth)


def tune_runs(
    net: Net,
    x: Floats,
    target: Target,
    folds: Ints,
    penalty_factors: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> tuple[Tuner, list[Tuned]]:
    """A run per row of `folds`, all sharing one whole-data fit. The first is the pilot."""
    data = Paths(net, x, target, penalty_factors)
    for run_folds in folds:
        data.check_folds(run_folds)
    # As two tasks, so that a second worker starts while the first is busy.
    tasks: list[Callable[[], Any]] = [functools.partial(data.without_each, folds[0]), data.whole]
    fits, path = run_tasks(operator.call, tasks, n_jobs=n_jobs, label="Elastic net pilot")
    curve = cv_curve(data, path, fits, folds[0])
    depth = safe_depth(curve) if net.loss in SMOOTH_LOSSES else 0.0
    tuner = Tuner(net, Tuned.of(net, path, curve, 0.0), depth, _ends(data, folds[0]))

    def runs(tuner: Tuner, batch: Ints, label: str) -> list[Tuned]:
        run = functools.partial(tuner._run, data, path)
        return run_tasks(run, list(batch), n_jobs=n_jobs, label=label)

    trial, rest = np.split(folds[1:], [TRIAL_RUNS if depth else 0])
    first = runs(tuner, trial, "Elastic net pilot")
    tuner = replace(tuner, depth=corrected_depth(depth, [run.depth for run in first]))
    return tuner, [tuner.pilot, *first, *runs(tuner, rest, "Elastic net runs")]


def consistent_model(x: Floats, runs: Sequence[Tuned]) -> tuple[float, Floats]:
    """The intercept, and the median coefficient of each feature that every run chose.

    At the features' means, the model gives the median of the runs' linear predictors.
    """
    each, means = np.array([run.coefficients for run in runs]), x.mean(axis=0)
    coefficients = np.where(each.all(axis=0), np.median(each, axis=0), 0.0)
    centre = np.median([run.intercept for run in runs] + each @ means)
    return float(centre - coefficients @ means), coefficients


def _ends(data: Paths, folds: Ints) -> tuple[float, float]:
    """How deep glmnet's default path goes on all the rows, and without the smallest fold."""
    most_rows = len(folds) - int(np.bincount(folds)[1:].min())
    return data.whole_depth(len(folds)), data.whole_depth(most_rows)
