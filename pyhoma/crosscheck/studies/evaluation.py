"""The evaluation of a saved model in plain R."""

from pyhoma.crosscheck.studies import Recipe
from pyhoma.crosscheck.studies.scan import TOLERANCE
from pyhoma.models.regressions.sandwich import FEW_GROUPS
from pyhoma.studies.evaluation.result import EvaluationStudy


def recipe(study: EvaluationStudy) -> Recipe:
    outcome = study.prepared.train.outcome
    return Recipe(
        script="evaluation.R",
        functions=["families", "scan", "signature"],
        packages={"survival": "3.8.12", "pROC": "1.19.1"},
        settings={
            "classes": outcome.classes if outcome.labelled else None,
            "features": study.prepared.design.features,
            "shared_features": False,
            "few_groups": FEW_GROUPS,
        },
        model=study.model,
        tolerance=TOLERANCE,
    )
