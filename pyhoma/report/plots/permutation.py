"""A study's statistic beside those of permuted data."""

import numpy as np
from matplotlib.axes import Axes

from pyhoma.errors import DataError
from pyhoma.report.canvas import panel
from pyhoma.report.plots import marks
from pyhoma.report.plots.lettering import label, legend
from pyhoma.studies.study import Study
from pyhoma.wording import counted


def plot_permutation(study: Study, *, stage: str | None = None, ax: Axes | None = None) -> Axes:
    """The permutation null and the observed value; of an association study's final stage."""
    tests = study.permuted()
    title = marks.pick("stage", stage, tests) if tests else ""
    if (test := tests.get(title)) is None:
        raise DataError("There is no permutation test to plot. Run the study with n_permutations.")
    statistic, null, observed, p_value = test
    with panel(ax, 3.2, 1.8) as ax:
        drawn = marks.histogram(ax, null, np.histogram_bin_edges(null, 20), {"color": marks.BLUE})
        line = marks.guide(ax, x=observed, color=marks.VERMILION, linewidth=1.6)
        ax.autoscale_view()
        label(ax, statistic, "Permutations", title)
        found = f"Observed, p = {p_value:.2g}"
        legend(ax, [(drawn, counted(len(null), "permutation")), (line, found)])
    return ax
