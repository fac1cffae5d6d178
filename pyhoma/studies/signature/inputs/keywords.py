"""What only a Python caller can give: tables as `external`, and labels in place of a column."""

from collections.abc import Mapping
from typing import Annotated, Any

import pandas as pd
from pandas.api.types import is_list_like
from pydantic import Field

from pyhoma.errors import DataError
from pyhoma.prepare.given_labels import as_column
from pyhoma.prepare.people import with_people
from pyhoma.reading.columns import Names
from pyhoma.settings import build, settings
from pyhoma.studies.signature.inputs.roles import INTERNAL, TRAINING
from pyhoma.studies.signature.settings import SignatureSettings
from pyhoma.wording import listing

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
    taken = {name for table in external.values() for name in Names.of(table).all}
    Names.of(train)  # refuses what is no table
    if is_list_like(given["groups"]):
        train, given["groups"] = as_column(train, given["groups"], "groups", taken)
    given["folds"] = _repeats(given["folds"], len(train))
    for n, folds in enumerate(given["folds"]):
        if not isinstance(folds, str):
            train, given["folds"][n] = as_column(train, folds, f"folds_{n + 1}", taken)
    # Shallow copies, so that the caller may go on to add or drop columns.
    external = {name: other.copy(deep=False) for name, other in external.items()}
    return with_people(train), external, build(SignatureSettings, given)


def _by_name(external: Any, scale_separately: tuple[str, ...]) -> dict[str, pd.DataFrame]:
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
    if unknown := [name for name in scale_separately if name not in named]:
        known = listing(list(named)) or "none"
        raise DataError(
            f"scale_separately: no external cohort is {unknown[0]!r}; there are {known}."
        )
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
