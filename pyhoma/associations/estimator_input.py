"""What the PLS estimators are given, as checked arrays."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from pyhoma.arrays import Floats
from pyhoma.data.cells import measurements
from pyhoma.data.origin import locate
from pyhoma.errors import DataError


def to_fit(estimator: BaseEstimator, X: Any, y: Any) -> tuple[Floats, Floats]:
    """The features and the outcome. The estimator learns the features' names."""
    check_order(X, y, "y")
    x, y = _validated(estimator, X, y=y, y_numeric=True, ensure_min_samples=2)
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


def check_order(X: Any, values: Any, name: str) -> None:
    """Rows are matched by position, so refuse labels which show that to be wrong."""
    if (
        isinstance(X, pd.DataFrame)
        and isinstance(values, pd.Series | pd.DataFrame)
        and not X.index.equals(values.index)
        and X.index.symmetric_difference(values.index, sort=False).empty
        and len(X) == len(values)
    ):
        raise DataError(
            f"X and {name} have the same rows in another order. Use {name}.loc[X.index]."
        )


def _validated(estimator: BaseEstimator, X: Any, **options: Any) -> Any:
    if isinstance(X, pd.DataFrame) and X.columns.inferred_type != "string":
        X = X.rename(columns=str)  # or scikit-learn would not notice swapped columns
    try:
        return validate_data(estimator, X, dtype=float, **options)
    except (TypeError, ValueError) as error:
        if isinstance(X, pd.DataFrame) and not X.empty:
            _name_the_cell(X)
        if isinstance(error, TypeError):
            raise
        raise DataError(str(error)) from None


def _name_the_cell(table: pd.DataFrame) -> None:
    if (gaps := np.isnan(measurements(table, table.columns).values)).any():
        row, column = divmod(int(gaps.argmax()), table.shape[1])
        raise DataError(
            f"{locate(table, table.columns[column], row)} is missing (NaN) or below a limit. "
            "Leave the row out, or put pyhoma.Imputer first."
        ) from None
