"""The page of a scan."""

from collections.abc import Iterator

import pandas as pd

from pyhoma.models.regressions.sandwich import FEW_GROUPS
from pyhoma.report import plots
from pyhoma.report.canvas import figure_of
from pyhoma.report.page import Chart, Part, Section, Table
from pyhoma.report.references import Citations
from pyhoma.report.sections import methods, participants, record
from pyhoma.report.sections.cells import interval
from pyhoma.results import format_cell
from pyhoma.studies.scan.estimates import is_robust
from pyhoma.studies.scan.result import FDR, ScanStudy, by_evidence
from pyhoma.wording import counted, joined

_MOST_DRAWN = 12  # outcomes with figures of their own
_MOST_LISTED = 400  # features in a table of the page
_MARKS = "Lines are 95% intervals, and a filled mark has q < 0.05."


def heading(study: ScanStudy) -> list[str]:
    """The title, then facts for the line below it."""
    return [
        f"Each feature's association with {joined(list(study.outcomes), 3)}",
        counted(len(study.prepared.design.features), "feature"),
        f"{study.family.regression} regression",
        counted(len(study.stages), "adjustment stage"),
    ]


def sections(study: ScanStudy) -> list[Section]:
    """From the findings to the methods."""
    several = len(study.outcomes) > 1
    each = [
        Section(
            f"Estimates for {outcome}",
            [
                *(
                    _charts(study, outcome, f"_{number}" if several else "")
                    if number <= _MOST_DRAWN
                    else ()
                ),
                *_tables(study, outcome),
            ],
        )
        for number, outcome in enumerate(study.outcomes, 1)
    ]
    return [
        record.findings(study),
        *each,
        Section(
            "The participants", [*participants.characteristics(study), participants.pca(study)]
        ),
        record.left_out(study),
        methods.section(study, _methods, seeded=False),
    ]


def _charts(study: ScanStudy, outcome: str, suffix: str) -> Iterator[Part]:
    drawn = {
        "forest": (
            plots.plot_forest,
            "Estimates by feature",
            _MARKS,
        ),
        "volcano": (
            plots.plot_volcano,
            "Estimates against p",
            "The final stage, with a dot per feature.",
        ),
    }
    if (study.estimates["class"] != "").any():
        caption = "The final stage. The number of features follows each class's name."
        drawn["classes"] = plots.plot_classes, "Associations by class", caption
    if study.subgroups is not None:
        caption = (
            f"The final stage, per SD of all participants. {_MARKS} Only the test of "
            "interaction says whether subgroups differ."
        )
        drawn["subgroups"] = plots.plot_subgroups, f"Estimates by {study.settings.by}", caption
    for name, (plot, title, caption) in drawn.items():
        figure = figure_of(plot(study, outcome=outcome))
        yield Chart(name + suffix, title, "in sample", figure, caption)


def _tables(study: ScanStudy, outcome: str) -> Iterator[Part]:
    final = by_evidence(study.part(study.estimates, outcome))
    stages = {stage: study.part(study.estimates, outcome, stage) for stage in study.stages}
    caption = (
        f"The {study.measure(outcome)} per SD with its 95% interval, under what it is adjusted "
        "for. The values of p and q are the final stage's."
    )
    yield Table("Every feature", _side_by_side(study, final, stages), caption, "estimates")
    if (study.estimates["class"] != "").any():
        table = study.part(study.classes, outcome)
        names = {
            "class": "Class",
            "n_features": "Features",
            "n_higher": "Positive",
            "n_lower": "Inverse",
        }
        caption = f"Features with q < {FDR} at the final stage."
        yield Table("By class", table[list(names)].rename(columns=names), caption, "classes")
    if study.subgroups is not None and study.interactions is not None:
        parts = study.part(study.subgroups, outcome).groupby("subgroup", sort=False)
        yield Table(
            f"By {study.settings.by}",
            _side_by_side(
                study,
                by_evidence(study.part(study.interactions, outcome)),
                {f"{study.settings.by}: {name}": part for name, part in parts},
            ),
            "The final stage. The values of p and q are for the interaction.",
            "subgroups",
        )


def _side_by_side(
    study: ScanStudy, tests: pd.DataFrame, parts: dict[str, pd.DataFrame]
) -> pd.DataFrame:
    """A row for each of the `tests`, with a column of estimates for each part."""
    columns = [("Feature", list(tests["feature"])), ("n", list(tests["n"]))]
    if "n_events" in tests:
        columns.append(("Events", list(tests["n_events"])))
    if "transform" in tests and tests["transform"].nunique() > 1:
        columns.insert(1, ("Transform", list(tests["transform"])))
    for name, part in parts.items():
        table = study.as_reported(
            part.set_index("feature").loc[tests["feature"].head(_MOST_LISTED)]
        )
        cells = zip(table["problem"], table["estimate"], interval(table), strict=True)
        columns.append(
            (name, [problem or f"{format_cell(b)} ({ends})" for problem, b, ends in cells])
        )
    for name in ("p", "q"):
        columns.append((name, list(tests[f"{name}_value"].map(_small, na_action="ignore"))))
    return pd.concat([pd.Series(cells, name=name) for name, cells in columns], axis=1)


def _small(p: float) -> str:
    if p < 1e-300:
        return "<1e-300"
    return f"{p:.1e}" if p < 0.001 else f"{p:.3f}"


def _methods(study: ScanStudy, cite: Citations) -> Iterator[str]:
    settings, train, family = study.settings, study.prepared.train, study.family
    outcomes = [f"{family.describe(one)} ({study.size(n)})" for n, one in study.outcomes.items()]
    yield (
        f"Each of {counted(len(study.prepared.design.features), 'feature')} was related to "
        f"{joined(outcomes, len(outcomes))} by a separate {family.regression} regression, among "
        "the participants in whom it was measured."
    )
    if times := settings.time:
        entry = f", with entry at {settings.entry}" if settings.entry else ""
        scale = times if isinstance(times, str) else joined(list(times))
        yield f"The time scale was {scale}{entry}, and ties were handled by Efron's method."
    yield from methods.stages(settings.stages(), "model")
    for block in settings.blocks():
        yield f"Adjustment for {block} included {joined(settings.covariate_columns(block), 12)}."
    yield "Estimates are per SD of the feature, with Wald tests and 95% confidence intervals."
    if settings.sample_weight:
        yield f"Participants were weighted by {settings.sample_weight}."
    if is_robust(study.prepared):
        n_groups = len(train.rows) if train.groups is None else int(train.groups.max()) + 1
        groups = "" if train.groups is None else f" to clustering in {counted(n_groups, 'group')}"
        method = (
            "a sandwich estimate, with the effective number of clusters as degrees of freedom"
            if n_groups > FEW_GROUPS
            else "the bias-reduced sandwich estimate CR2, with Satterthwaite's degrees of freedom"
        )
        yield f"Standard errors were made robust{groups} by {method}."
    yield (
        "The false discovery rate among the features of each outcome and model was controlled at "
        f"{FDR:.0%} {cite('FDR')}."
    )
    if settings.by:
        yield (
            f"The models were repeated within each level of {settings.by}. Interaction was tested "
            "in one model, in which the feature's and every covariate's coefficient could differ "
            "between the levels."
        )
