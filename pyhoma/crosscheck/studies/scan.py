"""A scan in plain R."""

from typing import Any

from pyhoma.crosscheck.studies import Recipe
from pyhoma.models.regressions.sandwich import FEW_GROUPS
from pyhoma.prepare.prepared import Prepared
from pyhoma.studies.scan.estimates import is_robust, stage_columns, subgroups_of
from pyhoma.studies.scan.result import ScanStudy
from pyhoma.studies.scan.settings import OneOutcome

TOLERANCE = 1e-6  # Each program ends Newton's method at a point of its own.


def recipe(study: ScanStudy) -> Recipe:
    return Recipe(
        script="scan.R",
        functions=["families", "scan"],
        packages={"survival": "3.8.12"},
        settings={
            "outcomes": [_own_settings(prepared) for prepared in study.by_outcome.values()],
            "few_groups": FEW_GROUPS,
        },
        tolerance=TOLERANCE,
    )


def _own_settings(prepared: Prepared[OneOutcome]) -> dict[str, Any]:
    settings, outcome = prepared.settings, prepared.train.outcome
    return {
        **{name: getattr(settings, name) for name in ("outcome", "time", "glucose", "insulin")},
        "classes": outcome.classes if outcome.labelled else None,
        "levels": prepared.design.levels,
        "stages": stage_columns(prepared),
        "subgroups": subgroups_of(prepared)[0],
        "robust": is_robust(prepared),
    }
