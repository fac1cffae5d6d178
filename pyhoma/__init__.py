"""Metabolites and insulin resistance: net associations and metabolite signatures."""

import importlib
from typing import Any

# Names load on first use, so that `pyhoma --help` and `pyhoma predict` start quickly.
_HOMES = {
    "DataError": "errors",
    "RRandom": "rng",
    "read_table": "reading.table",
    "inspect_table": "explore.inspection",
    "homa_ir": "prepare.homa",
    "Imputer": "models.imputer",
    "simulate_cohorts": "simulate",
    "cohort_table": "explore.cohort",
    "correlations": "explore.correlation",
    "normal_probability": "explore.normality",
    "pca": "explore.pca",
    "CovariateProjection": "models.covariate_projection",
    "TargetProjection": "models.pls.estimators",
    "TargetProjectionCV": "models.pls.estimators",
    "net_associations": "studies.associations.run",
    "RepeatedElasticNetClassifier": "models.elastic_net.estimators",
    "RepeatedElasticNetRegressor": "models.elastic_net.estimators",
    "roc": "measures.auc",
    "cv_auc": "measures.auc",
    "compare_auc": "measures.auc",
    "load_model": "scoring.model",
    "metabolite_signature": "studies.signature.run",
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
