"""Row filters such as `Age >= 18`, `Sample type in (Sample, Pool)` or `BMI is not missing`.

A condition is a column, an operator and a value. It is parsed here and never evaluated as code.
"""

import difflib
import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyhoma.arrays import Mask
from pyhoma.errors import DataError
from pyhoma.provenance import Omission
from pyhoma.reading.cells import labels, measurements
from pyhoma.reading.columns import Names, column_of, fold, suggest, wildcard
from pyhoma.reading.origin import locate, name_of, row_names, take_rows
from pyhoma.reading.spellings import MISSING, NUMBER
from pyhoma.wording import listing

_MOST_CATEGORIES = 10  # and the fewest rows in each, for a label to point to nobody
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OPERATOR = re.compile(
    r"[<>=!]=|[<>=]|\s(?:not\s+)?in(?=[\s(\[])|\sis\s+(?:not\s+)?missing\s*$", re.IGNORECASE
)
_COMPOUND = re.compile(r"[<>=&|]|\s(?:and|or)\s", re.IGNORECASE)
_QUOTED = r""""[^"]*"|'[^']*'|`[^`]*`"""
_FORMS = (
    "Write a column, then ==, !=, <, <=, >, >=, in or not in and a value, or 'is missing' or "
    "'is not missing'. Give several conditions one by one, without 'and' or 'or'."
)


def apply_filters(
    table: pd.DataFrame, conditions: Iterable[str], *, cohort: str = ""
) -> tuple[pd.DataFrame, tuple[Omission, ...]]:
    """The rows that meet every condition, and those that each condition left out in its turn."""
    left_out = []
    for condition in conditions:
        keep = resolve_condition(table, condition).met_in(table)
        if not keep.any():
            raise DataError(f"where: no row of {name_of(table)} is left by {condition!r}.")
        names = row_names(table, ~keep)
        reason, shown = (f"did not meet {c!r}" for c in (condition, shareable(table, condition)))
        left_out.append(Omission("rows", reason, names, cohort, shown))
        table = take_rows(table, keep) if names else table
    return table, tuple(left_out)


def shareable(table: pd.DataFrame, condition: str) -> str:
    """The condition, or `ID != …` if its value may point to a person."""
    name, relation, _ = parse_condition(Names.of(table), condition)
    if relation in _ORDER or relation.endswith("missing"):
        return condition
    most = min(_MOST_CATEGORIES, len(table) // _MOST_CATEGORIES)
    return f"{name} {relation} …" if column_of(table, name).nunique() > most else condition


@dataclass(frozen=True)
class Condition:
    """A condition with its column and labels made exact."""

    name: str
    relation: str  # "missing", "in", or an order such as ">="
    negated: bool = False
    levels: tuple[str, ...] = ()
    number: float = 0.0
    wildcards: tuple[str, ...] = ()  # the values with * or ?, whose matches are among `levels`

    def met_in(self, table: pd.DataFrame) -> Mask:
        """The rows that meet it. A missing cell equals nothing and has no order."""
        if self.relation in _ORDER:
            cells = measurements(table, [self.name])
            if cells.below is not None:
                cells.values[cells.below] = -np.inf
            return _ORDER[self.relation](cells.values[:, 0], self.number)
        column = labels(table, self.name)
        found = column.isna() if self.relation == "missing" else column.isin(self.levels)
        return found.to_numpy() != self.negated


def resolve_condition(table: pd.DataFrame, condition: str) -> Condition:
    """What a condition means in this table."""
    name, relation, value = parse_condition(Names.of(table), condition)
    if relation in _ORDER:
        if not re.fullmatch(NUMBER, value):
            raise DataError(f"where: {value!r} in {condition!r} is not a number. {_FORMS}")
        return Condition(name, relation, number=float(value))
    negated = relation == "!=" or "not" in relation
    if relation.endswith("missing"):
        return Condition(name, "missing", negated)
    levels = labels(table, name).cat.categories.tolist()
    values = _items(value) if relation.endswith("in") else [value]
    hits = tuple(hit for v in values for hit in _levels(table, name, levels, v))
    given = (_unquote(v).strip() for v in values)
    wildcards = tuple(v for v in given if v not in levels and {"*", "?"} & set(v))
    return Condition(name, "in", negated, hits, wildcards=wildcards)


def parse_condition(names: Names, condition: str) -> tuple[str, str, str]:
    """Names can hold operators, so the longest start that is a column's name is taken."""
    splits = [
        (condition[: found.start()].strip(), found[0], condition[found.end() :].strip())
        for found in _OPERATOR.finditer(condition)
    ]
    if not splits:
        raise DataError(f"where: cannot read {condition!r}. {_FORMS}")
    known = [s for s in splits if names.fitting(s[0]) or names.fitting(_unquote(s[0]))]
    name, relation, value = known[-1] if known else splits[0]
    name = names.resolve(name if names.fitting(name) else _unquote(name), "where")
    return name, " ".join(relation.lower().split()), value


def _items(text: str) -> list[str]:
    if text[:1] + text[-1:] in ("()", "[]"):
        text = text[1:-1]
    return [item.strip() for item in re.findall(rf"\s*(?:{_QUOTED})|[^,]+", text) if item.strip()]


def _unquote(text: str) -> str:
    return text[1:-1] if re.fullmatch(_QUOTED, text) else text


def _levels(table: pd.DataFrame, name: str, levels: list[str], given: str) -> list[str]:
    """The levels that a value means. A likely slip is an error, as `!=` would let it pass."""
    value = _unquote(given).strip()
    if value in levels:
        return [value]
    numbers = [level for level in levels if re.fullmatch(NUMBER, level)]
    if re.fullmatch(NUMBER, value) and numbers:
        return [level for level in numbers if float(level) == float(value)]
    pattern = wildcard(fold(value))
    if found := [level for level in levels if pattern.fullmatch(fold(level))]:
        return found
    if value.lower() in MISSING or (value == given and _COMPOUND.search(value)):
        raise DataError(f"where: cannot compare {name!r} with {given!r}. {_FORMS}")
    folded = [fold(level) for level in levels]
    near = difflib.get_close_matches(fold(value), folded, n=1, cutoff=0.81)
    if near or any(fold(value) in level for level in folded):
        remedy = f"{suggest(value, levels)} A * stands for any text."
    elif len(numbers) == len(levels) or re.fullmatch(NUMBER, value):
        remedy = f"There are {listing(levels)}."
    else:
        return []
    raise DataError(f"{locate(table, name)}: no cell is {value!r}. {remedy}")
