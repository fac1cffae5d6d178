"""A fitted signature that scores new people, with no R and no participant's row."""

import dataclasses
import functools
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.families import FAMILIES
from pyhoma.files import write_file
from pyhoma.measures.intervals import TAILS
from pyhoma.measures.scores import is_above
from pyhoma.prepare.codes import check_codes
from pyhoma.prepare.design import find_columns
from pyhoma.prepare.steps import Preparation, missing, take, unvarying
from pyhoma.reading.cells import Measurements
from pyhoma.reading.columns import suggest
from pyhoma.reading.origin import name_of
from pyhoma.scoring import model_file
from pyhoma.wording import listing

_FEW = 5  # with fewer values than this, one unusual column may be the people and not the scale
_FEWEST_TO_SCALE = 10
_USUAL_SDS = 3


@dataclass(frozen=True, eq=False, repr=False)
class SignatureModel(model_file.Contents):
    """The signature, with all that it takes to prepare a new person's measurements."""

    def __repr__(self) -> str:
        return (
            f"SignatureModel of {self.outcome.name} ({self.outcome.family}, {self.protocol} "
            f"protocol): {len(self.signature)} of {len(self.design.features)} features"
        )

    @functools.cached_property
    def signature(self) -> dict[str, float]:
        """The chosen features, each with its coefficient per SD."""
        pairs = zip(self.design.features, self.coefficients.tolist(), strict=False)
        return {name: coefficient for name, coefficient in pairs if coefficient}

    def predict(self, table: pd.DataFrame) -> Floats:
        """Per row, the probability of the positive class, or the outcome (logged if it was).

        Columns are found by name. Those of the signature and the covariates must be there; the
        other features only help to impute. A row with no feature at all gets NaN.
        """
        return self.score(self._checked(table))

    def score_table(self, table: pd.DataFrame) -> pd.DataFrame:
        """Per row: `score`, `class` for a binary outcome, and what the score had to fill in."""
        x = self._checked(table)
        scores, used = self.score(x), self.coefficients != 0
        columns: dict[str, object] = {"score": scores}
        if self.outcome.classes and self.threshold is not None:
            called = np.array(self.outcome.classes)[is_above(scores, self.threshold).astype(int)]
            columns["class"] = np.where(np.isnan(scores), None, called.astype(object))
        columns["n_imputed"] = missing(x)[:, used].sum(axis=1)
        columns["n_below_limit"] = 0 if x.below is None else x.below[:, used].sum(axis=1)
        return pd.DataFrame(columns, index=table.index)

    def off_scale(self, table: pd.DataFrame) -> pd.DataFrame:
        """The columns on a plainly different scale: `feature`, `median_shift_sd`, `in_signature`.

        In them, most values lie to one side of the middle 95% of the training cohort.
        """
        return self.shifted_columns(self.read(table))

    def shifted_columns(self, x: Measurements) -> pd.DataFrame:
        """`off_scale`, of what `read` gave."""
        z = self.preparation.transform.apply(x)
        z = (z - self.preparation.mean) / self.preparation.sd
        counts = (~np.isnan(z)).sum(axis=0)
        beyond = (z < self.usual[0] - 1e-9).sum(axis=0), (z > self.usual[1] + 1e-9).sum(axis=0)
        off = np.maximum(*beyond) > counts / 2
        if off.sum() <= max(np.count_nonzero(counts) / 2, _FEW - 1):
            off &= counts >= _FEW
        return pd.DataFrame(
            {
                "feature": np.array(self.design.names, dtype=object)[off],
                "median_shift_sd": [np.nanmedian(column) for column in z.T[off]],
                "in_signature": self.coefficients[off] != 0,
            }
        )

    def scaled_to(self, table: pd.DataFrame) -> "SignatureModel":
        """The model for a cohort measured in other units: its features by their own means and SDs.

        This takes the cohort to be like the training cohort, so it hides any true difference.
        """
        check_codes(table, list(self._measured(table).values()))
        return self.rescaled(self.read(table), name_of(table))

    def rescaled(self, x: Measurements, cohort: str) -> "SignatureModel":
        """`scaled_to`, of what `read` gave."""
        kept = ~(unvarying(x) & self.design.is_feature)
        flat = [name for name in np.array(x.names)[unvarying(x)].tolist() if name in self.signature]
        if flat or len(x.values) < _FEWEST_TO_SCALE:
            why = f"{listing(flat)} must vary" if flat else f"it needs {_FEWEST_TO_SCALE} rows"
            raise DataError(f"To scale {cohort} on its own, {why}.")
        design = self.design.keeping(kept)
        own, _ = Preparation.learn(take(x, columns=kept), design.is_logged, design.offset)
        mean = np.where(design.is_feature, own.mean, self.preparation.mean[kept])
        sd = np.where(design.is_feature, own.sd, self.preparation.sd[kept])
        return dataclasses.replace(
            self,
            design=design,
            preparation=dataclasses.replace(own, mean=mean, sd=sd),
            usual=self.usual[:, kept],
            coefficients=self.coefficients[kept],
        )

    def read(self, table: pd.DataFrame) -> Measurements:
        """The model's columns of `table`, as numbers. Codes such as -99 are not looked for."""
        columns = find_columns(table, (*self.design.features, *self.design.covariates))
        if absent := [n for n in (*self.signature, *self.design.covariates) if n not in columns]:
            near = suggest(absent[0], [str(label) for label in table.columns])
            raise DataError(f"The model needs {listing(absent)}, not in {name_of(table)}. {near}")
        return self.design.read(table, columns)

    def _measured(self, table: pd.DataFrame) -> dict[str, str]:
        return find_columns(table, (*self.design.features, *self.design.numeric))

    def _checked(self, table: pd.DataFrame) -> Measurements:
        """`read`, refusing a code such as -99 by the training cohort, so even in a single row."""
        x, columns = self.read(table), self._measured(table)
        # A column that is nearly all zeros, or has a long tail, spreads past its middle 95%.
        usual = np.array([self.usual[0], np.maximum(self.usual[1], _USUAL_SDS)])
        ends, logged = self.preparation.mean + self.preparation.sd * usual, self.design.is_logged
        ends[:, logged] = np.exp(ends[:, logged]) - self.design.offset
        ends[0, np.abs(ends[0]) < 1e-9 * np.abs(ends[1])] = 0  # a zero, but for rounding
        check_codes(table, list(columns.values()), ends[:, self.design.marking(columns)])
        return x

    def own_columns(self, x: Measurements) -> Measurements:
        """The model's columns, out of a study's."""
        return take(x, columns=pd.Index(x.names).isin(self.design.names))

    def score(self, x: Measurements) -> Floats:
        """The scores of what `read` gave."""
        z = self.preparation.apply(x)
        scores = FAMILIES[self.outcome.family].predict(z, self.intercept, self.coefficients)
        return np.where(missing(x)[:, self.design.is_feature].all(axis=1), np.nan, scores)

    def to_json(self) -> str:
        """The text that `save` writes."""
        return model_file.encode(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, whole or not at all."""
        write_file(Path(path).expanduser(), self.to_json().encode())


def load_model(path: str | os.PathLike[str]) -> SignatureModel:
    """Open a saved model. It holds only names and numbers, so opening it runs nothing."""
    return SignatureModel(**vars(model_file.read(path)))


def usual_range(z: Floats) -> Floats:
    """The middle 95% of each prepared training column, which `off_scale` compares with."""
    return np.quantile(z, TAILS, axis=0)
