"""A scan's estimates: the forest plot, the volcano plot and the counts by class."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator

from pyhoma.errors import DataError
from pyhoma.report.canvas import grid, panel
from pyhoma.report.plots import marks
from pyhoma.report.plots.lettering import annotate, label, legend, notice
from pyhoma.studies.scan.result import FDR, NO_CLASS, ScanStudy, adjusted_for, by_evidence
from pyhoma.wording import capitalised

_ALL_SHOWN = 330  # features in a forest plot, and past that only the leading ones
_LEADING = 45
_ROWS_A_PANEL = 70
_MOST_PANELS = 3
_MOST_SERIES = 4
_MOST_LABELS = 8
_SMALLEST_P = 1e-300
# Ticks, the roundest first.
_RATIOS = (10, 0.1, 2, 0.5, 5, 0.2, 100, 0.01, 3, 0.3, 1.5, 0.7, 1.2, 0.8, 1.1, 0.9, 1.05, 0.95)
_RATIOS_NEAR_ONE = (1.02, 0.98, 1.01, 0.99)


def plot_forest(
    study: ScanStudy,
    *,
    outcome: str | None = None,
    stage: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each feature's estimate and interval, by class. Filled marks have q < 0.05.

    By default the stages are compared. Hundreds of features run over several panels, of which the
    first is returned; of thousands, or on the user's own axes, the leading ones are shown.
    """
    outcome, stages = _outcome(study, outcome), study.stages
    if stage is not None:
        stages = [marks.pick("stage", stage, stages)]
    final = study.part(study.estimates, outcome, stages[-1])
    most = _ALL_SHOWN if ax is None else marks.ALL_NAMED
    shown = final if len(final) <= most else by_evidence(final).head(_LEADING)
    if len(stages) > (_MOST_SERIES if len(shown) <= marks.ALL_NAMED else 2):
        stages = [stages[0], stages[-1]]
    series = {adjusted_for(name): study.part(study.estimates, outcome, name) for name in stages}
    return _forest(study, outcome, shown, series, ax)


def plot_subgroups(
    study: ScanStudy,
    *,
    outcome: str | None = None,
    stage: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each subgroup's estimates, for the features with most evidence of an interaction."""
    if study.subgroups is None or study.interactions is None:
        raise DataError("This scan has no subgroups. Run it with by.")
    outcome, stage = _outcome(study, outcome), marks.pick("stage", stage, study.stages)
    leading = by_evidence(study.part(study.interactions, outcome, stage)).head(marks.LEADING)
    whole = study.part(study.estimates, outcome, stage)
    parts = study.part(study.subgroups, outcome, stage).groupby("subgroup", sort=False)
    series = {f"{study.settings.by}: {name}": part for name, part in parts}
    return _forest(
        study,
        outcome,
        whole[whole["feature"].isin(leading["feature"])],
        series,
        ax,
        "p for interaction",
    )


def plot_volcano(
    study: ScanStudy,
    *,
    outcome: str | None = None,
    stage: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Every feature's estimate against its p. The leading ones with q < 0.05 are named."""
    outcome, stage = _outcome(study, outcome), marks.pick("stage", stage, study.stages)
    table = by_evidence(study.part(study.estimates, outcome, stage).dropna(subset="p_value"))
    x, y = table["estimate"].to_numpy(), -np.log10(table["p_value"].clip(_SMALLEST_P).to_numpy())
    found = (table["q_value"] < FDR).to_numpy()
    kinds = {
        "Positive, q < 0.05": (found & (x > 0), marks.VERMILION),
        "Inverse, q < 0.05": (found & (x < 0), marks.BLUE),
        "q ≥ 0.05": (~found, marks.GREY),
    }
    many = len(table) > marks.MOST_VECTORS
    style = {"markersize": 2 if many else 3.5, "alpha": 0.8, "rasterized": many}
    with panel(ax, 4.4, 3) as ax:
        entries = [
            (marks.points(ax, x[some], y[some], colour, **style), name)
            for name, (some, colour) in kinds.items()
        ]
        marks.guide(ax, x=0)
        reach, top = 1.1 * np.abs(x).max(initial=1e-300), 1.06 * y.max(initial=2)
        ax.set_ylim(0, top)
        if len(table):
            _estimate_axis(ax, study, -reach, reach)
        named: list[tuple[float, float]] = []
        for name, across, up in zip(table["feature"][found], x[found], y[found], strict=True):
            # Names point into the empty middle, and none is written over another.
            free = (abs(up - b) > top / 22 or abs(across - a) > 1.4 * reach for a, b in named)
            if len(named) < _MOST_LABELS and all(free):
                annotate(ax, name, across, up, leftwards=across > 0)
                named.append((across, up))
        label(ax, _axis_name(study, outcome), "−log₁₀ p", adjusted_for(stage))
        legend(ax, entries, columns=3)
    return ax


def plot_classes(
    study: ScanStudy,
    *,
    outcome: str | None = None,
    stage: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The share of each class's features that have q < 0.05, by direction."""
    outcome, stage = _outcome(study, outcome), marks.pick("stage", stage, study.stages)
    table = study.part(study.classes, outcome, stage)
    shown = table.iloc[marks.leading(table["n_higher"] + table["n_lower"])]
    higher, lower = (100 * shown[name] / shown["n_features"] for name in ("n_higher", "n_lower"))
    with panel(ax, 3, marks.rows_height(len(shown))) as ax:
        sizes = zip(shown["class"], shown["n_features"], strict=True)
        marks.name_rows(ax, [f"{name} ({size:,})" for name, size in sizes])
        entries = [
            (marks.bars(ax, 0, -lower, facecolor=marks.BLUE), "Inverse"),
            (marks.bars(ax, 0, higher, facecolor=marks.VERMILION), "Positive"),
        ]
        marks.guide(ax, x=0)
        ax.set_xlim(-100, 100)
        ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{abs(value):g}"))
        cut = marks.cut_note(len(shown), len(table), "classes with most findings")
        label(ax, "% of the class with q < 0.05", title=[adjusted_for(stage), *cut])
        legend(ax, entries, columns=2)
    return ax


def _outcome(study: ScanStudy, given: str | None) -> str:
    return marks.pick("outcome", given, reversed(list(study.outcomes)))


def _axis_name(study: ScanStudy, outcome: str) -> str:
    return f"{capitalised(study.measure(outcome))} per SD"


def _forest(
    study: ScanStudy,
    outcome: str,
    shown: pd.DataFrame,
    series: Mapping[str, pd.DataFrame],
    ax: Axes | None,
    by: str = "p",
) -> Axes:
    """The features in `shown`, with a mark for each of the `series`."""
    by_name = {name: table.set_index("feature") for name, table in series.items()}
    values = pd.concat(table.loc[shown["feature"]] for table in by_name.values())
    limits = _limits(values)
    count = 1 if ax is not None else min(math.ceil(len(shown) / _ROWS_A_PANEL), _MOST_PANELS)
    columns = _in_columns(shown, count)
    length, total = max(map(len, columns)), len(study.prepared.design.features)
    cut = marks.cut_note(len(shown), total, f"with the smallest {by},")

    def draw(axes: list[Axes]) -> Axes:
        for place, (own, rows) in enumerate(zip(axes, columns, strict=True)):
            entries = _draw_rows(own, rows, length, by_name)
            _estimate_axis(own, study, *limits)
            label(own, _axis_name(study, outcome), title=cut)
            if not place:
                legend(own, entries, columns=2)
        if not values["estimate"].count():
            notice(axes[0], "No feature has an estimate")
        return axes[0]

    if ax is not None:
        return draw([ax])
    height = max(length * max(0.125, 0.05 + 0.045 * len(series)), 0.8)
    with grid(count, 3 if count == 1 else 1.7, height) as axes:
        return draw(axes)


def _in_columns(shown: pd.DataFrame, count: int) -> list[list[tuple[str, bool]]]:
    """Each panel's names, and whether each is a heading. A class that runs on is headed again."""
    classes = shown["class"].replace("", NO_CLASS)
    headed = bool((shown["class"] != "").any())
    length = math.ceil((len(shown) + headed * (classes.nunique() + count - 1)) / count)
    columns: list[list[tuple[str, bool]]] = [[]]
    for heading, features in shown["feature"].groupby(classes, sort=False):
        for place, feature in enumerate(features):
            opens = headed and not place
            if len(columns[-1]) + opens >= length and len(columns) < count:
                columns.append([])
                opens = headed
            if opens:
                columns[-1].append((str(heading), True))
            columns[-1].append((feature, False))
    return columns


def _draw_rows(
    ax: Axes, rows: list[tuple[str, bool]], length: int, series: Mapping[str, pd.DataFrame]
) -> list[tuple[Artist, str]]:
    marks.name_rows(ax, [name for name, _ in rows])
    ax.set_ylim(length - 0.4, -0.6)
    for text, (_, heading) in zip(ax.get_yticklabels(), rows, strict=True):
        text.set_fontweight("bold" if heading else "normal")
    marks.guide(ax, x=0)
    places = np.flatnonzero([not heading for _, heading in rows])
    entries = []
    for number, (name, table) in enumerate(series.items()):
        own = table.loc[[rows[place][0] for place in places]]
        colour, marker = marks.PALETTE[number % 6], "oDs^v"[number % 5]
        y = places + 0.8 * ((number + 0.5) / len(series) - 0.5)
        ax.hlines(y, own["lower"], own["upper"], colors=colour, linewidth=0.7)
        found = (own["q_value"] < FDR).to_numpy()
        style = {"marker": marker, "markersize": 2.8, "markeredgewidth": 0.6}
        hollow = {**style, "markerfacecolor": "white"}
        marks.points(ax, own["estimate"][~found], y[~found], colour, **hollow)
        entries.append((marks.points(ax, own["estimate"][found], y[found], colour, **style), name))
    return entries


def _limits(table: pd.DataFrame) -> tuple[float, float]:
    """They hold zero and every estimate, but the odd very wide interval runs off the panel."""
    if not table["estimate"].count():
        return -1, 1
    usual = 3 * (table["upper"] - table["estimate"]).median()
    low = min(np.maximum(table["lower"], table["estimate"] - usual).min(), 0)
    high = max(np.minimum(table["upper"], table["estimate"] + usual).max(), 0)
    return low - 0.04 * (high - low), high + 0.04 * (high - low)


def _estimate_axis(ax: Axes, study: ScanStudy, low: float, high: float) -> None:
    """On the scale of the link, and lettered in ratios where the family has them."""
    ax.set_xlim(low, high)
    if not study.family.ratio:
        ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        return
    ticks = [0.0]
    for tick in np.log([*_RATIOS, *_RATIOS_NEAR_ONE]).tolist():
        if low <= tick <= high and min(abs(tick - other) for other in ticks) > (high - low) / 6:
            ticks.append(tick)
    ax.xaxis.set_major_locator(FixedLocator(sorted(ticks)))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{math.exp(value):.3g}"))
