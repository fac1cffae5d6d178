"""Positive columns that a log clearly straightens.

Two things must hold. The column is skewed, outliers aside, and its log much less so. And given the
covariates the log fits better (Box and Cox 1964), as a column that only follows a skewed covariate
in a straight line would be bent by it.
"""

from typing import Any

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.prepare.guards.profiles import (
    Adjustment,
    centred,
    quantiles,
    size_of,
    spread_over,
    squares,
)

_TAIL = 0.1  # of the values at each end, which are pulled in
_SKEW_SE = 1.55  # over the root of n, for a normal column that is pulled in so
_CLEAR, _SLIGHT = 0.25, 0.09  # such skewness, of log-normals with a CV of about 22% and 8%
_FEWEST_VALUES = 10
_PANEL = 200  # features that speak for all
_BETTER = 3.0  # in log-likelihood
_BLANK = 0.25  # of the median: how far below 0 the subtraction of a blank may take a value


def above_zero(values: Floats) -> tuple[Floats, Mask]:
    """Which columns are amounts, and the values with gaps where those have no log."""
    least = np.fmin.reduce(values, axis=0)
    amounts = least > 0
    if (low := least <= 0).any():
        middle = quantiles(np.sort(values[:, low], axis=0), 0.5)[0]
        amounts[low] = (least[low] >= -_BLANK * middle) & (values[:, low] > 0).any(axis=0)
        values = np.where(amounts & (values <= 0), np.nan, values)
    return values, amounts


def skewed_features(values: Floats, positive: Mask, adjustment: Adjustment) -> Mask:
    """A panel is logged as a whole, but for the features that a log would clearly bend.

    If most of the panel has no need of it, a feature is logged only on its own strong evidence.
    """
    chosen, columns = np.zeros(len(positive), dtype=bool), np.flatnonzero(positive)
    if not len(columns):
        return chosen
    raw, logged, error = _skewness(values if positive.all() else values[:, columns])
    varied = ~np.isnan(raw)
    columns, raw, logged, error = columns[varied], raw[varied], logged[varied], error[varied]
    # Features with values below 0 are logged already, and then the positive ones are too.
    n_signed = np.count_nonzero(np.fmin.reduce(values, axis=0) < 0)
    if len(columns) > n_signed:
        # Features are correlated, so many are worth no more than a few.
        least = max(_SLIGHT, 2.8 * np.median(error) * np.clip(1.25 / len(columns) ** 0.5, 0.45, 1))
        panel = values[:, spread_over(columns, _PANEL)]
        straightened = _straightens(np.median([raw], 1), np.median([logged], 1), least)[0]
        if straightened and np.median(_gain(panel, adjustment)) > 0:
            bent = (-logged > np.maximum(_CLEAR, _rare(columns) * error)) & (-logged > raw)
            if bent.any():  # The middle of a log-normal sample can look so by chance.
                bent[bent] = _gain(values[:, columns[bent]], adjustment) < 0
            chosen[columns[~bent]] = True
            return chosen
    columns = columns[_straightens(raw, logged, np.maximum(_CLEAR, _rare(columns) * error))]
    if len(columns):
        chosen[columns] = _gain(values[:, columns], adjustment) > _BETTER
    return chosen


def skewed_outcome(y: Floats, adjustment: Adjustment, *, features_logged: bool) -> bool:
    """Beside logged features less evidence will do, so that all are on one scale."""
    raw, logged, error = _skewness(y[:, None])
    gain = _gain(y[:, None], adjustment)[0]
    if features_logged:
        return bool(raw[0] > _SLIGHT and gain > 1)
    return bool(_straightens(raw, logged, np.maximum(_CLEAR, 1.5 * error))[0] and gain > _BETTER)


def bent_covariates(
    numeric: Floats, positive: Mask, responses: Floats, *, others_logged: bool
) -> Mask:
    """A covariate takes the form in which it fits the outcome and the features better.

    Where neither is clearly better, it is logged only if it is very skewed.
    """
    chosen, columns = np.zeros(len(positive), dtype=bool), np.flatnonzero(positive)
    if not len(columns):
        return chosen
    raw, logged, error = _skewness(numeric[:, columns])
    skewed = _straightens(raw, logged, np.maximum(2 * _CLEAR, 3 * error))
    gain = np.zeros(len(columns))
    terms = centred(np.hstack([numeric, np.log(numeric[:, columns])]))
    if terms.shape[1] < len(terms) / 2:
        terms /= size_of(terms)
        inverse = np.linalg.pinv(terms.T @ terms, 1e-12, True)
        slopes = inverse @ (terms.T @ responses)
        noise = squares(responses - terms @ slopes) / (len(terms) - terms.shape[1]) + 1e-12
        needed = (slopes**2 / noise).sum(axis=1) / np.maximum(np.diag(inverse), 1e-12)
        gain = (needed[numeric.shape[1] :] - needed[columns]) / 2
    clear = (gain > _BETTER) & (others_logged | _straightens(raw, logged, _CLEAR))
    chosen[columns] = ~np.isnan(raw) & (clear | (skewed & (gain > -1)))
    return chosen


def responses(y: Floats, features: Floats, logged: Mask, categories: Adjustment) -> Floats:
    """The outcome and the features' main axis, as they will be modelled."""
    columns = spread_over(np.arange(features.shape[1]), 50)
    z = features[:, columns]
    z[:, logged[columns]] = np.log(z[:, logged[columns]])
    z = categories.residuals(np.column_stack([y, z]) / size_of(np.column_stack([y, z])))
    z /= np.sqrt(np.maximum(squares(z), np.finfo(float).tiny))
    axis = np.linalg.eigh(z[:, 1:].T @ z[:, 1:])[1][:, -1]
    return np.column_stack([z[:, 0], z[:, 1:] @ axis])


def _rare(columns: Ints) -> float:
    """A number of standard errors that none of so many columns reaches by chance."""
    return float(np.sqrt(2 * np.log(max(len(columns), 1)) + 6))


def _straightens(raw: Floats, logged: Floats, least: Floats | float) -> Mask:
    return np.asarray((raw > least) & (logged < 0.7 * raw) & (-logged < raw))


def _skewness(values: Floats) -> tuple[Floats, Floats, Floats]:
    """That of each column and of its log, and its error. NaN for a column of few values."""
    ordered: Any = np.empty(values.shape, dtype=np.float32, order="F")
    np.divide(values, size_of(values), out=ordered, casting="same_kind")
    ordered.sort(axis=0)
    varied = np.count_nonzero(ordered[1:] > ordered[:-1], axis=0) >= _FEWEST_VALUES
    counts = np.maximum(np.count_nonzero(ordered == ordered, axis=0), 1)
    low, high = quantiles(ordered, _TAIL, 1 - _TAIL)
    np.clip(ordered, np.maximum(low, 1e-30), high, out=ordered)

    def skewness(columns: Floats) -> Floats:
        z = centred(columns)
        third = np.einsum("ij,ij,ij->j", z, z, z).astype(float)
        second = np.maximum(squares(z).astype(float), 1e-30)
        return np.where(varied, third * np.sqrt(counts) / second**1.5, np.nan)

    return skewness(ordered), skewness(np.log(ordered, out=ordered)), _SKEW_SE / np.sqrt(counts)


def _gain(values: Floats, adjustment: Adjustment) -> Floats:
    """The log-likelihood that each column gains by a log, given the covariates."""
    logs = np.log(values)
    logs -= np.nanmean(logs, axis=0)  # With a geometric mean of 1, the Jacobian is 1.
    raw, logged = (squares(adjustment.residuals(form)) + 1e-300 for form in (np.exp(logs), logs))
    return np.asarray(np.count_nonzero(logs == logs, axis=0) / 2 * np.log(raw / logged))
