"""What every study can say of its participants: the cohort table and principal components."""

import math
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.explore.cohort import cohort_table
from pyhoma.explore.columns import most_levels
from pyhoma.explore.pca import Pca, pca
from pyhoma.prepare.codes import CODES
from pyhoma.prepare.prepared import Prepared
from pyhoma.prepare.steps import take, transformed_whole
from pyhoma.reading.origin import REAL_VALUES, take_rows
from pyhoma.settings import columns_in

MOST_CELLS = 2_500_000  # past this, every k-th row is looked at
FEWEST_ROWS = 500
_TESTS = ["p_value", "method"]


def rows_to_explore(prepared: Prepared[Any]) -> slice:
    """Every row, or every k-th."""
    n_rows, n_columns = len(prepared.train.rows), 1 + len(prepared.design.names)
    return slice(None, None, math.ceil(n_rows / max(FEWEST_ROWS, MOST_CELLS // n_columns)))


def descriptions(prepared: Prepared[Any], *, training: bool) -> dict[str, pd.DataFrame]:
    """A paper's Table 1: the outcome, the covariates and the columns asked for.

    A binary outcome splits the first cohort, in a table of its own if there are other cohorts.
    Unless a model is `training` on it, that cohort is called all.
    """
    settings, train, levels = prepared.settings, prepared.train, prepared.design.levels
    outcome = train.outcome
    # A covariate such as the family would list the participants.
    many = [name for name in levels if len(levels[name]) > most_levels(len(train.rows))]
    covariates = [name for name in columns_in(settings.covariates) if name not in many]
    names = tuple(dict.fromkeys([*settings.describe, *covariates, settings.outcome]))
    coded = [name for name in names if name in levels]

    def table_of(parts: dict[str, pd.DataFrame]) -> pd.DataFrame:
        kinds = {"categorical": coded, "median": [settings.outcome]}
        if outcome.labelled:
            kinds = {"categorical": [*coded, settings.outcome]}
        return cohort_table(parts, columns=names, **kinds).table

    cohorts = {name: cohort.described for name, cohort in prepared.all.items()}
    tables = {"cohort_table": table_of(cohorts if training else {"all": train.described})}
    if outcome.classes:
        split = table_of(
            {
                f"{settings.outcome}: {label}": take_rows(train.described, train.target.y == code)
                for code, label in enumerate(outcome.classes)
            }
        )
        # The classes differ in the outcome by definition.
        own = split["variable"].isin(
            [settings.outcome, *(f"{settings.outcome}: {c}" for c in outcome.classes)]
        )
        split.loc[own, _TESTS] = np.nan, ""
        if train.groups is not None or train.target.weights is not None:
            split = split.drop(columns=_TESTS)  # They take everyone as an independent draw.
        if prepared.external:
            return tables | {"cohort_table_by_outcome": split}
        tables["cohort_table"] = pd.concat([tables["cohort_table"], split.iloc[:, 2:]], axis=1)
    return tables


def principal_components(prepared: Prepared[Any]) -> Pca:
    """Of the first cohort's features, after their transforms."""
    design, train = prepared.design, prepared.train
    rows = np.arange(len(train.rows))[rows_to_explore(prepared)]
    values = transformed_whole(take(train.x, rows), design)[:, design.is_feature]
    table = pd.DataFrame(values, train.rows[rows], list(design.features))
    table.attrs = {REAL_VALUES: CODES}  # the study has checked them
    return pca(table, columns=design.features, impute=True)
