"""The settings of the net association study."""

import numbers
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pyhoma.limits import MAX_COMPONENTS, MAX_SPLITS
from pyhoma.models.pls.settings import ModelSettings
from pyhoma.models.projection import RESIDUAL
from pyhoma.settings import Role, StudySettings, Texts, columns_in, one_as_many, settings

Count = Annotated[int, Field(ge=0, le=MAX_COMPONENTS)]
UNADJUSTED, LEFTOVER, WHOLE_BLOCKS = "unadjusted", "leftover check", "whole blocks"


def _named_after_themselves(given: Any) -> Any:
    """A plain list of columns is a covariate each."""
    if given is None:
        return {}
    if isinstance(given, set | frozenset):
        raise ValueError("their order matters, so give a list or a dict")
    if isinstance(given, Mapping) or not isinstance(given, Iterable):
        return given
    columns = [given] if isinstance(given, str) else list(given)
    if not all(isinstance(column, str | numbers.Integral) for column in columns):
        raise ValueError("give a list of columns, or name each, as {'adiposity': ['BMI', 'Waist']}")
    return {str(column): str(column) for column in columns}


def stage_name(covariates: Iterable[str]) -> str:
    """A stage is named after what it adjusts for."""
    return " + ".join(covariates) or UNADJUSTED


def block_name(covariate: str) -> str:
    """The name of a block's model, among those of the stages."""
    return f"{covariate} block"


@settings
class AssociationSettings(ModelSettings, StudySettings):
    """What `net_associations` takes, beside its table."""

    covariates: Annotated[
        dict[str, str | tuple[str, ...]],
        BeforeValidator(_named_after_themselves),
        Role("a covariate"),
        Field(
            default_factory=dict,
            description="Covariates by name, in order. A list, range or pattern is a block.",
        ),
    ]
    adjustments: Annotated[
        tuple[Texts, ...] | None,
        Field(
            description="The covariates of each stage, the final one last. By default the single "
            "columns, those plus each block, and everything."
        ),
    ] = None
    block_adjustment: Annotated[
        Literal["target", "components", "span"],
        Field(
            description="Adjust for a block's target score, principal components or every column."
        ),
    ] = "target"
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
        bool,
        Field(description="Impute missing features and numeric covariates, and keep their rows."),
    ] = False
    n_permutations: Annotated[
        int, Field(ge=0, le=MAX_SPLITS, description="Permutations, for p-values; 999 is usual.")
    ] = 0
    n_bootstrap: Annotated[
        int,
        Field(ge=0, le=MAX_SPLITS, description="Bootstrap refits, for intervals; 1000 is usual."),
    ] = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if empty := [name for name, columns in self.covariates.items() if not columns]:
            raise ValueError(f"covariates: {empty[0]!r} has no column")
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
        if self.adjustments == ():
            raise ValueError("adjustments: give at least one stage; [[]] is the unadjusted one")
        for stage in self.adjustments or ():
            if unknown := [name for name in stage if name not in self.covariates]:
                known = ", ".join(map(repr, self.covariates)) or "none"
                raise ValueError(f"adjustments: {unknown[0]!r} is not a covariate. Given: {known}")
            if len(set(stage)) < len(stage):
                raise ValueError(f"adjustments: {stage_name(stage)!r} names a covariate twice")
        names = [stage_name(stage) for stage in self.adjustments or ()]
        if len(set(names)) < len(names):
            raise ValueError("adjustments: a stage is given twice")
        if 0 < self.n_bootstrap < 20:
            raise ValueError(
                f"n_bootstrap: a 95% interval needs 20 or more; got {self.n_bootstrap}"
            )
        if 0 < self.n_permutations < 19:
            raise ValueError(
                f"n_permutations: p = 0.05 needs 19 or more; got {self.n_permutations}"
            )
        return self

    def covariate_columns(self, *names: str) -> list[str]:
        """The columns of the named covariates, or of all, once they are resolved."""
        return columns_in([self.covariates[name] for name in names or self.covariates])

    def blocks(self) -> list[str]:
        """The names of the covariates that are blocks, once they are resolved."""
        return [name for name, columns in self.covariates.items() if not isinstance(columns, str)]
