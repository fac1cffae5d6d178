"""What the preparation hands on: arrays and notes. No study looks at the user's table again."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, Self, TypeVar

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Ints
from pyhoma.notes import Note
from pyhoma.prepare.design import Design
from pyhoma.prepare.steps import take
from pyhoma.provenance import Omission, Provenance, python_versions
from pyhoma.reading.cells import Measurements
from pyhoma.resampling import group_codes
from pyhoma.settings import StudySettings, as_dict
from pyhoma.target import Target
from pyhoma.wording import counted

if TYPE_CHECKING:
    from pyhoma.families.outcome import Outcome

S = TypeVar("S", bound=StudySettings)

TRAINING = "training"
TEST = "test"  # the part of the training table that `test_fraction` sets aside
INTERNAL = "internal"  # the training cohort, as scored by models that did not see the row


def whole_cohort(name: str) -> str:
    """A cohort's name where its people are meant, and not their held-out scores."""
    return TRAINING if name == INTERNAL else name


@dataclass(frozen=True)
class Rules:
    """Where studies differ in what they need of a table."""

    name: str = ""  # of the first cohort, in a study that can have others
    feature_gaps: bool = True  # whether a row may miss a feature, for the study to deal with
    covariate_gaps: bool = False  # or a numeric covariate
    max_missing: float | None = None  # a feature that misses this share is left out
    screens_again: bool = False  # the study does so in each fold, so such features stay in `x`
    shared_features: bool = False  # a feature that a cohort lacks is left out, and no error
    cohorts_apart: bool = False  # each is screened, and split at its own median
    independent_rows: bool = False  # the study cannot keep groups together
    chooses_logs: bool = True  # if `log` is not given
    ranks_outcome: bool = False  # if it is skewed and has zeros; not where it is predicted
    unlogged: tuple[str, ...] = ()  # columns whose scale is not for the study to choose
    sorted_features: bool = False
    wanted: tuple[str, ...] = ()  # columns that count as named among the features
    most_levels: int | None = None  # of a categorical covariate


@dataclass(frozen=True, eq=False)
class Cohort:
    """The participants of one table who take part, with an entry each in every array."""

    rows: pd.Index  # their labels in the table
    x: Measurements  # the design's columns as measured, with no log taken and no gap filled
    outcome: "Outcome"
    measured: Target  # the outcome in its own units
    target: Target  # and as it is modelled
    groups: Ints | None  # None if the rows are independent
    grouped_by: str | None  # the column behind `groups`
    labels: Mapping[str, Ints]  # of further columns of labels, numbered as `groups` is
    follow_up: Mapping[str, Floats]  # "outcome" and "weight change", where the table has them
    described: pd.DataFrame  # the few columns of the cohort table
    sample_labels: str | None = None  # a column that `groups` was read from, as P12_V1 is

    @property
    def size(self) -> str:
        """In words. Rows in groups may be one person's visits, and so are not called people."""
        if self.groups is None:
            return counted(len(self.rows), "participant")
        return f"{len(self.rows):,} observations in {counted(self.groups.max() + 1, 'group')}"

    def take(self, rows: Ints) -> Self:
        """The participants at these positions, with their groups and labels numbered anew."""
        return dataclasses.replace(
            self,
            rows=self.rows[rows],
            x=take(self.x, rows),
            measured=self.measured.take(rows),
            target=self.target.take(rows),
            groups=None if self.groups is None else group_codes(self.groups[rows]),
            labels={column: group_codes(codes[rows]) for column, codes in self.labels.items()},
            follow_up={kind: values[rows] for kind, values in self.follow_up.items()},
            described=self.described.iloc[rows],
        )


@dataclass(frozen=True, eq=False)
class Prepared(Generic[S]):
    """Every cohort on one design, and the record of how they came about."""

    settings: S  # with every choice of columns made exact
    design: Design
    train: Cohort
    external: Mapping[str, Cohort]
    left_out: tuple[Omission, ...]
    notes: tuple[Note, ...]
    input_hash: str
    quality: pd.DataFrame = dataclasses.field(default_factory=pd.DataFrame, kw_only=True)
    shareable_where: tuple[str, ...]
    # By cohort, what the guards found of each row of the given table: see `Draft.marks`.
    marks: Mapping[str, Mapping[str, Floats]] = dataclasses.field(default_factory=dict)

    @property
    def all(self) -> dict[str, Cohort]:
        """By name, the training cohort first."""
        return {TRAINING: self.train, **self.external}

    @property
    def held_out(self) -> bool:
        """Whether `external` starts with a test set."""
        return bool(self.settings.test_fraction)

    def called(self, cohort: str) -> str:
        """A cohort's name in a sentence."""
        return "test set" if self.held_out and cohort == TEST else f"{whole_cohort(cohort)} cohort"

    def without(self, features: Iterable[str]) -> Self:
        """The same people, with fewer features."""
        kept = ~self.design.marking(features)
        cut = {n: dataclasses.replace(c, x=take(c.x, columns=kept)) for n, c in self.all.items()}
        return dataclasses.replace(
            self, design=self.design.keeping(kept), train=cut.pop(TRAINING), external=cut
        )

    def without_measurements(self) -> Self:
        """For a study that has made its own matrix, so that a large table is not held twice."""
        emptied = dataclasses.replace(self.train, x=take(self.train.x, np.arange(0)))
        return dataclasses.replace(self, train=emptied)

    def provenance(
        self,
        settings: S,
        *,
        notes: Iterable[Note] = (),
        left_out: Iterable[Omission] = (),
        versions: Mapping[str, str] | None = None,
    ) -> Provenance:
        """The record, with the study's final settings and what else it has to add."""
        left_out = (*self.left_out, *left_out)
        if self.train.groups is not None:  # They may be one person's visits.
            left_out = [
                dataclasses.replace(o, noun="observation") if o.noun == "participant" else o
                for o in left_out
            ]
        return Provenance(
            settings=as_dict(settings),
            seed=settings.seed,
            versions={**python_versions(), **(versions or {})},
            input_hash=self.input_hash,
            left_out=tuple(left_out),
            noted=(*self.notes, *notes),
            shareable_settings={"where": self.shareable_where},
        )
