"""Metabolites and insulin resistance: net associations and metabolite signatures."""

import importlib
from typing import Any

# Names load on first use, so that `pyhoma --help` and `pyhoma predict` start quickly.
_HOMES = {
    "DataError": "errors",
    "RRandom": "rng",
    "read_table": "data.read",
    "inspect_table": "data.inspection",
    "homa_ir": "data.homa",
    "Imputer": "data.impute",
    "simulate_cohorts": "data.simulate",
    "cohort_table": "explore.cohort",
    "correlations": "explore.correlation",
    "normal_probability": "explore.normality",
    "pca": "explore.pca",
    "CovariateProjection": "associations.covariates",
    "TargetProjection": "associations.estimators",
    "TargetProjectionCV": "associations.estimators",
    "net_associations": "associations.study",
    "RepeatedElasticNetClassifier": "signature.net.elastic_net",
    "RepeatedElasticNetRegressor": "signature.net.elastic_net",
    "roc": "signature.evaluation.auc",
    "cv_auc": "signature.evaluation.auc",
    "compare_auc": "signature.evaluation.auc",
    "load_model": "signature.scoring.model",
    "metabolite_signature": "signature.study",
    "write_report": "output.write",
    "progress_bars": "cli.terminal",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pyhoma' has no attribute {name!r}")
    return getattr(importlib.import_module(f"pyhoma.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
