"""Both protocols of the signature study, against their analysis.R from the same seed."""

import functools

import numpy as np
import pandas as pd

import pyhoma
from pyhoma.arrays import Floats
from pyhoma.studies.signature.result import SignatureStudy
from validation.case import Quantity, Values, study_case
from validation.inputs import package_data

FITS = 1e-9, "the same glmnet fits, of data scaled with other rounding"
NESTED = (
    Quantity("coefficients", "glmnet::cv.glmnet", *FITS),
    Quantity("scores", "glmnet::cv.glmnet", *FITS),
    Quantity("internal_estimate", "cvAUC::cvAUC, or R²", *FITS),
    Quantity("covariates_only", "glm", 1e-8, "both stop iterating at about 1e-9"),
    Quantity("coefficient_intervals", "quantile", *FITS),
    Quantity("selection_frequency", "rowMeans", 0, "counts"),
    Quantity("permuted", "sample", *FITS),
)
BINARY = (
    Quantity("auc_interval", "cvAUC::cvAUC, qt", *FITS),
    Quantity("comparison_p", "cvAUC::cvAUC, pt", *FITS),
)
PUBLISHED = (
    Quantity("coefficients", "missForest, glmnet::cv.glmnet", *FITS),
    Quantity("leave_one_out", "glmnet::cv.glmnet", *FITS),
    Quantity("performance", "pROC::ci.auc, or cor.test", *FITS),
    Quantity("change", "glm, pROC::auc", *FITS),
)


def _table(x: Floats, **columns: Floats) -> pd.DataFrame:
    return pd.DataFrame(x).add_prefix("x").assign(**columns)


def nested_study(name: str, grouped: bool, **settings: object) -> SignatureStudy:
    x, y = package_data(name)
    rows = np.arange(len(y))
    return pyhoma.metabolite_signature(
        _table(x[:, :8], y=y, group=1 + (rows * 2 // 5 if grouped else rows)),
        outcome="y",
        features="x*",
        covariates="x7",
        groups="group",
        seed=3,
        n_folds=4,
        outer_folds=4,
        n_repeats=2,
        n_bootstrap=4,
        n_permutations=1,
        **settings,
    )


def nested(study: SignatureStudy) -> Values:
    main = study.performance.iloc[0]
    return {
        "coefficients": study.coefficients["coefficient"],
        "scores": study.scores["signature"]["internal"].predicted,
        "internal_estimate": main["value"],
        "auc_interval": [main["lower"], main["upper"]],
        "covariates_only": study.scores["covariates only"]["internal"].predicted,
        "comparison_p": study.comparisons["p_value"][0],
        "coefficient_intervals": study.coefficients[["median", "lower", "upper"]],
        "selection_frequency": study.coefficients["selection_frequency"],
        "permuted": study.permutation_null["value"],
    }


def published_study(family: str) -> SignatureStudy:
    """glmnet's example as two cohorts with gaps; the second has a simulated follow-up."""
    x, value = package_data("QuickStartExample")
    x, rng = x[:, :7], np.random.default_rng(1)
    x[::13, 1] = x[::17, 4] = x[40::4, 6] = np.nan
    weight_change = rng.normal(size=60)
    later = value[40:] / 2 + weight_change + rng.normal(size=60)
    return pyhoma.metabolite_signature(
        _table(x[:40], y=value[:40]),
        outcome="y",
        features="x*",
        external=_table(
            x[40:], y=value[40:], later=later, before=np.zeros(60), after=weight_change
        ),
        protocol="published",
        family=family,
        seed=5,
        n_folds=4,
        n_runs=5,
        followup="later",
        weight="before",
        followup_weight="after",
    )


def published(study: SignatureStudy) -> Values:
    main = study.performance[study.performance["metric"].isin(["auc", "r"])]
    formula = study.model.formula
    return {
        "coefficients": [
            formula.intercept + formula.signature_mean,
            *study.coefficients["coefficient"],
        ],
        "leave_one_out": study.scores["signature"]["internal"].predicted[0],
        "performance": main[["value", "lower", "upper"]],
        "change": study.change[["auc", "baseline_auc"]],
    }


CASES = [
    study_case(
        "BinomialExample, in groups",
        "signature_nested",
        functools.partial(nested_study, "BinomialExample", True, family="binomial", l1_ratio=0.5),
        nested,
        NESTED + BINARY,
    ),
    study_case(
        "QuickStartExample, mix tuned, lambda.1se",
        "signature_nested",
        functools.partial(
            nested_study,
            "QuickStartExample",
            False,
            family="gaussian",
            l1_ratio=[0.2, 1],
            lambda_rule="1se",
        ),
        nested,
        NESTED,
    ),
    *(
        study_case(
            f"QuickStartExample with gaps, {family}",
            "signature_published",
            functools.partial(published_study, family),
            published,
            PUBLISHED,
        )
        for family in ("binomial", "gaussian")
    ),
]
