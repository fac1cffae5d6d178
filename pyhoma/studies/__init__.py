"""The list of studies: the only place that knows how many there are.

A study is a package here. `report.sections` and `crosscheck` each have a module of its name.
"""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyhoma.studies.study import Study

MODEL_FILE = "model.json"  # in an output folder


@dataclass(frozen=True)
class StudyKind:
    """A study's names. Its code loads on first use, so that no study waits for another's."""

    name: str  # of its package, and in a study file
    command: str
    function_name: str  # in its run.py
    settings_name: str  # in its settings.py
    purpose: str
    example: str  # of its flags
    takes_external: bool = False
    takes_model: bool = False  # a saved one, before the table

    @property
    def function(self) -> Callable[..., "Study"]:
        """What runs it, from a table and keywords."""
        return getattr(importlib.import_module(f"{__name__}.{self.name}.run"), self.function_name)

    @property
    def settings(self) -> Any:
        """The class of its settings."""
        module = importlib.import_module(f"{__name__}.{self.name}.settings")
        return getattr(module, self.settings_name)


_KINDS = (
    StudyKind(
        "associations",
        "associations",
        "net_associations",
        "AssociationSettings",
        "Net associations of an outcome with features, adjusted for covariates.",
        "data.csv --outcome HOMA_IR --features 'Alanine:TG 54:6' "
        "--covariates Age Sex adiposity=BMI adiposity=Waist 'activity=*_min'",
    ),
    StudyKind(
        "signature",
        "signature",
        "metabolite_signature",
        "SignatureSettings",
        "Build and validate a metabolite signature.",
        "train.csv --external other.csv --outcome HOMA_IR --features 'Alanine:TG 54:6'",
        takes_external=True,
    ),
    StudyKind(
        "scan",
        "scan",
        "metabolite_scan",
        "ScanSettings",
        "One linear, logistic or Cox regression per feature. Needs no R.",
        "data.csv --outcome Diabetes --family cox --time Years --features 'Alanine:TG 54:6' "
        "--covariates Age Sex adiposity=BMI adiposity=Waist",
    ),
    StudyKind(
        "evaluation",
        "evaluate",
        "evaluate_model",
        "EvaluationSettings",
        "Take a saved model to a cohort, against its own outcome or another. Needs no R.",
        "model.json cohort.csv --outcome Diabetes --time Years --covariates Age Sex BMI",
        takes_model=True,
    ),
)
KINDS = {kind.name: kind for kind in _KINDS}
