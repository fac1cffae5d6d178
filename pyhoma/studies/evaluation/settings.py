"""The settings of an evaluation."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from pyhoma.families import FamilyName
from pyhoma.settings import (
    Entry,
    Horizon,
    Positive,
    Role,
    SampleWeight,
    StudySettings,
    Texts,
    Time,
    settings,
)


@settings
class EvaluationSettings(StudySettings):
    """What `evaluate_model` takes, beside the model and the table."""

    outcome: Annotated[
        str,
        Role("the outcome"),
        Field(description="The outcome's column. Default: the one that the model was built for."),
    ] = ""
    max_below: Annotated[float, Field(description="Not used: the model chooses the features.")] = 1
    features: Annotated[
        Texts,
        Role(),
        Field(description="Leave it out: it records the model's columns."),
    ] = ()
    family: Annotated[
        FamilyName | None,
        Field(
            description="Default: cox with time; the model's for its own outcome; binomial for two "
            "labels or a cutoff; and otherwise gaussian."
        ),
    ] = None
    time: Time = None
    entry: Entry = None
    horizon: Horizon = None
    sample_weight: SampleWeight = None
    positive: Positive = None
    cutoff: Annotated[
        float | None,
        Field(description="An outcome above this is high. Default: the model's, or the median."),
    ] = None
    covariates: Annotated[
        Texts, Role("a covariate"), Field(description="What the association is adjusted for.")
    ] = ()
    same_outcome: Annotated[
        bool | None,
        Field(
            description="Whether the model predicts this very outcome, so that its calibration "
            "counts. Default: if the name, the family and any cut-off are the model's."
        ),
    ] = None
    scale_separately: Annotated[
        bool,
        Field(description="Scale the features by this cohort's means and SDs, for other units."),
    ] = False

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.exclude:
            raise ValueError("exclude does not apply, as the model chooses the features")
        if self.max_cv is not None or self.max_below != 1:
            raise ValueError("max_cv and max_below do not apply, as the model chooses the features")
        if self.positive is not None and self.cutoff is not None:
            raise ValueError("Give positive for an outcome of labels, or cutoff for one of values")
        return self
