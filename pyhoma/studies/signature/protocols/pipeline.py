"""The nested protocol's one procedure: filter, transform, impute, scale, tune and fit.

The model, each fold of the internal estimate and each permutation all run it.
"""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.families import Family
from pyhoma.models.elastic_net.early_stop import FIRST_DEPTH, search
from pyhoma.models.elastic_net.paths import Net, Paths
from pyhoma.models.elastic_net.tuning import Tuned
from pyhoma.prepare.design import Design
from pyhoma.prepare.steps import Preparation, missing, take, usable_columns
from pyhoma.reading.cells import Measurements
from pyhoma.scoring.formula import Formula
from pyhoma.studies.signature.protocols.splits import Split
from pyhoma.target import Target


class Fit(NamedTuple):
    """What the procedure learnt from some rows."""

    kept: Mask  # the columns that passed the filter
    preparation: Preparation
    intercept: float
    coefficients: Floats  # of the kept columns, per SD
    runs: tuple[Tuned, ...] = ()  # one per mixing parameter

    @property
    def best(self) -> int:
        """The position of the run with the lowest deviance; the first if tied."""
        return _best(self.runs)


class HeldOut(NamedTuple):
    """The scores of the rows that a fit did not see."""

    predicted: Floats
    empty: bool  # whether the fit chose no feature
    risk: Floats | None  # of the event within the horizon
    of_features: Floats  # their part of the linear predictor


@dataclass(frozen=True, eq=False)
class Pipeline:
    """The procedure and the training cohort. It pickles, and may be used from several threads."""

    design: Design
    x: Measurements
    target: Target
    family: Family
    max_missing: float
    horizon: float | None
    nets: tuple[Net, ...]  # one per mixing parameter
    depths: tuple[float, ...] = ()  # where their searches will probably end

    def expecting(self, fit: Fit) -> "Pipeline":
        """The same procedure, quicker on rows that are like those of `fit`."""
        depths = tuple(run.curve.lambdas[-1] / (run.curve.lambdas[0] or 1) for run in fit.runs)
        return dataclasses.replace(self, depths=depths)

    def fit(self, split: Split) -> Fit:
        """Learn every step from the rows of `split`."""
        kept, preparation, z = self.prepare(split.rows)
        target, penalty = self.target.take(split.rows), self.design.is_feature[kept].astype(float)
        if not penalty.any():
            plain = self.family.fit(z, target)
            return Fit(kept, preparation, plain.intercept, plain.coefficients)

        depths = self.depths or (FIRST_DEPTH,) * len(self.nets)
        runs = tuple(
            search(Paths(net, z, target, penalty), split.folds, depth)
            for net, depth in zip(self.nets, depths, strict=True)
        )
        best = runs[_best(runs)]
        return Fit(kept, preparation, best.intercept, best.coefficients, runs)

    def hold_out(self, split: Split) -> HeldOut:
        """Fit on the rows of `split`, and score the others as that fit would once it is saved.

        Whom it would refuse stays in, with an implausible value taken as missing.
        """
        fit = self.fit(split)
        others = np.delete(np.arange(len(self.target)), split.rows)
        formula = self.formula(fit, split.rows)
        x = formula.own_columns(self.x)
        link, risk = formula.link(x), None
        scores = self.family.rankable(self.family.response(link[others]))
        seen = self.target.take(split.rows)
        if baseline := self.family.baseline(seen, link[split.rows], self.horizon):
            risk = baseline.extended_risk(link[others], self.target.take(others).entry)
        of_features = formula.features_alone().link(take(x, others))
        return HeldOut(scores, not formula.design.features, risk, of_features)

    def formula(self, fit: Fit, rows: Ints | None = None) -> Formula:
        """The fit to these rows, or to all, as it is saved."""
        coefficients, mean, sd = np.zeros(len(fit.kept)), *np.ones((2, len(fit.kept)))
        coefficients[fit.kept] = fit.coefficients
        mean[fit.kept], sd[fit.kept] = fit.preparation.mean, fit.preparation.sd
        return Formula.learn(self.design, self.x, fit.intercept, coefficients, (mean, sd), rows)

    def prepare(self, rows: Ints) -> tuple[Mask, Preparation, Floats]:
        """The columns that pass the filter, the steps, and glmnet's input."""
        x = take(self.x, rows)
        kept = usable_columns(x, self.max_missing) | ~self.design.is_feature
        impute = bool(missing(x)[:, kept].any())
        if not kept.all():
            del x  # before its successor is made, as it can be most of the memory in use
            x = take(self.x, rows, kept)
        return kept, *Preparation.learn(x, self.design.keeping(kept), impute=impute, in_place=True)


def _best(runs: Sequence[Tuned]) -> int:
    return int(np.argmin([run.cost for run in runs]))


def by_row(folds: Ints, per_fold: Sequence[Floats | float]) -> Floats:
    """Repeats x rows, from a result for each fold in the order of `training_rows`."""
    placed, results = np.empty(folds.shape), iter(per_fold)
    for target, repeat in zip(placed, folds, strict=True):
        for fold in np.unique(repeat):
            target[repeat == fold] = next(results)
    return placed
