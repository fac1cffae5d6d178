"""Columns that give the outcome away: known by their usual names, or by their values."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.data.cohort import is_homa
from pyhoma.data.columns import listing
from pyhoma.signature.settings import SignatureSettings

# Units, and words for a visit, a sample or a transform, which leave the substance the same.
_QUALIFIERS = re.compile(
    r"fasting|base(line)?|bl|pre|post|follow(up)?|fu|up|visit|week|month|year|[tv]|serum|plasma|"
    r"blood|log|ln|[mpuμ]?(mol|i?u|g)([md]?l)?|[md]?l"
)
_INSULIN = re.compile(r"(f|log|ln|fasting)?ins(ulin)?|fpi")
_GLUCOSE = re.compile(r"(d|f|log|ln|fasting)?(glc|gluc(ose)?)|fpg")
_INDEXES = re.compile(r"quicki|matsuda|mcauley", re.IGNORECASE)
_ALIKE = 0.9  # a rank correlation with the outcome that no independent measurement has
_ENOUGH = 20  # rows, for that to be no accident


def named_sources(names: Sequence[str], settings: SignatureSettings) -> list[str]:
    """For a HOMA-IR: other such indexes and insulin; and glucose, if the study computes it.

    Beside a ready-made HOMA-IR, glucose may be the metabolomics platform's own, as in the paper.
    """
    if not _about_homa(settings):
        return []
    indexes = [name for name in names if is_homa(name) or _INDEXES.search(name)]
    return indexes + _named(_INSULIN, names) + (_named(_GLUCOSE, names) if settings.glucose else [])


def warnings_of(
    names: Sequence[str], x: Floats, outcome: Floats, settings: SignatureSettings
) -> Iterator[str]:
    """Sentences on the model's columns that seem to be part of the outcome."""
    parts = named_sources(names, settings) + _named(_GLUCOSE, names) * _about_homa(settings)
    if parts:
        yield (
            f"By name, {listing(list(dict.fromkeys(parts)))} in the model is part of HOMA-IR or "
            "akin to it, which flatters the result. See without and exclude."
        )
    if len(outcome) < _ENOUGH:
        return
    ranks, target = pd.DataFrame(x).rank(), pd.Series(outcome).rank()
    # Against two classes, even a column that separates them has a correlation below 1.
    ceiling = np.corrcoef(target, target.rank(method="first"))[0, 1]
    bar = _ALIKE if target.nunique() > 2 else 0.99
    with np.errstate(all="ignore"):
        alike = ranks.corrwith(target).abs().to_numpy() >= bar * ceiling
    if alike.any():
        yield (
            f"{listing(np.array(names)[alike].tolist())} alone ranks people almost as the outcome "
            "does. If the outcome was derived from it, exclude it."
        )


def _about_homa(settings: SignatureSettings) -> bool:
    return settings.glucose is not None or is_homa(settings.outcome)


def _named(substance: re.Pattern[str], names: Sequence[str]) -> list[str]:
    return [name for name in names if substance.fullmatch(_stem(name))]


def _stem(name: str) -> str:
    """The name without its numbers and qualifiers: 'ins' of 'log_INS_T0 (µU/mL)'."""
    words = re.findall(r"[^\W\d_]+", name.casefold())
    return "".join(word for word in words if not _QUALIFIERS.fullmatch(word))
