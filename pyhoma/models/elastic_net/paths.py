"""glmnet's paths on one data set: on all its rows or without a fold, whole or cut at a depth.

A depth is a share of the path's largest lambda, and 0 is the whole path.
"""

import dataclasses
import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.errors import DataError
from pyhoma.families import Family
from pyhoma.families.objectives import Loss
from pyhoma.models.elastic_net.cross_products import CrossProducts
from pyhoma.models.elastic_net.settings import NetSettings, Rule
from pyhoma.target import Target
from r_bridge import session
from r_bridge.glmnet_input import fault_of_folds

_STEPS = 100  # glmnet's nlambda
_FEWEST_STEPS = 5  # its mnlam, before which no path stops
_TALL = 3  # rows per column, from which cross-products are quicker than the rows


@dataclass(frozen=True)
class Net:
    """The model, and how its lambda is chosen."""

    family: Family
    l1_ratio: float = NetSettings.l1_ratio
    loss: Loss = "mse"
    rule: Rule = "min"


@dataclass(frozen=True, eq=False)
class Path:
    """Fits at falling lambdas, on the scale of the features as given."""

    lambdas: Floats
    intercepts: Floats
    used: Ints  # the columns that any of the fits has
    slopes: Floats  # lambdas x those columns
    n_features: int
    complete: bool  # false if it was cut, and glmnet might have gone on

    def coefficients(self, step: int) -> Floats:
        """Of every column."""
        coefficients = np.zeros(self.n_features)
        coefficients[self.used] = self.slopes[step]
        return coefficients

    def links(self, x: Floats, lambdas: Floats, rows: Ints | slice) -> Floats:
        """Lambdas x rows. As in glmnet: linear in lambda between fits, and held beyond the ends."""
        position = np.interp(-lambdas, -self.lambdas, np.arange(len(self.lambdas)))
        before = position.astype(np.intp)
        after = np.minimum(before + 1, len(self.lambdas) - 1)
        fits = np.column_stack([self.intercepts, self.slopes])
        fits = fits[before] + (position - before)[:, None] * (fits[after] - fits[before])
        if 4 * len(self.used) < self.n_features:
            return fits[:, :1] + fits[:, 1:] @ x[rows][:, self.used].T
        slopes = np.zeros((len(lambdas), self.n_features))  # cheaper than picking columns of x
        slopes[:, self.used] = fits[:, 1:]
        return fits[:, :1] + slopes @ x[rows].T


class Paths:
    """One data set and penalty. Each R worker gets the matrix once, however many fits follow."""

    def __init__(
        self, net: Net, x: Floats, target: Target, penalty_factors: ArrayLike | None = None
    ) -> None:
        self.net, self.x, self.target = net, x, target
        self.objective = net.family.objective
        if net.loss not in self.objective.losses:
            known = ", ".join(self.objective.losses)
            raise DataError(f"A {net.family.name} fit takes the losses {known}; got {net.loss!r}.")
        self.penalty = _penalty_factors(penalty_factors, x.shape[1])
        if fault := self._fault(np.ones(len(x), dtype=bool)):
            raise DataError(f"Nothing can be fitted: {fault}.")

    def check_folds(self, folds: Ints) -> None:
        """Refuse fold numbers unless glmnet can fit the rows outside each fold."""
        if fault := fault_of_folds(folds, self._fault):
            raise DataError(fault)

    def whole(self, depth: float = 0.0) -> Path:
        """The path of all rows."""
        if self._by_products:
            return self._from_products(self._products, len(self.x), depth)
        return self._from_rows(np.ones(len(self.x), dtype=np.intp), [0], depth)[0]

    def without_each(self, folds: Ints, depth: float = 0.0) -> list[Path]:
        """The paths of `cv.glmnet`, one without each fold."""
        numbers = range(1, folds.max() + 1)
        if self._by_products:
            return [self._without(folds, fold, depth) for fold in numbers]
        return self._from_rows(folds, numbers, depth)

    def along(self, lambdas: Floats) -> Path:
        """The fits of all rows at falling `lambdas`."""
        if self._by_products:
            return self._condensed(self._products, len(lambdas), {"lambda": lambdas})
        answer = self._call("one_path", **self._rows, as_counts=True, **{"lambda": lambdas})
        return self._paths(answer, [len(lambdas)])[0]

    def whole_depth(self, n_rows: int) -> float:
        """glmnet's default `lambda.min.ratio` for a fit to `n_rows` of the rows."""
        return 0.01 if n_rows < self.x.shape[1] else 1e-4

    @functools.cached_property
    def _by_products(self) -> bool:
        if not self.objective.cross_products_suffice or len(self.x) <= _TALL * self.x.shape[1]:
            return False
        return self._products.are_precise(self._products) and not self._is_tied(self._products)

    def _is_tied(self, products: CrossProducts) -> bool:
        """The lasso shares a slope between twin columns as rounding falls, so it needs the rows."""
        return self.net.l1_ratio == 1 and products.have_twins()

    @functools.cached_property
    def _products(self) -> CrossProducts:
        return CrossProducts.of(self.x, self.target.y, self.target.weights)

    @functools.cached_property
    def _rows(self) -> dict[str, Any]:
        x, y = session.Shared(_two_columns(self.x)), self.objective.response(self.target)
        return {"x": x, "y": y, "weights": self.target.weights}

    def _without(self, folds: Ints, fold: int, depth: float) -> Path:
        held = np.flatnonzero(folds == fold)
        rest = self._products.without(self.x, self.target.y, self.target.weights, held)
        if rest is None or self._is_tied(rest):
            return self._from_rows(folds, [fold], depth)[0]
        return self._from_products(rest, len(folds) - len(held), depth)

    def _from_rows(self, folds: Ints, left_out: Sequence[int], depth: float) -> list[Path]:
        sizes = len(folds) - np.bincount(folds)[left_out]
        steps, ratio = np.transpose([self._first_steps(size, depth) for size in sizes])
        answer = self._call(
            "paths_without", **self._rows, folds=folds, left_out=left_out, steps=steps, ratio=ratio
        )
        return self._paths(answer, steps.tolist())

    def _from_products(self, products: CrossProducts, n_rows: int, depth: float) -> Path:
        steps, ratio = self._first_steps(n_rows, depth)
        return self._condensed(products, steps, {"nlambda": steps, "lambda.min.ratio": ratio})

    def _condensed(self, products: CrossProducts, steps: int, grid: Mapping[str, Any]) -> Path:
        rows, means = products.rows(), products.means
        x, y = _two_columns(rows[:, :-1]), rows[:, -1]
        (path,) = self._paths(self._call("one_path", x=x, y=y, weights=None, **grid), [steps])
        return dataclasses.replace(path, intercepts=means[-1] - path.slopes @ means[path.used])

    def _call(self, function: str, **arguments: Any) -> dict[str, Any]:
        arguments["penalty.factor"] = np.resize(self.penalty, max(2, len(self.penalty)))
        family, alpha = self.net.family.name, self.net.l1_ratio
        return session.call(function, family=family, alpha=alpha, **arguments)

    def _paths(self, answer: Mapping[str, Any], asked: Sequence[int]) -> list[Path]:
        steps, n_used = (answer[name].astype(np.intp) for name in ("steps", "n_used"))
        sizes = {"lambdas": steps, "intercepts": steps, "used": n_used, "slopes": steps * n_used}
        parts = (np.split(answer[name], size.cumsum()[:-1]) for name, size in sizes.items())
        return [
            Path(
                np.nan_to_num(lambdas),  # NaN and then zeros, if nothing is correlated with y
                intercepts,
                used.astype(np.intp) - 1,
                slopes.reshape(len(lambdas), len(used)),
                self.x.shape[1],
                complete=len(lambdas) < wanted or wanted == _STEPS,
            )
            for wanted, lambdas, intercepts, used, slopes in zip(asked, *parts, strict=True)
        ]

    def _fault(self, rows: Mask) -> str | None:
        if fault := self.objective.fault(self.target.take(rows)):
            return fault
        varies = any(np.ptp(column[rows]) for column in self.x.T)
        return None if varies else "every feature is constant"

    def _first_steps(self, n_rows: int, depth: float) -> tuple[int, float]:
        """The `nlambda` and `lambda.min.ratio` that repeat the default path down to `depth`."""
        ratio = self.whole_depth(n_rows)
        if depth <= ratio:
            return _STEPS, ratio
        step = ratio ** (1 / (_STEPS - 1))
        steps = max(_FEWEST_STEPS, 1 + math.ceil(math.log(depth, step)))
        return steps, step ** (steps - 1)


def _two_columns(x: Floats) -> Floats:
    """glmnet wants two columns, and ignores a constant one."""
    return x if x.shape[1] > 1 else np.column_stack([x, np.zeros(len(x))])


def _penalty_factors(given: ArrayLike | None, n_features: int) -> Floats:
    factors = np.ones(n_features) if given is None else np.asarray(given)
    if factors.dtype.kind not in "biuf" or factors.shape != (n_features,):
        raise DataError(f"Give {n_features} penalty factors, a number per feature; got {given!r}.")
    if not (np.isfinite(factors).all() and factors.min() >= 0 and factors.max() > 0):
        raise DataError("Penalty factors must be finite and 0 or more, and one must be above 0.")
    return factors.astype(float)
