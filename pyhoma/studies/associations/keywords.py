"""What only a Python caller can give: a label per row in place of the groups' column."""

from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from pyhoma.prepare.given_labels import as_column
from pyhoma.prepare.people import with_people
from pyhoma.settings import as_dict, build, settings
from pyhoma.studies.associations.settings import AssociationSettings


@settings
class Keywords(AssociationSettings):
    """The settings, and the wider form that `resolve` turns into them."""

    groups: Annotated[
        Any,
        Field(
            description="A school or family that no split may part: a column, or a label per row."
        ),
    ] = None


def resolve(data: pd.DataFrame, keywords: Keywords) -> tuple[pd.DataFrame, AssociationSettings]:
    """The study's own table, and settings that name its columns, as a study file's would."""
    given = as_dict(keywords)
    if pd.api.types.is_list_like(given["groups"]):
        data, given["groups"] = as_column(data, given["groups"], "groups")
    return with_people(data), build(AssociationSettings, given)
