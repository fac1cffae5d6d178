"""A methods paragraph's shared sentences, and the references that it cites."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pyhoma.report.page import Items, Section
from pyhoma.report.references import Citations
from pyhoma.settings import StudySettings
from pyhoma.studies.study import Study
from pyhoma.wording import counted, joined


def section(study: Study, sentences: Callable[[Any, Citations], Iterable[str]]) -> Section:
    """The study's own sentences with the shared ones, and then whatever they cite."""
    settings, versions = study.settings, study.provenance.versions
    software = (
        f"The analysis used pyhoma {versions['pyhoma-r']}, with seed {settings.seed} in R's random "
        f"number generator{' and its rounding sampler' * (settings.sample_kind == 'rounding')}."
    )
    cite = Citations()
    opening, *rest = sentences(study, cite)
    paragraph = " ".join([opening, *_preparation(settings, cite), *rest, software])
    return Section("Methods", [paragraph, "References:", Items(cite.in_full())])


def _preparation(settings: StudySettings, cite: Citations) -> Iterator[str]:
    if settings.glucose is not None:
        factor = f", at {settings.insulin_factor:g} pmol/L per µU/mL"
        factor *= "pmol" in str(settings.insulin_unit).lower()
        yield (
            f"HOMA-IR was computed from glucose ({settings.glucose_unit}) and insulin "
            f"({settings.insulin_unit}{factor}) {cite('HOMA')}."
        )
    if logged := set(settings.log):
        features = logged.intersection(settings.features)
        what = [name for name in settings.log if name not in features]
        if features:
            every = len(features) == len(settings.features)
            what.insert(1, "every feature" if every else counted(len(features), "feature"))
        offset = f", after adding {settings.log_offset:g}" * bool(settings.log_offset)
        yield f"Natural logarithms were taken of {joined(what)}{offset}."
    if ranked := settings.inverse_normal:
        features = set(ranked).intersection(settings.features)
        what = [name for name in ranked if name not in features]
        if features:
            what.append(counted(len(features), "feature"))
        yield f"A rank-based inverse normal transform (Blom's) was applied to {joined(what)}."
