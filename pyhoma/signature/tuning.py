"""`cv.glmnet` on given folds: glmnet makes every fit, but only as far down the path as matters.

Most of a path's cost lies at small lambdas, far past the cross-validated minimum. A pilot run
over the whole path shows where related runs can stop (`shortening`).
"""

import functools
from dataclasses import dataclass

from numpy.typing import ArrayLike

from pyhoma.arrays import Floats, Ints
from pyhoma.errors import DataError
from pyhoma.parallel import run_tasks
from pyhoma.signature.cv_curve import Curve, cv_curve
from pyhoma.signature.net_settings import Family, Loss, NetSettings, Rule
from pyhoma.signature.shortening import is_past_minimum, safe_depth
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


@dataclass(frozen=True)
class Tuner:
    """Tunes one data set and its relatives: subsets, resamples, re-imputed or re-scaled copies.

    It holds no data, pickles, and may be used from several threads.
    """

    net: Net
    pilot: Tuned  # the run that it was built from, with the whole curve
    depth: float

    @classmethod
    def from_pilot(
        cls, net: Net, x: Floats, y: Floats, folds: Ints, penalty_factors: ArrayLike | None = None
    ) -> "Tuner":
        """Run the whole path once, on `folds` numbered from 1."""
        return tune_runs(net, x, y, folds[None], penalty_factors)[0]

    def tune(
        self, x: Floats, y: Floats, folds: Ints, penalty_factors: ArrayLike | None = None
    ) -> Tuned:
        """What `cv.glmnet(x, y, foldid = folds, penalty.factor = penalty_factors)` chooses."""
        model = _model(self.net, x, y, folds[None], penalty_factors)
        for depth in (self.depth, 0.0):
            path = model.path(depth)
            curve = _curve(self.net, model, path.lambdas, path.complete, folds, depth)
            if is_past_minimum(curve):
                break
        return _tuned(self.net, path, curve)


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
    path = model.path()
    pilot = _curve(net, model, path.lambdas, True, folds[0], 0.0)
    depth = safe_depth(pilot)
    run = functools.partial(_run, net, model, path.lambdas, depth)
    curves = run_tasks(run, list(folds[1:]), n_jobs=n_jobs, label="Elastic net")
    runs = [_tuned(net, path, curve) for curve in (pilot, *curves)]
    return Tuner(net, runs[0], depth), runs


def _run(net: Net, model: Glmnet, lambdas: Floats, depth: float, folds: Ints) -> Curve:
    curve = _curve(net, model, lambdas, True, folds, depth)
    return curve if is_past_minimum(curve) else _curve(net, model, lambdas, True, folds, 0.0)


def _model(net: Net, x: Floats, y: Floats, folds: Ints, factors: ArrayLike | None) -> Glmnet:
    try:
        check_measure(net.loss, net.family)
        model = Glmnet(x, y, family=net.family, alpha=net.l1_ratio, penalty_factors=factors)
        for run in folds:
            model.check_folds(run)
    except ValueError as error:
        raise DataError(str(error)) from None
    return model


def _curve(
    net: Net, model: Glmnet, lambdas: Floats, complete: bool, folds: Ints, depth: float
) -> Curve:
    fits = model.held_out(folds, depth)
    return cv_curve(lambdas, complete, fits, model.y, folds, net.family, net.loss)


def _tuned(net: Net, path: Path, curve: Curve) -> Tuned:
    chosen = curve.index_min if net.rule == "min" else curve.index_1se
    return Tuned(
        lambda_min=float(curve.lambdas[curve.index_min]),
        lambda_1se=float(curve.lambdas[curve.index_1se]),
        intercept=float(path.intercepts[chosen]),
        coefficients=path.coefficients[chosen].copy(),
        cost=float(curve.cost[chosen]),
        curve=curve,
    )
