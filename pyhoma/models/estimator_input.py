"""What the estimators are given, as checked arrays."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.reading.cells import measurements
from pyhoma.reading.columns import Names
from pyhoma.reading.origin import locate


def checked(estimator: BaseEstimator, X: Any, y: Any, **options: Any) -> tuple[Floats, Any]:
    """The features as numbers, and the outcome. The estimator learns the features' names."""
    check_order(X, y, "y")
    return _validated(estimator, X, y=y, **options)


def to_fit(estimator: BaseEstimator, X: Any, y: Any) -> tuple[Floats, Floats]:
    """As `checked`, for an outcome of numbers."""
    x, y = checked(estimator, X, y, y_numeric=True, ensure_min_samples=2)
    try:
        y = y.astype(float)
    except ValueError as error:
        raise DataError(f"y must hold numbers: {error}.") from None
    if (gaps := ~np.isfinite(y)).any():  # scikit-learn overlooks them in a column of objects
        raise DataError(f"y has no finite number in row {gaps.argmax() + 1}. Leave the row out.")
    return x, y


def to_predict(estimator: BaseEstimator, X: Any) -> Floats:
    """Features like those that the estimator was fitted on."""
    return _validated(estimator, X, reset=False)


def in_fitted_order(estimator: BaseEstimator, X: Any) -> Any:
    """A table that has just the fitted columns, in their order; anything else as it is."""
    fitted = list(getattr(estimator, "feature_names_in_", ()))
    if isinstance(X, pd.DataFrame) and sorted(map(str, X.columns)) == sorted(fitted):
        return X.rename(columns=str)[fitted]
    return X


def check_order(X: Any, values: Any, name: str, axis: str = "index") -> None:
    """Values are matched by position, so refuse pandas labels which show that to be wrong."""
    ours, theirs = getattr(X, axis, None), getattr(values, "index", None)
    if not (isinstance(ours, pd.Index) and isinstance(theirs, pd.Index)):
        return
    if not ours.equals(theirs) and set(ours) == set(theirs):
        raise DataError(
            f"X and {name} have the same labels in another order. Use {name}.loc[X.{axis}]."
        )


def check_complete(table: pd.DataFrame, values: Floats) -> None:
    """Refuse a gap in `values`, which are the table's as numbers."""
    if (gaps := np.isnan(values)).any():
        row, column = divmod(int(gaps.argmax()), table.shape[1])
        raise DataError(
            f"{locate(table, table.columns[column], row)} is missing (NaN) or below a limit. "
            "Leave the row out, or put pyhoma.Imputer first."
        ) from None


def _validated(estimator: BaseEstimator, X: Any, **options: Any) -> Any:
    if isinstance(X, pd.DataFrame) and X.columns.inferred_type != "string":
        X = X.rename(columns=str)  # or scikit-learn would not notice swapped columns
    if isinstance(X, pd.DataFrame) and X.columns.has_duplicates:
        Names.of(X).positions(X.columns)  # refuses them, which older scikit-learn does not
    try:
        return validate_data(estimator, X, dtype=float, **options)
    except (TypeError, ValueError) as error:
        fitted = list(getattr(estimator, "feature_names_in_", ()))
        if isinstance(X, pd.DataFrame) and not X.empty and list(X.columns) == fitted:
            check_complete(X, measurements(X, X.columns).values)
        if isinstance(error, TypeError):
            raise
        raise DataError(str(error)) from None
