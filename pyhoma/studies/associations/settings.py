"""The settings of the net association study."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pyhoma.limits import MAX_COMPONENTS, MAX_SPLITS
from pyhoma.models.pls.settings import ModelSettings
from pyhoma.models.projection import RESIDUAL
from pyhoma.settings import MaxMissing, Positive, one_as_many, settings
from pyhoma.studies.adjustments import UNADJUSTED, StagedSettings

Count = Annotated[int, Field(ge=0, le=MAX_COMPONENTS)]
LEFTOVER, WHOLE_BLOCKS = "leftover check", "whole blocks"


def block_name(covariate: str) -> str:
    """The name of a block's model, among those of the stages."""
    return f"{covariate} block"


@settings
class AssociationSettings(ModelSettings, StagedSettings):
    """What `net_associations` takes, beside its table."""

    positive: Positive = None
    block_adjustment: Annotated[
        Literal["auto", "target", "components", "span"],
        Field(
            description="Adjust for a block's target score, its principal components, or every "
            "column (span). auto takes the target scores unless the whole blocks disagree."
        ),
    ] = "auto"
    n_components: Annotated[
        tuple[Count, ...] | None,
        BeforeValidator(one_as_many),
        Field(description="Fix the component count: one for all stages, or one for each."),
    ] = None
    block_components: Annotated[
        dict[str, Count],
        Field(
            default_factory=dict,
            description="Fix the count of PLS or principal components of the named blocks.",
        ),
    ]
    impute: Annotated[
        bool | Literal["features"],
        Field(
            description="By default missing features are imputed. True imputes numeric covariates "
            "too, and False excludes participants with any gap."
        ),
    ] = "features"
    max_missing: MaxMissing = 0.2
    n_permutations: Annotated[
        int, Field(ge=0, le=MAX_SPLITS, description="Permutations, for p-values; 999 is usual.")
    ] = 0
    n_bootstrap: Annotated[
        int,
        Field(ge=0, le=MAX_SPLITS, description="Bootstrap refits, for intervals; 1000 is usual."),
    ] = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        ours = {
            "",
            RESIDUAL,
            UNADJUSTED,
            LEFTOVER,
            WHOLE_BLOCKS,
            *map(block_name, self.covariates),
        }
        if taken := [name for name in self.covariates if name in ours]:
            raise ValueError(
                f"covariates: the results use the name {taken[0]!r} for something else. Give the "
                "covariate another, as name=column"
            )
        if 0 < self.n_bootstrap < 20:
            raise ValueError(
                f"n_bootstrap: a 95% interval needs 20 or more; got {self.n_bootstrap}"
            )
        if 0 < self.n_permutations < 19:
            raise ValueError(
                f"n_permutations: p = 0.05 needs 19 or more; got {self.n_permutations}"
            )
        return self
