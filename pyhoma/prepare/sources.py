"""Columns that give the outcome away: known by their usual names, or by their values."""

import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.notes import Kind, Note
from pyhoma.prepare.homa import is_homa
from pyhoma.reading.cells import meanings
from pyhoma.reading.columns import Names
from pyhoma.settings import StudySettings

# Units, and words for a visit, a sample or a transform, which leave the substance the same.
_QUALIFIERS = re.compile(
    r"fasting|base(line)?|bl|pre|post|follow(up)?|fu|up|visit|week|month|year|[tv]|serum|plasma|"
    r"blood|log|ln|[mpuμ]?(mol|i?u|g)([md]?l)?|[md]?l"
)
_INSULIN = re.compile(r"(f|log|ln|fasting)?ins(ulin)?|fpi")
_GLUCOSE = re.compile(r"(d|f|log|ln|fasting)?(glc|gluc(ose)?)|fpg")
_MAYBE_GLUCOSE = re.compile(f"{_GLUCOSE.pattern}|glu")  # or glutamate
_INDEXES = re.compile(r"quicki|matsuda|mcauley", re.IGNORECASE)
_ALIKE = 0.9  # a rank correlation with the outcome that no independent measurement has
_SAME = 0.95  # a rank correlation of one measurement with itself, after rounding
_ENOUGH = 20  # rows, for that to be no accident


def sources_in(table: pd.DataFrame, settings: StudySettings) -> list[str]:
    """For a HOMA-IR: other such indexes, insulin, and the glucose that it comes from.

    Beside a ready-made HOMA-IR, a glucose may be the metabolomics platform's own, as in the paper.
    It is a source only if it ranks people as HOMA-IR over insulin does.
    """
    if not _about_homa(settings):
        return []
    known = Names.of(table)
    # A repeated name is refused anyway, if it is used.
    names = list(pd.Index(known.all).drop_duplicates(keep=False))
    insulin = _named(_INSULIN, names)
    found = _indexes(names) + insulin
    if settings.glucose:
        return found + _named(_GLUCOSE, names)

    def numbers(chosen: list[str]) -> Floats:
        return meanings(table.iloc[:, known.positions(chosen)]).values

    homa = pd.Series(numbers([known.resolve(settings.outcome, "outcome")])[:, 0])
    candidates = _named(_MAYBE_GLUCOSE, names)
    glucose = pd.DataFrame(numbers(candidates))
    for values in numbers(insulin).T:
        found += itertools.compress(candidates, _rank_correlations(glucose, homa / values) >= _SAME)
    return found


def warnings_of(
    names: Sequence[str], x: Floats, outcome: Floats, settings: StudySettings
) -> Iterator[Note]:
    """Notes on the model's columns that seem to be part of the outcome."""
    parts = _indexes(names) + _named(_INSULIN, names) + _named(_GLUCOSE, names)
    if parts and _about_homa(settings):
        yield Kind.SOURCE_BY_NAME(names=parts)
    target = pd.Series(outcome).rank()
    # Against two classes, even a column that separates them has a correlation below 1.
    ceiling = np.corrcoef(target, target.rank(method="first"))[0, 1]
    bar = _ALIKE if target.nunique() > 2 else 0.99
    alike = np.abs(_rank_correlations(pd.DataFrame(x), target)) >= bar * ceiling
    if alike.any():
        yield Kind.SOURCE_BY_VALUES(names=np.array(names)[alike].tolist())


def _rank_correlations(table: pd.DataFrame, other: pd.Series) -> Floats:
    """Per column; NaN where too few rows have both."""
    table = table[other.notna()]
    table = table.loc[:, table.count() >= _ENOUGH].reindex(columns=table.columns)
    with np.errstate(all="ignore"):
        return table.rank().corrwith(other.rank()).to_numpy()


def _indexes(names: Sequence[str]) -> list[str]:
    return [name for name in names if is_homa(name) or _INDEXES.search(name)]


def _about_homa(settings: StudySettings) -> bool:
    return settings.glucose is not None or is_homa(settings.outcome)


def _named(substance: re.Pattern[str], names: Sequence[str]) -> list[str]:
    return [name for name in names if substance.fullmatch(_stem(name))]


def _stem(name: str) -> str:
    """The name without its numbers and qualifiers: 'ins' of 'log_INS_T0 (µU/mL)'."""
    words = re.findall(r"[^\W\d_]+", name.casefold())
    return "".join(word for word in words if not _QUALIFIERS.fullmatch(word))
