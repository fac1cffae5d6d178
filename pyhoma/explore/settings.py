"""The settings of the exploring functions."""

from typing import Annotated, Literal

from pydantic import Field

from pyhoma.limits import MAX_COMPONENTS
from pyhoma.settings import Log, LogOffset, Texts, settings


@settings
class ExploreSettings:
    """What every look at a table's numeric columns takes."""

    columns: Annotated[
        Texts,
        Field(description="Names, first:last ranges or patterns; by default every numeric column."),
    ] = ()
    exclude: Annotated[Texts, Field(description="Columns to take out of those.")] = ()
    log: Log = ()
    log_offset: LogOffset = 0.0


@settings
class CorrelationSettings(ExploreSettings):
    """What `correlations` takes."""

    against: Annotated[
        str | None, Field(description="One column to correlate with; by default every pair.")
    ] = None
    covariates: Annotated[
        Texts, Field(description="Columns to adjust for, numeric or text: partial correlations.")
    ] = ()
    method: Annotated[
        Literal["pearson", "spearman"], Field(description="Correlate values, or their ranks.")
    ] = "pearson"


@settings
class PcaSettings(ExploreSettings):
    """What `pca` takes."""

    n_components: Annotated[
        int, Field(ge=1, le=MAX_COMPONENTS, description="Components to keep, at most the rank.")
    ] = 5
    scale: Annotated[bool, Field(description="Scale every column to SD 1 after centring.")] = True
    impute: Annotated[
        bool, Field(description="Impute missing values, instead of leaving their rows out.")
    ] = False
    by: Annotated[
        str | None, Field(description="A column, such as batch, to colour the scores by.")
    ] = None


@settings
class CohortTableSettings:
    """What `cohort_table` takes."""

    columns: Annotated[
        Texts, Field(min_length=1, description="Names, first:last ranges or patterns.")
    ]
    by: Annotated[
        str | None, Field(description="A column whose values part one table into cohorts.")
    ] = None
    median: Annotated[Texts, Field(description="Columns that also get a row of median [IQR].")] = ()
    categorical: Annotated[
        Texts, Field(description="Coded columns to count by level, as text and 0/1 columns are.")
    ] = ()
