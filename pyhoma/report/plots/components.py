"""The held-out errors behind the choice of a component count."""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from pyhoma.arrays import Floats
from pyhoma.models.pls.components import Validation
from pyhoma.report.canvas import panel
from pyhoma.report.plots import marks
from pyhoma.report.plots.lettering import label, legend
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studies.associations.tables import models
from pyhoma.studies.study import Study
from pyhoma.wording import counted

if TYPE_CHECKING:
    from pyhoma.models.pls.estimators import TargetProjectionCV

Validated: TypeAlias = "AssociationStudy | TargetProjectionCV"

_BINS = 24


def plot_components(result: Validated, *, model: str | None = None, ax: Axes | None = None) -> Axes:
    """The median error per count, over the distribution of the splits' errors.

    `model` is a stage, by default the final one, or a block, as in "adiposity block".
    """
    title, validation, count, loss = _validated(result, model)
    medians = validation.medians
    with panel(ax, 3.2, 2.2) as ax:
        shapes = [_violin(errors, place) for place, errors in enumerate(validation.errors.T)]
        ax.add_collection(PolyCollection(shapes, facecolor=marks.SKY, alpha=0.55, linewidth=0))
        ax.plot(medians, color=marks.INK, linewidth=0.9, marker="o", markersize=2.5)
        marks.points(ax, [count], [medians[count]], marks.VERMILION, marker="D", markersize=6)
        ax.locator_params("x", integer=True, min_n_ticks=1, nbins=5)
        label(ax, "Components", loss, [*title, f"◆ {counted(count, 'component')}"])
    return ax


def plot_split_errors(
    result: Validated, *, model: str | None = None, ax: Axes | None = None
) -> Axes:
    """The splits' errors at the model's count, beside those with one component fewer."""
    title, validation, count, loss = _validated(result, model)
    counts = np.arange(len(validation.medians))[max(count - 1, 0) :][:2]
    edges = np.histogram_bin_edges(validation.errors[:, counts], _BINS)
    with panel(ax, 3.2, 1.8) as ax:
        entries = []
        for each, style in zip(counts[::-1], marks.line_styles(), strict=False):
            drawn = marks.histogram(ax, validation.errors[:, each], edges, style)
            entries.append((drawn, counted(each, "component")))
        median = marks.guide(ax, x=validation.medians[counts[0]], linewidth=0.9)
        if len(counts) > 1:
            share = validation.fractions[counts[0]]
            title.append(
                f"With {counted(counts[1], 'component')}, {share:.1%} are at or past the line"
            )
        label(ax, loss, "Splits", title)
        legend(ax, [*entries, (median, f"Median with {counted(counts[0], 'component')}")])
    return ax


def _validated(result: Validated, model: str | None) -> tuple[list[str], Validation, int, str]:
    if not isinstance(result, Study):
        return [], result.validation_, result.n_components_, result.loss.upper()
    known = models(result)
    name = marks.pick("model", model or result.final.name, known)
    chosen = known[name]
    return [name], chosen.fit.validation, chosen.n_components, result.settings.loss.upper()


def _violin(errors: Floats, place: int) -> Floats:
    """The outline of a histogram, mirrored about `place`."""
    if np.allclose(errors, errors[0], rtol=1e-9, atol=0):
        return np.array([[place, errors[0]]])
    counts, edges = np.histogram(errors, _BINS // 2)
    half = np.pad(0.42 * counts / counts.max(), 1)
    heights = np.r_[edges[0], (edges[:-1] + edges[1:]) / 2, edges[-1]]
    return np.column_stack([np.r_[place - half, place + half[::-1]], np.r_[heights, heights[::-1]]])
