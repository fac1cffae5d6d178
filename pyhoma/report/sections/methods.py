"""The methods text: what every study says of its participants and data, and the references."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from pyhoma.report.page import Items, Section
from pyhoma.report.references import Citations
from pyhoma.studies.study import Flow, Study
from pyhoma.wording import counted, joined


def section(
    study: Study, sentences: Callable[[Any, Citations], Iterable[str]], *, seeded: bool = True
) -> Section:
    """Participants and data, then the study's own sentences, and then whatever they cite."""
    cite = Citations()
    data = [*map(_participants, study.flows().values()), *_variables(study, cite)]
    analysis = [*sentences(study, cite), _software(study, seeded)]
    paragraphs = [" ".join(data), " ".join(analysis)]
    return Section("Methods", [*paragraphs, "References:", Items(cite.in_full())])


def stages(covariates: Sequence[Sequence[str]], noun: str) -> Iterator[str]:
    """What each stage or model adjusts for."""
    for number, names in enumerate(covariates, 1):
        which = f"{noun.capitalize()} {number}" if covariates[1:] else "The model"
        yield f"{which} was {f'adjusted for {joined(names, 99)}' if names else 'unadjusted'}."


def _participants(flow: Flow) -> str:
    steps = []
    if flow.exclusions:
        steps.append(f"excluded {sum(count for _, count in flow.exclusions):,}")
    if flow.set_aside:
        steps.append(f"set {flow.set_aside:,} aside at random as a test set")
    if not steps:
        return f"{flow.title} had {flow.analysed}, and none was excluded."
    return (
        f"{flow.title} had {counted(flow.total, 'record')}. We {' and '.join(steps)}, which left "
        f"{flow.analysed}.{_reasons(flow.exclusions)}"
    )


def _reasons(exclusions: Sequence[tuple[str, int]]) -> str:
    if len(exclusions) < 2:
        return "".join(f" The reason for exclusion was: {reason}." for reason, _ in exclusions)
    each = "; ".join(f"{reason} (n = {count:,})" for reason, count in exclusions)
    return f" The reasons for exclusion were, in order: {each}."


def _variables(study: Study, cite: Citations) -> Iterator[str]:
    settings, prepared = study.settings, study.prepared
    if settings.glucose is not None:
        insulin = str(settings.insulin_unit)
        if "pmol" in insulin.lower():
            insulin += f", at {settings.insulin_factor:g} pmol/L per µU/mL"
        yield (
            "The homeostatic model assessment of insulin resistance (HOMA-IR) was computed from "
            f"fasting glucose ({settings.glucose_unit}) and insulin ({insulin}) {cite('HOMA')}."
        )
    chosen = set(settings.features)
    unfit = (o for o in prepared.left_out if o.what == "columns" and chosen.issuperset(o.names))
    if steps := [f"{len(o.names):,} ({o.reason})" for o in unfit]:
        yield f"Of {counted(len(chosen), 'feature')}, we excluded {joined(steps)}."
    if prepared.train.x.below is not None:
        yield (
            "A value below the detection limit was set half a standard deviation below the lowest "
            "measured value, but to no less than half of it."
        )
    features = chosen.intersection(prepared.design.features)
    logged = features.intersection(prepared.design.logged)
    what = [name for name in settings.log or () if name not in chosen]
    if logged:
        what.append("all features" if logged == features else counted(len(logged), "feature"))
    if what:
        offset = f", after adding {settings.log_offset:g}" if settings.log_offset else ""
        yield f"We took natural logarithms of {joined(what, 12)}{offset}."
    if ranked := settings.inverse_normal:
        what = [name for name in ranked if name not in chosen]
        if among := features.intersection(ranked):
            what.append(counted(len(among), "feature"))
        yield f"We applied a rank-based inverse normal transform (Blom's) to {joined(what)}."
    if levels := list(prepared.design.levels):
        yield f"We treated {joined(levels, 12)} as categorical."


def _software(study: Study, seeded: bool) -> str:
    settings, versions = study.settings, study.provenance.versions
    with_r = f" with R {versions['R']}" if "R" in versions else ""
    sampler = " and its rounding sampler" if settings.sample_kind == "rounding" else ""
    draws = f", and R's random number generator{sampler} with the seed {settings.seed}"
    return f"The analysis used pyhoma {versions['pyhoma-r']}{with_r}{draws if seeded else ''}."
