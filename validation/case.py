"""A validation case: an input, an R script, our answer, and a tolerance per quantity."""

import functools
import importlib
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pyhoma.crosscheck.compare import largest_difference
from pyhoma.crosscheck.r_data import r_files
from pyhoma.crosscheck.script import r_scripts
from validation import cases
from validation.real_data import shared_folder

Values = Mapping[str, Any]


@dataclass(frozen=True)
class Quantity:
    """One thing that both sides compute."""

    name: str
    r_function: str
    tolerance: float  # for `largest_difference`
    reason: str  # why that tolerance


@dataclass(frozen=True)
class Case:
    """`validation/R/<script>.R` and `ours` both get `inputs()`, and must give the same answers.

    An input is a number, a numeric array, a string or a list of strings. The script reads it as
    `input("name")` and reports with `answer("name", value)`. Bytes become a file of that name.
    """

    name: str
    script: str
    inputs: Callable[[], Values]
    ours: Callable[[Values], Values]
    quantities: tuple[Quantity, ...]
    real_data: bool = False

    def differences(self, r_answers: Values) -> dict[Quantity, float]:
        """The largest difference between us and R, per quantity."""
        ours = self.ours(self.inputs())
        return {q: largest_difference(ours[q.name], r_answers[q.name]) for q in self.quantities}


def study_case(
    name: str,
    script: str,
    run: Callable[[], Any],
    ours: Callable[[Any], Values],
    quantities: tuple[Quantity, ...],
) -> Case:
    """A case whose script calls `redo_study()`, to run the analysis.R of the study from `run`."""
    study = functools.cache(run)
    return Case(
        name,
        script,
        lambda: r_scripts(study()) | r_files(study()),
        lambda _: ours(study()),
        quantities,
    )


def all_cases() -> dict[str, list[Case]]:
    """The `CASES` of every module in `validation/cases`, by script."""
    by_script: dict[str, list[Case]] = {}
    for module in pkgutil.iter_modules(cases.__path__):
        for case in importlib.import_module(f"{cases.__name__}.{module.name}").CASES:
            by_script.setdefault(case.script, []).append(case)
    return by_script


def runnable(some: list[Case]) -> list[Case]:
    """All of them, or without the published data those that need none."""
    try:
        shared_folder()
    except FileNotFoundError:
        return [case for case in some if not case.real_data]
    return some
