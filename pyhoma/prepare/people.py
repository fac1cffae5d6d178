"""People with several rows, whom the user did not point out."""

import re
from collections.abc import Collection

import pandas as pd

from pyhoma.reading.columns import Names

_ID = re.compile(r"(subj(ect)?|patient|participant|person|individual|donor)(id|no|nr)?|[ep]?id")
_FEWEST = 10  # people; with fewer values, 'Patient' is a diagnosis


def repeated_person(table: pd.DataFrame, taken: Collection[str] = ()) -> str | None:
    """A column with a name such as SubjectID in which values repeat, unless it is `taken`."""
    for position, name in enumerate(Names.of(table).all):
        if _ID.fullmatch(re.sub(r"[\W_]", "", name.lower())) and name not in taken:
            ids = table.iloc[:, position]
            if _FEWEST <= ids.nunique() < ids.count():
                return name
    return None


def with_people(table: pd.DataFrame) -> pd.DataFrame:
    """A shallow copy, which has the index as a column too if that names repeated people."""
    columns = Names.of(table).all
    name = repeated_person(table.index.to_frame(index=False), columns)
    table = table.copy(deep=False)
    if name is not None:
        table[name] = table.index.get_level_values(name)
        table.index = table.index.set_names([None] * table.index.nlevels)
    return table
