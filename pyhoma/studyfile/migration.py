"""A study file of version 1 means what it meant to pyhoma 0.1, whose defaults were other ones."""

import dataclasses
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from pyhoma.reading.columns import Names
from pyhoma.settings import StudySettings, columns_in

_TABLE = {"layout": "general"}
_EVERY_STUDY: dict[str, Any] = {
    "log": [],
    "categorical": [],
    "groups": False,
    "confirm_units": True,
    "keep_qc": True,
    "max_below": 1.0,
}
_BY_ANALYSIS: dict[str, dict[str, Any]] = {
    "associations": {"impute": False, "max_missing": 1.0, "block_adjustment": "target"},
    "signature": {"n_folds": 10},
}
# What no setting restores, by the setting and value that it concerns.
_OTHER_NUMBERS = {
    ("protocol", "nested"): "The nested protocol now stops its search for lambda early, refits its "
    "resamples at one penalty, and scores held-out participants as the saved model would. So "
    "selection frequencies and the coefficients' intervals differ from pyhoma 0.1's, and the "
    "signature and its performance can differ a little.",
}
_ID = re.compile(r"(subj(ect)?|patient|participant|person|individual|donor)(id|no|nr)?|[ep]?id")
_FEWEST_PEOPLE = 10


def from_version_1(content: Mapping[str, Any]) -> dict[str, Any]:
    """A checked document, with 0.1's default for each setting that it leaves out."""
    defaults = _EVERY_STUDY | _BY_ANALYSIS.get(content["analysis"], {})
    return {
        **content,
        "settings": defaults | content["settings"],
        "table": _TABLE | content["table"],
        "external": {name: _TABLE | table for name, table in content.get("external", {}).items()},
    }


def other_numbers(settings: StudySettings) -> list[str]:
    """Why a version 1 file with these settings no longer gives the numbers that it gave."""
    given = vars(settings)
    return [why for (name, value), why in _OTHER_NUMBERS.items() if given.get(name) == value]


def with_person_of_version_1(settings: StudySettings, table: pd.DataFrame) -> StudySettings:
    """0.1 grouped by a repeating column that had a name such as SubjectID, and by no other."""
    if settings.person or settings.groups:
        return settings
    taken = {settings.outcome, *settings.features, *columns_in(settings.covariates)}
    for position, name in enumerate(Names.of(table).all):
        if _ID.fullmatch(re.sub(r"[\W_]", "", name.lower())) and name not in taken:
            ids = table.iloc[:, position]
            if _FEWEST_PEOPLE <= ids.nunique() < ids.count():
                return dataclasses.replace(settings, person=name)
    return settings
