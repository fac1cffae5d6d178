"""The settings of the metabolite signature study."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pyhoma.families import FAMILIES, FamilyName
from pyhoma.limits import MAX_RUNS, MAX_SPLITS
from pyhoma.models.elastic_net.settings import NetSettings, Rule
from pyhoma.prepare.follow_up import FollowUpSettings
from pyhoma.settings import (
    Entry,
    Horizon,
    MaxMissing,
    Numbers,
    Positive,
    Role,
    SampleWeight,
    Texts,
    Time,
    changed,
    check_applies,
    settings,
)

OUTER_FOLDS = 10
REPEATS = 5
REPEATED_UP_TO = 1000  # rows; with more, the draw of the folds hardly moves the estimate
FEWER_FOLDS = 5
FEWER_FOLDS_PAST = 5000  # rows; with more, the number of folds hardly moves lambda
BOOTSTRAP_DRAWS = 100

_NEEDS = {
    "followup_glucose": ("followup_insulin", "glucose_unit", "insulin_unit"),
    "followup_insulin": ("followup_glucose",),
    "weight": ("followup_weight",),
    "followup_weight": ("weight",),
}
_EXCLUDES = {
    "positive": ("cutoff", "followup", "followup_glucose"),
    "folds": ("outer_folds", "n_repeats"),
    "followup": ("followup_glucose",),
}


@settings
class SignatureSettings(FollowUpSettings):
    """What `metabolite_signature` takes, beside its tables."""

    family: Annotated[
        FamilyName,
        Field(
            description="binomial: high against low outcome. gaussian: its value. cox: the time "
            "to it."
        ),
    ] = "binomial"
    time: Time = None
    entry: Entry = None
    horizon: Horizon = None
    sample_weight: SampleWeight = None
    test_fraction: Annotated[
        float | None,
        Field(gt=0, lt=1, description="A share of the participants to set aside as a test set."),
    ] = None
    protocol: Annotated[
        Literal["nested", "published"],
        Field(description="nested: every step learnt inside the folds. published: the paper's."),
    ] = "nested"
    positive: Positive = None
    cutoff: Annotated[
        float | None,
        Field(description="An outcome above this is high. Default: the training median."),
    ] = None
    threshold: Annotated[
        float | None,
        Field(
            gt=0,
            lt=1,
            description="A probability above this is positive. Default: the training prevalence.",
        ),
    ] = None
    covariates: Annotated[
        Texts,
        Role("a covariate"),
        Field(description="Clinical columns, unpenalised; also compared on their own."),
    ] = ()
    without: Annotated[
        Texts,
        Role(),
        Field(description="Features, such as glucose, to do without in a second analysis."),
    ] = ()
    impute: Annotated[
        bool, Field(description="Impute missing features, or else exclude whoever misses one.")
    ] = True
    max_missing: MaxMissing = 0.2
    shared_features: Annotated[
        bool, Field(description="Use only the features that every external cohort has.")
    ] = False
    scale_separately: Annotated[
        Texts, Field(description="External cohorts to scale by their own means and SDs.")
    ] = ()
    l1_ratio: Annotated[
        Numbers,
        Field(
            min_length=1,
            description="The mix of lasso (1) and ridge (0), glmnet's alpha. Several are tuned.",
        ),
    ] = (NetSettings.l1_ratio,)
    lambda_rule: Annotated[
        Rule, Field(description="min: glmnet's lambda.min. 1se: the sparser lambda.1se.")
    ] = "min"
    n_folds: Annotated[
        int | None,
        Field(
            ge=3,
            description=f"Folds that tune lambda. Default: {NetSettings.n_folds}; nested, "
            f"{FEWER_FOLDS} past {FEWER_FOLDS_PAST:,} participants.",
        ),
    ] = None
    n_runs: Annotated[
        int | None,
        Field(
            ge=1,
            le=MAX_RUNS,
            description=f"Published protocol: runs of cv.glmnet. Default: {NetSettings.n_runs}.",
        ),
    ] = None
    outer_folds: Annotated[
        int | None,
        Field(
            ge=2,
            description=f"Folds of the internal estimate. Default: up to {OUTER_FOLDS}.",
        ),
    ] = None
    n_repeats: Annotated[
        int | None,
        Field(
            ge=1,
            le=MAX_RUNS,
            description=f"Repeats of the outer folds. Default: {REPEATS}, or 1 past "
            f"{REPEATED_UP_TO:,} rows.",
        ),
    ] = None
    folds: Annotated[
        Texts,
        Role("the folds", labels=True),
        Field(description="Your own outer folds: a column of labels for each repeat."),
    ] = ()
    n_bootstrap: Annotated[
        int | None,
        Field(
            ge=0,
            le=MAX_SPLITS,
            description="Resamples of people, for selection frequencies and intervals. "
            f"Default: {BOOTSTRAP_DRAWS}.",
        ),
    ] = None
    n_permutations: Annotated[
        int, Field(ge=0, le=MAX_SPLITS, description="Permutations that test the whole pipeline.")
    ] = 0

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        check_applies(self, "family", FAMILIES)
        given = changed(self)
        for name, others in _NEEDS.items():
            if name in given and (lacking := [other for other in others if other not in given]):
                raise ValueError(f"{name} needs {lacking[0]} too")
        for name, others in _EXCLUDES.items():
            if name in given and (clash := [other for other in others if other in given]):
                raise ValueError(f"{name} and {clash[0]} cannot be used together. Leave one out")
        if "weight" in given and not given & {"followup", "followup_glucose"}:
            raise ValueError("weight adjusts the change in the outcome, so it needs followup too")
        if not all(0 <= ratio <= 1 for ratio in self.l1_ratio):
            raise ValueError(f"l1_ratio must be from 0 to 1; got {list(self.l1_ratio)}")
        return self
