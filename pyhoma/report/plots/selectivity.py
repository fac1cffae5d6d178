"""What a target projection says of each feature."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from pyhoma.arrays import Floats, Ints
from pyhoma.errors import DataError
from pyhoma.models.pls.target import QUANTITIES
from pyhoma.report.canvas import grid, panel
from pyhoma.report.plots import marks
from pyhoma.report.plots.lettering import annotate, label, legend, name_classes, notice
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studies.associations.stages import Stage
from pyhoma.studies.study import Study
from pyhoma.wording import counted

if TYPE_CHECKING:
    from pyhoma.models.pls.estimators import TargetProjection, TargetProjectionCV

Fitted: TypeAlias = "AssociationStudy | TargetProjection | TargetProjectionCV"

RATIO = "selectivity_ratio"
_COLUMNS = 4
_NAMED_PEAKS = 5


@dataclass(frozen=True, eq=False)
class Pattern:
    """One model's values, with a row per feature and the columns of `NetModel.features`."""

    title: list[str]
    features: pd.DataFrame
    n_components: int
    predictive: bool

    @classmethod
    def of_stage(cls, stage: Stage) -> "Pattern":
        """Titled with its name and what it predicts."""
        count = stage.model.n_components
        verdict = "No evidence of prediction"
        if stage.predictive:
            verdict = f"{stage.outcome_variance_predicted:.1%} out of sample"
        in_sample = f"{stage.outcome_variance_explained:.1%} in sample"
        title = [stage.name, verdict, *([in_sample] if stage.predictive else [])]
        return cls(title, stage.model.features, count, stage.predictive)

    @classmethod
    def of(cls, result: Fitted, stage: str | None) -> "Pattern":
        """Of a study's stage, or of a fitted estimator."""
        if isinstance(result, Study):
            return cls.of_stage(result.stages[marks.pick("stage", stage, result.stages)])
        count = result.n_components_
        columns = {quantity: getattr(result, f"{quantity}_") for quantity in QUANTITIES}
        for quantity, band in getattr(result, "bands_", {}).items():
            columns |= {f"{quantity}_lower": band.lower, f"{quantity}_upper": band.upper}
        names = getattr(result, "feature_names_in_", [f"x{j}" for j in range(len(result.coef_))])
        predictive = count > 0 and (not hasattr(result, "q2_") or result.q2_[count] > 0)
        return cls([counted(count, "component")], pd.DataFrame(columns, names), count, predictive)

    def leading(self, strength: ArrayLike, all_up_to: int = marks.ALL_NAMED) -> Ints:
        """The rows to show. Where they are too many, a model of noise has no say in the choice."""
        rows = marks.leading(strength, all_up_to)
        return rows if self.predictive or len(rows) == np.size(strength) else rows[:0]

    def extent(self, quantity: str) -> Floats:
        """Rows of values, and of their band's ends if there is a band."""
        names = [quantity, f"{quantity}_lower", f"{quantity}_upper"]
        return self.features.filter(names).to_numpy().T

    def disclaim(self, ax: Axes) -> None:
        """Say so if the values are no finding."""
        if not self.predictive:
            why = "No evidence of prediction" if self.n_components else "Zero components"
            notice(ax, f"{why}: no pattern to read")


def plot_selectivity(
    result: Fitted, *, stage: str | None = None, quantity: str = RATIO, ax: Axes | None = None
) -> Axes:
    """A bar per feature, with its band over the splits; by default of the final stage.

    `quantity` is selectivity_ratio, selectivity_fraction, vip, multivariate_correlation or
    multivariate_covariance.
    """
    marks.pick("quantity", quantity, QUANTITIES)
    pattern = Pattern.of(result, stage)
    rows = pattern.leading(pattern.features[quantity])
    with panel(ax, 3, marks.rows_height(len(rows))) as ax:
        draw_bars(ax, pattern, quantity, rows, shared_limits([pattern], quantity, rows))
        _label_cut(ax, pattern, quantity, rows)
        if isinstance(result, Study):
            name_classes(ax, result.classes_of(pattern.features.index[rows]))
    return ax


def plot_leftover(study: AssociationStudy, *, ax: Axes | None = None) -> Axes:
    """Selectivity ratios when the blocks' adjusted columns stand among the features."""
    if study.leftover is None:
        raise DataError("This study has no leftover check: its final stage has no block's score.")
    pattern, n_features = Pattern.of_stage(study.leftover.stage), len(study.final.model.features)
    parts = np.split(pattern.features[RATIO].to_numpy(), [n_features])
    most = marks.ALL_NAMED if len(pattern.features) <= marks.ALL_NAMED else marks.LEADING
    rows = np.r_[pattern.leading(parts[0], most), n_features + pattern.leading(parts[1], most)]
    colours = np.where(rows < n_features, marks.SKY, marks.ORANGE)
    with panel(ax, 3, marks.rows_height(len(rows))) as ax:
        draw_bars(
            ax, pattern, RATIO, rows, shared_limits([pattern], RATIO, rows), colours=list(colours)
        )
        marks.guide(ax, y=np.sum(rows < n_features) - 0.5, linestyle=":")
        _label_cut(ax, pattern, RATIO, rows)
        name_classes(ax, study.classes_of(pattern.features.index[rows]))
        kinds = {marks.SKY: "Features", marks.ORANGE: "Blocks' variables"}
        legend(ax, [(Patch(color=colour), kind) for colour, kind in kinds.items()], columns=2)
    return ax


def plot_profile(result: Fitted, *, stage: str | None = None, ax: Axes | None = None) -> Axes:
    """The selectivity ratio of every feature in the table's order, however many there are."""
    pattern = Pattern.of(result, stage)
    ratios = pattern.features[RATIO]
    limits = shared_limits([pattern], RATIO, np.arange(len(ratios)))
    with panel(ax, 5.6, 2) as ax:
        places, heights = np.arange(1, len(ratios) + 1), ratios.clip(*limits).to_numpy()
        colour = marks.BLUE if pattern.predictive else marks.PALE
        # One broken line draws far faster than a line each.
        strokes = np.column_stack([0 * heights, heights, np.nan * heights]).ravel()
        many = len(ratios) > marks.MOST_VECTORS
        ax.plot(places.repeat(3), strokes, color=colour, linewidth=0.7, rasterized=many)
        marks.guide(ax)
        ax.set_ylim(limits)
        taken: list[float] = []
        for peak in np.argsort(-np.abs(heights))[: _NAMED_PEAKS if pattern.predictive else 0]:
            if all(abs(heights[peak] - other) > np.ptp(limits) / 14 for other in taken):
                late = peak > len(ratios) / 2
                annotate(ax, ratios.index[peak], places[peak], heights[peak], leftwards=late)
                taken.append(heights[peak])
        marks.points(ax, places[np.isin(heights, taken)], heights[np.isin(heights, taken)])
        label(
            ax, "Feature, by its place in the table", quantity_name(RATIO), ", ".join(pattern.title)
        )
        pattern.disclaim(ax)
    return ax


def compare_stages(
    stages: Sequence[Stage], *, quantity: str = RATIO, classes: Sequence[str] = ()
) -> list[Axes]:
    """A new figure with a panel per stage on shared axes; `quantity` as in `plot_selectivity`."""
    marks.pick("quantity", quantity, QUANTITIES)
    patterns = [Pattern.of_stage(stage) for stage in stages]
    ranks = [p.features[quantity].abs().rank(method="first").to_numpy() for p in _telling(patterns)]
    # A feature is shown for its best rank in any stage, and placed by the last that predicts.
    rows = _telling(patterns)[0].leading(np.max(ranks, axis=0))
    total = len(ranks[0])
    if len(rows) < total:
        rows = rows[np.argsort(-ranks[-1][rows])]
    limits, width = (
        shared_limits(patterns, quantity, rows),
        min(3, 5.2 / min(len(stages), _COLUMNS)),
    )
    with grid(len(stages), width, marks.rows_height(len(rows)), columns=_COLUMNS) as axes:
        for place, (ax, pattern) in enumerate(zip(axes, patterns, strict=True)):
            first = place % _COLUMNS == 0
            draw_bars(ax, pattern, quantity, rows, limits, named=first)
            if classes and (place + 1 == len(axes) or (place + 1) % _COLUMNS == 0):
                name_classes(ax, [classes[row] for row in rows])
            label(
                ax,
                quantity_name(quantity),
                "".join(marks.cut_note(len(rows), total)) if first else "",
                pattern.title,
            )
    return axes


def _telling(patterns: Sequence[Pattern]) -> Sequence[Pattern]:
    """A model of noise can have the largest ratios, and must not set the axes."""
    return [pattern for pattern in patterns if pattern.predictive] or patterns


def shared_limits(patterns: Sequence[Pattern], quantity: str, rows: Ints) -> tuple[float, float]:
    """An axis that holds zero and the rows' values and bands."""
    values = np.concatenate([p.extent(quantity)[:, rows].ravel() for p in _telling(patterns)])
    finite = np.append(values[np.isfinite(values)], 0)
    reach = np.abs(finite).max() or 1
    low = -reach if np.isneginf(values).any() or not values.any() else finite.min()
    high = reach if np.isposinf(values).any() or not values.any() else finite.max()
    return low - 0.05 * (high - low), high + 0.05 * (high - low)


def draw_bars(
    ax: Axes,
    pattern: Pattern,
    quantity: str,
    rows: Ints,
    limits: tuple[float, float],
    *,
    named: bool = True,
    colours: Sequence[str] = (marks.SKY,),
) -> None:
    """A bar and a band for each of the rows."""
    extent = pattern.extent(quantity)[:, rows]
    values, *band = extent.clip(*limits)
    marks.name_rows(ax, list(pattern.features.index[rows]), named=named)
    marks.guide(ax, x=0)
    ax.set_xlim(limits)
    if not pattern.predictive:
        marks.bars(ax, 0, values, facecolor="none", edgecolor=marks.PALE, linewidth=0.6)
        pattern.disclaim(ax)
        return
    marks.bars(ax, 0, values, facecolor=colours)
    if band:
        marks.whiskers(ax, band[0], band[1])
    if quantity == "vip":
        marks.guide(ax, x=1, linestyle="--")
    for row in np.flatnonzero(np.isinf(extent[0])).tolist():
        annotate(ax, "infinite", values[row], row, leftwards=values[row] > 0)


def _label_cut(ax: Axes, pattern: Pattern, quantity: str, rows: Ints) -> None:
    cut = marks.cut_note(len(rows), len(pattern.features))
    label(ax, quantity_name(quantity), title=[pattern.title[0], ", ".join(pattern.title[1:]), *cut])


def quantity_name(quantity: str) -> str:
    """As an axis is labelled."""
    return "VIP" if quantity == "vip" else quantity.replace("_", " ").capitalize()
