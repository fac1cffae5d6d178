"""The elastic net's own settings, which the estimators and the study share."""

from typing import Annotated, Literal

from pydantic import Field

from pyhoma.limits import MAX_RUNS
from pyhoma.settings import settings

Rule = Literal["min", "1se"]


@settings
class NetSettings:
    """How the elastic net is cross-validated. The defaults are our reading of paper 2."""

    l1_ratio: Annotated[
        float, Field(ge=0, le=1, description="The mix of lasso (1) and ridge (0): glmnet's alpha.")
    ] = 0.5
    n_runs: Annotated[
        int, Field(ge=1, le=MAX_RUNS, description="Runs of cross-validation, each on new folds.")
    ] = 100
    n_folds: Annotated[int, Field(ge=3, description="Folds in each run that tunes lambda.")] = 10
