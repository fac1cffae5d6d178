"""The arguments and functions of glmnet and pROC that the examples leave out."""

from dataclasses import astuple
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from r_bridge import proc
from r_bridge.glmnet import Glmnet, assess
from r_bridge.proc_results import Band, Curve
from validation.examples import Data, cases

W = np.tile([1, 2], 50)
FEW: proc.Bootstrap = {"boot_n": 50, "seed": 3}


def limits(*bands: Band) -> Any:
    return [(band.lower, band.median, band.upper) for band in bands]


def compared(*curves: Curve, **arguments: Any) -> Any:
    found = proc.roc_test(*curves, **arguments, **FEW)
    return found.statistic, found.p_value


def offset(d: Data) -> Any:
    path = Glmnet(d.x, d.y, offset=d.x[:, 0], intercept=False).path()
    return path.predict(d.x, [0.3, 0.1], offset=d.x[:, 1])


def exclude(d: Data) -> Any:
    net = Glmnet(d.x, d.y, exclude=[0, 2], dfmax=6, lambda_min_ratio=0.1, type_gaussian="naive")
    return net.path().deviance


def counts(d: Data) -> Any:
    net = Glmnet(d.bx, np.c_[W, d.by], family="binomial", type_logistic="modified.Newton")
    return net.path().predict(d.bx, 0.02, "link")


def relaxed(d: Data) -> Any:
    net = Glmnet(d.x, d.y, alpha=0.8, nlambda=12, relax=True)
    cv = net.cross_validate(nfolds=3, gamma=[0, 0.5], seed=3)
    return cv.coef(), cv.path.predict(d.x, 0.2, gamma=0.3), cv.relaxed.mean[1]


def given_lambdas(d: Data) -> Any:
    net = Glmnet(d.x, d.y, weights=W)
    cv = net.cross_validate(measure="mae", lambdas=[1, 0.1, 0.01], grouped=False, seed=3)
    return cv.mean, cv.se, cv.nzero


def survival(d: Data) -> tuple[Any, pd.DataFrame]:
    x, y = d.example("Cox")
    return x[:200, :8], pd.DataFrame({"time": np.ceil(y[:200, 0] * 4), "event": y[:200, 1]})


def cox_strata(d: Data) -> Any:
    x, y = survival(d)
    net = Glmnet(x, y.assign(entry=y["time"] / 3), family="cox", strata=["a", "b"] * 100)
    return net.fit(0.05).coef(0.05)


def cox_assess(d: Data) -> Any:
    x, y = survival(d)
    path = Glmnet(x, y, family="cox", weights=np.tile(W, 2)).path()
    return path.predict(x, 0.05), path.assess(x, y, 0.05)


def classes(d: Data) -> tuple[Any, Any]:
    x, y = d.example("Multinomial")
    return x[:150, :6], y[:150]


def multinomial(d: Data) -> Any:
    x, y = classes(d)
    path = Glmnet(x, y, family="multinomial", nlambda=8).path()
    predicted = path.predict(x, [0.1, 0.02]), path.predict(x, 0.02, "class")
    return path.coef(0.02), predicted, path.assess(x, y)


def several_outcomes(d: Data) -> Any:
    y = np.c_[d.y, d.x[:, 0] * 9]
    path = Glmnet(d.x, y, family="mgaussian", standardize_response=True).path()
    return path.coef(0.1), path.assess(d.x, y, 0.1)


def prevalidated(d: Data) -> Any:
    net = Glmnet(d.bx, d.by, family="binomial", nlambda=6)
    cv = net.cross_validate(nfolds=3, keep=True, seed=3)
    return cv.folds, assess(cv.fit_preval, d.by, family="binomial")


def direction(d: Data) -> Any:
    curve = proc.roc(d.poor, -d.s100b, direction=">")
    return proc.coords(curve, "best", best_method="closest.topleft")


def corrected_area(d: Data) -> Any:
    area = {"partial_auc_focus": "sensitivity", "partial_auc_correct": True}
    curve = proc.roc(d.poor, d.s100b, partial_auc=(1, 0.8), **area)
    return astuple(proc.ci_auc(curve, "bootstrap", boot_stratified=False, **FEW))


def smoothed(d: Data) -> Any:
    test = compared(proc.smooth(d.s), proc.smooth(d.nd), method="bootstrap")
    return proc.smooth(d.s, "density", n=64).sensitivities, test


def sample_sizes(d: Data) -> Any:
    planned = {"ncases": 41, "ncontrols": 72, "power": 0.9}
    return (
        proc.power_roc_test(d.s).power,
        proc.power_roc_test(d.s, d.nd, power=0.9).ncases,
        proc.power_roc_test(**planned).aucs,
        proc.power_roc_test(auc=0.7, sig_level=None, **planned).sig_level,
    )


EXAMPLES = {
    "sparse": lambda d: Glmnet(sparse.csr_array(d.x * (d.x > 1)), d.y).path().coef(0.1),
    "offset": offset,
    "exclude": exclude,
    "counts": counts,
    "relaxed": relaxed,
    "given_lambdas": given_lambdas,
    "fraction": lambda d: (
        Glmnet(d.x, d.y).cross_validate(nfolds=4, alignment="fraction", seed=3).mean
    ),
    "cox_strata": cox_strata,
    "cox_assess": cox_assess,
    "multinomial": multinomial,
    "several_outcomes": several_outcomes,
    "prevalidated": prevalidated,
    "coords": lambda d: proc.coords(
        d.s, [0.8, 0.9], input="specificity", ret=["sensitivity", "ppv"]
    ),
    "direction": direction,
    "corrected_area": corrected_area,
    "ci_sp": lambda d: limits(proc.ci_sp(d.s, level=0.9, **FEW)),
    "ci_thresholds": lambda d: limits(*proc.ci_thresholds(d.s, [0.1, 0.3], **FEW).values()),
    "ci_coords": lambda d: limits(
        *proc.ci_coords(d.s, [0.1, 0.3], ret=["ppv", "npv"], **FEW).values()
    ),
    "smoothed": smoothed,
    "at_specificity": lambda d: compared(d.s, d.nd, method="specificity", specificity=0.8),
    "at_sensitivity": lambda d: compared(
        d.s, d.nd, method="sensitivity", sensitivity=0.8, paired=False
    ),
    "variances": lambda d: (proc.var(d.s, "obuchowski"), proc.cov(d.s, d.nd, "bootstrap", **FEW)),
    "sample_sizes": sample_sizes,
    "class_probabilities": lambda d: proc.multiclass_roc(classes(d)[1], classes(d)[0][:, :3]).auc,
}

CASES = cases("package_arguments", EXAMPLES)
