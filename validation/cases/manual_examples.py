"""43 examples in the manner of the manuals of glmnet, pROC and cvAUC, through the wrappers.

A Session makes only what those packages do not: other random draws, and `glm`.
"""

from dataclasses import astuple
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from r_bridge import Session, cvauc, proc
from r_bridge.glmnet import Glmnet
from validation.examples import Data, after_seed, cases

LAMBDAS = attrgetter("lambda_min", "lambda_1se")
TEST = attrgetter("statistic", "p_value")
INTERVAL = attrgetter("auc", "se", "lower", "upper")


def coefficients(d: Data, **arguments: Any) -> Any:
    return Glmnet(d.x, d.y, **arguments).path().coef(0.1)


def binomial(d: Data) -> Glmnet:
    return Glmnet(d.bx, d.by, family="binomial")


def after_other_draws(d: Data) -> Any:
    r = after_seed(29)
    r.call("rnorm", 100)
    return Glmnet(d.x, d.y).cross_validate(seed=r).lambda_min


def seeded(d: Data) -> Any:
    cv = Glmnet(d.x, d.y).cross_validate(seed=1)
    return LAMBDAS(cv), cv.coef("lambda.min")


def alpha_grid(d: Data) -> Any:
    r = after_seed(1)
    folds = r.call("sample", range(1, 11), 100, True)
    return [Glmnet(d.x, d.y, alpha=a).cross_validate(folds).lambda_min for a in (1, 0.5, 0)]


def relaxed(d: Data) -> Any:
    found = Glmnet(d.x, d.y, relax=True).cross_validate(seed=1).relaxed
    return found.lambda_min, found.gamma_min


def assessed(d: Data) -> Any:
    path = Glmnet(d.bx[:70], d.by[:70], family="binomial", nlambda=5).path()
    found = path.assess(d.bx[70:], d.by[70:])
    return found["deviance"], found["auc"]


def prevalidated(d: Data) -> Any:
    cv = binomial(d).cross_validate(seed=1, keep=True)
    return cv.fit_preval[:, cv.path.lambdas == cv.lambda_min]


def cox(d: Data) -> Any:
    cv = Glmnet(*d.example("Cox"), family="cox").cross_validate(seed=1, measure="C")
    return LAMBDAS(cv), cv.mean.max()


def multinomial(d: Data) -> Any:
    net = Glmnet(*d.example("Multinomial"), family="multinomial", type_multinomial="grouped")
    return net.cross_validate(seed=1).lambda_min


def several_outcomes(d: Data) -> Any:
    x, y = d.example("MultiGaussian")
    return Glmnet(x, y, family="mgaussian").path().predict(x[:2], 0.1)


def partial_areas(d: Data) -> Any:
    return [proc.roc(d.poor, c.source.scores, partial_auc=(1, 0.9)).auc for c in (d.wf, d.s)]


def cvauc_data(r: Session, name: str) -> pd.DataFrame:
    r.call("data", list=name, package="cvAUC")
    return r[name]


def logistic(r: Session, train: pd.DataFrame, test: pd.DataFrame) -> Any:
    fit = r.call("glm", r.call("as.formula", "Y ~ ."), "binomial", train)
    return r.call("predict", fit, test, type="response").to_numpy()


def held_out(name: str) -> Any:
    """Ten folds of people, drawn within the classes in the order of cvAUC's help pages."""
    r = after_seed(1)
    table = cvauc_data(r, name)
    pooled = "id" in table
    ids = table.pop("id") if pooled else table.index.to_series()
    cases_ = ids[table["Y"] == 1].unique()
    others = ids[~ids.isin(cases_)].unique()
    fold_of = {}
    for people in (cases_, others) if pooled else (others, cases_):
        fold_of |= dict(zip(r.call("sample", people), np.arange(len(people)) % 10, strict=True))
    folds, scores = ids.map(fold_of), np.empty(len(table))
    # Equal applicants' scores differ in the last bit by their place, so keep the drawn order.
    drawn = np.argsort(pd.Index(fold_of).get_indexer(ids), kind="stable")
    for fold in range(10):
        held = drawn[folds.to_numpy()[drawn] == fold]
        scores[held] = logistic(r, table[folds != fold], table.iloc[held])
    return INTERVAL(cvauc.cv_auc(table["Y"], scores, folds, ids=ids if pooled else None))


def given_scores(d: Data) -> Any:
    r = after_seed(1)
    table = cvauc_data(r, "admissions")
    folds = r.call("sample", np.arange(500) % 10 + 1)
    return INTERVAL(cvauc.cv_auc(table["Y"], logistic(r, table, table), folds))


EXAMPLES = {
    "g_coef": coefficients,
    "g_print_dev": lambda d: Glmnet(d.x, d.y).path().dev_ratio,
    "g_vignette_stream": after_other_draws,
    "g_cv_seed": seeded,
    "g_cv_coef_1se": lambda d: Glmnet(d.x, d.y).cross_validate(seed=1).coef(),
    "g_exact": lambda d: Glmnet(d.x, d.y).exact(0.5).coef(0.5),
    "g_weights": lambda d: coefficients(d, alpha=0.2, weights=np.repeat([1, 2], 50), nlambda=20),
    "g_penalty": lambda d: coefficients(d, penalty_factors=[0, 1, 0, 1, 0] + [1] * 15),
    "g_limits": lambda d: coefficients(d, lower_limits=-0.7, upper_limits=0.5),
    "g_nostandardize": lambda d: coefficients(d, standardize=False),
    "g_foldid_alpha": alpha_grid,
    "g_relax": relaxed,
    "g_bin_pred": lambda d: binomial(d).path().predict(d.bx[:5], 0.05),
    "g_bin_cv_class": lambda d: LAMBDAS(binomial(d).cross_validate(measure="class")),
    "g_bin_cv_auc": lambda d: LAMBDAS(binomial(d).cross_validate(measure="auc")),
    "g_bin_cv_deviance": lambda d: LAMBDAS(binomial(d).cross_validate(measure="deviance")),
    "g_assess": assessed,
    "g_preval": prevalidated,
    "g_cox": cox,
    "g_multinomial": multinomial,
    "g_poisson": lambda d: Glmnet(*d.example("Poisson"), family="poisson").path().coef(1),
    "g_mgaussian": several_outcomes,
    "p_auc_ci": lambda d: [astuple(proc.ci_auc(curve)) for curve in (d.s, d.nd, d.wf)],
    "p_var": lambda d: proc.var(d.s),
    "p_cov": lambda d: proc.cov(d.s, d.wf),
    "p_delong": lambda d: (TEST(test := proc.roc_test(d.wf, d.s)), test.lower, test.upper),
    "p_delong_onesided": lambda d: proc.roc_test(d.wf, d.s, alternative="greater").p_value,
    "p_unpaired": lambda d: TEST(proc.roc_test(d.wf, d.s, paired=False)),
    "p_ci_boot": lambda d: astuple(proc.ci_auc(d.s, "bootstrap", seed=42)),
    "p_test_boot": lambda d: proc.roc_test(d.wf, d.s, "bootstrap", seed=42).p_value,
    "p_venkatraman": lambda d: TEST(proc.roc_test(d.wf, d.s, "venkatraman", boot_n=200, seed=42)),
    "p_partial": partial_areas,
    "p_best": lambda d: proc.coords(d.s, "best"),
    "p_thresholds": lambda d: d.s.thresholds,
    "p_ci_se": lambda d: astuple(proc.ci_se(d.s, 0.9, seed=42))[1:],
    "p_smooth": lambda d: proc.smooth(d.s).auc,
    "p_power": lambda d: proc.power_roc_test(auc=0.8, ncases=41, ncontrols=72).power,
    # pROC chose a direction for each pair of classes.
    "p_multiclass": lambda d: proc.multiclass_roc(d.gos6, d.s100b, direction="auto").auc,
    "c_xval": lambda d: cvauc.cv_auc(*d.xval, label_ordering=np.unique(d.xval[0])).auc,
    "c_fold_auc": lambda d: cvauc.fold_aucs(*d.xval, label_ordering=np.unique(d.xval[0])),
    "c_admissions": lambda d: held_out("admissions"),
    "c_pooled": lambda d: held_out("adherence"),
    "c_admissions_given_scores": given_scores,
}

CASES = cases("manual_examples", EXAMPLES)
