"""`cv.glmnet` on given folds: glmnet makes every fit, but only as far down the path as matters.

Most of a path's cost lies at small lambdas, far past the cross-validated minimum. A pilot run
over the whole path shows where related runs can stop (`shortening`).
"""

import functools
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyhoma.arrays import Floats, Ints
from pyhoma.errors import as_data_error
from pyhoma.models.elastic_net.cv_curve import Curve, cv_curve
from pyhoma.models.elastic_net.settings import Family, Loss, NetSettings, Rule
from pyhoma.models.elastic_net.shortening import (
    SMOOTH_LOSSES,
    depths_to_try,
    is_past_minimum,
    safe_depth,
)
from pyhoma.parallel import run_tasks
from r_bridge import InputError
from r_bridge.glmnet import Glmnet, check_measure
from r_bridge.glmnet_path import Path


@dataclass(frozen=True)
class Net:
    """The model, and how its lambda is chosen. A binomial outcome holds 0 and 1."""

    family: Family
    l1_ratio: float = NetSettings.l1_ratio
    loss: Loss = "mse"
    rule: Rule = "min"


@dataclass(frozen=True)
class Tuned:
    """One run: the whole-data fit at the lambda that the rule chose."""

    lambda_min: float
    lambda_1se: float
    intercept: float
    coefficients: Floats
    cost: float  # the cross-validated loss at that lambda, signed so that lower is better
    curve: Curve
    depth: float  # the share of the largest lambda at which the paths were cut; 0 for not at all


@dataclass(frozen=True)
class Tuner:
    """Tunes one data set and its relatives: subsets, resamples, re-imputed or permuted copies.

    It holds no data, pickles, and may be used from several threads.
    """

    net: Net
    pilot: Tuned  # the run that it was built from, with the whole curve
    depth: float  # where related runs are first cut
    pilot_ends: tuple[float, float]

    @classmethod
    def from_pilot(
        cls, net: Net, x: Floats, y: Floats, folds: Ints, penalty_factors: ArrayLike | None = None
    ) -> "Tuner":
        """Run the whole path once, on `folds` numbered from 1."""
        return _pilot(net, _model(net, x, y, [folds], penalty_factors), folds, n_jobs=1)[0]

    def tune(
        self, x: Floats, y: Floats, folds: Ints, penalty_factors: ArrayLike | None = None
    ) -> Tuned:
        """What `cv.glmnet(x, y, foldid = folds, penalty.factor = penalty_factors)` chooses."""
        return self._run(_model(self.net, x, y, [folds], penalty_factors), None, folds)

    def _run(self, model: Glmnet, whole_path: Path | None, folds: Ints) -> Tuned:
        # Of paths that go on past the end of its own, the pilot can tell nothing.
        unseen = np.less(_ends(model, folds), self.pilot_ends).any()
        for depth in depths_to_try(0.0 if unseen else self.depth):
            path = whole_path or model.path(depth)
            curve = cv_curve(path, model.held_out(folds, depth), model.y, folds, self.net.loss)
            if is_past_minimum(curve):
                break
        return _tuned(self.net, path, curve, depth)


def tune_runs(
    net: Net,
    x: Floats,
    y: Floats,
    folds: Ints,
    penalty_factors: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> tuple[Tuner, list[Tuned]]:
    """A run per row of `folds`, all sharing one whole-data fit. The first is the pilot."""
    model = _model(net, x, y, folds, penalty_factors)
    tuner, path = _pilot(net, model, folds[0], n_jobs)
    run = functools.partial(tuner._run, model, path)
    runs = run_tasks(run, list(folds[1:]), n_jobs=n_jobs, label="Elastic net runs")
    return tuner, [tuner.pilot, *runs]


def consistent_model(coefficients: Floats) -> Floats:
    """From runs x features: the median of each feature that every run chose, and 0 elsewhere."""
    return np.where(coefficients.all(axis=0), np.median(coefficients, axis=0), 0.0)


def _model(
    net: Net, x: Floats, y: Floats, runs: Iterable[Ints], penalty_factors: ArrayLike | None
) -> Glmnet:
    """The data set, once it is known that glmnet can fit every fold of every run."""
    with as_data_error(InputError):
        check_measure(net.loss, net.family)
        model = Glmnet(x, y, family=net.family, alpha=net.l1_ratio, penalty_factors=penalty_factors)
        for folds in runs:
            model.check_folds(folds)
    return model


def _pilot(net: Net, model: Glmnet, folds: Ints, n_jobs: int | None) -> tuple[Tuner, Path]:
    # As two tasks, so that a second worker starts while the first is busy.
    tasks: list[Callable[[], Any]] = [functools.partial(model.held_out, folds), model.path]
    fits, path = run_tasks(operator.call, tasks, n_jobs=n_jobs, label="Elastic net pilot")
    curve = cv_curve(path, fits, model.y, folds, net.loss)
    depth = safe_depth(curve) if net.loss in SMOOTH_LOSSES else 0.0
    return Tuner(net, _tuned(net, path, curve, 0.0), depth, _ends(model, folds)), path


def _ends(model: Glmnet, folds: Ints) -> tuple[float, float]:
    """How deep glmnet's default path goes on all the rows, and without the smallest fold."""
    most_rows = model.n_rows - int(np.bincount(folds)[1:].min())
    return model.whole_depth(model.n_rows), model.whole_depth(most_rows)


def _tuned(net: Net, path: Path, curve: Curve, depth: float) -> Tuned:
    chosen = curve.index_min if net.rule == "min" else curve.index_1se
    return Tuned(
        lambda_min=float(curve.lambdas[curve.index_min]),
        lambda_1se=float(curve.lambdas[curve.index_1se]),
        intercept=float(path.intercepts[chosen]),
        coefficients=path.coefficients[chosen].copy(),
        cost=float(curve.cost[chosen]),
        curve=curve,
        depth=depth,
    )
