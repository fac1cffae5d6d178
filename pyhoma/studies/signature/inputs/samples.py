"""From the user's tables to the checked numbers of each cohort. Nothing here needs R."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.errors import DataError
from pyhoma.prepare.codes import check_codes
from pyhoma.prepare.cohort import Cohort, open_cohort
from pyhoma.provenance import Omission
from pyhoma.reading.cells import Measurements, labels
from pyhoma.reading.origin import locate, name_of
from pyhoma.resampling import group_codes
from pyhoma.scoring.design import Design, find_columns
from pyhoma.scoring.outcome import Outcome, define_outcome
from pyhoma.scoring.preparation import (
    missing,
    often_missing,
    take,
    unvarying,
    usable_columns,
)
from pyhoma.studies.signature.inputs.roles import TRAINING, design_of, open_training
from pyhoma.studies.signature.settings import SignatureSettings
from pyhoma.wording import listing

Opened = Cohort[SignatureSettings]


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows of one cohort that the study uses."""

    cohort: Opened
    outcome: Outcome
    x: Measurements  # the columns of the study's design
    values: Floats  # the outcome in its own units
    y: Floats  # what is predicted
    groups: Ints | None

    def noting(self, note: str) -> "Sample":
        """The same, with a sentence for the study's notes."""
        cohort = dataclasses.replace(self.cohort, notes=(*self.cohort.notes, note))
        return dataclasses.replace(self, cohort=cohort)


@dataclass(frozen=True, eq=False)
class Samples:
    """Every cohort on one design."""

    settings: SignatureSettings  # with every choice of columns made exact
    design: Design
    train: Sample
    external: dict[str, Sample]
    left_out: tuple[Omission, ...] = ()  # beyond what each cohort records

    @property
    def all(self) -> dict[str, Sample]:
        """By name, the training cohort first."""
        return {TRAINING: self.train, **self.external}

    def without(self, features: Iterable[str]) -> "Samples":
        """The same people, with fewer features."""
        kept = ~self.design.marking(features)
        cut = {n: dataclasses.replace(s, x=take(s.x, columns=kept)) for n, s in self.all.items()}
        return dataclasses.replace(
            self, design=self.design.keeping(kept), train=cut.pop(TRAINING), external=cut
        )

    def leaving_out(self, features: list[str], reason: str, cohort: str) -> "Samples":
        """The same, with the reason on record."""
        if not features:
            return self
        if len(features) == len(self.design.features):
            raise DataError(
                f"No feature is left: {listing(features)} {reason} in the {cohort} cohort."
            )
        omission = Omission("columns", reason, tuple(features), cohort)
        return dataclasses.replace(self.without(features), left_out=(*self.left_out, omission))


def open_samples(
    train: pd.DataFrame, external: Mapping[str, pd.DataFrame], settings: SignatureSettings
) -> Samples:
    """Read every cohort, and align the features by name."""
    cohort = open_training(train, settings)
    outcome = define_outcome(cohort.table, cohort.settings)
    cohort = _with_outcome(cohort, outcome)
    design = design_of(cohort)
    columns = {name: name for name in (*design.features, *design.covariates)}
    own_median = settings.cutoff is None
    training = _sample(cohort, design, columns, outcome, design.is_feature, own_median=own_median)
    others = {name: _external(name, table, training, design) for name, table in external.items()}
    samples = Samples(cohort.settings, design, training, others)
    for name, table in external.items():
        samples = _shared_with(samples, name, table)
    return samples


def screened(samples: Samples) -> Samples:
    """Without the features that are too often missing or do not vary.

    The published protocol asks that of every cohort, and the nested one of the training cohort.
    """
    settings = samples.settings
    rules: dict[str, Callable[[Measurements], Mask]] = {
        f"missing in {settings.max_missing * 100:g}% of rows or more": functools.partial(
            often_missing, share=settings.max_missing
        ),
        "constant": unvarying,
    }
    for name in samples.all if settings.protocol == "published" else [TRAINING]:
        for reason, rule in rules.items():
            unfit = itertools.compress(samples.design.features, rule(samples.all[name].x))
            samples = samples.leaving_out(list(unfit), reason, name)
    if set(samples.design.features) <= set(settings.without):
        raise DataError("without: no feature would be left. Name fewer.")
    return samples


def _external(name: str, table: pd.DataFrame, train: Sample, design: Design) -> Sample:
    settings, known = train.cohort.settings, train.cohort.table.columns
    columns = find_columns(table, (*design.features, *design.covariates), known)
    if absent := [covariate for covariate in design.covariates if covariate not in columns]:
        raise DataError(
            f"covariates: the {name} cohort has no {listing(absent)}. Add or drop them."
        )
    features = tuple(columns[feature] for feature in design.features if feature in columns)
    if not features:
        raise DataError(f"The {name} cohort has none of the features {listing(design.features)}.")
    groups = (
        find_columns(table, [settings.groups]).get(settings.groups) if settings.groups else None
    )
    own = dataclasses.replace(settings, features=features, where=(), log=(), groups=groups)
    sources = [source for source in (settings.glucose, settings.insulin) if source]
    if len(find_columns(table, sources, known)) < len(sources):  # It may have HOMA-IR ready made.
        own = dataclasses.replace(own, glucose=None, insulin=None)
    usable = design.is_feature & usable_columns(train.x, settings.max_missing)
    needed = usable if usable.any() else design.is_feature
    own_median = settings.protocol == "published"
    try:
        cohort = _with_outcome(open_cohort(table, own, name=name), train.outcome)
        check_codes(cohort.table, [columns[covariate] for covariate in design.numeric])
        sample = _sample(cohort, design, columns, train.outcome, needed, own_median=own_median)
    except DataError as error:
        raise DataError(f"In the {name} cohort: {error}") from None
    if respelt := [found for ours, found in columns.items() if ours != found]:
        return sample.noting(f"{listing(respelt)} matched a name despite case or spaces.")
    return sample


def _with_outcome(cohort: Opened, outcome: Outcome) -> Opened:
    values = outcome.read(cohort.table, cohort.settings.outcome)
    return cohort.leave_out(np.isnan(values), "the outcome is missing")


def _sample(
    cohort: Opened,
    design: Design,
    columns: dict[str, str],
    outcome: Outcome,
    needed: Mask,
    *,
    own_median: bool,
) -> Sample:
    """The rows that have every covariate, and one of the `needed` features."""
    x = design.read(cohort.table, columns)
    empty = np.asarray(missing(x)[:, needed].all(axis=1))
    gaps = np.asarray(missing(x)[:, ~design.is_feature].any(axis=1))
    cohort = cohort.leave_out(empty, "every feature is missing")
    cohort = cohort.leave_out(gaps[~empty], "a covariate is missing")
    if (empty | gaps).any():
        x = take(x, np.flatnonzero(~(empty | gaps)))
    table, column, groups = cohort.table, cohort.settings.outcome, cohort.settings.groups
    values = outcome.read(table, column)
    outcome = outcome.at_median_of(values) if own_median else outcome
    y = outcome.target(values, locate(table, column))
    return Sample(cohort, outcome, x, values, y, label_codes(table, groups) if groups else None)


def label_codes(table: pd.DataFrame, column: str) -> Ints:
    """A column that every row must have, numbered from 0 in order of first appearance."""
    given = labels(table, column)
    if (empty := given.isna().to_numpy()).any():
        raise DataError(
            f"{locate(table, column, int(empty.argmax()))}: the value is missing. Fill it in, or "
            "leave the row out."
        )
    return group_codes(given.astype(object))


def _shared_with(samples: Samples, name: str, table: pd.DataFrame) -> Samples:
    """A feature that the training cohort has and this one lacks is dropped only on request."""
    usable = usable_columns(samples.train.x, samples.settings.max_missing)
    absent = missing(samples.external[name].x).all(axis=0)
    lacking = list(itertools.compress(samples.design.features, absent & usable))
    if lacking and not samples.settings.shared_features:
        raise DataError(
            f"The {name} cohort ({name_of(table)}) has no values of {listing(lacking)}. Rename its "
            "columns to match, or set shared_features to build the model on the features that "
            "every cohort has."
        )
    return samples.leaving_out(lacking, "not measured", name)
