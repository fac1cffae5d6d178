"""glmnet's input, checked for what it would refuse obscurely or take in silence."""

import sys
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from r_bridge.checks import Floats, as_classes, as_numbers
from r_bridge.errors import InputError

Family = Literal["gaussian", "binomial", "poisson", "multinomial", "cox", "mgaussian"]

# The names by which a Cox outcome's columns are known in any order: entry, time and event.
_SURVIVAL = (("entry", "start"), ("time", "stop"), ("event", "status"))


@dataclass(frozen=True, eq=False)
class Outcome:
    """`y` as glmnet takes it. `labels` name the columns of a fit that has several."""

    family: Family
    values: Floats
    labels: tuple[Hashable, ...] | None = None

    def fault(self, rows: NDArray[np.bool_]) -> str | None:
        """Why glmnet would refuse to fit these rows, if it would."""
        y = self.values[rows]
        if self.family == "cox":
            return None if y[:, -1].any() else "there is no event"
        if self.family not in ("binomial", "multinomial"):
            return None if np.ptp(y, axis=0).any() else "the outcome is constant"
        counts = y.sum(axis=0) if y.ndim == 2 else (y.sum(), len(y) - y.sum())
        if (fewest := min(counts)) < 2:
            return f"one class has {fewest:.0f} of the 2 members that glmnet needs"
        return None


def read_outcome(
    y: Any, n_rows: int, family: Family, labels: Sequence[Hashable] | None = None
) -> Outcome:
    """The outcome of a family. `labels` are those of a fitted model, which `y` must share."""
    shape = np.shape(y)
    dimensions = {"gaussian": (1,), "poisson": (1,), "cox": (2,), "mgaussian": (2,)}
    if shape[:1] != (n_rows,) or len(shape) not in dimensions.get(family, (1, 2)):
        each = {"cox": "pairs of time and event", "mgaussian": "rows of outcomes"}
        wanted = f"{n_rows} {each.get(family, 'values')}"
        raise InputError(f"y has the shape {shape}; give {wanted}, one per row of x.")
    if len(shape) == 1 and family == "multinomial":
        return _classes(y, labels)
    if len(shape) == 1 and family == "binomial" and not np.isin(y, (0, 1)).all():
        # glmnet would take whichever label sorts last as the event.
        raise InputError("A binomial y must hold only 1 for the event and 0 otherwise.")
    if family == "cox":
        return Outcome(family, _survival(y))
    if labels and hasattr(y, "columns") and set(labels) == set(y.columns):
        y = y[list(labels)]
    values = finite(y, "y")
    if family not in ("gaussian", "mgaussian") and values.min() < 0:
        raise InputError(f"A {family} y holds counts, but its least is {values.min():g}.")
    if family == "binomial" and shape[1:] not in ((), (2,)):
        raise InputError("Binomial counts are two columns: the others, and then the events.")
    several = family in ("multinomial", "mgaussian")
    return Outcome(
        family, values, tuple(getattr(y, "columns", range(shape[1]))) if several else None
    )


def _classes(y: Any, labels: Sequence[Hashable] | None) -> Outcome:
    classes = as_classes(y, "y")
    labels = tuple(labels or classes.categories)
    if new := [label for label in classes.categories if label not in labels]:
        raise InputError(f"y has the class {new[0]!r}, which the model was not fitted on.")
    return Outcome("multinomial", np.eye(len(labels))[classes.set_categories(labels).codes], labels)


def _survival(y: Any) -> Floats:
    columns = {str(name).lower(): name for name in getattr(y, "columns", ())}
    named = [columns[name] for names in _SURVIVAL for name in names if name in columns]
    values = finite(y[named] if named and len(named) == len(columns) else y, "y")
    if values.shape[1] not in (2, 3) or not np.isin(values[:, -1], (0, 1)).all():
        raise InputError(
            "A Cox y has the columns time and event, or entry, time and event, where event is 1, "
            "or 0 if censored."
        )
    entry = values[:, 0] if values.shape[1] == 3 else np.zeros(len(values))
    if (bad := np.flatnonzero((values[:, -2] <= entry) | (entry < 0))).size:
        raise InputError(
            f"Row {bad[0] + 1} is followed from {entry[bad[0]]:g} to {values[bad[0], -2]:g}. "
            "Follow-up must start at 0 or later, and end after its start."
        )
    return values


def finite(values: ArrayLike, name: str) -> Floats:
    """Numbers for each row, none of them missing or infinite."""
    numbers = as_numbers(values, name)
    if (bad := np.argwhere(~np.isfinite(np.atleast_1d(numbers)))).size:
        found = np.atleast_1d(numbers)[tuple(bad[0])]
        raise InputError(f"{name} holds {found} in row {bad[0, 0] + 1}. Leave the row out.")
    return numbers


def row_weights(given: ArrayLike | None, n_rows: int) -> Floats | None:
    """A weight from 0 up for each row."""
    if given is None:
        return None
    weights = finite(given, "weights")
    if weights.shape != (n_rows,) or weights.min() < 0 or not weights.any():
        raise InputError(f"Give {n_rows} weights, one per row, from 0 up and not all 0.")
    return weights


def row_offsets(given: ArrayLike, n_rows: int, labels: Sequence[Hashable] | None) -> Floats:
    """An offset for each row, and each of a fit's several columns. R would recycle a short one."""
    offset, shape = finite(given, "offset"), (n_rows, len(labels)) if labels else (n_rows,)
    if offset.shape != shape:
        raise InputError(f"offset has the shape {offset.shape}, and must have {shape}.")
    return offset


def is_sparse(x: Any) -> bool:
    """Whether `x` is one of SciPy's sparse matrices."""
    sparse = sys.modules.get("scipy.sparse")
    return bool(sparse and sparse.issparse(x))


def finite_matrix(x: Any) -> Any:
    """`x` as rows x columns. glmnet would silently give a column with Inf the coefficient 0."""
    values: Any = (
        sys.modules["scipy.sparse"].csc_array(x, dtype=float)
        if is_sparse(x)
        else as_numbers(x, "x")
    )
    if values.ndim != 2 or 0 in values.shape:
        raise InputError(f"x must be a table of rows and columns; got the shape {values.shape}.")
    if hasattr(x, "columns") and len(set(x.columns)) < values.shape[1]:
        raise InputError("Two columns of x have the same name. Rename or drop one.")
    if np.isfinite(values.data if is_sparse(x) else values).all():
        return values
    if is_sparse(x):
        cells = values.tocoo()
        row, column = (axis[np.argmin(np.isfinite(cells.data))] for axis in cells.coords)
    else:
        row, column = np.argwhere(~np.isfinite(values))[0]
    name = repr(x.columns[column]) if hasattr(x, "columns") else column + 1
    raise InputError(
        f"Column {name} holds {values[row, column]} in row {row + 1}. "
        "Impute NaN and inf, or leave the row out."
    )


def in_order_of(names: Sequence[Hashable] | None, given: Any) -> Any:
    """A value for each feature. A Series or dict that names the columns is matched by name."""
    labels = list(given.keys()) if hasattr(given, "keys") else []
    if names is None or labels == list(range(len(labels))):
        return given
    if len(labels) != len(names) or set(labels) != set(names):
        odd = sorted(map(str, set(labels) ^ set(names))) or "a repeated name"
        raise InputError(f"Penalty factors and limits by name need each column once; see {odd}.")
    return [given[name] for name in names]


def penalty_factors_of(given: ArrayLike | None, n_features: int) -> Floats:
    """A factor for each feature. An infinite one excludes it."""
    factors = np.ones(n_features) if given is None else as_numbers(given, "penalty_factors")
    if factors.shape != (n_features,):
        raise InputError(f"Give {n_features} penalty factors, one per feature; got {factors.size}.")
    if not ((factors >= 0).all() and factors[np.isfinite(factors)].any()):
        raise InputError("Penalty factors must be 0 or more, and one must be above 0 and finite.")
    return factors


def limits_of(given: ArrayLike, n_features: int, name: str, sign: int) -> Floats:
    """A limit for each coefficient. glmnet would cut a longer list short."""
    limits = as_numbers(given, name)
    if limits.shape not in ((), (n_features,)) or not (sign * limits >= 0).all():
        side = "0 or more" if sign > 0 else "0 or less"
        raise InputError(f"{name} must be one number or {n_features}, each {side}.")
    return np.broadcast_to(limits, n_features)


def positions_of(exclude: Any, names: Sequence[Hashable] | None, n_features: int) -> list[int]:
    """R's positions, from 1, of columns given by name, by position from 0, or as a mask."""
    given = [exclude] if np.ndim(exclude) == 0 else list(exclude)
    if len(given) == n_features and np.asarray(given).dtype == bool:
        return (np.flatnonzero(given) + 1).tolist()
    places = {name: place for place, name in enumerate(names or ())}
    places = {place: place for place in range(n_features)} | places
    if unknown := [c for c in given if c not in places or isinstance(c, bool | np.bool_)]:
        raise InputError(
            f"exclude has {unknown[0]!r}, which is no column's name or position from 0."
        )
    return [places[column] + 1 for column in given]


def fault_of_folds(
    folds: NDArray[Any], fault_of: Callable[[NDArray[np.bool_]], str | None]
) -> str | None:
    """Why these folds cannot be used, given what says why some rows cannot be fitted."""
    found = np.unique(folds)
    if len(found) < 3 or not np.array_equal(found, np.arange(1, len(found) + 1)):
        return f"Number 3 or more folds from 1, without gaps; got {found}."
    for fold in found:
        if fault := fault_of(folds != fold):
            return f"Without fold {fold}, {fault}. Use stratified folds, more folds or more rows."
    return None


def as_lambdas(given: ArrayLike, name: str = "lambdas") -> Floats:
    """Penalties, from 0 up."""
    lambdas = as_numbers(given, name)
    if not (
        lambdas.size and lambdas.ndim < 2 and np.isfinite(lambdas).all() and lambdas.min() >= 0
    ):
        raise InputError(f"{name} must be finite numbers from 0 up; got {given!r}.")
    return lambdas
