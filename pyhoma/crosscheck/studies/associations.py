"""Net associations in plain R."""

from pyhoma.crosscheck.studies import Recipe
from pyhoma.studies.adjustments import stage_name
from pyhoma.studies.associations.blocks import PRINCIPAL_SHARE
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studies.associations.shares import HALVINGS


def recipe(study: AssociationStudy) -> Recipe:
    s = study.settings
    return Recipe(
        script="associations.R",
        functions=["associations"],
        packages={"pls": "2.9.0"},
        settings={
            "classes": study.prepared.train.outcome.classes,
            "blocks": s.blocks(),
            "stages": {stage_name(stage): stage for stage in s.adjustments or ()},
            "check_blocks": study.leftover is not None,
            "whole_blocks": study.overruled is not None,
            "halvings": HALVINGS,
            "block_adjustment": s.block_adjustment.replace("auto", "target"),
            "principal_share": PRINCIPAL_SHARE,
        },
    )
