"""What every report shows of its participants: the cohort table and their principal components."""

from collections.abc import Iterator

from pyhoma.report import plots
from pyhoma.report.canvas import figure_of, grid
from pyhoma.report.page import Chart, Table
from pyhoma.report.sections.cells import headed
from pyhoma.studies.study import Study

_HEADINGS = {"variable": "Variable", "statistic": "Given as", "p_value": "p", "method": "Test"}


def characteristics(study: Study) -> Iterator[Table]:
    """The cohort table, split by the outcome if that is binary."""
    weighted = study.prepared.train.target.weights is not None
    caption = "The sample as it is, without the sampling weights." if weighted else ""
    for (name, table), title in zip(
        study.descriptions.items(), ["Characteristics", "Characteristics by outcome"], strict=False
    ):
        yield Table(title, headed(table, {n: n for n in table} | _HEADINGS), caption, name)


def pca(study: Study) -> Chart:
    """The scores, coloured by `pca_by`, beside the scree and the outliers."""
    with grid(3, 1.7, 1.7) as axes:
        plots.plot_pca(study, ax=axes[0])
        plots.plot_scree(study, ax=axes[1])
        plots.plot_outliers(study, ax=axes[2])
    return Chart(
        "pca",
        "Principal components of the features",
        "in sample",
        figure_of(axes[0]),
        "After any transform and imputation, and before adjustment, with a dot per participant. "
        "About 2.5% of ordinary participants lie past each dashed line.",
    )
