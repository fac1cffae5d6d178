"""What the guards find, as settings and notes. A setting that the user gave is never changed."""

import dataclasses
import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.errors import DataError
from pyhoma.notes import Kind
from pyhoma.prepare.design import Design, find_columns
from pyhoma.prepare.draft import Draft
from pyhoma.prepare.guards import batches, copies, logs, people
from pyhoma.prepare.guards.profiles import Adjustment, profiles, some_rows, spread_over, tamed
from pyhoma.prepare.guards.sources import ends_of, sources_of
from pyhoma.prepare.guards.wild import wild_rows
from pyhoma.prepare.prepared import Rules
from pyhoma.reading.cells import Measurements, labels, meanings, scan
from pyhoma.reading.origin import REAL_VALUES, locate
from pyhoma.settings import SOURCE
from pyhoma.target import Target
from pyhoma.wording import joined

_CELLS = 1_000_000  # in which sources are looked for; one shows in few rows
_UNUSED = 200  # columns outside the study that are tried as parts of the outcome
_LABELS = 20  # and as labels of samples, text first
_SLIP = 100  # times the 90th centile, for a covariate to be in other units and not just high
_PANEL, _DILUTION = 15, 0.8  # features that show a sample's level, and the share of it ignored
_FEW_ZEROS = 0.1  # of the values of a covariate or the outcome
_UNNAMED = 0.05  # of the rows, which may lack the ID that was found, and are then excluded


@dataclasses.dataclass(frozen=True, eq=False)
class View:
    """A cohort's values, and what several guards need of them."""

    features: Floats
    numeric: Floats  # covariates
    categories: Sequence[Ints]
    y: Floats  # in its own units

    @classmethod
    def of(
        cls, x: Measurements, design: Design, table: pd.DataFrame, coded: Iterable[str], y: Floats
    ) -> Self:
        """From the design's measurements, and the table's `coded` covariates."""
        categories = [labels(table, name).cat.codes.to_numpy(np.intp) for name in coded]
        n_features = len(design.features)
        return cls(x.values[:, :n_features], x.values[:, n_features:], categories, y)

    @cached_property
    def adjustment(self) -> Adjustment:
        return Adjustment.of(self.numeric, self.categories)

    @cached_property
    def profiles(self) -> Floats:
        """The tamed outcome, and then the features that stand for all."""
        return np.column_stack([tamed(self.y[:, None]), profiles(self.features)])

    @cached_property
    def adjusted(self) -> Floats:
        return self.adjustment.residuals(self.profiles)

    def same_samples(self, groups: Ints | None) -> Ints | None:
        """Codes that join the rows of one person or sample, if any are not in one group yet."""
        values = self.profiles[:, 1:]
        measured = ~np.isnan(values)
        # Rows with next to nothing detected are equal, and are not one person.
        measured[(values == np.fmin.reduce(values, axis=0)).mean(axis=1) > 0.8] = False
        z = self.adjusted[:, 1:]
        if z.shape[1] >= _PANEL:  # A second injection may be stronger or weaker as a whole.
            level = z.sum(axis=1) / np.maximum(measured.sum(axis=1), 1)
            z = z - _DILUTION * level[:, None] * measured
        return copies.same_samples(z, measured, self.adjusted[:, 0], groups)


def check_wild(table: pd.DataFrame, column: str, y: Floats, *, covariate: bool = False) -> None:
    """Refuse a wild value that has not been declared real. `y` has a value or gap for each row."""
    real = table.attrs.get(REAL_VALUES, ())
    known = np.flatnonzero(~np.isnan(y))
    sizes = np.abs(y[known][y[known] != 0])
    if covariate and not (len(sizes) and sizes.max() > _SLIP * np.quantile(sizes, 0.9)):
        return
    rows = known[wild_rows(y[known])]
    if wild := [row for row in rows if not np.isclose(y[row], real, rtol=1e-9, atol=0).any()]:
        others, values = y[np.setdiff1d(known, rows)], [f"{y[row]:.12g}" for row in wild]
        part = "covariate" if covariate else "outcome"
        raise DataError(
            f"{locate(table, column, int(wild[0]))}: {values[0]} lies so far from the other values "
            f"of the {part} ({others.min():.3g} to {others.max():.3g}) that it would decide the "
            f"result. Correct it, or if it was measured, read the file with real_values set to "
            f"{' '.join(values)}. In a DataFrame, set table.attrs[{REAL_VALUES!r}] = "
            f"[{', '.join(values)}]."
        )


def sources(
    draft: Draft, view: View, target: Target, design: Design, unused: Ints, named: set[str]
) -> list[str]:
    """The features that give the outcome away, and are excluded as they were not `named` exactly.

    An `unused` column may be what such a feature is multiplied by.
    """
    rows, table = (
        some_rows(len(target), int(np.clip(_CELLS // len(design.names), 60, 500))),
        draft.table,
    )
    places = unused[np.array([dtype.kind in "iuf" for dtype in table.dtypes.iloc[unused]], bool)]
    others = meanings(table.iloc[:, spread_over(places, _UNUSED)].iloc[rows]).values
    others = np.where(np.isinf(others), np.nan, others)
    x = np.hstack([view.features[rows], view.numeric[rows], others])
    adjustment = view.adjustment.take(rows)
    found = sources_of(target.y[rows], x, adjustment)
    if target.time is not None:
        found |= sources_of(target.followed[rows], x, adjustment)
        found |= ends_of(target.followed[rows], x, np.arange(len(design.features), x.shape[1]))
    for name in itertools.compress(design.numeric, found[len(design.features) :]):
        if name not in named:
            raise DataError(
                f"covariates: a range or pattern takes in {name!r}, {SOURCE}. Narrow it, or name "
                "that column exactly."
            )
    leaks = list(itertools.compress(design.features, found))
    if kept := [name for name in leaks if name in named]:
        draft.note(Kind.SOURCE_KEPT(names=kept))
    if excluded := [name for name in leaks if name not in named]:
        if len(excluded) == len(design.features):
            raise DataError(f"features: every chosen column is {SOURCE}. Name them exactly.")
        draft.note(Kind.SOURCE_EXCLUDED(names=excluded))
        draft.leave_out(excluded, f"{SOURCE}, so not a feature", "variable")
    return excluded


def columns_besides(table: pd.DataFrame, used: Collection[str]) -> Ints:
    """The positions of the other columns, if their name is their own."""
    names = table.columns.astype(object)  # isin is slow on pandas' own strings
    return np.flatnonzero(~(names.isin(used) | names.duplicated(keep=False)))


def id_column(draft: Draft, view: View, unused: Ints, swept: Sequence[str]) -> str | None:
    """The column that tells whose row each is, if people repeat."""
    table = draft.table
    y, z = view.adjusted[:, 0], view.adjusted[:, 1:]
    among = np.flatnonzero(table.columns.astype(object).isin(swept))
    found = people.id_column(table, unused, among, y, z)
    return found if found and labels(table, found).isna().mean() <= _UNNAMED else None


def people_within_labels(
    table: pd.DataFrame, view: View, used: Collection[str]
) -> tuple[str | None, Ints | None]:
    """A column such as P12_V1, or an ID that many rows lack, and the people that it tells of."""
    kinds = [dtype.kind for dtype in table.dtypes]
    for position in sorted(columns_besides(table, used), key=lambda j: kinds[j] != "O")[:_LABELS]:
        column = table.iloc[:, position]
        codes = people.within_labels(column, view.adjusted[:, 0], view.adjusted[:, 1:])
        if codes is not None:
            return str(column.name), codes
    return None, None


def coded(draft: Draft, view: View, names: Sequence[str], groups: Ints | None) -> list[str]:
    """The numeric covariates, with these `names`, whose values are codes."""
    found = []
    for j, name in enumerate(names):
        if batches.may_be_codes(column := view.numeric[:, j]):
            others = Adjustment.of(np.delete(view.numeric, j, axis=1), view.categories)
            given = column, view.profiles[:, 0], view.profiles[:, 1:], others
            if batches.are_codes(*given, groups):
                unnamed = view.same_samples(groups)
                if unnamed is None or batches.are_codes(*given, unnamed):
                    found.append(name)
    if found:
        draft.note(Kind.AS_CATEGORIES(names=found))
    return found


def straightened(
    draft: Draft,
    view: View,
    x: Measurements,
    outcome: str | None,
    offset: float,
    rules: Rules,
    external: Mapping[str, pd.DataFrame],
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The skewed columns of `x`, with the `outcome` if its value is what is modelled.

    First those to log, and then those to rank, as some cohort has a value in them with no log.
    """
    rows, n_features = some_rows(len(view.y)), view.features.shape[1]
    least = np.fmin.reduce(x.values, axis=0)
    if x.limits is not None:
        least = np.fmin(least, np.fmin.reduce(x.limits, axis=0))
    no_log = _without_log([*x.names, *filter(None, [outcome])], external, offset)
    no_log.update(itertools.compress(x.names, least + offset <= 0))
    if outcome and view.y.min() + offset <= 0:
        no_log.add(outcome)
    values = x.values if len(rows) == len(view.y) else x.values[rows]
    values, positive = logs.above_zero(values + offset if offset else values)
    ys, can_log = logs.above_zero(view.y[rows, None] + offset)
    positive &= ~pd.Index(x.names).isin(rules.unlogged)
    # Where 'none' is common, as in pack-years, a covariate or an outcome is a dose or a count.
    positive[n_features:] &= (view.numeric[rows] + offset <= 0).mean(axis=0) <= _FEW_ZEROS
    can_log &= outcome not in rules.unlogged and (rules.ranks_outcome or outcome not in no_log)
    can_log &= (view.y + offset <= 0).mean() <= _FEW_ZEROS
    y = ys[:, 0]
    features, numeric = values[:, :n_features], values[:, n_features:]
    adjustment = view.adjustment.take(rows)
    chosen = logs.skewed_features(features, positive[:n_features], adjustment)
    panel, names = bool(chosen.mean() > 0.5), []
    if outcome and can_log[0] and logs.skewed_outcome(y, adjustment, features_logged=panel):
        names, y = [outcome], np.log(y)
    bent: Mask = positive[n_features:]
    if bent.any():
        categories = Adjustment(numeric[:, :0], [codes[rows] for codes in view.categories])
        responses = logs.responses(y, features, chosen, categories)
        bent = logs.bent_covariates(numeric, bent, responses, others_logged=panel or bool(names))
    names += itertools.compress(x.names, np.r_[chosen, bent])
    logged = tuple(name for name in names if name not in no_log)
    ranked = tuple(name for name in names if name in no_log)
    for kind, some in ((Kind.LOGGED, logged), (Kind.RANKED, ranked)):
        if some:
            draft.note(kind(what=_in_brief(some, set(x.names[:n_features]))))
    return logged, ranked


def _in_brief(names: Sequence[str], features: Collection[str]) -> str:
    count = sum(name in features for name in names)
    if count <= 3:
        return joined(names)
    some = f"{count:,} of the {len(features):,} features"
    some = "every feature" if count == len(features) else some
    return joined(list(dict.fromkeys(some if name in features else name for name in names)))


def _without_log(names: list[str], tables: Mapping[str, pd.DataFrame], offset: float) -> set[str]:
    """The columns in which another cohort has a value that has no log."""
    found: set[str] = set()
    for table in tables.values():
        columns = find_columns(table, names)
        for block, cells in scan(table, list(columns.values())):
            least = np.fmin.reduce(cells.values, axis=0, initial=np.inf)
            found.update(itertools.compress(list(columns)[block], least <= -offset))
    return found
