"""Cox signatures of the survival package's data, against plain glmnet and survival."""

import functools

import pandas as pd

import pyhoma
from pyhoma.studies.signature.result import SignatureStudy
from validation.case import Quantity, Values, study_case
from validation.inputs import package_data

FITS = 1e-8, "the same glmnet fits, of data scaled with other rounding"
QUANTITIES = (
    Quantity("coefficients", "glmnet::cv.glmnet", *FITS),
    Quantity("performance", "survival::concordance, coxph, survfit", *FITS),
    Quantity("intervals", "survival::concordance", *FITS),
    Quantity("risk", "survfit of a cv.glmnet", *FITS),
)


def run(name: str, **settings: object) -> SignatureStudy:
    x, y = package_data(name)
    follow_up = pd.DataFrame(y, columns=["event", "days", "weight"][: y.shape[1]])
    table = pd.DataFrame(x).add_prefix("x").join(follow_up).dropna()
    quick = {"n_folds": 3, "outer_folds": 3, "n_repeats": 1, "n_bootstrap": 0, "horizon": 1826.25}
    return pyhoma.metabolite_signature(
        table, outcome="event", time="days", family="cox", features="x*", **quick, **settings
    )


def ours(study: SignatureStudy) -> Values:
    return {
        "coefficients": study.coefficients["coefficient"],
        "performance": study.performance["value"],
        "intervals": study.performance.query("metric == 'c_index'")[["lower", "upper"]],
        "risk": study.model.risk(study.data.loc[study.rows["internal"]]),
    }


CASES = [
    study_case(title, "signature_cox", functools.partial(run, name, **settings), ours, QUANTITIES)
    for title, name, settings in (
        ("pbc, with a test set", "pbc", {"covariates": "x0", "test_fraction": 0.3}),
        ("nwtco, case-cohort", "nwtco", {"sample_weight": "weight"}),
    )
]
