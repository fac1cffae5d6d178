"""The kinds of outcome. All that differs between them is here, and nothing else asks which."""

from typing import Any, Literal

import pandas as pd

from pyhoma.families.binomial import Binomial
from pyhoma.families.cox import Cox
from pyhoma.families.family import Family
from pyhoma.families.gaussian import Gaussian
from pyhoma.prepare.transform import is_categorical
from pyhoma.reading.cells import labels
from pyhoma.reading.columns import Names, column_of

FamilyName = Literal["binomial", "gaussian", "cox"]

BINOMIAL, GAUSSIAN, COX = Binomial(), Gaussian(), Cox()
FAMILIES: dict[str, Family] = {family.name: family for family in (BINOMIAL, GAUSSIAN, COX)}


def linear_family(table: pd.DataFrame, settings: Any) -> Family:
    """For a study that is always linear: what reads the outcome, as two labels or as values."""
    if settings.positive is not None:
        return BINOMIAL
    if settings.glucose is not None or settings.insulin is not None:
        return GAUSSIAN
    cells = column_of(table, Names.of(table).resolve(settings.outcome, "outcome")).dropna()
    two = cells.nunique() == 2 and (is_categorical(cells) or cells.isin([0, 1]).all())
    return BINOMIAL if two else GAUSSIAN


def implied_family(table: pd.DataFrame, settings: Any, outcome: str) -> Family:
    """For a study that takes every family, where none was named."""
    if settings.time is not None:
        return COX
    if settings.positive is not None or settings.cutoff is not None:
        return BINOMIAL
    if settings.glucose is not None or settings.insulin is not None:
        return GAUSSIAN
    two = labels(table, Names.of(table).resolve(outcome, "outcome")).nunique() == 2
    return BINOMIAL if two else GAUSSIAN


__all__ = [
    "BINOMIAL",
    "COX",
    "FAMILIES",
    "GAUSSIAN",
    "Family",
    "FamilyName",
    "implied_family",
    "linear_family",
]
