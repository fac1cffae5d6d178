"""What a study is given in Python, as tables and settings that name their columns.

A study file can give only those, so labels per row become columns here.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import pandas as pd
from pandas.api.types import is_list_like

from pyhoma.errors import DataError
from pyhoma.prepare.guards.people import stems
from pyhoma.prepare.prepared import INTERNAL, TRAINING
from pyhoma.reading.columns import Names
from pyhoma.settings import StudySettings, build

S = TypeVar("S", bound=StudySettings)

FROM_INDEX = "from_index"  # the key in `DataFrame.attrs` for columns that copy the index


@dataclass(frozen=True, eq=False)
class Request(Generic[S]):
    """A study's own shallow copies of its tables, so that the caller may go on to change theirs."""

    data: pd.DataFrame
    external: dict[str, pd.DataFrame]
    settings: S


def request(
    cls: Callable[..., S], data: pd.DataFrame, keywords: Mapping[str, Any], external: Any = None
) -> Request[S]:
    """Check the keywords, after `groups` and `folds` given as labels have become columns."""
    given, others = dict(keywords), _by_name(external)
    taken = {name for table in others.values() for name in Names.of(table).all}
    Names.of(data)  # refuses what is no table
    if isinstance(given.get("covariates"), Mapping):
        given["covariates"] = _whole_names(given["covariates"], Names.of(data).all)
    if is_list_like(given.get("groups")):
        data, given["groups"] = _as_column(data, given["groups"], "groups", taken)
    if "folds" in given:
        given["folds"] = _repeats(given["folds"], len(data))
        for n, folds in enumerate(given["folds"]):
            if not isinstance(folds, str):
                data, given["folds"][n] = _as_column(data, folds, f"folds_{n + 1}", taken)
    others = {name: table.copy(deep=False) for name, table in others.items()}
    return Request(_with_index(data), others, build(cls, given))


def _with_index(table: pd.DataFrame) -> pd.DataFrame:
    """A shallow copy, with a column for each level of the index that repeats, as people may."""
    index, names = table.index, Names.of(table).all
    levels = {}
    for number, name in enumerate(index.names):
        name = f"index_{number + 1}" if name is None else str(name)
        level = index.get_level_values(number)
        if name not in names and (not level.is_unique or list(stems(pd.Series(level)))):
            levels[name] = level
    if not levels:
        return table.copy(deep=False)
    wider = pd.concat([table.reset_index(drop=True), pd.DataFrame(levels)], axis=1)
    wider.index = index.set_names([None] * index.nlevels)
    wider.attrs = {**table.attrs, FROM_INDEX: list(levels)}
    return wider


def _whole_names(covariates: Mapping[str, Any], columns: Collection[str]) -> dict[str, Any]:
    """A flag splits NAME=COLUMN, but a column can be named 'Sex (0=female, 1=male)'."""
    found: dict[str, Any] = {}
    for name, specs in covariates.items():
        whole = f"{name}={specs}"
        found |= {whole: whole} if whole in columns else {name: specs}
    return found


def _by_name(external: Any) -> dict[str, pd.DataFrame]:
    if not isinstance(external, Mapping):
        tables = [] if external is None else [external]
        tables = list(external) if isinstance(external, list | tuple) else tables
        numbered = {f"external_{number}": table for number, table in enumerate(tables, 1)}
        external = {"external": tables[0]} if len(tables) == 1 else numbered
    named = {str(name): table for name, table in external.items()}
    for name, table in named.items():
        if not isinstance(table, pd.DataFrame):
            raise DataError(
                "external: give a DataFrame, or a list or dict of them; "
                f"{name!r} is of type {type(table).__name__}."
            )
    if len(named) < len(external):
        raise DataError("external: two cohorts have the same name as text. Rename one.")
    if taken := named.keys() & {INTERNAL, TRAINING}:
        raise DataError(f"external: {taken.pop()!r} stands for the training cohort. Rename it.")
    return named


def _repeats(folds: Any, n_rows: int) -> list[Any]:
    """For each repeat, a column's name or the labels."""
    if folds is None or isinstance(folds, str):
        return [] if folds is None else [folds]
    if not is_list_like(folds):
        raise DataError(
            f"folds: give a column's name, or a fold per row; got {folds!r}. For a count of "
            "folds, set outer_folds."
        )
    if isinstance(folds, pd.DataFrame):
        return [column for _, column in folds.items()]
    if isinstance(folds, Mapping):
        return [folds]
    items = list(folds)
    names = not items or (len(items) < n_rows and all(isinstance(item, str) for item in items))
    return items if names or any(map(is_list_like, items)) else [folds]


def _as_column(
    table: pd.DataFrame, values: Any, role: str, taken: Collection[str] = ()
) -> tuple[pd.DataFrame, str]:
    """A table that holds the labels, and their column's name: its own, or none of those `taken`."""
    names, labels = Names.of(table).all, _per_row(values, table.index, role)
    own = str(labels.name)
    if names.count(own) == 1 and labels.equals(table.iloc[:, names.index(own)]):
        return table, own
    while role in names or role in taken:
        role += "_"
    wider = pd.concat([table, labels.rename(role)], axis=1)
    wider.attrs = table.attrs
    return wider, role


def _per_row(values: Any, index: pd.Index, role: str) -> pd.Series:
    """A Series is matched by its index, and anything else by position."""
    ordered = isinstance(values, Sequence) or getattr(values, "ndim", None) == 1
    if not ordered or len(values) != len(index) or any(map(is_list_like, values)):
        repeats = "" if role == "groups" else ", or repeats x rows of them"
        raise DataError(
            f"{role}: give a column's name, or a label for each of {len(index):,} rows{repeats}."
        )
    if not isinstance(values, pd.Series):
        return pd.Series(values).set_axis(index)
    if values.index.equals(index):
        return values
    if not (values.index.is_unique and index.is_unique and index.isin(values.index).all()):
        raise DataError(
            f"{role}: the Series has another index than the table. Align them, or give its "
            "values in the table's order."
        )
    return values.reindex(index)
