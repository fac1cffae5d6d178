"""The settings of a validated PLS model, which the estimators and the study share."""

from typing import Annotated, Literal

from pydantic import Field

from pyhoma.limits import MAX_COMPONENTS, MAX_SPLITS
from pyhoma.settings import settings

Loss = Literal["rmsep", "mae"]


@settings
class ModelSettings:
    """How a PLS model is validated, and its number of components chosen."""

    max_components: Annotated[
        int, Field(ge=1, le=MAX_COMPONENTS, description="The most components to try.")
    ] = 8
    n_splits: Annotated[int, Field(ge=1, le=MAX_SPLITS, description="Monte Carlo splits.")] = 1000
    calibration_fraction: Annotated[
        float, Field(gt=0, lt=1, description="The share of rows that each split fits on.")
    ] = 0.5
    threshold: Annotated[
        float,
        Field(
            ge=0,
            le=1,
            description="A component is kept if at most this share of splits do no better than "
            "the median without it.",
        ),
    ] = 0.5
    scale: Annotated[
        bool, Field(description="Scale features again within each split, by its own SDs.")
    ] = False
    loss: Annotated[Loss, Field(description="The measure of prediction error.")] = "rmsep"
