"""Net associations in plain R."""

from pyhoma.crosscheck.studies import Recipe
from pyhoma.prepare.transform import levels_of
from pyhoma.reading.columns import column_of
from pyhoma.reading.filters import resolve_condition
from pyhoma.studies.associations.blocks import PRINCIPAL_SHARE
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studies.associations.settings import stage_name


def recipe(study: AssociationStudy) -> Recipe:
    s, table = study.settings, study.data
    for text in s.where:
        table = table.loc[resolve_condition(table, text).met_in(table)]
    return Recipe(
        script="associations.R",
        functions=["associations"],
        packages={"pls": "2.9.0"},
        levels={name: levels_of(column_of(table, name)) for name in s.categorical},
        grouped_by={"internal": s.groups} if s.groups else {},
        settings={
            "blocks": s.blocks(),
            "stages": {stage_name(stage): stage for stage in s.adjustments or ()},
            "check_blocks": study.leftover is not None,
            "principal_share": PRINCIPAL_SHARE,
        },
    )
