"""Where each column's variance goes, as stacked shares of the original."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from pyhoma.report.canvas import grid, panel
from pyhoma.report.plots import marks
from pyhoma.report.plots.lettering import label, legend, name_classes
from pyhoma.report.plots.selectivity import Pattern, draw_bars, quantity_name, shared_limits
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studies.associations.stages import Stage

_MOST_SOURCES = len(marks.PALETTE)


def plot_variance(
    study: AssociationStudy, *, stage: str | None = None, ax: Axes | None = None
) -> Axes:
    """The variance that each covariate removes from the outcome, the features and the blocks."""
    partition = study.stages[marks.pick("stage", stage, study.stages)].partition
    features = partition.iloc[study.variables.features]
    shown = features.iloc[marks.leading(1 - features.iloc[:, -1])]
    scores = partition.iloc[len(study.variables.names) :].head(marks.LEADING // 3)
    at = [study.variables.covariates[name] for name in study.blocks]
    blocks = partition.iloc[np.r_[(slice(0), *at)]]
    parts = [partition.iloc[:1], shown, blocks.head(marks.ALL_NAMED), scores]
    shares = pd.concat(parts)
    removed = shares.iloc[:, :-1]
    if (surplus := removed.shape[1] - _MOST_SOURCES + 1) > 1:
        rest = removed.iloc[:, -surplus:].sum(axis=1).rename(f"{surplus} later covariates")
        removed = pd.concat([removed.iloc[:, :-surplus], rest], axis=1)
    colours = [*itertools.islice(marks.PALETTE, removed.shape[1]), marks.PALE]
    with panel(ax, 3.6, marks.rows_height(len(shares))) as ax:
        stacked = pd.concat([removed, shares.iloc[:, -1].rename("Left")], axis=1)
        _stack(ax, stacked, colours, marks.cut_note(len(shown), len(features), "most adjusted"))
        name_classes(ax, study.classes_of(shares.index))
        for end in set(itertools.accumulate(map(len, parts))) - {len(shares)}:
            marks.guide(ax, y=end - 0.5)
    return ax


def plot_predictive_variance(
    study: AssociationStudy, *, stage: str | None = None, ax: Axes | None = None
) -> Axes:
    """Each feature's variance: along the target score, apart from it, and removed by covariates."""
    chosen = study.stages[marks.pick("stage", stage, study.stages)]
    parts, colours = _predictive_parts(chosen)
    shown = parts.iloc[Pattern.of_stage(chosen).leading(parts["Predictive"])]
    with panel(ax, 3.6, marks.rows_height(len(shown))) as ax:
        _stack(ax, shown, colours, [chosen.name, *marks.cut_note(len(shown), len(parts))])
        name_classes(ax, study.classes_of(shown.index))
        Pattern.of_stage(chosen).disclaim(ax)
    return ax


def compare_measures(study: AssociationStudy, *, stage: str | None = None) -> list[Axes]:
    """A new figure of a stage's selectivity fractions, VIP and predictive variance."""
    chosen = study.stages[marks.pick("stage", stage, study.stages)]
    pattern, (parts, colours) = Pattern.of_stage(chosen), _predictive_parts(chosen)
    rows = pattern.leading(pattern.features["selectivity_fraction"])
    with grid(3, 1.75, marks.rows_height(len(rows))) as axes:
        cut = "".join(marks.cut_note(len(rows), len(parts)))
        for ax, quantity in zip(axes, ["selectivity_fraction", "vip"], strict=False):
            limits, first = shared_limits([pattern], quantity, rows), ax is axes[0]
            draw_bars(ax, pattern, quantity, rows, limits, named=first)
            label(ax, quantity_name(quantity), cut if first else "")
        _stack(axes[2], parts.iloc[rows], colours, [], named=False)
        name_classes(axes[2], study.classes_of(parts.index[rows]))
        pattern.disclaim(axes[2])
    return axes


def _predictive_parts(stage: Stage) -> tuple[pd.DataFrame, list[str]]:
    left, along = stage.variance_left, stage.variance_explained
    parts = pd.DataFrame({"Predictive": along, "Residual": left - along, "Covariates": 1 - left})
    colours = [marks.BLUE if stage.predictive else "white", marks.PALE, marks.ORANGE]
    shown = 2 + bool(stage.covariates)
    return parts.iloc[:, :shown], colours[:shown]


def _stack(
    ax: Axes, shares: pd.DataFrame, colours: Sequence[str], title: list[str], *, named: bool = True
) -> None:
    marks.name_rows(ax, list(shares.index), named=named)
    edges = np.pad(100 * shares.to_numpy().cumsum(axis=1), [(0, 0), (1, 0)]).T
    for (starts, ends), colour in zip(itertools.pairwise(edges), colours, strict=True):
        marks.bars(ax, starts, ends, facecolor=colour)
    ax.set_xlim(0, 100)
    label(ax, "% of the original variance", title=title)
    keys = [Patch(facecolor=colour, edgecolor=marks.GREY, linewidth=0.3) for colour in colours]
    legend(ax, zip(keys, shares.columns, strict=True), columns=5)
