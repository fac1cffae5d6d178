"""A study's PLS models: all on the same splits, with names on their values and a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.models.pls.fit import ValidatedModel, fit_validated
from pyhoma.models.pls.target import QUANTITIES
from pyhoma.models.projection import net_correlations, rank_of
from pyhoma.resampling import monte_carlo_splits
from pyhoma.rng import RRandom
from pyhoma.studies.associations.groups import design_effect
from pyhoma.studies.associations.settings import AssociationSettings
from pyhoma.studies.associations.variables import Variables


@dataclass(frozen=True, eq=False)
class NetModel:
    """A validated model of the outcome. Its shares are of the variance that adjustment left."""

    fit: ValidatedModel  # the arrays: `target`, `validation` and `per_split`
    features: pd.DataFrame  # a row per feature, by name
    asked: int | None  # the component count, if it was given and not chosen
    df: int  # the rows, less the mean and the covariates' rank
    design_effect: float  # of the adjusted outcome; 1 without groups

    @property
    def n_components(self) -> int:
        return self.fit.target.n_components

    @property
    def score(self) -> Floats:
        """The target score of each row."""
        return self.fit.target.scores

    @property
    def r2(self) -> float:
        return self.fit.target.r2_y

    @property
    def q2(self) -> float:
        """R² out of sample, over all splits."""
        return float(self.fit.validation.q2[self.n_components])

    @property
    def predictive(self) -> bool:
        """Whether Q² is past what noise reaches.

        Adjusting all rows together lets part of a chance fit cross a split, more so the more
        columns the covariates have. The second term allows for that. Both terms grow if rows of
        a group resemble each other.
        """
        if not (self.n_components and self.df):
            return False
        taken = 1 - self.df / (len(self.score) - 1)
        return self.q2 > (2 / self.df + taken * self.r2) * self.design_effect

    @property
    def count_share(self) -> float:
        """The estimated share of seeds that would choose this count."""
        return float(self.fit.validation.chances[self.n_components])

    @cached_property
    def components(self) -> pd.DataFrame:
        """A row per count from 0: its errors, and the variance that its last component explains."""
        validation, target = self.fit.validation, self.fit.target
        counts = np.arange(len(validation.q2))
        lower, upper = np.quantile(validation.errors, [0.025, 0.975], axis=0)
        columns = {
            "n_components": counts,
            "chosen": counts == self.n_components,
            "median_error": validation.medians,
            "error_lower": lower,
            "error_upper": upper,
            "fraction": [np.nan, *validation.fractions],
            "q2": validation.q2,
            "count_share": validation.chances,
            "r2_outcome": pd.Series([np.nan, *target.r2_y_by_component]),
            "r2_features": pd.Series([np.nan, *target.r2_x_by_component]),
        }
        return pd.DataFrame(columns, index=counts)


@dataclass(frozen=True, eq=False)
class Modeller:
    """Fits models on one draw of the splits, as mvpa does when each restarts from the seed."""

    splits: Mask
    groups: Ints | None
    settings: AssociationSettings

    @classmethod
    def of(cls, variables: Variables, settings: AssociationSettings) -> Self:
        """Draw the splits."""
        rng = RRandom(settings.seed, settings.sample_kind)
        n_rows, fraction = len(variables.rows), settings.calibration_fraction
        splits = monte_carlo_splits(rng, n_rows, settings.n_splits, fraction, variables.groups)
        return cls(splits, variables.groups, settings)

    def fit(
        self, x: Floats, y: Floats, names: Sequence[str], n_components: int | None, basis: Floats
    ) -> NetModel:
        """The model of centred data, from which the covariates' `basis` was projected out."""
        fit = fit_validated(
            x, y, self.splits, self.settings, n_components=n_components, per_split=True
        )
        assert fit.per_split is not None
        target = fit.target
        columns = {quantity: getattr(target.values, quantity) for quantity in QUANTITIES}
        columns["net_correlation"] = net_correlations(x, y[:, None])[0]
        columns |= {"weight": target.weights, "loading": target.loadings}
        for quantity in QUANTITIES:
            band = fit.per_split.band(quantity)._asdict()
            columns |= {f"{quantity}_{point}": values for point, values in band.items()}
        features = pd.DataFrame(columns, index=list(names))
        df = len(x) - 1 - rank_of(basis)
        return NetModel(fit, features, n_components, df, design_effect(y, basis, self.groups))
