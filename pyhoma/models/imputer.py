"""The imputer as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.prepare.codes import check_codes
from pyhoma.prepare.detection import DetectionLimits
from pyhoma.prepare.imputation import ConditionalMean
from pyhoma.reading.cells import Measurements, measurements
from pyhoma.reading.origin import locate


class Imputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill missing values from the rest of their row, and cells such as `<LOD` with a low value.

    Everything is learnt in `fit`, no participant's row is kept, and a row's result does not depend
    on the other rows. `set_output(transform="pandas")` returns a DataFrame with names and index.

    Attributes
    ----------
    detection_limits_ : DetectionLimits
        What a cell below a detection limit becomes in each column.
    conditional_mean_ : ConditionalMean
        The model that fills the missing cells.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the training rows. `y` is ignored."""
        cells = self._cells(X, reset=True)
        self.detection_limits_ = DetectionLimits.learn(cells.values, cells.limits)
        if (empty := np.isnan(self.detection_limits_.bound)).any():
            raise DataError(
                f"{locate(pd.DataFrame(X), cells.names[empty.argmax()])} has no measured value "
                "to learn from. Leave it out."
            )
        self.detection_limits_.fill(cells.values, cells.below, cells.limits)
        self.conditional_mean_ = ConditionalMean.learn(cells.values)
        return self

    def transform(self, X: Any) -> Floats:
        """A copy of `X` with every gap filled and every measured value unchanged."""
        check_is_fitted(self, "conditional_mean_")
        cells = self._cells(X, reset=False)
        self.detection_limits_.fill(cells.values, cells.below, cells.limits)
        self.conditional_mean_.fill(cells.values)
        return cells.values

    def _cells(self, X: Any, *, reset: bool) -> Measurements:
        if isinstance(X, pd.DataFrame) and not X.empty:
            cells = measurements(X, X.columns)
            check_codes(X, cells.names)
            validate_data(self, X, reset=reset, skip_check_array=True)
            return cells
        values = validate_data(
            self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan", copy=True
        )
        return Measurements(tuple(f"x{j}" for j in range(values.shape[1])), values, None, None)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
