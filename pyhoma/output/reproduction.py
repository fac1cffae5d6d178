"""The page, tables and figures of `pyhoma reproduce`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from pyhoma.crosscheck.publications import printed, source
from pyhoma.crosscheck.publications.case_study import CaseStudy
from pyhoma.crosscheck.publications.paper import MISSING_ROWS, Paper
from pyhoma.crosscheck.publications.result import Reproduction, for_reading
from pyhoma.provenance import python_versions
from pyhoma.report import plots
from pyhoma.report.canvas import figure_of
from pyhoma.report.page import Chart, Items, Part, Section, Table, page_files
from pyhoma.spreadsheet import csv_bytes
from pyhoma.wording import capitalised

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BAND = "Lines span 2.5% to 97.5% of the splits."
_SHARES = "In % of the original variance; for a block, the mean over its columns."
_FRACTION = "selectivity_fraction"


def reproduction_files(result: Reproduction) -> dict[str, bytes]:
    """The content of each file, by its path within the output folder."""
    sections = [
        Section("Findings", result.findings()),
        Section(printed.PAPER, list(_paper(result.paper))),
        Section(f"The {printed.CASE_STUDY}", list(_case_study(result.case_study))),
        Section("Sources", [_sources()]),
    ]
    subtitle = f"{source.ROWS} children of the Active Smarter Kids study · seed {printed.SEED}"
    tables = {f"tables/{name}.csv": csv_bytes(table) for name, table in result.tables().items()}
    return page_files("The published results, rebuilt", subtitle, sections) | tables


def _paper(paper: Paper) -> Iterator[Part]:
    yield "HOMA-IR on 26 lipoprotein measures, adjusted for age, sex, adiposity and activity."
    yield _table("The paper's Table 1, rebuilt", paper.table_1(), _SHARES, "paper_table_1")
    yield _table(
        "The paper's values beside ours",
        for_reading(paper.comparisons()),
        "Every percentage of variance in the paper's text. Of Table 1, only the values that the "
        "text quotes are compared. The missing rows cannot be examined, so they are taken as the "
        f"cause of a difference up to {MISSING_ROWS.allowance} points, and of none beyond.",
        "comparison",
    )
    yield _chart(
        "paper_figure_1",
        "The paper's Fig. 1: selectivity ratios after each adjustment",
        plots.compare_stages(list(paper.study.stages.values()))[0],
        f"From left to right, its panels a to d. {_BAND}",
    )
    yield _chart(
        "paper_figure_2",
        "The paper's Fig. 2: the variance that each covariate removes",
        plots.plot_variance(paper.all_columns),
        "Each covariate is credited with what it removes after those before it. The two target "
        "scores are at the bottom.",
    )
    yield _chart(
        "paper_figure_3",
        "The paper's Fig. 3: the adjusted adiposity and activity columns among the features",
        plots.plot_leftover(paper.study),
        f"Adjusted for age, sex and both target scores. {_BAND}",
    )
    yield _table(
        "What the paper says of its table and figures, and what ours show",
        paper.statements(),
        "SR is the selectivity ratio. Activity bands are named by their counts per minute (cpm).",
        "paper_statements",
    )


def _case_study(case: CaseStudy) -> Iterator[Part]:
    yield "HOMA-IR on adiposity and activity, adjusted in turn for age, sex and the lipoproteins."
    fixed = f"The component count is fixed at {printed.TABLE_2_COMPONENTS}, as printed."
    yield _table(
        "The case study's Table 2, rebuilt",
        case.table_2(),
        f"{_SHARES} {fixed}",
        "case_study_table_2",
    )
    for kind in ("left", "explained"):
        cells = for_reading(cell for cell in case.cells() if kind in cell.quantity)
        yield _table(f"Its cells beside ours: variance {kind}", cells, fixed, "comparison")
    yield _table(
        "Its other values beside ours",
        for_reading([*case.median_fractions(), *case.score_shares(), *case.counts()]),
        "SF is the selectivity fraction, whose median is over the splits. Here the component "
        "counts are those that the rule picks.",
        "comparison",
    )
    yield from _case_study_charts(case)


def _case_study_charts(case: CaseStudy) -> Iterator[Chart]:
    yield _error_chart(
        "lipoprotein_components",
        "Choosing the components of the lipoprotein block",
        plots.plot_components(case.lipoproteins),
    )
    yield _chart(
        "case_study_lipoproteins",
        "The pattern behind the lipoprotein score",
        plots.plot_selectivity(case.lipoproteins, quantity=_FRACTION),
        _BAND,
    )
    yield _chart(
        "case_study_variance",
        "The variance that age, sex and the lipoprotein score remove",
        plots.plot_variance(case.all_features),
        "Each covariate is credited with what it removes after those before it.",
    )
    yield _error_chart(
        "near_tie",
        "The near tie between 6 and 7 components",
        plots.plot_components(case.chosen, model="age"),
    )
    for stage, name in zip(printed.BMI_MEDIAN_SF, ("age_sex", "net"), strict=True):
        yield _chart(
            f"case_study_{name}",
            f"Adiposity and activity, adjusted for {stage}",
            plots.compare_measures(case.fixed, stage=stage)[0],
            f"With {printed.TABLE_2_COMPONENTS} components. {_BAND}",
        )
    yield _chart(
        "case_study_all_features",
        "The adjusted lipoproteins among the features",
        plots.plot_selectivity(case.all_features, quantity=_FRACTION),
        _BAND,
    )


def _sources() -> Items:
    versions = ", ".join(f"{name} {version}" for name, version in python_versions().items())
    return Items(
        [
            f"{printed.PAPER_CITATION}. It gives no seed, so we use that of the case study.",
            f"{printed.CASE_STUDY_CITATION}. Table 2 is as in the package's online "
            "documentation. Our figures show its models, in a layout and order of our own.",
            f"{source.CREDIT} The SHA-256 of their HOMA_IR.rda is {source.SHA256}.",
            f"Computed without R, by {versions}.",
        ]
    )


def _table(title: str, frame: pd.DataFrame, caption: str, csv: str) -> Table:
    shares = {name: frame[name].map("{:.1f}".format) for name in frame.select_dtypes(float)}
    headings = {name: capitalised(name.replace("_", " ")) for name in frame}
    return Table(title, frame.assign(**shares).rename(columns=headings), caption, csv)


def _chart(name: str, title: str, ax: "Axes", caption: str) -> Chart:
    return Chart(name, title, "in sample", figure_of(ax), caption)


def _error_chart(name: str, title: str, ax: "Axes") -> Chart:
    caption = "The median prediction error per count, over the distribution of the splits' errors."
    return Chart(f"case_study_{name}", title, "out of sample", figure_of(ax), caption)
