"""A fit as it is saved and used: a weight for each column that counts, and no other column.

The weights are exact, so a complete row gets the fit's own prediction. What else is known of a
column is rounded, and serves only to fill a gap or to refuse a value.
"""

import dataclasses
import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.errors import DataError
from pyhoma.prepare.design import Design
from pyhoma.prepare.detection import DetectionLimits
from pyhoma.prepare.ranks import NormalCurve
from pyhoma.prepare.steps import Transform, missing, take, unvarying
from pyhoma.prepare.transform import standardise
from pyhoma.reading.cells import Measurements, batches
from pyhoma.scoring import rounding
from pyhoma.scoring.ranges import FEW, NEAR_ZERO, Ranges
from pyhoma.wording import listing

N_FACTORS = 3
FEWEST_TO_SCALE = 10
_CLIP = 3  # SDs, beyond which a value says no more about its neighbours
_FAR_IF_POSITIVE = 7  # SDs, for most of a cohort's values
# One value swamps the score if it adds so many times the coefficients' length, and lies so many SDs
# and such a factor from the mean. Without a log, ordinary values have a long tail.
_SWAMPING_LOGGED, _SWAMPING_BARE = (2, 6, 20), (1, 20, 5)
_LONGEST_REACH = 100  # of logs; a tiny coefficient's would overflow
_LOADING_UNIT = 0.2
_LEAST_UNIQUE = 0.1  # of a column's variance


class Imputer(Protocol):
    """What fills a model's gaps."""

    def fill(self, values: Floats) -> None:
        """Fill NaN in place, each row from itself alone."""


@dataclass(frozen=True, eq=False)
class Factors:
    """The conditional mean of a factor model. A column with no mean keeps its gaps."""

    mean: Floats
    sd: Floats
    loadings: Floats  # columns x factors

    @classmethod
    def learn(cls, values: Floats, mean: Floats, sd: Floats) -> Self:
        """The leading axes, rounded too coarsely to point to anybody. It overwrites `values`."""
        z = np.clip(standardise(values, in_place=True)[0], -_CLIP, _CLIP, out=values)
        z[np.isnan(z)] = 0
        count = max(min(N_FACTORS, z.shape[1] - 1, len(z) - 1), 0)
        wide = z.shape[1] > len(z)
        variances, vectors = np.linalg.eigh((z @ z.T if wide else z.T @ z) / len(z))
        variances, axes = np.maximum(variances[::-1], 1e-12), vectors[:, ::-1][:, :count]
        if wide:
            axes = z.T @ axes / np.sqrt(len(z) * variances[:count])
        axes = axes * np.where(axes.sum(axis=0) + axes[:1].sum(axis=0) < 0, -1, 1)
        loadings = axes * np.sqrt(variances[:count] - variances[count : count + 1])
        return cls(mean, sd, rounding.nearest(loadings, _LOADING_UNIT))

    def fill(self, values: Floats) -> None:
        """Fill NaN in place, each row from itself alone."""
        rows = np.flatnonzero(np.isnan(values).any(axis=1))
        for batch in batches(values.shape[1], len(rows)):
            self._fill(values, rows[batch])

    def _fill(self, values: Floats, rows: Ints) -> None:
        z = np.clip((values[rows] - self.mean) / self.sd, -_CLIP, _CLIP)
        loadings, gaps = self.loadings, np.isnan(values[rows])
        unique = np.maximum(1 - (loadings**2).sum(axis=1), _LEAST_UNIQUE)
        # A product per row, so that not even rounding depends on the other rows.
        weighted = np.ascontiguousarray(loadings.T * (~np.isnan(z) / unique)[:, None])
        known = np.ascontiguousarray(np.nan_to_num(z))[:, :, None]
        factors = np.linalg.solve(np.eye(loadings.shape[1]) + weighted @ loadings, weighted @ known)
        expected = self.mean + self.sd * (loadings @ factors)[:, :, 0]
        values[rows] = np.where(gaps, expected, values[rows])


@dataclass(frozen=True, eq=False)
class Formula:
    """The linear predictor. Arrays have an entry per name in `design.names`, NaN if unknown."""

    design: Design
    intercept: float
    weights: Floats  # per unit of the column, after its log
    coefficients: Floats  # per SD, as the study reports them; the weights if there is no SD
    mean: Floats  # after the log
    sd: Floats
    ranges: Ranges
    limits: DetectionLimits
    imputer: Imputer
    signature_mean: float  # of the features' terms together, in the training cohort
    curves: Mapping[str, NormalCurve] = dataclasses.field(default_factory=dict)  # of design.ranked

    @classmethod
    def learn(
        cls,
        design: Design,
        x: Measurements,
        intercept: float,
        coefficients: Floats,
        scaling: tuple[Floats, Floats],
        rows: Ints | None = None,
    ) -> Self:
        """From a fit to `rows` of `x`, or all, which `scaling`'s means and SDs had standardised."""
        used = (coefficients != 0) | ~design.is_feature
        rows = np.arange(len(x.values)) if rows is None else rows
        design, x = design.keeping(used), take(x, rows, used)
        offsets = design.offset * design.is_logged
        ranges = Ranges.learn(x.values + offsets if offsets.any() else x.values, design.is_logged)
        centre, weights = scaling[0][used], (coefficients / scaling[1])[used]
        transform = Transform.learn(x, design)
        values, sd = transform.apply(x, in_place=True), rounding.three_digits(scaling[1][used])
        # Where all but one or two people have one value, the SD would tell theirs.
        lone = design.is_feature & _nearly_constant(values)
        sd = np.where(lone, rounding.unit_below(sd), sd)
        coefficients = np.where(lone, weights * sd, coefficients[used])
        mean, of_logs = rounding.coarse_mean(centre, sd), ends_as_log(design)
        mean[of_logs] = rounding.coarse_log_mean(centre[of_logs], sd[of_logs])
        return cls(
            design=design,
            intercept=float(intercept - weights @ centre),
            weights=weights,
            coefficients=coefficients,
            mean=mean,
            sd=sd,
            ranges=ranges.within(_swamping(design, coefficients, values, mean, sd)),
            limits=_coarse(transform.limits, np.where(design.is_logged, -design.offset, 0.0)),
            imputer=Factors.learn(values, mean, sd),
            signature_mean=float((weights * centre)[design.is_feature].sum()),
            curves=transform.curves,
        )

    @cached_property
    def used(self) -> Mask:
        """The columns that count. Only a version 1 model has others, which help it to impute."""
        used: Mask = (self.weights != 0) | ~self.design.is_feature
        return used

    def own_columns(self, x: Measurements) -> Measurements:
        """Its columns, out of those of a design that has them in the same order."""
        names = set(self.design.names)
        return take(x, columns=np.array([name in names for name in x.names], dtype=bool))

    def transformed(self, x: Measurements) -> Floats:
        """The values after their logs, with NaN where there is none."""
        transform = Transform(self.limits, self.design.is_logged, self.design.offset, self.curves)
        with np.errstate(invalid="ignore", divide="ignore"):
            values = transform.apply(x)
        values[np.isinf(values)] = np.nan
        return values

    def link(self, x: Measurements) -> Floats:
        """The linear predictor of every row, in which an implausible value counts as missing."""
        if len(parts := batches(*x.values.shape[::-1])) > 1:  # of rows
            rows = np.arange(len(x.values))
            return np.concatenate([self.link(take(x, rows[some])) for some in parts])
        values = self.transformed(x)
        values[self.implausible(x)] = np.nan
        self.imputer.fill(values)
        # A sum per row, so that not even rounding depends on other rows.
        link: Floats = self.intercept + np.ascontiguousarray(values * self.weights).sum(axis=1)
        return link

    def features_alone(self) -> Self:
        """The formula of the features' terms, about their training mean."""
        weights = self.weights * self.design.is_feature
        return dataclasses.replace(self, intercept=-self.signature_mean, weights=weights)

    def implausible(self, x: Measurements) -> Mask:
        """The cells of used columns that lie outside their range, or have no log."""
        logged = self.design.is_logged
        values = x.values + self.design.offset * logged
        # Zero often stands for undetected, and is then no great way from the other values.
        undetected = (values == 0) & (self.mean < NEAR_ZERO * self.sd)
        wrong: Mask = (self.ranges.outside(values) & ~undetected) | (logged & (values <= 0))
        return wrong & self.used

    def refusals(self, x: Measurements) -> list[str | None]:
        """For each row, why it gets no score; None if it gets one."""
        gaps, wrong = missing(x), self.implausible(x)
        unfilled = np.isnan(self.transformed(x)) & (np.isnan(self.mean) | ~gaps) & self.used
        features = self.used & self.design.is_feature
        counted = features if features.any() else self.used
        sizes = np.abs(self.coefficients) * counted
        empty = (gaps & counted).sum(axis=1) > counted.sum() / 2
        empty &= (gaps * sizes).sum(axis=1) > sizes.sum() / 2
        reasons: list[str | None] = [None] * len(gaps)
        for row in np.flatnonzero(empty | (wrong | unfilled).any(axis=1)):
            if wrong[row].any():
                reasons[row] = f"implausible value of {self._names(wrong[row])}: check the units"
            elif empty[row]:
                reasons[row] = "most of what the model needs is missing"
            else:
                reasons[row] = f"no value of {self._names(unfilled[row])}, which cannot be imputed"
        return reasons

    def other_units(self, x: Measurements) -> list[str]:
        """The columns that are on another scale as a whole."""
        values = x.values + self.design.offset * self.design.is_logged
        counts = np.count_nonzero(~np.isnan(values), axis=0)
        # Logs that were taken beforehand are shifted by other units, and not stretched.
        sds = np.where(self.ranges.value[0] < 0, NEAR_ZERO, _FAR_IF_POSITIVE)
        as_given = ~(self.design.is_logged | self.design.marking(self.curves))
        far = (values < self.mean - sds * self.sd) | (values > self.mean + sds * self.sd)
        far &= as_given
        off = ((self.implausible(x) | far).sum(axis=0) > counts / 2) & (counts >= FEW)
        off |= self.ranges.median_outside(values)
        return list(itertools.compress(self.design.names, off & self.used))

    def rescaled(self, x: Measurements, cohort: str) -> Self:
        """The same coefficients per SD, with the features standardised by this cohort's values."""
        design, used = self.design.keeping(self.used), self.used
        x, features = take(x, columns=used), design.is_feature
        if np.isnan(self.sd).any():
            raise DataError(
                "The model does not know its features' SDs, so it cannot be scaled to another "
                "cohort. Import it with their means and SDs, or convert the units."
            )
        flat = list(itertools.compress(design.names, unvarying(x) & features))
        if flat or len(x.values) < FEWEST_TO_SCALE:
            why = f"{listing(flat)} must vary" if flat else f"it needs {FEWEST_TO_SCALE} rows"
            raise DataError(f"To scale {cohort} on its own, {why}.")
        _, mean, sd = standardise(Transform.learn(x, design).apply(x))
        scaling = np.where(features, mean, 0), np.where(features, sd, self.sd[used])
        coefficients = np.where(features, self.coefficients[used], (self.weights * self.sd)[used])
        at_means = self.intercept + self.signature_mean
        own = self.learn(design, x, at_means, coefficients, scaling)

        def merged(theirs: Floats, ours: Floats) -> Floats:
            return np.where(features, theirs, ours[..., used])

        mean = merged(own.mean, self.mean)
        assert isinstance(own.imputer, Factors)
        return dataclasses.replace(
            own,
            curves={n: (own if n in design.features else self).curves[n] for n in own.curves},
            mean=mean,
            ranges=Ranges(*map(merged, vars(own.ranges).values(), vars(self.ranges).values())),
            limits=DetectionLimits(
                *map(merged, vars(own.limits).values(), vars(self.limits).values())
            ),
            imputer=dataclasses.replace(own.imputer, mean=mean),
        )

    def _names(self, marked: Mask) -> str:
        return ", ".join(itertools.compress(self.design.names, marked))


def ends_as_log(design: Design) -> Mask:
    """The columns whose last transform is the log."""
    return design.is_logged & ~design.marking(design.ranked)


def _nearly_constant(values: Floats) -> Mask:
    above, below = values > np.fmin.reduce(values), values < np.fmax.reduce(values)
    nearly: Mask = np.minimum(above.sum(axis=0), below.sum(axis=0)) <= 2
    return nearly


def _swamping(
    design: Design, coefficients: Floats, values: Floats, mean: Floats, sd: Floats
) -> Floats:
    """The lower and upper ends past which one feature would swamp the score; NaN for none."""
    features = design.is_feature & ~design.marking(design.ranked)
    sds = np.linalg.norm(coefficients) / np.where(features, np.abs(coefficients), np.nan)
    times, least, factor = _SWAMPING_BARE
    highest = np.maximum(mean + sd * np.maximum(times * sds, least), factor * mean)
    times, least, factor = _SWAMPING_LOGGED
    reach = np.maximum(sd * np.maximum(times * sds, least), np.log(factor))
    ends = mean + np.array([-reach, reach])
    seen = np.array([np.fmin.reduce(values) < ends[0], np.fmax.reduce(values) > ends[1]])
    ends[seen | ~design.is_logged | (reach > _LONGEST_REACH)] = np.nan
    return np.where(design.is_logged, np.exp(ends), [np.nan * highest, highest])


def _coarse(limits: DetectionLimits, origin: Floats) -> DetectionLimits:
    """With each bound moved below the smallest value, which is one person's, but not to zero."""
    step = rounding.three_digits(limits.step)
    height = np.where(limits.bound > 0, limits.bound, np.abs(limits.bound - origin))
    unit = rounding.unit_below(np.minimum(step, height / 2))
    below = rounding.strictly_below(limits.bound, unit)
    return DetectionLimits(np.where(limits.bound == 0, 0, below), step)
