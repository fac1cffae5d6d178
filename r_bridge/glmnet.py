"""R's glmnet (Friedman, Hastie and Tibshirani 2010) for a continuous or a 0/1 outcome.

Example::

    net = Glmnet(x, y, family="binomial", alpha=0.5)
    cv = net.cross_validate(folds, measure="deviance")
    cv.path.predict(new_x, cv.lambda_min)
"""

import math
from collections.abc import Mapping
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from r_bridge import session
from r_bridge.checks import Floats, as_numbers
from r_bridge.errors import InputError
from r_bridge.glmnet_path import CrossValidation, Family, HeldOut, Path, finite_matrix

Measure = Literal["mse", "deviance", "mae", "class", "auc"]

_STEPS = 100  # glmnet's nlambda
_FEWEST_STEPS = 5  # its mnlam, before which no path stops


class Glmnet:
    """One data set and penalty. Each R worker gets the matrix once, however many fits follow.

    `alpha` mixes lasso (1) and ridge (0). A column with a penalty factor of 0 is not penalised.
    Input that glmnet would refuse obscurely, or take in silence, raises `InputError`.
    """

    def __init__(
        self,
        x: Any,
        y: ArrayLike,
        *,
        family: Family = "gaussian",
        alpha: float = 1.0,
        penalty_factors: ArrayLike | None = None,
    ) -> None:
        if family not in get_args(Family):
            raise InputError(f"family must be 'gaussian' or 'binomial'; got {family!r}.")
        if not 0 <= alpha <= 1:
            raise InputError(f"alpha must be from 0 to 1; got {alpha!r}.")
        values = finite_matrix(x)
        self.family: Family = family
        self.n_rows, self.n_features = values.shape
        self.names = tuple(x.columns) if hasattr(x, "columns") else None
        self.y = _outcome(y, self.n_rows, family)
        penalty = _penalty_factors(penalty_factors, self.n_features)
        if self.n_features == 1:
            # glmnet wants two columns, and ignores a constant one.
            values, penalty = np.column_stack([values, np.zeros(self.n_rows)]), penalty.repeat(2)
        self._x = session.Shared(values)
        if fault := self._fault(np.ones(self.n_rows, dtype=bool)):
            raise InputError(f"Nothing can be fitted: {fault}.")
        self._arguments = {
            "x": self._x,
            "y": self.y,
            "family": family,
            "alpha": float(alpha),
            "penalty": penalty,
        }

    def fit(self, lambdas: ArrayLike, *, threshold: float = 1e-7) -> Path:
        """`glmnet(lambda = lambdas)`, converged to `threshold`."""
        wanted = np.unique(as_numbers(lambdas, "lambdas"))
        if not (wanted.size and np.isfinite(wanted).all() and wanted[0] >= 0):
            raise InputError(f"lambdas must be finite numbers from 0 up; got {lambdas!r}.")
        answer = session.call("glmnet_at", **self._arguments, lambdas=wanted, threshold=threshold)
        return self._path(answer, complete=True)

    def path(self, depth: float = 0.0) -> Path:
        """glmnet's own path, or just its first steps, down to `depth` times its largest lambda."""
        steps, ratio = self._first_steps(self.n_rows, depth)
        answer = session.call("glmnet_path", **self._arguments, steps=steps, ratio=ratio)
        return self._path(answer, _is_complete(len(answer["lambdas"]), steps))

    def cross_validate(self, folds: ArrayLike, measure: Measure = "deviance") -> CrossValidation:
        """`cv.glmnet(foldid = folds, type.measure = measure)`."""
        check_measure(measure, self.family)
        answer = session.call(
            "glmnet_cv", **self._arguments, folds=self.check_folds(folds), measure=measure
        )
        return CrossValidation(
            self._path(answer, complete=True),
            lambdas=answer["scored"],
            mean=answer["mean"],
            se=answer["se"],
            lambda_min=answer["lambda_min"].item(),
            lambda_1se=answer["lambda_1se"].item(),
        )

    def held_out(self, folds: ArrayLike, depth: float = 0.0) -> list[HeldOut]:
        """The fits of `cv.glmnet`, a fold each, with every path cut as in `path`."""
        numbers = self.check_folds(folds)
        sizes = np.bincount(numbers)[1:]
        steps, ratio = np.transpose([self._first_steps(self.n_rows - n, depth) for n in sizes])
        answer = session.call(
            "glmnet_held_out", **self._arguments, folds=numbers, steps=steps, ratio=ratio
        )
        lengths = answer["lengths"].astype(np.intp)
        paths = np.split(answer["lambdas"], np.cumsum(lengths)[:-1])
        links = np.split(answer["links"], np.cumsum(lengths * sizes)[:-1])
        return [
            HeldOut(_usable(path), link.reshape(len(path), -1), _is_complete(len(path), asked))
            for path, link, asked in zip(paths, links, steps, strict=True)
        ]

    def check_folds(self, folds: ArrayLike) -> NDArray[np.intp]:
        """`folds` as whole numbers, if glmnet can fit the rows outside each fold."""
        given = np.asarray(folds)
        if given.shape != (self.n_rows,):
            raise InputError(f"folds has the shape {given.shape}; give {self.n_rows}, one per row.")
        found = np.unique(given)
        if len(found) < 3 or not np.array_equal(found, np.arange(1, len(found) + 1)):
            raise InputError(f"Number 3 or more folds from 1, without gaps; got {found}.")
        for fold in found:
            if fault := self._fault(given != fold):
                raise InputError(
                    f"Without fold {fold}, {fault}. Use stratified folds, more folds or more rows."
                )
        return given.astype(np.intp)

    def whole_depth(self, n_rows: int) -> float:
        """glmnet's default `lambda.min.ratio` for a fit to `n_rows` of the rows."""
        return 0.01 if n_rows < self.n_features else 1e-4

    def _fault(self, rows: NDArray[np.bool_]) -> str | None:
        """Why glmnet would refuse to fit these rows, if it would."""
        y = self.y[rows]
        if self.family == "binomial" and (fewest := min(y.sum(), len(y) - y.sum())) < 2:
            return f"one class has {fewest:.0f} of the 2 members that glmnet needs"
        if not np.ptp(y):
            return "the outcome is constant"
        if not any(np.ptp(column[rows]) for column in self._x.array.T):
            return "every feature is constant"
        return None

    def _first_steps(self, n_rows: int, depth: float) -> tuple[int, float]:
        """The `nlambda` and `lambda.min.ratio` that repeat the default path down to `depth`."""
        ratio = self.whole_depth(n_rows)
        if depth <= ratio:
            return _STEPS, ratio
        step = ratio ** (1 / (_STEPS - 1))
        steps = max(_FEWEST_STEPS, 1 + math.ceil(math.log(depth, step)))
        return steps, step ** (steps - 1)

    def _path(self, answer: Mapping[str, Any], complete: bool) -> Path:
        lambdas = _usable(answer["lambdas"])
        coefficients = answer["coefficients"].reshape(len(lambdas), -1)[:, : self.n_features]
        return Path(self.family, lambdas, answer["intercepts"], coefficients, self.names, complete)


def check_measure(measure: str, family: Family) -> None:
    """Refuse a measure that glmnet would replace with another."""
    known = get_args(Measure) if family == "binomial" else ("mse", "deviance", "mae")
    if measure not in known:
        raise InputError(f"A {family} fit takes the losses {', '.join(known)}; got {measure!r}.")


def _is_complete(length: int, asked: int) -> bool:
    return bool(length < asked or asked == _STEPS)


def _usable(lambdas: Floats) -> Floats:
    """If no feature is at all correlated with y, glmnet gives NaN and then zeros."""
    return np.nan_to_num(lambdas)


def _outcome(y: ArrayLike, n_rows: int, family: Family) -> Floats:
    values = np.asarray(y)
    if values.shape != (n_rows,):
        raise InputError(f"y has the shape {values.shape}; give {n_rows} values, one per row of x.")
    if family == "binomial" and not np.isin(values, (0, 1)).all():
        # glmnet would take whichever label sorts last as the event.
        raise InputError("A binomial y must hold only 1 for the event and 0 otherwise.")
    values = as_numbers(values, "y")
    if not np.isfinite(values).all():
        row = np.argmin(np.isfinite(values))
        raise InputError(f"y holds {values[row]} in row {row + 1}. Leave the row out.")
    return values


def _penalty_factors(given: ArrayLike | None, n_features: int) -> Floats:
    factors = np.ones(n_features) if given is None else as_numbers(given, "penalty_factors")
    if factors.shape != (n_features,):
        raise InputError(f"Give {n_features} penalty factors, one per feature; got {factors.size}.")
    if not (np.isfinite(factors).all() and factors.min() >= 0 and factors.max() > 0):
        raise InputError("Penalty factors must be finite and 0 or more, and one must be above 0.")
    return factors
