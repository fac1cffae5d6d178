"""The result of a scan."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pyhoma.families import FAMILIES, Family
from pyhoma.families.outcome import Outcome
from pyhoma.prepare.prepared import Prepared
from pyhoma.results import format_cell
from pyhoma.studies.adjustments import UNADJUSTED, stage_name
from pyhoma.studies.scan.settings import OneOutcome, ScanSettings
from pyhoma.studies.study import Flow, Study
from pyhoma.wording import counted, joined

FDR = 0.05
NO_CLASS = "No class"
_NAMED = 3  # features, in a finding
_HEADLINE = 10


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ScanStudy(Study):
    """An estimate for each feature, outcome and stage: per SD, on the scale of the link.

    A q-value is among the features of one outcome, stage and subgroup.
    """

    kind: ClassVar[str] = "scan"

    settings: ScanSettings
    by_outcome: Mapping[str, Prepared[OneOutcome]]
    # stage, feature, n, estimate, se, lower, upper, p_value, q_value, outcome, n_events (if the
    # outcome has cases), sd, transform, problem, class
    estimates: pd.DataFrame
    # the same with a subgroup and no class; None without `by`
    subgroups: pd.DataFrame | None
    # stage, feature, n, p_value, q_value, outcome, problem; None without `by`
    interactions: pd.DataFrame | None

    @property
    def family(self) -> Family:
        """The kind of outcome."""
        return FAMILIES[self.settings.family]

    @property
    def outcomes(self) -> dict[str, Outcome]:
        """By name, as they are modelled."""
        return {name: prepared.train.outcome for name, prepared in self.by_outcome.items()}

    @property
    def stages(self) -> list[str]:
        """Their names, the final one last."""
        return [stage_name(stage) for stage in self.settings.stages()]

    @property
    def classes(self) -> pd.DataFrame:
        """For each class of features, how many go with a higher and a lower outcome."""
        table = self.estimates
        found = table["q_value"] < FDR
        return (
            table.assign(
                **{"class": table["class"].replace("", NO_CLASS)},
                higher=found & (table["estimate"] > 0),
                lower=found & (table["estimate"] < 0),
            )
            .groupby(["outcome", "stage", "class"], sort=False, as_index=False)
            .agg(
                n_features=("feature", "size"),
                n_higher=("higher", "sum"),
                n_lower=("lower", "sum"),
                median_estimate=("estimate", "median"),
                smallest_q=("q_value", "min"),
            )
        )

    def part(self, table: pd.DataFrame, outcome: str, stage: str | None = None) -> pd.DataFrame:
        """The rows of one of the tables for an outcome and a stage, by default the final one."""
        return table[(table["outcome"] == outcome) & (table["stage"] == (stage or self.stages[-1]))]

    def as_reported(self, table: pd.DataFrame) -> pd.DataFrame:
        """With estimates and limits as odds or hazard ratios, where the family has them."""
        if not self.family.ratio:
            return table
        with np.errstate(over="ignore"):
            return table.assign(**{n: np.exp(table[n]) for n in ("estimate", "lower", "upper")})

    def measure(self, outcome: str) -> str:
        """What `as_reported` gives."""
        return self.family.ratio or f"difference in {self.family.describe(self.outcomes[outcome])}"

    def size(self, outcome: str) -> str:
        """Who was analysed, in words, with the cases or events among them."""
        train = self.by_outcome[outcome].train
        if not train.outcome.classes:
            return train.size
        noun = "case" if train.target.time is None else "event"
        return f"{train.size} with {counted(int(train.target.y.sum()), noun)}"

    def flows(self) -> dict[str, Flow]:
        """One for each set of outcomes that share their exclusions, under the first one's name."""
        each = {
            outcome: flow
            for outcome, prepared in self.by_outcome.items()
            for flow in Study.flows(replace(self, prepared=prepared)).values()
        }
        flows = {}
        for outcome, flow in each.items():
            alike = [name for name, other in each.items() if other == flow]
            if len(alike) == len(each):
                return super().flows()
            if outcome == alike[0]:
                flows[outcome] = flow._replace(title=f"The cohort for {joined(alike, 3)}")
        return flows

    def answer(self) -> list[str]:
        return [sentence for outcome in self.outcomes for sentence in self._answer(outcome)]

    def further_findings(self) -> list[str]:
        return [sentence for outcome in self.outcomes for sentence in self._further(outcome)]

    def own_tables(self) -> dict[str, pd.DataFrame]:
        tables = {"estimates": self.estimates, "classes": self.classes}
        optional = {"subgroups": self.subgroups, "interactions": self.interactions}
        return tables | {name: table for name, table in optional.items() if table is not None}

    def headline(self) -> pd.DataFrame:
        """The features with the smallest p at the final stage, as ratios where there are any."""
        final = self.estimates[self.estimates["stage"] == self.stages[-1]]
        names = ["feature", "n", "estimate", "lower", "upper", "p_value", "q_value"]
        table = self.as_reported(by_evidence(final).head(_HEADLINE))
        table = table[["outcome", *names] if len(self.outcomes) > 1 else names]
        return table.rename(columns={"estimate": self.family.ratio.replace(" ", "_") or "estimate"})

    def _answer(self, outcome: str) -> Iterator[str]:
        table, stage = self.part(self.estimates, outcome), self.stages[-1]
        adjusted = f"In {self.size(outcome)}, " + (
            "with no adjustment" if stage == UNADJUSTED else f"adjusted for {stage}"
        )
        what = self.family.describe(self.outcomes[outcome])
        found, tested = by_evidence(table[table["q_value"] < FDR]), table["p_value"].count()
        if not tested:
            yield f"{adjusted}, no feature's association with {what} could be estimated."
        elif found.empty:
            yield (
                f"{adjusted}, there is no evidence of an association with {what} among "
                f"{counted(tested, 'feature')}, at a false discovery rate of {FDR:.0%}."
            )
        else:
            higher = int((found["estimate"] > 0).sum())
            yield (
                f"{adjusted}, {len(found):,} of {counted(tested, 'feature')} "
                f"{'is' if len(found) == 1 else 'are'} associated with {what} at a false discovery "
                f"rate of {FDR:.0%}: {higher:,} positively and {len(found) - higher:,} inversely."
            )
            leading = self.as_reported(found.head(_NAMED)).itertuples()
            yield (
                f"The strongest evidence, as the {self.measure(outcome)} per SD with its 95% "
                f"interval: {'; '.join(map(_with_interval, leading))}."
            )

    def _further(self, outcome: str) -> Iterator[str]:
        about = f"For {outcome}: " if len(self.outcomes) > 1 else ""
        counts = [
            f"{_n_found(self.part(self.estimates, outcome, stage)):,} "
            + ("without adjustment" if stage == UNADJUSTED else f"adjusted for {stage}")
            for stage in self.stages[:-1]
        ]
        if counts:
            yield f"{about}Features associated at the earlier stages: {'; '.join(counts)}."
        if self.interactions is not None:
            yield about + _interaction(self.part(self.interactions, outcome), self.settings.by)
        parts = {"estimate": self.estimates}
        if self.subgroups is not None and self.interactions is not None:
            for level, table in self.subgroups.groupby("subgroup", sort=False):
                parts[f"estimate where {self.settings.by} is {level}"] = table
            parts["test of interaction"] = self.interactions
        for what, table in parts.items():
            failed = table[(table["outcome"] == outcome) & (table["problem"] != "")]
            for problem, features in failed.groupby("problem", sort=False)["feature"]:
                names = joined(list(features.unique()))
                stages = " at one stage or more" if len(self.stages) > 1 else ""
                yield f"{about}No {what}{stages} for {names}: {problem}."


def adjusted_for(stage: str) -> str:
    """A stage, as it opens a sentence."""
    return "Without adjustment" if stage == UNADJUSTED else f"Adjusted for {stage}"


def by_evidence(table: pd.DataFrame) -> pd.DataFrame:
    """The smallest p first. Where p is too small to hold, the test statistic decides."""
    statistics = (table["estimate"] / table["se"]).abs() if "se" in table else table["n"]
    return table.iloc[np.lexsort((-statistics, table["p_value"]))]


def _n_found(table: pd.DataFrame) -> int:
    return int((table["q_value"] < FDR).sum())


def _with_interval(row: Any) -> str:
    estimate, lower, upper = map(format_cell, (row.estimate, row.lower, row.upper))
    return f"{row.feature} {estimate} ({lower} to {upper})"


def _interaction(table: pd.DataFrame, by: str | None) -> str:
    found, rate = by_evidence(table[table["q_value"] < FDR]), f"a false discovery rate of {FDR:.0%}"
    if not table["p_value"].count():
        return f"No interaction with {by} could be tested. Merge or exclude its smallest subgroups."
    if found.empty:
        return f"There is no evidence that an association differs by {by}, at {rate}."
    return (
        f"The association differs by {by} for {counted(len(found), 'feature')}, at {rate}: "
        f"{joined(list(found['feature']))}."
    )
