"""What only a Python caller can give: a label per row in place of the groups' column."""

from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from pyhoma.associations.settings import AssociationSettings
from pyhoma.data.columns import Names
from pyhoma.resampling import per_row
from pyhoma.settings import as_dict, build, settings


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
    taken, groups = Names.of(data).all, keywords.groups
    table = data.copy(deep=False)
    if pd.api.types.is_list_like(groups) and hasattr(groups, "__len__"):
        labels = per_row(groups, data.index, "groups")
        groups = str(labels.name)
        if taken.count(groups) != 1 or not labels.equals(data.iloc[:, taken.index(groups)]):
            groups = "groups"
            while groups in taken:
                groups += "_"
            table = pd.concat([data, labels.rename(groups)], axis=1)
            table.attrs = data.attrs
    return table, build(AssociationSettings, as_dict(keywords) | {"groups": groups})
