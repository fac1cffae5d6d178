"""A fitted signature that scores new people, with no R and nothing of any participant."""

import dataclasses
import functools
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Mask
from pyhoma.errors import DataError
from pyhoma.families import FAMILIES, Family
from pyhoma.files import write_file
from pyhoma.measures.scores import is_above
from pyhoma.prepare.codes import check_codes
from pyhoma.prepare.design import Design, find_columns
from pyhoma.prepare.steps import missing
from pyhoma.reading.cells import Measurements, exact_values, scan
from pyhoma.reading.columns import Names, suggest
from pyhoma.reading.origin import name_of
from pyhoma.scoring import model_file
from pyhoma.scoring.ranges import FEW
from pyhoma.wording import listing

_SHIFTED_SDS = 2
_USUAL_SDS = 3
_CERTAIN = 9  # log odds: about 1 in 10,000
_NO_CLASS = "an extreme probability, from values whose units the model cannot check"
_REMEDY = "Convert them; or, if no factor is known, score with model.scaled_to(table)."


@dataclass(frozen=True, eq=False, repr=False)
class SignatureModel(model_file.Contents):
    """The signature, with all that it takes to prepare a new person's measurements."""

    def __repr__(self) -> str:
        of = f" of {self.outcome.name}" if self.outcome.name else ""
        kind = f"{self.outcome.family}, {self.protocol}"
        return f"SignatureModel{of} ({kind}): {len(self.signature)} features"

    @property
    def design(self) -> Design:
        """The columns that it reads."""
        return self.formula.design

    @property
    def family(self) -> Family:
        """The kind of outcome that it was built for."""
        return FAMILIES[self.outcome.family]

    @property
    def knows_its_columns(self) -> bool:
        """Whether it has every column's mean and SD, as an imported model may not."""
        return not np.isnan(self.formula.sd).any()

    @functools.cached_property
    def signature(self) -> dict[str, float]:
        """The chosen features, each with its coefficient per SD, or per unit if it has no SD."""
        pairs = zip(self.design.features, self.formula.coefficients.tolist(), strict=False)
        return {name: coefficient for name, coefficient in pairs if coefficient}

    def terms(self) -> pd.DataFrame:
        """The formula: the intercept, and each column's `weight` per unit after any log."""
        formula, used = self.formula, self.formula.used
        return pd.DataFrame(
            {
                "term": ["(Intercept)", *np.array(self.design.names, dtype=object)[used]],
                "logged": [False, *self.design.is_logged[used]],
                "weight": [formula.intercept, *formula.weights[used]],
            }
        )

    def predict(self, table: pd.DataFrame) -> Floats:
        """Per row, the probability, the outcome (logged if it was) or the log relative hazard.

        Columns are found by name. A row that cannot be scored gets NaN, and `score_table` says
        why. A whole column in other units is an error.
        """
        return self.score_table(table)["score"].to_numpy(copy=True)

    def score_table(self, table: pd.DataFrame) -> pd.DataFrame:
        """Per row: `score`, any `class` or `risk`, what was filled in, and any `reason`."""
        x, used = self.read(table), self.formula.used
        self.check_units(x, name_of(table), _REMEDY)
        self.check_codes(table)
        reasons = np.array(self.formula.refusals(x), dtype=object)
        link = np.where(pd.isna(reasons), self.formula.link(x), np.nan)
        with np.errstate(invalid="ignore"):
            scores = self.family.response(link)
        columns: dict[str, object] = {"score": scores}
        if self.outcome.classes and self.threshold is not None:
            called = np.array(self.outcome.classes)[is_above(scores, self.threshold).astype(int)]
            reasons[self.too_certain(link)] = _NO_CLASS
            columns["class"] = np.where(pd.isna(reasons), called.astype(object), None)
        if self.baseline:
            columns["risk"] = self.baseline.risk(link, self._entry(table))
        columns["n_imputed"] = missing(x)[:, used].sum(axis=1)
        columns["n_below_limit"] = 0 if x.below is None else x.below[:, used].sum(axis=1)
        return pd.DataFrame(columns | {"reason": reasons}, index=table.index)

    def too_certain(self, link: Floats) -> Mask:
        """The extreme probabilities of a model that has no other sign of other units."""
        return (np.abs(link) > _CERTAIN) & (bool(self.threshold) and not self.knows_its_columns)

    def risk(self, table: pd.DataFrame, horizon: float | None = None) -> Floats:
        """Per row, a Cox model's probability of the event within `horizon`, by default its own.

        It is NaN without a score, and where the horizon runs past the training cohort's follow-up.
        """
        if self.baseline is None:
            raise DataError("Only a Cox model fitted by pyhoma has a baseline hazard. Use predict.")
        return self.baseline.risk(self.predict(table), self._entry(table), horizon)

    def _entry(self, table: pd.DataFrame) -> Floats | None:
        if self.outcome.entry is None:
            return None
        return exact_values(table, Names.of(table).resolve(self.outcome.entry, "The model's entry"))

    def check_units(self, x: Measurements, cohort: str, remedy: str) -> None:
        """Refuse a cohort that has a whole column on another scale."""
        if names := self.formula.other_units(x):
            raise DataError(
                f"In {cohort}, the values of {listing(names)} are on another scale than the "
                f"model's: in other units, or logged in only one of the two. {remedy}"
            )

    def off_scale(self, table: pd.DataFrame) -> pd.DataFrame:
        """The columns on a different scale: `feature`, `median_shift_sd`, `in_signature`.

        In them, most values lie over 2 SDs to one side of the training cohort's mean.
        """
        return self.shifted_columns(self.read(table))

    def shifted_columns(self, x: Measurements) -> pd.DataFrame:
        """`off_scale`, of what `read` gave."""
        formula, design = self.formula, self.design
        z = (formula.transformed(x) - formula.mean) / formula.sd
        counts = (~np.isnan(z)).sum(axis=0)
        off = np.maximum((z < -_SHIFTED_SDS).sum(0), (z > _SHIFTED_SDS).sum(0)) > counts / 2
        if off.sum() <= max(np.count_nonzero(counts) / 2, FEW - 1):
            off &= counts >= FEW
        off &= design.marking((*design.features, *design.numeric))
        off |= design.marking(formula.other_units(x))
        return pd.DataFrame(
            {
                "feature": np.array(design.names, dtype=object)[off],
                "median_shift_sd": pd.DataFrame(z[:, off]).median().to_numpy(),
                "in_signature": formula.weights[off] != 0,
            }
        )

    def scaled_to(self, table: pd.DataFrame) -> "SignatureModel":
        """The model for a cohort measured in other units: its features by their own means and SDs.

        This takes the cohort to be like the training cohort, so it hides any true difference.
        """
        columns = find_columns(table, (*self.signature, *self.design.numeric))
        check_codes(table, list(columns.values()))
        return self.rescaled(self.read(table), name_of(table))

    def rescaled(self, x: Measurements, cohort: str) -> "SignatureModel":
        """`scaled_to`, of what `read` gave."""
        return dataclasses.replace(self, formula=self.formula.rescaled(x, cohort), original=None)

    def summary_of(self, table: pd.DataFrame) -> model_file.Training | None:
        """What the model would know a whole table again by; None if it cannot read all of it."""
        try:
            return model_file.Training.of(self.formula.link(self.read(table)))
        except DataError:
            return None

    def read(self, table: pd.DataFrame) -> Measurements:
        """The model's columns of `table`, as numbers. Codes such as -99 are not looked for."""
        columns = needed_columns(table, self.design, self.signature)
        # A version 1 model imputes from further features, which need not be readable.
        spare = [name for name in self.design.features if name not in self.signature]
        present = [name for name in spare if name in columns]
        for block, cells in scan(table, [columns[name] for name in present]):
            for name in np.array(present[block])[(cells.other | np.isinf(cells.values)).any(0)]:
                del columns[name]
        # A value that has no log costs its own row the score, and no other.
        return dataclasses.replace(self.design, logged=()).read(table, columns)

    def check_codes(self, table: pd.DataFrame) -> None:
        """Refuse a code such as -99. The training cohort judges it, so even in a single row."""
        design, formula = self.design, self.formula
        columns = find_columns(table, (*self.signature, *design.numeric), design.features)
        known = design.marking(columns) & ~np.isnan(formula.sd)
        ends = formula.mean + formula.sd * np.array([[-_USUAL_SDS], [_USUAL_SDS]])
        ends[:, design.is_logged] = np.exp(ends[:, design.is_logged]) - design.offset
        ends[0] = np.fmax(ends[0], formula.ranges.value[0] - design.offset * design.is_logged)
        names = [columns[name] for name in np.array(design.names, dtype=object)[known]]
        check_codes(table, names, ends[:, known])
        check_codes(table, [column for column in columns.values() if column not in names])

    def to_json(self) -> str:
        """The text that `save` writes."""
        return model_file.encode(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, whole or not at all."""
        write_file(Path(path).expanduser(), self.to_json().encode())


def load_model(path: str | os.PathLike[str]) -> SignatureModel:
    """Open a saved model. It holds only names and numbers, so opening it runs nothing."""
    return SignatureModel(**vars(model_file.read(path)))


def needed_columns(table: pd.DataFrame, design: Design, features: Iterable[str]) -> dict[str, str]:
    """The table's spelling of the design's columns. It needs `features` and every covariate."""
    columns = find_columns(table, (*design.features, *design.covariates))
    if absent := [name for name in (*features, *design.covariates) if name not in columns]:
        near = suggest(absent[0], [str(label) for label in table.columns])
        raise DataError(f"The model needs {listing(absent)}, not in {name_of(table)}. {near}")
    return columns
