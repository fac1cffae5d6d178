"""Normal probability plots as numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from pyhoma.arrays import Floats
from pyhoma.explore.columns import choose, varying
from pyhoma.explore.settings import ExploreSettings
from pyhoma.prepare.numeric import Record, numbers
from pyhoma.prepare.transform import standardise
from pyhoma.provenance import Provenance
from pyhoma.reading.annotations import classes_in
from pyhoma.reading.quality import with_classes
from pyhoma.results import Result
from pyhoma.settings import takes


@dataclass(frozen=True, eq=False, repr=False)
class NormalProbability(Result):
    """The points of each column's normal probability plot, and how straight they lie."""

    names: tuple[str, ...]
    theoretical: Floats  # normal quantiles, rows x columns, NaN past a column's last value
    ordered: Floats  # each column's values in rising order
    normality: pd.DataFrame  # a row per column
    provenance: Provenance

    def findings(self) -> list[str]:
        least = self.headline().iloc[0]
        sentences = [
            f"Of {len(self.names):,} normal probability plots, the least straight is that of "
            f"{least['column']} (r = {least['straightness']:.3f})."
        ]
        if better := (self.normality["straightness_of_log"] > self.normality["straightness"]).sum():
            sentences.append(f"A log makes {better:,} of them straighter.")
        return [*sentences, *self.provenance.caveats()]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"normality": self.normality}

    def participant_tables(self) -> dict[str, pd.DataFrame]:
        columns, rows = np.nonzero(~np.isnan(self.ordered.T))
        points = {
            "column": pd.Index(self.names)[columns],
            "theoretical": self.theoretical[rows, columns],
            "value": self.ordered[rows, columns],
        }
        return {"normal_points": pd.DataFrame(points)}

    def headline(self) -> pd.DataFrame:
        """The ten least straight."""
        shown = ["column", "n", "n_missing", "skewness", "straightness", "straightness_of_log"]
        return self.normality.nsmallest(10, "straightness")[shown]


@takes(ExploreSettings)
def normal_probability(table: pd.DataFrame, settings: ExploreSettings) -> NormalProbability:
    """The points of R's `qqnorm` and the line of `qqline` for each column.

    `straightness` is the correlation of the points, 1 on a straight line. `straightness_of_log` is
    the same after a log, for positive columns that were not logged already.
    """
    record = Record()
    chosen, logged = choose(table, settings, record)
    values = numbers(table, chosen, record, logged, settings.log_offset)
    values, names = varying(values, pd.Index(chosen), record)
    theoretical, ordered = normal_points(values)

    n = np.count_nonzero(~np.isnan(ordered), axis=0)
    z = np.nan_to_num(standardise(ordered)[0], copy=False)
    can_log = (ordered[0] > 0) & ~names.isin(logged)
    of_log = np.full(len(names), np.nan)
    of_log[can_log] = straightness(theoretical[:, can_log], np.log(ordered[:, can_log]))
    lower, upper = (_above_minimum(ordered, share) for share in (0.25, 0.75))
    normality = {
        "column": names,
        "n": n,
        "n_missing": len(table) - n,
        "skewness": np.einsum("ij,ij,ij->j", z, z, z) / n * (n / (n - 1)) ** 1.5,
        "straightness": straightness(theoretical, ordered),
        "straightness_of_log": of_log,
        "line_intercept": ordered[0] + (lower + upper) / 2,
        "line_slope": (upper - lower) / (2 * special.ndtri(0.75)),
    }
    provenance = record.provenance([table], settings, columns=chosen, exclude=(), log=logged)
    classed = with_classes(pd.DataFrame(normality), classes_in(table))
    return NormalProbability(tuple(names), theoretical, ordered, classed, provenance)


def normal_points(values: Floats) -> tuple[Floats, Floats]:
    """Normal quantiles at R's `ppoints`, and the sorted columns. Both end in NaN where missing."""
    counts = np.count_nonzero(~np.isnan(values), axis=0)
    theoretical = np.full(values.shape, np.nan, order="F")
    for n in np.unique(counts):
        a = 3 / 8 if n <= 10 else 1 / 2
        quantiles = special.ndtri((np.arange(1, n + 1) - a) / (n + 1 - 2 * a))
        theoretical[:n, counts == n] = quantiles[:, None]
    return theoretical, np.sort(values, axis=0)


def straightness(theoretical: Floats, ordered: Floats) -> Floats:
    """The correlation of each column's points (Filliben 1975), or NaN for a constant column."""
    # The normal quantiles have mean 0 already.
    a, b = np.nan_to_num(theoretical), np.nan_to_num(standardise(ordered)[0], copy=False)
    ab, aa, bb = (np.einsum("ij,ij->j", *pair) for pair in ((a, b), (a, a), (b, b)))
    return ab / np.sqrt(np.where(bb > 0, aa * bb, np.nan))


def _above_minimum(ordered: Floats, share: float) -> Floats:
    """R's default quantile of sorted columns, less the minimum, so an offset costs no digits."""
    place = share * (np.count_nonzero(~np.isnan(ordered), axis=0) - 1)
    columns, before = np.arange(ordered.shape[1]), place.astype(int)
    low, high = ordered[before, columns], ordered[before + 1, columns]
    return low - ordered[0] + (place - before) * (high - low)
