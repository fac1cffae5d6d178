"""R's glmnet (Friedman, Hastie and Tibshirani 2010) for a continuous or a 0/1 outcome.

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
from r_bridge.glmnet_path import CrossValidation, Family, Floats, HeldOut, Path, finite_matrix

Measure = Literal["mse", "deviance", "mae", "class", "auc"]

_STEPS = 100  # glmnet's nlambda
_FEWEST_STEPS = 5  # its mnlam, before which no path stops


class Glmnet:
    """One data set and penalty. Each R worker gets the matrix once, however many fits follow.

    `alpha` mixes lasso (1) and ridge (0). A column with a penalty factor of 0 is not penalised.
    Input that glmnet would refuse obscurely, or take in silence, raises `ValueError`.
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
            raise ValueError(f"family must be 'gaussian' or 'binomial'; got {family!r}.")
        if not 0 <= alpha <= 1:
            raise ValueError(f"alpha must be from 0 to 1; got {alpha!r}.")
        values = finite_matrix(x)
        self.family: Family = family
        self.n_rows, self.n_features = values.shape
        self.names = tuple(x.columns) if hasattr(x, "columns") else None
        self.y = _outcome(y, self.n_rows, family)
        penalty = _penalty_factors(penalty_factors, self.n_features)
        if (values == values[0]).all():
            raise ValueError("Every feature is constant, so there is nothing to fit.")
        if self.n_features == 1:
            # glmnet wants two columns, and ignores a constant one.
            values, penalty = np.column_stack([values, np.zeros(self.n_rows)]), penalty.repeat(2)
        self._arguments = {
            "x": session.Shared(values),
            "y": self.y,
            "family": family,
            "alpha": float(alpha),
            "penalty": penalty,
        }

    def fit(self, lambdas: ArrayLike, *, threshold: float = 1e-7) -> Path:
        """`glmnet(lambda = lambdas)`, converged to `threshold`."""
        wanted = np.unique(np.asarray(lambdas, dtype=float))
        if not (wanted.size and np.isfinite(wanted).all() and wanted[0] >= 0):
            raise ValueError(f"lambdas must be finite numbers from 0 up; got {lambdas!r}.")
        answer = session.call("glmnet_at", **self._arguments, lambdas=wanted, threshold=threshold)
        return self._path(answer, complete=True)

    def path(self, depth: float = 0.0) -> Path:
        """glmnet's own path, or just its first steps, down to `depth` times its largest lambda."""
        steps, ratio = self._first_steps(self.n_rows, depth)
        answer = session.call("glmnet_path", **self._arguments, steps=steps, ratio=ratio)
        return self._path(answer, _is_complete(np.size(answer["lambdas"]), steps))

    def cross_validate(self, folds: ArrayLike, measure: Measure = "deviance") -> CrossValidation:
        """`cv.glmnet(foldid = folds, type.measure = measure)`."""
        check_measure(measure, self.family)
        answer = session.call(
            "glmnet_cv", **self._arguments, folds=self.check_folds(folds), measure=measure
        )
        return CrossValidation(
            self._path(answer, complete=True),
            *(np.ravel(answer[name]) for name in ("scored", "mean", "se")),
            *(np.asarray(answer[name]).item() for name in ("lambda_min", "lambda_1se")),
        )

    def held_out(self, folds: ArrayLike, depth: float = 0.0) -> list[HeldOut]:
        """The fits of `cv.glmnet`, a fold each, with every path cut as in `path`."""
        numbers = self.check_folds(folds)
        sizes = np.bincount(numbers)[1:]
        steps, ratio = np.transpose([self._first_steps(self.n_rows - n, depth) for n in sizes])
        answer = session.call(
            "glmnet_held_out", **self._arguments, folds=numbers, steps=steps, ratio=ratio
        )
        lengths = np.asarray(answer["lengths"], dtype=np.intp)
        paths = np.split(np.ravel(answer["lambdas"]), np.cumsum(lengths)[:-1])
        links = np.split(np.ravel(answer["links"]), np.cumsum(lengths * sizes)[:-1])
        return [
            HeldOut(_usable(path), link.reshape(len(path), -1), _is_complete(len(path), asked))
            for path, link, asked in zip(paths, links, steps, strict=True)
        ]

    def check_folds(self, folds: ArrayLike) -> NDArray[np.intp]:
        """`folds` as whole numbers, if glmnet can fit the rows outside each fold."""
        given = np.asarray(folds)
        if given.shape != (self.n_rows,):
            raise ValueError(f"folds has the shape {given.shape}; give {self.n_rows}, one per row.")
        found = np.unique(given)
        if len(found) < 3 or not np.array_equal(found, np.arange(1, len(found) + 1)):
            raise ValueError(f"Number 3 or more folds from 1, without gaps; got {found}.")
        for fold in found:
            if fault := _outcome_fault(self.y[given != fold], self.family):
                raise ValueError(
                    f"Without fold {fold} {fault}. Use stratified folds, more folds or more rows."
                )
        return given.astype(np.intp)

    def whole_depth(self, n_rows: int) -> float:
        """glmnet's default `lambda.min.ratio` for a fit to `n_rows` of the rows."""
        return 0.01 if n_rows < self.n_features else 1e-4

    def _first_steps(self, n_rows: int, depth: float) -> tuple[int, float]:
        """The `nlambda` and `lambda.min.ratio` that repeat the default path down to `depth`."""
        ratio = self.whole_depth(n_rows)
        if depth <= ratio:
            return _STEPS, ratio
        step = ratio ** (1 / (_STEPS - 1))
        steps = max(_FEWEST_STEPS, 1 + math.ceil(math.log(depth, step)))
        return steps, step ** (steps - 1)

    def _path(self, answer: Mapping[str, Any], complete: bool) -> Path:
        lambdas = _usable(np.ravel(answer["lambdas"]))
        coefficients = np.reshape(answer["coefficients"], (len(lambdas), -1))[:, : self.n_features]
        intercepts = np.ravel(answer["intercepts"])
        return Path(self.family, lambdas, intercepts, coefficients, self.names, complete)


def check_measure(measure: str, family: Family) -> None:
    """Refuse a measure that glmnet would replace with another."""
    known = get_args(Measure) if family == "binomial" else ("mse", "deviance", "mae")
    if measure not in known:
        raise ValueError(f"A {family} fit takes the losses {', '.join(known)}; got {measure!r}.")


def _is_complete(length: int, asked: int) -> bool:
    return bool(length < asked or asked == _STEPS)


def _usable(lambdas: Floats) -> Floats:
    """If no feature is at all correlated with y, glmnet gives NaN and then zeros."""
    return np.nan_to_num(lambdas)


def _outcome(y: ArrayLike, n_rows: int, family: Family) -> Floats:
    values = np.asarray(y)
    if values.shape != (n_rows,):
        raise ValueError(f"y has the shape {values.shape}; give {n_rows} values, one per row of x.")
    if family == "binomial" and not np.isin(values, (0, 1)).all():
        # glmnet would take whichever label sorts last as the event.
        raise ValueError("A binomial y must hold only 1 for the event and 0 otherwise.")
    values = values.astype(float)
    if not np.isfinite(values).all():
        row = np.argmin(np.isfinite(values))
        raise ValueError(f"y holds {values[row]} in row {row + 1}. Leave the row out.")
    if fault := _outcome_fault(values, family):
        raise ValueError(f"Nothing can be fitted: {fault}.")
    return values


def _outcome_fault(y: Floats, family: Family) -> str | None:
    if family == "gaussian":
        return "the outcome is constant" if (y == y[0]).all() else None
    fewest = int(min(y.sum(), len(y) - y.sum()))
    return f"one class has {fewest} of the 2 members that glmnet needs" if fewest < 2 else None


def _penalty_factors(given: ArrayLike | None, n_features: int) -> Floats:
    factors = np.ones(n_features) if given is None else np.asarray(given, dtype=float)
    if factors.shape != (n_features,):
        raise ValueError(f"Give {n_features} penalty factors, one per feature; got {factors.size}.")
    if not (np.isfinite(factors).all() and factors.min() >= 0 and factors.max() > 0):
        raise ValueError("Penalty factors must be finite and 0 or more, and one must be above 0.")
    return factors
