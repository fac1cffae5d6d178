"""What is known of a table's features, such as label and class. It travels in `DataFrame.attrs`."""

from typing import Any

import pandas as pd

STANDARD = ("id", "label", "class", "subclass", "unit")
_KEY = "annotations"


class Carried(str):
    """A value for `DataFrame.attrs`, which pandas copies, compares and stores as plain text."""

    def __deepcopy__(self, memo: Any) -> "Carried":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)  # A pickled table must open without pyhoma.


class _Annotations(Carried):
    frame: pd.DataFrame


def annotations_of(table: pd.DataFrame) -> pd.DataFrame:
    """A row of text for each column, by name: id, label, class, subclass, unit and the file's own.

    Where nothing is known, the id and label are the column's name and the rest is empty.
    """
    names = pd.Index([str(name) for name in table.columns], dtype=object, name="column").unique()
    known = described(table)
    found = known.reindex(names, columns=list(dict.fromkeys([*STANDARD, *known])), fill_value="")
    for name in ("id", "label"):
        found[name] = found[name].where(found[name] != "", names)
    return found


def described(table: pd.DataFrame) -> pd.DataFrame:
    """The annotations as they were attached: a row for each column known to be a feature."""
    carried = table.attrs.get(_KEY)
    return carried.frame if isinstance(carried, _Annotations) else pd.DataFrame(dtype=object)


def annotate(table: pd.DataFrame, features: pd.DataFrame) -> None:
    """Attach `features`, a frame of text indexed by column name, to `table`."""
    if len(features):
        carried = table.attrs[_KEY] = _Annotations(f"of {len(features)} features")
        carried.frame = features.astype(object).fillna("")
