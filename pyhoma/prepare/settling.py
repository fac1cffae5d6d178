"""The order in which the guards settle what the user has left open."""

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyhoma.arrays import Ints
from pyhoma.notes import Kind
from pyhoma.prepare import decisions, independence
from pyhoma.prepare.decisions import View
from pyhoma.prepare.design import Design
from pyhoma.prepare.draft import Draft
from pyhoma.prepare.prepared import Rules
from pyhoma.prepare.request import Request
from pyhoma.prepare.steps import take
from pyhoma.reading.cells import Measurements, labels
from pyhoma.settings import StudySettings, columns_in

if TYPE_CHECKING:
    from pyhoma.families import Family
    from pyhoma.families.outcome import Outcome


@dataclasses.dataclass
class Settling:
    """The settings and the design, while the training cohort's values decide them."""

    settings: StudySettings
    family: "Family"
    rules: Rules
    train: Draft
    design: Design = dataclasses.field(init=False)

    def __post_init__(self) -> None:
        self._settle()

    def _settle(self, **decided: Any) -> None:
        """Take these settings, and the design that follows."""
        s = self.settings = dataclasses.replace(self.settings, **decided)
        numeric = tuple(n for n in columns_in(s.covariates) if n not in (s.categorical or ()))
        measured = {*s.features, *numeric}
        logged = tuple(name for name in s.log or () if name in measured)
        ranked = tuple(name for name in s.inverse_normal if name in measured)
        self.design = Design(s.features, numeric, {}, logged, s.log_offset, ranked)

    def _left_of(self, x: Measurements) -> Measurements:
        return take(x, columns=pd.Index(x.names, object).isin(self.design.names))

    def _without_features(self, x: Measurements, names: list[str]) -> Measurements:
        if not names:
            return x
        self._settle(features=tuple(name for name in self.settings.features if name not in names))
        return self._left_of(x)

    def _unused(self) -> Ints:
        s = self.settings
        used = [*s.features, *columns_in(s.covariates), *target_columns(s).values(), *s.folds]
        return decisions.columns_besides(self.train.table, used)

    def _view(
        self,
        draft: Draft,
        settings: StudySettings,
        outcome: "Outcome",
        columns: Mapping[str, str] | None,
        x: Measurements,
    ) -> View:
        coded = (columns[name] if columns else name for name in settings.categorical or ())
        y = self.family.read(outcome, draft.table, settings).y
        return View.of(x, self.design, draft.table, coded, y)

    def _without_sources(
        self, x: Measurements, outcome: "Outcome", named: set[str]
    ) -> Measurements:
        draft, settings = self.train, self.settings
        view = self._view(draft, settings, outcome, None, x)
        target = self.family.read(outcome, draft.table, settings)
        found = decisions.sources(draft, view, target, self.design, self._unused(), named)
        return self._without_features(x, found)

    def _guarded(
        self, x: Measurements, outcome: "Outcome", request: Request[Any], named: set[str]
    ) -> tuple[Measurements, View]:
        """Decide the groups, categories and logs that the user has left open."""
        draft, given = self.train, request.settings
        view = self._view(draft, self.settings, outcome, None, x)
        column = independence.group_column(draft, self.settings)
        if given.groups is None and column is None:
            swept = [name for name in self.design.features if name not in named]
            if column := decisions.id_column(draft, view, self._unused(), swept):
                draft.note(Kind.GROUPED(column=column))
                if column in swept:
                    draft.leave_out([column], "the ID, so not a feature", "variable")
                self._settle(groups=column)
                x = _with_label(draft, self._without_features(x, [column]), column)
                view = self._view(draft, self.settings, outcome, None, x)
        groups = independence.label_codes(draft.table, column) if column else None
        if given.categorical is None and (
            coded := decisions.coded(draft, view, self.design.numeric, groups)
        ):
            known = {*(self.settings.categorical or ()), *coded}
            ordered = [name for name in columns_in(self.settings.covariates) if name in known]
            self._settle(categorical=tuple(ordered))
            x = self._left_of(x)
            for name in coded:
                x = _with_label(draft, x, name)
            view = self._view(draft, self.settings, outcome, None, x)
        if given.log is None and self.rules.chooses_logs:
            s = self.settings
            rules = dataclasses.replace(
                self.rules, unlogged=(*s.inverse_normal, *self.rules.unlogged)
            )
            modelled = s.outcome if outcome.classes is None else None
            logged, ranked = decisions.straightened(
                draft, view, x, modelled, s.log_offset, rules, request.external
            )
            self._settle(log=logged, inverse_normal=(*s.inverse_normal, *ranked))
        return x, view


def _with_label(draft: Draft, x: Measurements, column: str) -> Measurements:
    """Exclude whoever has no value in a column of labels."""
    lacking = labels(draft.table, column).isna().to_numpy()
    draft.exclude(lacking, f"{column} is missing")
    return take(x, np.flatnonzero(~lacking)) if lacking.any() else x


def target_columns(settings: StudySettings) -> dict[str, str]:
    """The columns that make the target, by their settings."""
    names = ("outcome", "time", "entry", "sample_weight")
    return {name: column for name in names if (column := getattr(settings, name, None))}
