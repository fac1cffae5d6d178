"""What a result has to say about its data. A note is data, and is worded here alone."""

import string
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal

from pyhoma.wording import counted, listing

# A caution may overturn the result, and comes before it. A decision was taken for the user, and
# follows the headline. A detail comes last.
Severity = Literal["caution", "decision", "detail"]


class Kind(Enum):
    """A severity and a wording. `{x:names}` lists names, and `{x:#row}` counts rows."""

    READ = "detail", "{text}"

    # Preparing
    HOMA_COMPUTED = (
        "detail",
        "{outcome} is HOMA-IR from {glucose} ({glucose_unit}) and {insulin} ({insulin_unit}).",
    )
    HOMA_REPLACED = "detail", "The computed {outcome} is used in place of the table's own."
    GROUPED = "decision", "Rows with the same {column} were taken as a group."
    FEW_GROUPS = (
        "detail",
        "With fewer than {fewest} groups, the intervals hold for these groups only.",
    )
    UNWEIGHTED = "decision", "With no column {column}, its participants weigh the same."
    CATEGORIES = "detail", "{column} was taken as {count} categories."
    RESPELT = "detail", "{names:names} matched a name despite case or spaces."
    BELOW_LIMIT = (
        "detail",
        "Values below a detection limit ({count:,}) were set below their column's smallest "
        "measured value.",
    )
    IMPUTED = "detail", "Missing values ({count:,}) were imputed."
    MANY_EXCLUDED = "caution", "Caution: {lost:,} of {total:,} rows are left out, as {reason}."
    SOURCE_BY_NAME = (
        "caution",
        "By name, {names:names} in the model is part of HOMA-IR or akin to it, which flatters the "
        "result. See without and exclude.",
    )
    SOURCE_BY_VALUES = (
        "caution",
        "{names:names} alone ranks people almost as the outcome does. If the outcome was derived "
        "from it, exclude it.",
    )

    # Exploring
    SMALL_EXPECTED_COUNT = (
        "detail",
        "An expected count of {column} is under 5, so its p-value is rough.",
    )
    COUNTED_AS_LOW = "detail", "Values of {column} below a detection limit count as low."
    RANK_REACHED = "detail", "The data have rank {rank}, so there are no further components."

    # The signature
    OFTEN_MISSING = "detail", "{names:names} (in the signature) is often missing."
    RESAMPLES_SKIPPED = "detail", "Skipped {count:#resample} with too few people to tune on."
    FOLDS_SKIPPED = (
        "detail",
        "The {metric} leaves out {count:#outer fold} in which it cannot be measured.",
    )
    R_WARNED = "detail", 'R warned {count:#time}: "{text}".'

    def __init__(self, severity: Severity, wording: str) -> None:
        self.severity, self.wording = severity, wording

    def __call__(self, *, private: Mapping[str, Any] | None = None, **facts: Any) -> "Note":
        """A note of this kind. Facts that may point to a person go in `private`."""
        return Note(self, facts, private or {})


@dataclass(frozen=True)
class Note:
    """One thing that was done to the data, or seen in them."""

    kind: Kind
    facts: Mapping[str, Any]
    private: Mapping[str, Any] = field(default_factory=dict)  # None once a fact is withheld
    cohort: str = ""

    def sentence(self) -> str:
        """The note in words."""
        text = _Formatter().vformat(self.kind.wording, (), {**self.facts, **self.private})
        return f"In the {self.cohort} cohort: {text}" if self.cohort else text

    def shareable(self) -> "Note":
        """The note without its private facts."""
        return Note(self.kind, self.facts, dict.fromkeys(self.private), self.cohort)


class _Formatter(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if value is None:
            return "…"
        if format_spec == "names":
            return listing(value)
        if format_spec.startswith("#"):
            return counted(value, format_spec[1:])
        return format(value, format_spec)
