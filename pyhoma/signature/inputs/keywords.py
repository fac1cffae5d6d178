"""What only a Python caller can give: tables as `external`, and labels in place of a column."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from pyhoma.data.columns import Names, listing
from pyhoma.errors import DataError
from pyhoma.settings import build, settings
from pyhoma.signature.inputs.roles import INTERNAL, TRAINING
from pyhoma.signature.settings import SignatureSettings

_OR_LABELS = "Its name, or a label per row."


@settings
class Keywords(SignatureSettings):
    """The settings, and the wider forms that `resolve` turns into them."""

    external: Annotated[
        Any, Field(description="A table of other people to test on, or several in a list or dict.")
    ] = None
    groups: Annotated[
        Any, Field(description=f"A column, such as family, that no split may part. {_OR_LABELS}")
    ] = None
    folds: Annotated[
        Any, Field(description=f"Your own outer folds, a column for each repeat. {_OR_LABELS}")
    ] = ()

    def _check_together(self) -> "Keywords":  # type: ignore[override]
        return self  # `resolve` checks, once the labels have become columns


def resolve(
    train: pd.DataFrame, keywords: Mapping[str, Any]
) -> tuple[pd.DataFrame, dict[str, pd.DataFrame], SignatureSettings]:
    """The study's own tables, and settings that name their columns, as a study file's would."""
    given = dict(keywords)
    external = _by_name(given.pop("external"), given["scale_separately"])
    taken = {name for table in (train, *external.values()) for name in Names.of(table).all}
    added: dict[str, pd.Series] = {}

    def column(values: Any, role: str) -> str:
        labels, name = _per_row(values, train.index, role), getattr(values, "name", None)
        if list(train.columns).count(name) == 1 and labels.equals(train[name]):
            return str(name)
        while role in taken:
            role += "_"
        taken.add(role)
        added[role] = labels.rename(role)
        return role

    if np.ndim(given["groups"]):
        given["groups"] = column(given["groups"], "groups")
    if repeats := _repeats(given["folds"], len(train)):
        given["folds"] = [column(folds, f"folds_{n}") for n, folds in enumerate(repeats, 1)]
    # Shallow copies, so that the result does not change with the caller's later edits.
    table = pd.concat([train, *added.values()], axis=1) if added else train.copy(deep=False)
    table.attrs = train.attrs
    external = {name: other.copy(deep=False) for name, other in external.items()}
    return table, external, build(SignatureSettings, given)


def _by_name(external: Any, scale_separately: tuple[str, ...]) -> dict[str, pd.DataFrame]:
    if not isinstance(external, Mapping):
        tables = external if isinstance(external, list | tuple) else [external]
        numbered = {f"external_{number}": table for number, table in enumerate(tables, 1)}
        external = {"external": tables[0]} if len(tables) == 1 else numbered
    named = {str(name): table for name, table in external.items() if table is not None}
    for name, table in named.items():
        if not isinstance(table, pd.DataFrame):
            raise DataError(
                "external: give a DataFrame, or a list or dict of them; "
                f"{name!r} is of type {type(table).__name__}."
            )
    if len(set(map(str, external))) < len(external):
        raise DataError("external: two cohorts have the same name as text. Rename one.")
    if taken := named.keys() & {INTERNAL, TRAINING}:
        raise DataError(f"external: {taken.pop()!r} stands for the training cohort. Rename it.")
    if unknown := [name for name in scale_separately if name not in named]:
        known = listing(list(named)) or "none"
        raise DataError(
            f"scale_separately: no external cohort is {unknown[0]!r}; there are {known}."
        )
    return named


def _repeats(folds: Any, n_rows: int) -> list[Any]:
    """The labels of each repeat, or nothing if `folds` names columns."""
    if folds is None or isinstance(folds, str):
        return []
    if not pd.api.types.is_list_like(folds):
        raise DataError(
            f"folds: give a column's name, or a fold per row; got {folds!r}. For a count of "
            "folds, set outer_folds."
        )
    if isinstance(folds, pd.DataFrame):
        return [column for _, column in folds.items()]
    if not hasattr(folds, "__len__"):
        raise DataError("folds: give a fold per row, not the rows of each split.")
    if not all(map(pd.api.types.is_scalar, folds)):
        return list(folds.T if np.shape(folds[0]) != (n_rows,) and hasattr(folds, "T") else folds)
    return [] if len(folds) < n_rows and all(isinstance(f, str) for f in folds) else [folds]


def _per_row(values: Any, index: pd.Index, role: str) -> pd.Series:
    """A Series is matched by its index, and anything else by position."""
    if len(values) != len(index) or getattr(values, "ndim", 1) != 1:
        raise DataError(f"{role}: give a column's name, or a label for each of {len(index)} rows.")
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
