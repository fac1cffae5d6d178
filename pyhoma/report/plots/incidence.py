"""How soon the event comes, by the score."""

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from pyhoma.errors import DataError
from pyhoma.report.canvas import panel
from pyhoma.report.plots import marks
from pyhoma.report.plots.lettering import label, legend
from pyhoma.report.plots.performance import SIDE, Judged, heading

_QUARTILES = {
    4: ("Quartile 4 (highest)", marks.VERMILION, "-"),
    3: ("Quartile 3", marks.ORANGE, "--"),
    2: ("Quartile 2", marks.SKY, "-."),
    1: ("Quartile 1 (lowest)", marks.BLUE, ":"),
}


def plot_incidence(study: Judged, *, cohort: str | None = None, ax: Axes | None = None) -> Axes:
    """Cumulative incidence by quartile of the score, in one cohort: by default the last."""
    if study.incidence is None:
        raise DataError("This plot needs the time to an event. Run the study with family='cox'.")
    cohort = marks.pick("cohort", cohort, study.incidence["cohort"].unique())
    curves = study.incidence[study.incidence["cohort"] == cohort]
    settings = study.settings
    with panel(ax, SIDE, SIDE) as ax:
        entries = []
        for quartile, rows in reversed(list(curves.groupby("quartile"))):
            name, colour, dashes = _QUARTILES[quartile]
            if curves["quartile"].nunique() == 1:
                name = "Everyone (equal scores)"
            if quartile in (1, 4):
                limits = rows["lower"].fillna(0), rows["upper"].fillna(0)
                ax.fill_between(rows["time"], *limits, color=colour, alpha=0.12, lw=0)
            [line] = ax.plot(rows["time"], rows["incidence"], color=colour, linestyle=dashes)
            entries.append((line, f"{name}, n = {rows['at_risk'].iloc[0]:,}"))
        marks.guide(ax, x=settings.horizon, color=marks.GREY)
        ax.set(xlim=(0, None), ylim=(0, None))
        ax.yaxis.set_major_formatter(PercentFormatter(1, symbol=""))
        time = f"Time since {settings.entry}" if settings.entry else str(settings.time)
        label(ax, time, "Cumulative incidence (%)", heading(study, cohort))
        legend(ax, entries)
    return ax
