"""Where each column's variance goes, as stacked shares of the original."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from pyhoma.associations.result import AssociationStudy
from pyhoma.report.canvas import panel
from pyhoma.report.plots import marks
from pyhoma.report.plots.lettering import label, legend
from pyhoma.report.plots.selectivity import Pattern

_MOST_SOURCES = len(marks.PALETTE)


def plot_variance(
    study: AssociationStudy, *, stage: str | None = None, ax: Axes | None = None
) -> Axes:
    """The variance that each covariate removes from the outcome, the features and the scores."""
    partition = study.stages[marks.pick("stage", stage, study.stages)].partition
    features = partition.iloc[study.variables.features]
    shown = features.iloc[marks.leading(1 - features.iloc[:, -1])]
    scores = partition.iloc[len(study.variables.names) :].head(marks.LEADING // 3)
    shares = pd.concat([partition.iloc[:1], shown, scores])
    removed = shares.iloc[:, :-1]
    if (surplus := removed.shape[1] - _MOST_SOURCES + 1) > 1:
        rest = removed.iloc[:, -surplus:].sum(axis=1).rename(f"{surplus} later covariates")
        removed = pd.concat([removed.iloc[:, :-surplus], rest], axis=1)
    colours = [*itertools.islice(marks.PALETTE, removed.shape[1]), marks.PALE]
    with panel(ax, 3.6, marks.rows_height(len(shares))) as ax:
        parts = pd.concat([removed, shares.iloc[:, -1].rename("Left")], axis=1)
        _stack(ax, parts, colours, marks.cut_note(len(shown), len(features), "most adjusted"))
        for last in {0, len(shown)} - {len(shares) - 1}:
            marks.guide(ax, y=last + 0.5)
    return ax


def plot_predictive_variance(
    study: AssociationStudy, *, stage: str | None = None, ax: Axes | None = None
) -> Axes:
    """Each feature's variance: along the target score, apart from it, and removed by covariates."""
    chosen = study.stages[marks.pick("stage", stage, study.stages)]
    left = chosen.variance_left
    along = left * chosen.model.features["selectivity_fraction"].abs()
    parts = pd.DataFrame({"Predictive": along, "Residual": left - along, "Covariates": 1 - left})
    shown = parts.iloc[marks.leading(along)]
    colours = [marks.BLUE if chosen.predictive else "white", marks.PALE, marks.ORANGE]
    with panel(ax, 3.6, marks.rows_height(len(shown))) as ax:
        _stack(ax, shown, colours, [chosen.name, *marks.cut_note(len(shown), len(parts))])
        Pattern.of_stage(chosen).disclaim(ax)
    return ax


def _stack(ax: Axes, shares: pd.DataFrame, colours: Sequence[str], title: list[str]) -> None:
    marks.name_rows(ax, list(shares.index))
    edges = np.pad(100 * shares.to_numpy().cumsum(axis=1), [(0, 0), (1, 0)]).T
    for (starts, ends), colour in zip(itertools.pairwise(edges), colours, strict=True):
        marks.bars(ax, starts, ends, facecolor=colour)
    ax.set_xlim(0, 100)
    label(ax, "% of the original variance", title=title)
    keys = [Patch(facecolor=colour, edgecolor=marks.GREY, linewidth=0.3) for colour in colours]
    longest = max(len(str(name)) for name in shares.columns)
    legend(ax, zip(keys, shares.columns, strict=True), columns=max(1, min(3, 48 // longest)))
