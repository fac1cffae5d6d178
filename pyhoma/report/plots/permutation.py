"""A study's statistic beside those of permuted data."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.report.canvas import panel
from pyhoma.report.plots import marks
from pyhoma.report.plots.lettering import label, legend
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.wording import counted

if TYPE_CHECKING:
    from pyhoma.studyfile.plan import Study


def plot_permutation(study: "Study", *, stage: str | None = None, ax: Axes | None = None) -> Axes:
    """The permutation null and the observed value; of an association study's final stage."""
    title, statistic, null, observed, p_value = _test(study, stage)
    with panel(ax, 3.2, 1.8) as ax:
        drawn = marks.histogram(ax, null, np.histogram_bin_edges(null, 20), {"color": marks.BLUE})
        line = marks.guide(ax, x=observed, color=marks.VERMILION, linewidth=1.6)
        ax.autoscale_view()
        label(ax, statistic, "Permutations", title)
        found = f"Observed, p = {p_value:.2g}"
        legend(ax, [(drawn, counted(len(null), "permutation")), (line, found)])
    return ax


def _test(study: "Study", stage: str | None) -> tuple[str, str, Floats, float, float]:
    if isinstance(study, AssociationStudy):
        name = marks.pick("stage", stage, study.stages)
        if test := study.stages[name].permutation:
            return name, "R², in SDs of the permutations", test.null, test.statistic, test.p_value
    elif study.permutation is not None and study.permutation_null is not None:
        row, null = study.permutation.iloc[0], study.permutation_null["value"].to_numpy()
        return "", "AUC" if row.metric == "auc" else "R²", null, row.observed, row.p_value
    raise DataError("There is no permutation test to plot. Run the study with n_permutations.")
