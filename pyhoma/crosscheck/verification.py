"""What `pyhoma verify` found."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from pyhoma.crosscheck.compare import RERUN_TOLERANCE, Quantity


@dataclass(frozen=True)
class Verification:
    """Each quantity's agreement, and whatever else is wrong or could not be checked."""

    quantities: tuple[Quantity, ...] = ()
    r_tolerance: float = 0.0
    faults: tuple[str, ...] = ()  # a sentence each
    by_checksum: tuple[str, ...] = ()  # not computed again, but as they were written
    unchecked: tuple[str, ...] = ()  # each with the reason
    separated: tuple[str, ...] = ()  # the parts in which R met a fit with no finite solution
    changes: tuple[str, ...] = ()  # in the method, since the release that wrote the folder

    def verdict(self, quantity: Quantity) -> str:
        """Whether the folder still holds what the study gives, and whether R agrees."""
        if (quantity.from_rerun or 0) > RERUN_TOLERANCE:
            return "revised" if quantity.from_old_release else "altered"
        if (quantity.from_r or 0) <= self.r_tolerance:
            return "agrees"
        part = "change" if quantity.table == "tables/change.csv" else None
        return "separated" if {"covariates", part} & {*self.separated} else "differs in R"

    def failures(self) -> list[str]:
        """A sentence for each fault, and for each table with a quantity that does not agree."""
        wordings = {
            "altered": "is not what the study gives when it is run again",
            "differs in R": "differs from R's",
        }
        sentences = list(self.faults)
        for verdict, wording in wordings.items():
            failed = (q for q in self.quantities if self.verdict(q) == verdict)
            sentences += [f"{t} {wording}, in: {names}." for t, names in _by_table(failed).items()]
        return sentences

    def only_r_differs(self) -> bool:
        """Whether the one thing wrong is a disagreement with R."""
        verdicts = set(map(self.verdict, self.quantities))
        return not self.faults and {"altered", "differs in R"} & verdicts == {"differs in R"}

    def in_r(self) -> pd.DataFrame:
        """A row for each quantity that R computed."""
        rows = [
            (q.table, q.column, _count(q), f"{q.from_r:.0e}" if q.from_r else "0", self.verdict(q))
            for q in self._comparable()
            if q.from_r is not None and not (q.is_label and self.verdict(q) == "agrees")
        ]
        columns = ["table", "quantity", "values", "largest_difference", "verdict"]
        return pd.DataFrame(rows, columns=columns)

    def not_comparable(self) -> dict[str, str]:
        """By table, the columns where R differs because a fit has no finite solution."""
        return _by_table(q for q in self.quantities if self.verdict(q) == "separated")

    def revised(self) -> dict[str, str]:
        """By table, the columns that are as pyhoma 0.1 wrote them, and come out otherwise now."""
        return _by_table(q for q in self.quantities if self.verdict(q) == "revised")

    def python_only(self) -> dict[str, str]:
        """By table, the columns that R computes in part or not at all."""
        saved = (q for q in self._comparable() if q.from_rerun is not None)
        return _by_table(q for q in saved if q.n_in_r < q.n_values)

    def _comparable(self) -> list[Quantity]:
        return [q for q in self.quantities if self.verdict(q) != "revised"]


def _count(quantity: Quantity) -> str:
    of_all = f" of {quantity.n_values:,}" if quantity.n_in_r < quantity.n_values else ""
    return f"{quantity.n_in_r:,}{of_all}"


def _by_table(quantities: Iterable[Quantity]) -> dict[str, str]:
    columns: dict[str, list[str]] = {}
    for quantity in quantities:
        columns.setdefault(quantity.table, []).append(quantity.column)
    return {table: ", ".join(names) for table, names in columns.items()}
