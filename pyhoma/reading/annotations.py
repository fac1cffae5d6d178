"""What is known of a table's features, such as label and class. It travels in `DataFrame.attrs`."""

from typing import Any

import pandas as pd

STANDARD = ("id", "label", "class", "subclass", "unit")
_KEY = "annotations"
_NONE = pd.DataFrame(columns=STANDARD, dtype=object)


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
    found = known.reindex(names, fill_value="")
    for name in ("id", "label"):
        found[name] = found[name].where(found[name] != "", names)
    return found


def described(table: pd.DataFrame) -> pd.DataFrame:
    """The annotations as they were attached. A column with an id is known to be a feature."""
    carried = table.attrs.get(_KEY)
    return carried.frame if isinstance(carried, _Annotations) else _NONE


def classes_in(table: pd.DataFrame) -> dict[str, str]:
    """The class of each feature that has one."""
    return {name: kind for name, kind in described(table)["class"].to_dict().items() if kind}


def annotate(table: pd.DataFrame, features: pd.DataFrame | None) -> None:
    """Attach `features`, a frame of text indexed by column name, to `table`."""
    if features is not None and len(features):
        carried = table.attrs[_KEY] = _Annotations(f"of {len(features)} features")
        features = features[~features.index.duplicated()].astype(object).fillna("")
        carried.frame = features.reindex(
            columns=list(dict.fromkeys([*STANDARD, *features])), fill_value=""
        )
