"""The settings of one validated PLS model."""

from typing import Annotated, Literal

from pydantic import Field

from pyhoma.limits import MAX_COMPONENTS, MAX_SPLITS
from pyhoma.settings import settings

Loss = Literal["rmsep", "mae"]


@settings
class ModelSettings:
    """How a model is validated and its component count chosen. The defaults are mvpa's."""

    max_components: Annotated[
        int, Field(ge=1, le=MAX_COMPONENTS, description="The most PLS components to try.")
    ] = 8
    n_splits: Annotated[int, Field(ge=1, le=MAX_SPLITS, description="Monte Carlo splits.")] = 1000
    calibration_fraction: Annotated[
        float, Field(gt=0, lt=1, description="The share of rows that each split calibrates on.")
    ] = 0.5
    threshold: Annotated[
        float,
        Field(
            ge=0,
            le=1,
            description="Keep a component if at most this share of splits does no better with it "
            "than the median without it.",
        ),
    ] = 0.5
    scale: Annotated[
        bool, Field(description="Scale features by their SDs in each split and in the final fit.")
    ] = False
    loss: Annotated[
        Loss, Field(description="The held-out error: root mean square or mean absolute.")
    ] = "rmsep"
