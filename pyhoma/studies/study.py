"""What every study's result has, and all that the study file and the output folder ask of it."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.prepare.prepared import INTERNAL, TEST, Prepared
from pyhoma.provenance import Provenance
from pyhoma.reading.annotations import classes_in
from pyhoma.reading.controls import NO_PARTICIPANT
from pyhoma.reading.quality import with_classes
from pyhoma.results import Result
from pyhoma.settings import StudySettings

if TYPE_CHECKING:
    from pyhoma.explore.pca import Pca


class Permuted(NamedTuple):
    """A permutation test, as it is drawn."""

    statistic: str  # its name
    null: Floats
    observed: float
    p_value: float


class Flow(NamedTuple):
    """How a cohort's records came down to those that were analysed."""

    title: str
    total: int
    exclusions: list[tuple[str, int]]  # in their order, with reasons that point to nobody
    set_aside: int  # as a test set, after the exclusions
    analysed: str


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Study(Result):
    """A finished study."""

    kind: ClassVar[str]  # its name in the list of studies
    trains: ClassVar[bool] = False  # whether its first cohort is a training cohort

    settings: StudySettings  # resolved: with `data` and `external` they give the same study
    provenance: Provenance
    prepared: Prepared[Any]
    data: pd.DataFrame  # the tables as they were given, for a copy of them to be written
    external: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def given_tables(self) -> dict[str, pd.DataFrame]:
        """`data` and `external`, under the names that the results use."""
        return {INTERNAL: self.data, **self.external}

    @cached_property
    def descriptions(self) -> dict[str, pd.DataFrame]:
        """The cohort table, and any second one by outcome, under their names among the tables."""
        from pyhoma.studies.participants import descriptions

        return descriptions(self.prepared, training=self.trains)

    @property
    def cohort_table(self) -> pd.DataFrame:
        """The participants' characteristics, as `pyhoma.cohort_table` gives them."""
        return self.descriptions["cohort_table"]

    @cached_property
    def pca(self) -> "Pca":
        """Of the features, computed on first use."""
        from pyhoma.studies.participants import principal_components  # loads SciPy

        return principal_components(self.prepared)

    @abstractmethod
    def answer(self) -> list[str]:
        """The main result, after anything in the analysis that puts it in doubt."""

    @abstractmethod
    def further_findings(self) -> list[str]:
        """The other results."""

    @abstractmethod
    def own_tables(self) -> dict[str, pd.DataFrame]:
        """All tables but the cohort table and that of what was left out."""

    def main_findings(self, record: Provenance) -> list[str]:
        """Cautions, the answer, what was decided for the user, and the other results."""
        cautions, decisions = record.said("caution"), record.said("decision")
        return [*cautions, *self.answer(), *decisions, *self.further_findings()]

    def findings(self) -> list[str]:
        record = self.provenance
        return [*self.main_findings(record), *record.exclusions(), *record.said("detail")]

    def tables(self) -> dict[str, pd.DataFrame]:
        left_out = {"left_out": self.provenance.left_out_table()}
        tables = self.own_tables() | self.descriptions
        if (quality := self.quality()) is not None:
            tables["quality"] = quality
        known = classes_in(self.data)
        return {name: with_classes(table, known) for name, table in tables.items()} | left_out

    def quality(self) -> pd.DataFrame | None:
        """Each feature's share missing and below the limit, and its CV in QC; None if all are 0."""
        table = self.prepared.quality
        table = table[table["feature"].isin(self.prepared.design.features)].reset_index(drop=True)
        return table if table.drop(columns="feature").any(axis=None) else None

    def classes_of(self, features: Iterable[str]) -> list[str]:
        """Each one's class, or ''."""
        known = classes_in(self.data)
        return [known.get(name, "") for name in features]

    def flows(self) -> dict[str, Flow]:
        """For each cohort, by name. QC samples were never among its participants."""
        flows: dict[str, Flow] = {}
        cohorts = self.prepared.all
        test = cohorts.pop(TEST) if self.prepared.held_out else None
        for name, cohort in cohorts.items():
            exclusions = [
                (omission.shareable_reason or omission.reason, len(omission.names))
                for omission in self.prepared.left_out
                if omission.reason != NO_PARTICIPANT
                if omission.what == "rows" and omission.names and (omission.cohort or name) == name
            ]
            aside = len(test.rows) if test and not flows else 0
            total = len(cohort.rows) + aside + sum(count for _, count in exclusions)
            title = f"The {name} cohort" if self.external else "The cohort"
            flows[name] = Flow(title, total, exclusions, aside, cohort.size)
        return flows

    def permuted(self) -> dict[str, Permuted | None]:
        """Its permutation tests, by stage."""
        return {}

    def files(self) -> dict[str, bytes]:
        """Any files of its own for the output folder, by name."""
        return {}
