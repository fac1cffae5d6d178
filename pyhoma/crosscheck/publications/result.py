"""Both publications rebuilt, with every printed value beside ours."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from pyhoma.crosscheck.publications import printed, source
from pyhoma.crosscheck.publications.case_study import CaseStudy
from pyhoma.crosscheck.publications.comparison import UNEXPLAINED, Comparison
from pyhoma.crosscheck.publications.paper import Paper
from pyhoma.results import Result
from pyhoma.studies.associations.tables import features, stacked

PAPER_2 = (
    "The numbers of the metabolite signature paper (the SATIN and GLYNDIET cohorts) cannot be "
    "reproduced without its data, which are not public. The published protocol of pyhoma signature "
    "follows its procedure on data of your own."
)
_FLOAT_DECIMALS = 16


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction(Result):
    """Paper 1 and the mvpa case study, from the authors' public table."""

    paper: Paper
    case_study: CaseStudy

    @classmethod
    def rebuild(cls, table: pd.DataFrame) -> Self:
        """From the table that `source.read_authors_table` gives."""
        return cls(Paper.rebuild(table), CaseStudy.rebuild(table))

    @cached_property
    def comparisons(self) -> dict[str, list[Comparison]]:
        """By publication."""
        return {
            printed.PAPER: self.paper.comparisons(),
            printed.CASE_STUDY: self.case_study.comparisons(),
        }

    @property
    def unexplained(self) -> list[Comparison]:
        """The values that are further off than any known cause allows."""
        return [c for some in self.comparisons.values() for c in some if c.cause == UNEXPLAINED]

    def findings(self) -> list[str]:
        failures = [
            f"Not reproduced: {c.place}, {c.quantity} is printed as {c.printed}; we get {_ours(c)}."
            for c in self.unexplained
        ]
        return [*failures, self._of_paper(), *self._of_case_study(), PAPER_2, source.CREDIT]

    def headline(self) -> pd.DataFrame:
        """Every comparison, as text with the digits that it needs."""
        parts = {name: for_reading(some) for name, some in self.comparisons.items()}
        return stacked(parts, "publication")

    def tables(self) -> dict[str, pd.DataFrame]:
        rows = [
            (name, c.place, c.quantity, float(c.printed), c.ours, c.difference, c.matches, c.cause)
            for name, some in self.comparisons.items()
            for c in some
        ]
        columns = ["publication", "place", "quantity", "printed", "ours", "difference"]
        paper, case = self.paper, self.case_study
        return {
            "comparison": pd.DataFrame(rows, columns=[*columns, "same_digits", "cause"]),
            "paper_table_1": paper.table_1(),
            "paper_statements": paper.statements(),
            "paper_figure_1": features(paper.study),
            "paper_figure_2": paper.study.final.partition.reset_index(names="column"),
            "paper_figure_3": paper.leftover.model.features.reset_index(names="feature"),
            "case_study_table_2": case.table_2(),
            "case_study_lipoproteins": features(case.lipoproteins),
            "case_study_features": features(case.fixed),
            "case_study_all_features": features(case.all_features),
        }

    def _of_paper(self) -> str:
        found = self.comparisons[printed.PAPER]
        return (
            f"{printed.PAPER}: our values for the {len(found)} percentages in its text are at most "
            f"{_furthest(found):.2f} points off. Differences are expected, as the paper has "
            f"{printed.PAPER_ROWS} children and only {source.ROWS} are public."
        )

    def _of_case_study(self) -> list[str]:
        case = self.case_study
        cells, medians = case.cells(), case.median_fractions()
        sentences = [
            f"The {printed.CASE_STUDY}: {sum(c.matches for c in cells)} of the {len(cells)} cells "
            "of Table 2 match to the printed digit, with the component count fixed at "
            f"{printed.TABLE_2_COMPONENTS}, as printed. Its {len(medians)} median selectivity "
            f"fractions (SF) are at most {_furthest(medians):.0e} off."
        ]
        others = [
            f"{stage.model.n_components} for {name!r} (explaining "
            f"{stage.outcome_variance_explained:.1%} of HOMA-IR, not "
            f"{case.fixed.stages[name].outcome_variance_explained:.1%})"
            for name, stage in case.chosen.stages.items()
            if stage.model.n_components != int(printed.TABLE_2_COMPONENTS)
        ]
        if others:
            sentences.append(
                f"The count is fixed because the choice is a near tie: at seed {printed.SEED} the "
                f"rule picks {' and '.join(others)}."
            )
        return sentences


def for_reading(comparisons: Iterable[Comparison]) -> pd.DataFrame:
    """Comparisons as text. Ours has more digits than are printed, so that rounding shows."""
    rows = [(c.place, c.quantity, c.printed, _ours(c), _gap(c), c.cause) for c in comparisons]
    return pd.DataFrame(
        rows, columns=["place", "quantity", "printed", "ours", "difference", "cause"]
    )


def _ours(comparison: Comparison) -> str:
    return f"{comparison.ours:.{_shown_decimals(comparison)}f}"


def _gap(comparison: Comparison) -> str:
    decimals = _shown_decimals(comparison)
    if decimals == _FLOAT_DECIMALS:
        return f"{comparison.difference:+.0e}"
    return f"{comparison.difference:+z.{decimals}f}"


def _shown_decimals(comparison: Comparison) -> int:
    more = min(comparison.decimals + 2, _FLOAT_DECIMALS)
    return more if comparison.decimals else 0


def _furthest(comparisons: Iterable[Comparison]) -> float:
    return max(abs(c.difference) for c in comparisons)
