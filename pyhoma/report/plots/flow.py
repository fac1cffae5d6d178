"""Who was excluded and why, as a participant flow diagram."""

from typing import Any

from matplotlib.axes import Axes

from pyhoma.report.canvas import panel
from pyhoma.report.plots import marks
from pyhoma.report.plots.lettering import boxed
from pyhoma.studies.study import Flow, Study

WIDTH = 3.3  # inches
_STEP = 0.52  # inches for each box
_SPINE, _SIDE = 0.1, 0.2  # across the panel


def plot_flow(study: Study, *, cohort: str | None = None, ax: Axes | None = None) -> Axes:
    """The records of one cohort, each exclusion in its turn, and who was analysed."""
    flows = study.flows()
    flow = flows[marks.pick("cohort", cohort or next(iter(flows)), flows)]
    steps = _steps(flow)
    last = len(steps) + 1
    line: dict[str, Any] = {"color": marks.INK, "linewidth": 0.7, "zorder": 0}
    with panel(ax, WIDTH, flow_height(study)) as ax:
        ax.set_axis_off()
        ax.set(xlim=(0, 1), ylim=(flow_height(study) / _STEP - 0.5, -0.5))
        ax.plot([_SPINE, _SPINE], [0, last], **line)
        boxed(ax, [flow.title, f"n = {flow.total:,}"], 0, 0, 1, "white")
        for step, lines in enumerate(steps, 1):
            ax.plot([_SPINE, _SIDE], [step, step], **line)
            boxed(ax, lines, _SIDE, step, 1 - _SIDE, "#F3F3F3")
        boxed(ax, ["Analysed", flow.analysed], 0, last, 1, "#DDEEF9")
    return ax


def flow_height(study: Study) -> float:
    """In inches, for the cohort with the most exclusions."""
    return _STEP * (2 + max(len(_steps(flow)) for flow in study.flows().values()))


def _steps(flow: Flow) -> list[list[str]]:
    steps = [[f"Excluded, n = {count:,}", reason] for reason, count in flow.exclusions]
    return [*steps, [f"Test set, n = {flow.set_aside:,}"]] if flow.set_aside else steps
