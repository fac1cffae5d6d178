"""Covariates by name, and the stages of adjustment that a study goes through."""

import numbers
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from pyhoma.settings import Role, StudySettings, Texts, columns_in, settings

UNADJUSTED = "unadjusted"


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


@settings
class StagedSettings(StudySettings):
    """What a study takes that adjusts in stages."""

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

    @model_validator(mode="after")
    def _check_stages(self) -> Self:
        if empty := [name for name, columns in self.covariates.items() if not columns]:
            raise ValueError(f"covariates: {empty[0]!r} has no column")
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
        return self

    def covariate_columns(self, *names: str) -> list[str]:
        """The columns of the named covariates, or of all, once they are resolved."""
        return columns_in([self.covariates[name] for name in names or self.covariates])

    def blocks(self) -> list[str]:
        """The names of the covariates that are blocks, once they are resolved."""
        return [name for name, columns in self.covariates.items() if not isinstance(columns, str)]

    def stages(self) -> tuple[tuple[str, ...], ...]:
        """As given, or else the single columns, those plus each block, and everything."""
        blocks = self.blocks()
        stages = (
            tuple(name for name in self.covariates if name in added or name not in blocks)
            for added in ([], *([block] for block in blocks), blocks)
        )
        return self.adjustments or tuple(dict.fromkeys(stages))
