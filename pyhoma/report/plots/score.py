"""A saved model's score against an outcome."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from pyhoma.report.canvas import panel
from pyhoma.report.plots import marks
from pyhoma.report.plots.lettering import label, legend
from pyhoma.studies.evaluation.associations import ADJUSTED, UNADJUSTED
from pyhoma.studies.evaluation.result import EvaluationStudy
from pyhoma.wording import capitalised

_STYLES = {UNADJUSTED: (marks.GREY, "s"), ADJUSTED: (marks.BLUE, "o")}
_TICKS = {30: (1,), 4: (1, 2, 5), 0: (1, 1.5, 2, 3, 5, 7)}  # by the span of the ratios


def plot_score_associations(study: EvaluationStudy, *, ax: Axes | None = None) -> Axes:
    """The association per SD of the score and by its quartile, with 95% intervals."""
    effects = study.effects
    terms, stages = effects["term"].unique(), effects["stage"].unique()
    with panel(ax, 3.0, 0.35 * len(terms)) as ax:
        marks.name_rows(ax, [capitalised(term) for term in terms])
        entries = []
        for place, stage in enumerate(stages):
            rows, (colour, marker) = effects[effects["stage"] == stage], _STYLES[stage]
            heights = np.arange(len(terms)) + 0.3 * (place - (len(stages) - 1) / 2)
            ax.hlines(heights, rows["lower"], rows["upper"], colour, linewidth=1)
            drawn = marks.points(ax, rows["value"], heights, colour, marker=marker, markersize=5)
            entries.append((drawn, stage.capitalize()))
        marks.guide(ax, x=1 if study.family.ratio else 0)
        if study.family.ratio:
            ax.set_xscale("log")
            low, high = ax.get_xlim()
            steps = next(steps for span, steps in _TICKS.items() if high >= span * low)
            ax.xaxis.set_major_locator(LogLocator(subs=steps))
            ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
            ax.xaxis.set_minor_formatter(NullFormatter())
        label(ax, capitalised(study.effect_name))
        if len(stages) > 1:
            legend(ax, entries)
    return ax
