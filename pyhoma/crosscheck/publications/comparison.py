"""A printed value beside ours, and why they differ."""

from dataclasses import dataclass
from typing import Self

from pyhoma.studies.associations.stage_model import NetModel

UNEXPLAINED = "not explained"
_TIED = 0.1  # the share of seeds that must choose a count for it to be a near tie


@dataclass(frozen=True)
class Cause:
    """A known reason for a difference, and the most that it accounts for."""

    text: str
    allowance: float


NEAR_TIE = Cause("near tie between seeds", float("inf"))


@dataclass(frozen=True)
class Comparison:
    """One printed value."""

    place: str
    quantity: str
    printed: str
    ours: float
    known: Cause | None = None

    @classmethod
    def of_count(cls, place: str, quantity: str, printed: str, model: NetModel) -> Self:
        """A component count, which another seed may choose differently."""
        share = model.components["count_share"][int(printed)]
        return cls(
            place, quantity, printed, model.n_components, NEAR_TIE if share >= _TIED else None
        )

    @property
    def decimals(self) -> int:
        return len(self.printed.partition(".")[2])

    @property
    def difference(self) -> float:
        return self.ours - float(self.printed)

    @property
    def matches(self) -> bool:
        """Whether ours rounds to the printed digits."""
        return f"{self.ours:.{self.decimals}f}" == self.printed

    @property
    def cause(self) -> str:
        if self.matches:
            return "rounding" if self.difference else "none"
        if self.known and abs(self.difference) <= self.known.allowance:
            return self.known.text
        return UNEXPLAINED
