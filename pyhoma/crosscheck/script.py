"""A study's R scripts, put together from the files in R/ and one list of its settings."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic_core import to_jsonable_python

from pyhoma.crosscheck.r_text import literal
from pyhoma.crosscheck.studies import Recipe, recipe_of
from pyhoma.prepare.homa import divisor
from pyhoma.reading import spellings
from pyhoma.reading.columns import fold, wildcard
from pyhoma.reading.filters import resolve_condition
from pyhoma.scoring import model_file
from pyhoma.settings import as_dict
from pyhoma.studies.study import Study

SCRIPT, FUNCTIONS, SCORER = "analysis.R", "functions.R", "score.R"

_R = Path(__file__).parent / "R"
_NOT_FOR_R = ("n_jobs", "exclude", "confirm_units")  # they have done their work
_TESTED_R = "4.5.3"
_INCLUDE = re.compile(r"^( *)# include: (\S+)\n", re.MULTILINE)
_BLANK = re.compile(r"^( *)(\w+) <- NULL # written by pyhoma$", re.MULTILINE)
_SPELLINGS = {
    "missing": sorted(spellings.MISSING),
    "missing_number": sorted(spellings.MISSING_NUMBER - spellings.MISSING),
    "below_limit": f"^(?:{spellings.BELOW})$",
}


def r_scripts(study: Study) -> dict[str, bytes]:
    """Each script by its name. Whatever the user wrote enters one only as a quoted string."""
    recipe = recipe_of(study)
    parts = [p for name in ("shared", *recipe.functions) for p in sorted((_R / name).glob("*.R"))]
    scripts = {
        SCRIPT: _script([_R / "opening.R", _R / recipe.script], settings=_settings(study, recipe)),
        FUNCTIONS: _script(parts, spellings=_SPELLINGS),
    }
    if recipe.model is not None:
        model = to_jsonable_python(model_file.fields_of(recipe.model))
        scripts[SCORER] = _script([_R / SCORER], spellings=_SPELLINGS, model=model)
    return scripts


def _script(parts: list[Path], **values: Any) -> bytes:
    """The files in turn, with those that they include, and with `values` in their blanks."""
    text = "\n".join(part.read_text("ascii") for part in parts)
    text = _INCLUDE.sub(lambda m: textwrap.indent((_R / m[2]).read_text("ascii"), m[1]), text)
    text = _BLANK.sub(lambda m: f"{m[1]}{m[2]} <- {literal(values[m[2]], len(m[1]) + 2)}", text)
    return text.encode("ascii")


def _settings(study: Study, recipe: Recipe) -> dict[str, Any]:
    """Every setting, even if it is NULL: R would take `weight` for any name that begins so."""
    s, recorded = study.settings, study.provenance.versions
    glucose, insulin = s.glucose_unit, s.insulin_unit
    expected = {"R": _TESTED_R, **recipe.packages}
    first = {
        "seed": s.seed,
        "sample_kind": s.sample_kind.title(),
        "versions": {name: recorded.get(name, version) for name, version in expected.items()},
    }
    own = {name: value for name, value in as_dict(s).items() if name not in {*first, *_NOT_FOR_R}}
    derived = {
        "where": list(_conditions(study.data, s.where)),
        "levels": study.prepared.design.levels,
        "homa_divisor": glucose and insulin and divisor(glucose, insulin, s.insulin_factor),
    }
    return {**first, **own, **derived, **recipe.settings}


def _conditions(table: pd.DataFrame, where: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    """The filters with exact names and labels.

    A wildcard stays a pattern, as the labels that it matches may be participants' IDs.
    """
    for text in where:
        condition = resolve_condition(table, text)
        table = table.loc[condition.met_in(table)]
        patterns = [wildcard(fold(value)) for value in condition.wildcards]
        yield {
            "name": condition.name,
            "relation": condition.relation,
            "negated": condition.negated,
            "number": condition.number,
            "levels": [
                v for v in condition.levels if not any(p.fullmatch(fold(v)) for p in patterns)
            ],
            "pattern": "|".join(f"^{pattern.pattern}$" for pattern in patterns),
        }
