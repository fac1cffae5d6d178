"""Columns that give the outcome away: known by their usual names, or by their values."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.data.cohort import is_homa
from pyhoma.data.columns import listing
from pyhoma.signature.settings import SignatureSettings

# Words for a visit, a sample, a transform or a unit, which leave the substance the same.
_QUALIFIERS = re.compile(
    r"fast(ing|ed)?|basal|base(line)?|bl|pre|post|follow(up)?|fu|up|visit|weeks?|wk|months?|mo|"
    r"years?|yr|min|ogtt|serum|plasma|blood|level|conc|value|mean|log|ln|sqrt|std|si|per|"
    r"[mpnuμ]?(mol|iu|u|g|m)?([md]?l)?|[a-z]"
)
_INSULIN = re.compile(r"(f|log|ln|fasting)?(ins|insulin[ae]?|insulina?emia)|f[ps]i|iri|lbxin")
_GLUCOSE = re.compile(r"(f|log|ln|fasting)?(glc|gluc|glu[ck]os[ae]|glyca?emia)|f[pb]g|fbs|lbxglu")
_INDEXES = re.compile(r"quicki|matsuda|mcauley", re.IGNORECASE)
_ALIKE = 0.9  # a rank correlation with the outcome that no independent measurement has
_ENOUGH = 20  # rows, for that to be no accident


def named_sources(names: Sequence[str], settings: SignatureSettings) -> list[str]:
    """For a HOMA-IR: other such indexes and insulin; and glucose, if the study computes it.

    Beside a ready-made HOMA-IR, glucose may be the metabolomics platform's own, as in the paper.
    """
    if not _about_homa(settings):
        return []
    found = [n for n in names if is_homa(n) or _INDEXES.search(n) or _is(_INSULIN, n)]
    return found + (_glucose(names) if settings.glucose else [])


def warnings_of(
    names: Sequence[str], x: Floats, outcome: Floats, settings: SignatureSettings
) -> Iterator[str]:
    """Sentences on the model's columns that seem to be part of the outcome."""
    if _about_homa(settings) and (
        parts := [n for n in (*named_sources(names, settings), *_glucose(names)) if n in names]
    ):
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


def _glucose(names: Sequence[str]) -> list[str]:
    """GLU is glucose, unless amino acids are in capitals too."""
    capitals = not any(_stem(name) == "GLN" for name in names)
    return [n for n in names if _is(_GLUCOSE, n) or (capitals and _stem(n) == "GLU")]


def _is(substance: re.Pattern[str], name: str) -> bool:
    return bool(substance.fullmatch(_stem(name).lower()))


def _stem(name: str) -> str:
    """The name without its numbers and qualifiers: 'INS' of 'log_INS_T0 (µU/mL)'."""
    words = re.findall(r"[^\W\d_]+", name)
    return "".join(word for word in words if not _QUALIFIERS.fullmatch(word.casefold()))
