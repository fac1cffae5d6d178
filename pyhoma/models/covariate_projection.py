"""Covariate projection as a scikit-learn transformer."""

import numbers
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.models.estimator_input import check_complete
from pyhoma.models.projection import (
    joint_basis,
    orthonormal_bases,
    project_out,
    squares,
    variance_partition,
)
from pyhoma.prepare.transform import categories, dummy_code, level_codes, levels_of, standardise
from pyhoma.reading.cells import measurements
from pyhoma.reading.columns import Names, select

Columns = Sequence[str | int] | str | int


class CovariateProjection(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Adjust every column of a table, the outcome included, for some of its columns.

    The result holds least-squares residuals in the columns' own units, and zeros for the
    covariates. `set_output(transform="pandas")` returns a DataFrame with names and index.

    Parameters
    ----------
    covariates : names, ranges, patterns or positions
        In the order in which variance is credited to them. With none, columns are only centred.
    categorical : the same
        Covariates whose numbers are codes for categories. Text needs no declaring.

    Attributes
    ----------
    variance_partition_ : DataFrame
        A row per column, with the share of variance that each covariate removes, then "residual".
    skipped_ : tuple of str
        Covariates that are constant, or that earlier ones have used up.
    covariates_ : tuple of str
        The covariates' exact names.
    levels_ : dict
        The levels of each categorical covariate.
    """

    def __init__(self, covariates: Columns = (), *, categorical: Columns = ()) -> None:
        self.covariates = covariates
        self.categorical = categorical

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn each column's mean and regression on the covariates. `y` is ignored."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """`fit`, and what its regressions leave of the same rows."""
        table = self._table(X, reset=True)
        self.covariates_ = _chosen(table, self.covariates, "covariates")
        coded = _chosen(table, self.categorical, "categorical")
        if stray := [name for name in coded if name not in self.covariates_]:
            raise DataError(f"categorical: {stray[0]!r} is not among the covariates.")
        self.levels_ = {
            name: levels_of(table[name]) for name in categories(table, self.covariates_, coded)
        }
        values = self._values(table)
        terms = (self._term(table, values, name) for name in self.covariates_)
        found = orthonormal_bases(standardise(term)[0] for term in terms)
        bases = dict(zip(self.covariates_, found, strict=True))
        self.skipped_ = tuple(name for name, basis in bases.items() if not basis.any())
        design, self._design_means, design_sds = standardise(self._design(table, values))
        centred, self._means, sds = standardise(values, in_place=True)
        centred *= sds
        self.variance_partition_ = variance_partition(centred, table.columns, bases)

        basis = joint_basis(found, centred)
        basis = basis[:, basis.any(axis=0)]
        slopes = np.linalg.lstsq(basis.T @ design, basis.T @ centred)[0]
        self._slopes = slopes / design_sds[:, None]
        left = project_out(centred, basis)
        self._used_up = squares(left) == 0
        return left

    def transform(self, X: Any) -> Floats:
        """What the regressions learnt in `fit` leave of these rows."""
        check_is_fitted(self, "variance_partition_")
        table = self._table(X, reset=False)
        values = self._values(table)
        design = self._design(table, values) - self._design_means
        values -= self._means
        values -= (self._slopes.T @ design.T).T  # in the memory order of `values`
        values[:, self._used_up] = 0
        return values

    def _table(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """The input under the names that it had in `fit`."""
        if isinstance(X, pd.DataFrame) and not X.empty:
            validate_data(self, X, reset=reset, skip_check_array=True)
            return X.set_axis(self.get_feature_names_out(), axis=1)
        values = validate_data(self, X, reset=reset, dtype=float)
        return pd.DataFrame(values, columns=self.get_feature_names_out(), copy=False)

    def _values(self, table: pd.DataFrame) -> Floats:
        """Every column as numbers, a categorical one as the numbers of its levels."""
        numeric = ~table.columns.isin(list(self.levels_))
        values = measured = measurements(table, table.columns[numeric].tolist()).values
        if self.levels_:
            values = np.empty(table.shape, order="F")
            values[:, numeric] = measured
        for name, levels in self.levels_.items():
            codes = level_codes(table, name, levels)
            values[:, table.columns.get_loc(name)] = np.where(codes < 0, np.nan, codes)
        check_complete(table, values)
        return values

    def _term(self, table: pd.DataFrame, values: Floats, name: str) -> Floats:
        if name in self.levels_:
            return dummy_code(table, name, self.levels_[name])[0]
        return values[:, [table.columns.get_loc(name)]]

    def _design(self, table: pd.DataFrame, values: Floats) -> Floats:
        used = (name for name in self.covariates_ if name not in self.skipped_)
        return np.hstack([values[:, :0], *(self._term(table, values, name) for name in used)])


def _chosen(table: pd.DataFrame, columns: Columns, role: str) -> tuple[str, ...]:
    names, specs = Names.of(table), []
    for column in [columns] if isinstance(columns, str | int) else columns:
        if not isinstance(column, numbers.Integral):
            specs.append(str(column))
        elif 0 <= column < len(names.all):
            specs.append(names.all[column])
        else:
            raise DataError(
                f"{role}: position {column} is not among the {len(names.all)} feature(s), "
                "which count from 0."
            )
    return select(table, specs, role=role)
