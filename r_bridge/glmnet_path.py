"""What glmnet returns, as arrays, and its way of reading a path between two lambdas."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from r_bridge import runtime, session
from r_bridge.checks import Floats, check_choice
from r_bridge.errors import InputError
from r_bridge.glmnet_input import (
    Family,
    Outcome,
    as_lambdas,
    finite,
    finite_matrix,
    read_outcome,
    row_offsets,
    row_weights,
)

Prediction = Literal["response", "link", "class"]
Rule = Literal["lambda.1se", "lambda.min"]

_LEAST_GAMMA = 1e-5  # glmnet's, which keeps the penalised fit's features in a blend


@dataclass(frozen=True, eq=False)
class Path:
    """Fits at falling lambdas, on the scale of the features as given.

    A `penalty` is R's `s`. Given several, or None for the whole path, results gain a last axis for
    them, as in R. `gamma` blends a relaxed fit (0) with the penalised one (1).
    """

    family: Family
    lambdas: Floats
    intercepts: Floats  # lambdas, x labels if there are any; 0 for Cox
    coefficients: Floats  # lambdas x features, x labels if there are any
    df: NDArray[np.int64]
    dev_ratio: Floats
    nulldev: float
    names: tuple[Hashable, ...] | None  # of the columns, where x had them
    labels: tuple[Hashable, ...] | None  # a multinomial fit's classes, or the several outcomes
    has_offset: bool
    relaxed: "Path | None"  # each step's features, fitted again without a penalty

    @property
    def deviance(self) -> Floats:
        """`deviance(fit)`, at each lambda."""
        return (1 - self.dev_ratio) * self.nulldev

    def at(self, penalty: ArrayLike | None, *, gamma: float = 1.0) -> tuple[Any, Floats]:
        """The intercept and coefficients of `coef(fit, s = penalty)`."""
        intercepts, coefficients = self._at(penalty, gamma)
        return _shaped(intercepts, penalty)[()], _shaped(coefficients, penalty)

    def coef(self, penalty: float, *, gamma: float = 1.0) -> Any:
        """`coef(fit, s = penalty)` as R prints it: a Series, or a column for each of `labels`."""
        import pandas as pd

        intercept, values = self.at(float(penalty), gamma=gamma)
        names = list(self.names or (f"V{number + 1}" for number in range(len(values))))
        if self.family != "cox":
            names, values = ["(Intercept)", *names], np.concatenate([[intercept], values])
        return pd.DataFrame(values, names, self.labels) if self.labels else pd.Series(values, names)

    def nonzero(self, penalty: float) -> list[Any]:
        """The names of the selected features, or else their positions from 0."""
        values = self.at(float(penalty))[1]
        selected = np.flatnonzero(values.reshape(len(values), -1).any(axis=1)).tolist()
        return [self.names[position] for position in selected] if self.names else selected

    def predict(
        self,
        x: Any,
        penalty: ArrayLike | None = None,
        type: Prediction = "response",
        *,
        offset: ArrayLike | None = None,
        gamma: float = 1.0,
    ) -> NDArray[Any]:
        """`predict(fit, x, s = penalty)`, with columns matched by name. R's default is "link"."""
        check_choice(type, Prediction, "type")
        links = self._links(x, penalty, offset, gamma)
        if type == "class":
            return _shaped(self._classes(links), penalty)
        return _shaped(links if type == "link" else _response(links, self.family), penalty)

    def assess(
        self,
        x: Any,
        y: Any,
        penalty: ArrayLike | None = None,
        *,
        weights: ArrayLike | None = None,
        offset: ArrayLike | None = None,
        gamma: float = 1.0,
    ) -> dict[str, Any]:
        """`assess.glmnet(fit, x, y, s = penalty)`: each of the family's measures, by R's name."""
        links = np.moveaxis(self._links(x, penalty, offset, gamma), 0, -1)
        found = _assess(links, read_outcome(y, len(links), self.family, self.labels), weights)
        return {name: _shaped(values, penalty)[()] for name, values in found.items()}

    def _at(self, penalty: ArrayLike | None, gamma: float) -> tuple[Floats, Floats]:
        intercepts, coefficients = self.intercepts, self.coefficients
        if gamma != 1:
            if not self.relaxed or not 0 <= gamma <= 1:
                raise InputError(f"gamma is from 0 to 1, and needs relax=True; got {gamma!r}.")
            share = max(gamma, _LEAST_GAMMA)
            intercepts = share * intercepts + (1 - share) * self.relaxed.intercepts
            coefficients = share * coefficients + (1 - share) * self.relaxed.coefficients
        if penalty is None:
            return intercepts, coefficients
        wanted = np.atleast_1d(as_lambdas(penalty, "penalty"))
        return (
            interpolate(self.lambdas, intercepts, wanted),
            interpolate(self.lambdas, coefficients, wanted),
        )

    def _links(
        self, x: Any, penalty: ArrayLike | None, offset: ArrayLike | None, gamma: float
    ) -> Floats:
        """Penalties x rows, x labels if there are any."""
        if self.names is not None and hasattr(x, "columns"):
            if absent := [name for name in self.names if name not in x.columns]:
                raise InputError(f"x lacks the columns {absent}, which the model was fitted on.")
            x = x[list(self.names)]
        values, n_features = finite_matrix(x), self.coefficients.shape[1]
        if values.shape[1] != n_features:
            raise InputError(f"x has {values.shape[1]} columns; the model has {n_features}.")
        if self.has_offset != (offset is not None):  # R would ignore one that the fit lacked
            raise InputError("Give an offset for these rows if, and only if, the fit had one.")
        intercepts, coefficients = self._at(penalty, gamma)
        by_feature = np.moveaxis(coefficients, 1, 0)
        products = values @ by_feature.reshape(n_features, -1)
        links = np.moveaxis(products.reshape(-1, *by_feature.shape[1:]), 0, 1) + intercepts[:, None]
        return links if offset is None else links + row_offsets(offset, len(products), self.labels)

    def _classes(self, links: Floats) -> NDArray[Any]:
        if self.family == "binomial":
            return (links > 0).astype(int)
        if self.family != "multinomial":
            raise InputError(f"A {self.family} fit has no classes to predict.")
        return np.array(self.labels)[links.argmax(axis=-1)]


@dataclass(frozen=True, eq=False)
class Relaxed:
    """The cross-validation of a relaxed fit, with a curve for each gamma."""

    gammas: Floats
    lambdas: tuple[Floats, ...]
    mean: tuple[Floats, ...]
    se: tuple[Floats, ...]
    lambda_min: float
    gamma_min: float
    lambda_1se: float
    gamma_1se: float
    fit_preval: tuple[Floats, ...] | None


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """The result of `cv.glmnet`. As in R, `coef` and `predict` use `relaxed` if there is one."""

    path: Path
    lambdas: Floats
    mean: Floats  # cvm
    se: Floats  # cvsd
    nzero: NDArray[np.int64]
    lambda_min: float
    lambda_1se: float
    measure: str
    folds: NDArray[np.int64]
    fit_preval: Floats | None  # with `keep`: rows x the path's lambdas, each link out of fold
    relaxed: Relaxed | None

    def coef(self, rule: Rule = "lambda.1se") -> Any:
        """`coef(cv, s = rule)`."""
        penalty, gamma = self._chosen(rule)
        return self.path.coef(penalty, gamma=gamma)

    def predict(
        self,
        x: Any,
        rule: Rule = "lambda.1se",
        type: Prediction = "response",
        *,
        offset: ArrayLike | None = None,
    ) -> NDArray[Any]:
        """`predict(cv, x, s = rule)`. R's default type is "link"."""
        penalty, gamma = self._chosen(rule)
        return self.path.predict(x, penalty, type, offset=offset, gamma=gamma)

    def _chosen(self, rule: Rule) -> tuple[float, float]:
        check_choice(rule, Rule, "rule")
        relaxed = self.relaxed
        if rule == "lambda.min":
            return (relaxed.lambda_min, relaxed.gamma_min) if relaxed else (self.lambda_min, 1)
        return (relaxed.lambda_1se, relaxed.gamma_1se) if relaxed else (self.lambda_1se, 1)


def assess(
    links: ArrayLike, y: Any, *, family: Family = "gaussian", weights: ArrayLike | None = None
) -> dict[str, Floats]:
    """`assess.glmnet` of linear predictors, rows x lambdas, such as a `fit_preval`."""
    check_choice(family, Family, "family")
    values = finite(links, "links")
    outcome = read_outcome(y, len(values), family)
    one_fit = values.ndim == (2 if outcome.labels else 1)
    return _assess(values[..., None] if one_fit else values, outcome, weights)


def _assess(links: Floats, y: Outcome, weights: ArrayLike | None) -> dict[str, Floats]:
    values = y.values
    if y.family == "binomial" and values.ndim == 1:  # as counts, in case a class is absent
        values = np.column_stack([1 - values, values])
    runtime.require("glmnet")
    found = session.compute(
        "glmnet_assess",
        links=links,
        y=values,
        family=y.family,
        weights=row_weights(weights, len(links)),
    )
    return {name: np.atleast_1d(measure) for name, measure in found.items()}


def interpolate(lambdas: Floats, values: Floats, wanted: ArrayLike) -> Floats:
    """The rows of `values` at other lambdas: linear in lambda, and held beyond the ends."""
    position = np.interp(np.negative(wanted), -lambdas, np.arange(len(lambdas)))
    before = position.astype(np.intp)
    after = np.minimum(before + 1, len(lambdas) - 1)
    share = (position - before).reshape(-1, *[1] * (values.ndim - 1))
    return values[before] + share * (values[after] - values[before])


def probability(link: Floats) -> Floats:
    """The inverse logit, rounded as glmnet rounds it."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-link))


def _response(links: Floats, family: Family) -> Floats:
    if family == "binomial":
        return probability(links)
    if family == "multinomial":
        odds = np.exp(links - links.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)
    return np.exp(links) if family in ("poisson", "cox") else links


def _shaped(by_penalty: NDArray[Any], penalty: ArrayLike | None) -> NDArray[Any]:
    one = penalty is not None and np.ndim(penalty) == 0
    return by_penalty[0, ...] if one else np.moveaxis(by_penalty, 0, -1)
