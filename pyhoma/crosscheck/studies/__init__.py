"""What plain R needs of each kind of study: a module of the kind's name, with a `recipe(study)`."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from pyhoma.scoring.model import SignatureModel
from pyhoma.studies.study import Study


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How one study is redone in R."""

    script: str  # the file in R/ that follows the settings in analysis.R
    functions: Sequence[str]  # the folders in R/ that join shared/ in functions.R
    packages: Mapping[str, str]  # with the versions to expect, unless the study recorded its own
    settings: Mapping[str, Any]  # beside the study's own
    model: SignatureModel | None = None  # which is written as score.R
    data: Callable[[], Mapping[str, Any]] = field(default=dict)  # further RDS files, by name
    # Tables that R writes and no folder holds, by R's name for them.
    unsaved: Callable[[], Mapping[str, pd.DataFrame]] = field(default=dict)
    # Against another PLS algorithm, or the same glmnet on input that differs by rounding.
    tolerance: float = 1e-8


def recipe_of(study: Study) -> Recipe:
    """The recipe for this study."""
    recipe: Recipe = importlib.import_module(f"{__name__}.{study.kind}").recipe(study)
    return recipe
