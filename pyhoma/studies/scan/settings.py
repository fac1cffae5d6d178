"""The settings of the scan."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from pyhoma.families import FAMILIES, FamilyName
from pyhoma.settings import (
    Entry,
    MaxMissing,
    Positive,
    Role,
    SampleWeight,
    Texts,
    Time,
    check_applies,
    columns_in,
    one_as_many,
    settings,
)
from pyhoma.studies.adjustments import StagedSettings


def _one_or_several(given: Any) -> Any:
    """A list of one name is that name."""
    names = one_as_many(given)
    return next(iter(names)) if isinstance(names, list | tuple) and len(names) == 1 else names


@settings
class ScanSettings(StagedSettings):
    """What `metabolite_scan` takes, beside its table."""

    outcome: Annotated[  # type: ignore[assignment]
        str | tuple[str, ...],
        BeforeValidator(_one_or_several),
        Role("the outcome"),
        Field(
            description="One outcome or several. With glucose and insulin, the first is HOMA-IR."
        ),
    ]
    family: Annotated[
        FamilyName,
        Field(description="gaussian for linear regression, binomial for logistic, or cox."),
    ] = "gaussian"
    positive: Positive = None
    cutoff: Annotated[
        float | None,
        Field(description="Binomial: a value above this is a case. Default: the median."),
    ] = None
    time: Annotated[
        str | tuple[str, ...] | None,
        BeforeValidator(_one_or_several),
        Role("the time"),
        Field(description="Cox: the time of the event or of censoring; one, or one per outcome."),
    ] = None
    entry: Entry = None
    sample_weight: SampleWeight = None
    max_missing: MaxMissing = 0.2
    by: Annotated[
        str | None,
        Role("the subgroups"),
        Field(
            description="A column, such as sex: estimates per subgroup, and an interaction test."
        ),
    ] = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_applies(self, "family", FAMILIES)
        outcomes = columns_in(self.outcome)
        if not outcomes or len(set(outcomes)) < len(outcomes):
            raise ValueError("outcome: give one or more, each once")
        if isinstance(self.time, tuple) and len(self.time) != len(outcomes):
            raise ValueError(
                f"time: give one column, or one for each of the {len(outcomes)} outcomes; got "
                f"{len(self.time)}"
            )
        if self.positive is not None and self.cutoff is not None:
            raise ValueError("Give positive for an outcome of labels, or cutoff for one of values")
        return self


@settings
class OneOutcome(ScanSettings):
    """A scan's settings as the preparation takes them."""

    outcome: Annotated[str, Role("the outcome")]
    time: Time = None
    others: Annotated[Texts, Role("another outcome", optional=True)] = ()
