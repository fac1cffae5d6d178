"""The one preparation: from a study's tables and their columns' roles to arrays and notes."""

import dataclasses
import itertools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Mask
from pyhoma.errors import DataError
from pyhoma.limits import MAX_CELLS, check_limit
from pyhoma.notes import Kind
from pyhoma.prepare import decisions, independence, quality, roles
from pyhoma.prepare.codes import check_codes
from pyhoma.prepare.decisions import View
from pyhoma.prepare.design import Design, find_columns
from pyhoma.prepare.draft import Draft
from pyhoma.prepare.follow_up import read_follow_up
from pyhoma.prepare.hold_out import set_aside
from pyhoma.prepare.prepared import TRAINING, Cohort, Prepared, Rules
from pyhoma.prepare.request import Request
from pyhoma.prepare.settling import Settling, target_columns
from pyhoma.prepare.steps import missing, often_missing, take, unvarying, usable_columns
from pyhoma.prepare.transform import levels_of
from pyhoma.provenance import hash_tables
from pyhoma.reading.cells import Measurements, exact_values, has_labels, labels, refuse_cells
from pyhoma.reading.columns import Names, check_roles
from pyhoma.reading.filters import shareable
from pyhoma.reading.origin import locate, name_of
from pyhoma.settings import StudySettings, columns_in, roles_of
from pyhoma.wording import listing

if TYPE_CHECKING:
    from pyhoma.families import Family
    from pyhoma.families.outcome import Outcome

S = TypeVar("S", bound=StudySettings)

_MANY = 0.2  # of the rows, to lose to gaps


def prepare(request: Request[S], family: "Family", rules: Rules) -> Prepared[S]:
    """Check every cohort, exclude whom the study cannot use, and align the features by name."""
    draft = quality.participants(request.data, rules.name, request.settings.where, request.settings)
    settings, named = roles.resolve(draft, request.settings, rules)
    reader = _Reader(settings, family, rules, draft)
    drafts, cohorts = {TRAINING: draft}, {TRAINING: reader.training(request, named)}
    settings = cast(S, reader.settings)
    for name, table in request.external.items():
        try:
            drafts[name] = quality.participants(table, name, (), request.settings)
            cohorts[name] = reader.external(drafts[name], cohorts[TRAINING])
        except DataError as error:
            raise DataError(f"In the {name} cohort: {error}") from None
    independence.check(drafts, cohorts, settings)
    test = set_aside(cohorts, family, settings)
    unfit = _screen(drafts, cohorts, reader.design, rules)
    train = cohorts.pop(TRAINING)
    prepared = Prepared(
        dataclasses.replace(settings, groups=train.grouped_by or _grouping(settings, train)),
        reader.design,
        train,
        test | cohorts,
        tuple(omission for one in drafts.values() for omission in one.left_out),
        tuple(note for one in drafts.values() for note in one.notes),
        hash_tables([request.data, *request.external.values()]),
        tuple(shareable(request.data, condition) for condition in settings.where),
        {name: one.marks for name, one in drafts.items()},
    )
    return quality.with_quality(prepared, request.data).without(unfit)


def _grouping(settings: StudySettings, train: Cohort) -> str | bool | None:
    return settings.groups if train.groups is None else True


class _Reader(Settling):
    """Reads the training cohort, which fixes the outcome and the levels, and then any others."""

    def training(self, request: Request[Any], named: set[str]) -> Cohort:
        draft, settings = self.train, self.settings
        columns = {name: name for name in (*self.design.names, *(settings.categorical or ()))}
        check_codes(draft.table, [*target_columns(settings).values(), *self.design.names])
        if not has_labels(draft.table, settings.outcome, 1):
            place = locate(draft.table, settings.outcome)
            raise DataError(f"{place}: the outcome has no value. Choose another column.")
        outcome = self.family.define(draft.table, settings)
        x = self._measured(draft, settings, outcome, columns)
        for name, values in zip(
            self.design.numeric, x.values.T[len(self.design.features) :], strict=True
        ):
            decisions.check_wild(draft.table, name, values, covariate=True)
        x = self._without_sources(x, outcome, named)
        x = self._complete(draft, x, columns, None)
        x, view = self._guarded(x, outcome, request, named)
        settings = self.settings
        if outcome.classes is None:  # Its scale may have been settled since.
            outcome = self.family.define(draft.table, settings)
        levels = {name: self._levels(name) for name in settings.categorical or ()}
        self.design = design = dataclasses.replace(self.design, levels=levels)
        check_roles(
            {"features": design.features, "covariates": design.names[len(design.features) :]}
        )
        at_median = settings.cutoff is None
        cohort = self._cohort(draft, settings, outcome, columns, x, view, at_median=at_median)
        further = [s for s, role in roles_of(settings).items() if role.labels]
        columns_named = (
            name for setting in further for name in columns_in(getattr(settings, setting))
        )
        codes = {name: independence.label_codes(draft.table, name) for name in columns_named}
        return dataclasses.replace(cohort, labels=codes)

    def external(self, draft: Draft, train: Cohort) -> Cohort:
        design, settings, known = self.design, self.settings, self.train.table.columns
        columns = find_columns(draft.table, (*design.features, *design.covariates), known)
        if absent := [covariate for covariate in design.covariates if covariate not in columns]:
            raise DataError(f"it has no {listing(absent)}. Add these covariates, or drop them.")
        if not any(feature in columns for feature in design.features):
            raise DataError(f"it has none of the features {listing(design.features)}.")
        if respelt := [found for ours, found in columns.items() if ours != found]:
            draft.note(Kind.RESPELT(names=respelt))
        sources = [source for source in (settings.glucose, settings.insulin) if source]
        if sources and len(find_columns(draft.table, sources, known)) == len(sources):
            roles.add_homa(draft, settings)  # Without them, it may have HOMA-IR ready made.
        own = self._own_settings(draft)
        measured = [columns[n] for n in (*design.features, *design.numeric) if n in columns]
        check_codes(draft.table, [*target_columns(own).values(), *measured])
        x = self._measured(draft, own, train.outcome, columns)
        x = self._complete(draft, x, columns, self._usable(train.x))
        view = self._view(draft, own, train.outcome, columns, x)
        apart = self.rules.cohorts_apart
        cohort = self._cohort(draft, own, train.outcome, columns, x, view, at_median=apart)
        return independence.with_enough_groups(draft, cohort)

    def _own_settings(self, draft: Draft) -> StudySettings:
        """The settings with an external cohort's spellings. It may be a sample with no weights."""
        names, wanted = Names.of(draft.table), target_columns(self.settings)
        own: dict[str, Any] = {}
        if (weight := wanted.get("sample_weight")) and not find_columns(draft.table, [weight]):
            draft.note(Kind.UNWEIGHTED(column=wanted.pop("sample_weight")))
            own["sample_weight"] = None
        own |= {setting: names.resolve(name, setting) for setting, name in wanted.items()}
        return dataclasses.replace(self.settings, **own)

    def _measured(
        self, draft: Draft, settings: StudySettings, outcome: "Outcome", columns: Mapping[str, str]
    ) -> Measurements:
        """Exclude whoever has no outcome or lacks a label, and read the others' measurements."""
        grouped_by = independence.group_column(draft, settings)
        measured = self.family.read(outcome, draft.table, settings)
        draft.exclude(measured.incomplete, "the outcome is missing")
        decisions.check_wild(draft.table, settings.outcome, measured.y[~measured.incomplete])
        if (weights := _weights(draft.table, settings)) is not None:
            draft.exclude(~(weights > 0), "the sampling weight is 0 or missing")
        for name in filter(None, (*map(columns.get, settings.categorical or ()), grouped_by)):
            draft.exclude(labels(draft.table, name).isna(), f"{name} is missing")
        return self.design.measure(draft.table, columns)

    def _complete(
        self, draft: Draft, x: Measurements, columns: Mapping[str, str], usable: Mask | None
    ) -> Measurements:
        """Exclude whoever misses what cannot be imputed."""
        gaps, n_features = missing(x), len(self.design.features)
        usable = self._usable(x) if usable is None else usable
        if (empty := gaps[:, n_features:].all(axis=0)).any():
            name = columns[self.design.numeric[empty.argmax()]]
            raise DataError(f"{locate(draft.table, name)} has no value in the rows used.")
        lost = np.asarray(gaps[:, :n_features].all(axis=1, where=usable))
        draft.exclude(lost, "every feature is missing")
        needed = np.r_[
            usable & (not self.rules.feature_gaps),
            np.full(len(self.design.numeric), not self.rules.covariate_gaps),
        ]
        if (incomplete := gaps.any(axis=1, where=needed) & ~lost).any():
            worst = x.names[(gaps[incomplete].sum(axis=0) * needed).argmax()]
            reason = "a covariate is missing"
            if not self.rules.feature_gaps:
                reason = f"a value is missing, most often {worst}, and impute is off"
            count, total = int(incomplete.sum()), len(draft.table)
            draft.exclude(incomplete[~lost], reason)
            if count > _MANY * total:
                draft.note(Kind.MANY_EXCLUDED(lost=count, total=total, reason=reason))
        lost |= incomplete
        return take(x, np.flatnonzero(~lost)) if lost.any() else x

    def _usable(self, x: Measurements) -> Mask:
        """The features that will pass the screen; all of them if none will, for it to refuse."""
        usable = usable_columns(x, self.rules.max_missing or 1)[: len(self.design.features)]
        return usable if usable.any() else ~usable

    def _levels(self, name: str) -> tuple[str, ...]:
        table = self.train.table
        levels = levels_of(table[name])
        if len(levels) == len(table):
            raise DataError(f"Every row has its own level of {name!r}. Is it an ID? Leave it out.")
        most = self.rules.most_levels or MAX_CELLS // len(table)
        check_limit(f"Levels of {name!r}", len(levels), most, "Merge levels, or leave it out.")
        if len(levels) > 2:
            self.train.note(Kind.CATEGORIES(column=name, count=len(levels)))
        return levels

    def _cohort(
        self,
        draft: Draft,
        settings: StudySettings,
        outcome: "Outcome",
        columns: Mapping[str, str],
        x: Measurements,
        view: View,
        *,
        at_median: bool,
    ) -> Cohort:
        table = draft.table
        measured = self.family.read(outcome, table, settings)
        measured = dataclasses.replace(measured, weights=_weights(table, settings))
        outcome = outcome.at_median_of(measured.y) if at_median else outcome
        grouped_by, groups = independence.groups(draft, settings, self.rules, view)
        return Cohort(
            rows=table.index,
            x=self.design.with_dummies(x, table, columns),
            outcome=outcome,
            measured=measured,
            target=self.family.target(outcome, measured, locate(table, settings.outcome)),
            groups=groups,
            grouped_by=grouped_by,
            labels={},
            follow_up=read_follow_up(table, outcome, settings),
            described=self._described(table),
            sample_labels=draft.sample_labels,
        )

    def _described(self, table: pd.DataFrame) -> pd.DataFrame:
        settings = self.settings
        names = columns_in(
            [settings.describe, settings.covariates, settings.outcome, settings.pca_by]
        )
        found = find_columns(table, names := list(dict.fromkeys(names)))
        return table[list(found.values())].set_axis(list(found), axis=1).reindex(columns=names)


def _weights(table: pd.DataFrame, settings: StudySettings) -> Floats | None:
    if (column := target_columns(settings).get("sample_weight")) is None:
        return None
    weights = exact_values(table, column)
    refuse_cells(table, column, weights, weights < 0, "a weight cannot be negative", "Correct it.")
    return weights


def _screen(
    drafts: Mapping[str, Draft], cohorts: Mapping[str, Cohort], design: Design, rules: Rules
) -> list[str]:
    """Put the features that a study cannot use on record, and give those to take out now."""
    left = design.is_feature.copy()

    def leave_out(unfit: Mask, reason: str, cohort: str) -> list[str]:
        names = list(itertools.compress(design.names, unfit & left))
        left[unfit] = False
        if not left.any():
            raise DataError(
                f"No feature is left: {listing(names)} {reason} in "
                f"{name_of(drafts[cohort].table)}. Choose other features or rows."
            )
        drafts[cohort].leave_out(names, reason)
        return names

    lacking, unfit = [], []
    for name in list(cohorts)[1:]:
        absent = missing(cohorts[name].x).all(axis=0) & design.is_feature
        absent &= usable_columns(cohorts[TRAINING].x, rules.max_missing or 1)
        if absent.any() and not rules.shared_features:
            raise DataError(
                f"The {name} cohort ({name_of(drafts[name].table)}) has no values of "
                f"{listing(list(itertools.compress(design.names, absent)))}. Rename its columns to "
                "match, or set shared_features to use the features that every cohort has."
            )
        lacking += leave_out(absent, "not measured", name)
    for name in cohorts if rules.cohorts_apart else [TRAINING]:
        x = cohorts[name].x
        if share := rules.max_missing:
            reason = f"missing in {share * 100:g}% of participants or more"
            unfit += leave_out(often_missing(x, share), reason, name)
        unfit += leave_out(unvarying(x), "constant or empty", name)
    return lacking if rules.screens_again else lacking + unfit
