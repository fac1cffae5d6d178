"""`analysis.R`: a study as plain R, with only the steps that it used."""

import functools
import re
from typing import TYPE_CHECKING, Any

import jinja2
import pandas as pd

from pyhoma.crosscheck.r_data import DATA_FILE, FOREST_FILE, uses_missforest
from pyhoma.crosscheck.r_text import literal
from pyhoma.prepare import imputation as conditional
from pyhoma.prepare.homa import divisor
from pyhoma.prepare.transform import levels_of
from pyhoma.reading import spellings
from pyhoma.reading.columns import Names, column_of, fold, wildcard
from pyhoma.reading.filters import Condition, resolve_condition
from pyhoma.settings import StudySettings
from pyhoma.studies.associations.blocks import PRINCIPAL_SHARE
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studies.associations.settings import stage_name
from pyhoma.studyfile.needed import group_columns, used_columns
from pyhoma.studyfile.plan import Study

if TYPE_CHECKING:
    from pyhoma.studies.signature.result import SignatureStudy

SCRIPT = "analysis.R"


def r_script(study: Study) -> str:
    """The script's text. Whatever the user wrote enters it only as a quoted string."""
    conditions, table = _conditions(study)
    if isinstance(study, AssociationStudy):
        folder, own = "associations", _of_associations(study, table)
    else:
        folder, own = "signature", _of_signature(study)
    template = _templates().get_template(f"{folder}/{SCRIPT}.j2")
    text = template.render(_shared(study.settings), conditions=conditions, **own)
    return re.sub(r"\n{3,}", "\n\n", text)


@functools.cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pyhoma.crosscheck"),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["r"] = literal
    return environment


def _conditions(study: Study) -> tuple[list[Condition], pd.DataFrame]:
    """The row filters with their names and labels made exact, and the rows that they leave."""
    conditions, table = [], study.data
    for text in study.settings.where:
        conditions.append(resolve_condition(table, text))
        table = table.loc[conditions[-1].met_in(table)]
    return conditions, table


def _labels_and_pattern(condition: Condition) -> tuple[list[str], str]:
    """A wildcard stays a pattern, as the labels that it matches may be participants' IDs."""
    patterns = [wildcard(fold(value)) for value in condition.wildcards]
    named = [
        text for text in condition.levels if not any(p.fullmatch(fold(text)) for p in patterns)
    ]
    return named, "|".join(f"^{pattern.pattern}$" for pattern in patterns)


def _shared(s: StudySettings) -> dict[str, Any]:
    seed = f'set.seed({s.seed}, "Mersenne-Twister", "Inversion", "{s.sample_kind.title()}")'
    units = s.glucose_unit, s.insulin_unit
    return {
        "s": s,
        "labels_and_pattern": _labels_and_pattern,
        "data_file": DATA_FILE,
        "restart": f"suppressWarnings({seed})" if s.sample_kind == "rounding" else seed,
        "homa_divisor": units[0] and units[1] and divisor(units[0], units[1], s.insulin_factor),
        "missing_labels": sorted(spellings.MISSING),
        "missing_words": sorted(spellings.MISSING_NUMBER - spellings.MISSING),
        "below_pattern": f"^(?:{spellings.BELOW})$",
        "max_axes": conditional.MAX_AXES,
        "ridge": conditional.RIDGE,
        "skewed": conditional.SKEWED,
    }


def _of_associations(study: AssociationStudy, table: pd.DataFrame) -> dict[str, Any]:
    s, names = study.settings, Names.of(table)
    levels = {n: levels_of(column_of(table, n)) for n in s.categorical}
    measured = used_columns(study, study.data).keys() - {*levels, s.groups}
    dtypes = table.dtypes.iloc[names.positions(measured)]
    return {
        "levels": levels,
        "groups": s.groups,
        "stages": {stage_name(stage): stage for stage in s.adjustments or ()},
        "checked": study.leftover is not None,
        "reduces": bool(s.blocks()) and s.block_adjustment != "span",
        "principal_share": PRINCIPAL_SHARE,
        "has_text": any(dtype.kind not in "biuf" for dtype in dtypes),
        "has_labels": bool(levels or s.where),
        "has_groups": s.groups is not None,
    }


def _of_signature(study: "SignatureStudy") -> dict[str, Any]:
    from pyhoma.scoring import model_file
    from pyhoma.studies.signature import settings
    from pyhoma.studies.signature.protocols import splits

    s, model = study.settings, study.model
    offset, binary = model.outcome.log_offset, s.family == "binomial"
    followed = [] if study.change is None else list(study.change["cohort"].unique())
    packages = {
        "glmnet": True,
        "pROC": binary or followed,
        "cvAUC": (binary or followed) and s.protocol == "nested",
        "missForest": uses_missforest(study),
    }
    grouped_by = group_columns(study)
    return {
        "design": model.design,
        "logged": [name for name in s.log if name != s.outcome],
        "model_outcome": model.outcome,
        "model_format": model_file.FORMAT,
        "model_version": model_file.VERSION,
        "binary": binary,
        "packages": [name for name, needed in packages.items() if needed],
        "grouped_by": grouped_by,
        "without_name": list(study.scores)[-1],
        "followed": followed,
        "change_folds": s.outer_folds or settings.OUTER_FOLDS,
        "change_repeats": s.n_repeats or settings.REPEATS,
        "fewest_to_tune": splits.FEWEST_TO_TUNE,
        "on_scale": lambda v: v if offset is None else f"log({v} + {literal(offset)})",
        "threshold": lambda y: literal(s.threshold) if s.threshold else f"mean({y})",
        "has_gaps": uses_missforest(study),
        "forest_file": FOREST_FILE,
        "has_text": True,  # New people's cells may be text, whatever the study's were.
        "has_labels": True,
        "has_groups": bool(grouped_by or s.folds),
    }
