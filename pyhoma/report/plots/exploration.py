"""A first look at the data: PCA, correlations and normal probability."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from pyhoma.arrays import Floats, Mask
from pyhoma.errors import DataError
from pyhoma.explore.columns import most_levels
from pyhoma.explore.correlation import Correlations, clustered
from pyhoma.explore.normality import NormalProbability
from pyhoma.explore.pca import Pca
from pyhoma.prepare.transform import is_categorical, level_codes, levels_of
from pyhoma.reading.annotations import classes_in
from pyhoma.reading.cells import exact_values, labels
from pyhoma.reading.columns import Names, column_of
from pyhoma.report.canvas import grid, panel
from pyhoma.report.plots import marks
from pyhoma.report.plots.lettering import label, legend, name_classes, name_ticks, notice
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studies.participants import rows_to_explore
from pyhoma.studies.study import Study
from pyhoma.wording import shortened

_MOST_POINTS = 150  # of a normal probability plot
_MOST_IN_MATRIX = 45
_MOST_CODES = 12  # different numbers that get a colour each, and not a scale
_STYLES = 54  # 6 colours by 9 markers


def plot_pca(result: Pca | Study, *, by: str | None = None, ax: Axes | None = None) -> Axes:
    """The participants' scores on the first two principal components, coloured `by` any column.

    The default is the PCA's `by` or the study's `pca_by`. A single component gives a histogram.
    """
    pca = _pca(result)
    names = [f"PC{row.component} ({row.share:.1%})" for row in pca.headline().itertuples()]
    with panel(ax, 2.6, 2.6) as ax:
        _scores(ax, pca.scores.to_numpy(), names, _colours(result, by))
    return ax


def plot_scores(
    study: AssociationStudy, *, stage: str | None = None, ax: Axes | None = None
) -> Axes:
    """The participants' scores along the target and across it, coloured by the outcome."""
    chosen, train = study.stages[marks.pick("stage", stage, study.stages)], study.prepared.train
    scores = np.column_stack([chosen.model.score, study.scores_across(chosen)])
    with panel(ax, 3, 2.6) as ax:
        names = ["Along the target", "Across the target"]
        _scores(ax, scores, names, train.described[[study.settings.outcome]])
        marks.guide(ax, x=0)
        if not chosen.predictive:
            notice(ax, "No evidence of prediction: a separation here is no finding")
    return ax


def _scores(ax: Axes, scores: Floats, names: list[str], colours: pd.DataFrame | None) -> None:
    """The first two columns, or a histogram of the only one."""
    title = "Scores" if colours is None else f"Scores by {colours.columns[0]}"
    label(ax, names[0], names[1] if names[1:] else "Participants", title)
    if colours is None:
        _people(ax, scores, np.ones(len(scores), dtype=bool), 0)
    elif _is_continuous(colours):
        _graded(ax, scores, colours)
    else:
        (name,) = colours
        levels = levels_of(labels(colours, name))
        codes = level_codes(colours, name, levels)
        if len(levels) > most_levels(len(scores)):  # a legend could list the participants
            codes = np.where(codes < 0, -1, codes % _STYLES)
            for k in np.unique(codes):
                _people(ax, scores, codes == k, None if k < 0 else int(k))
            label(ax, ax.get_xlabel(), ax.get_ylabel(), [title, "(colours repeat)"])
            return
        entries = [(_people(ax, scores, codes == k, k), text) for k, text in enumerate(levels)]
        if (codes < 0).any():
            entries.append((_people(ax, scores, codes < 0, None), "missing"))
        legend(ax, entries, columns=4)


def _colours(result: Pca | Study, by: str | None) -> pd.DataFrame | None:
    """The one column to colour by, for the rows of the scores."""
    pca = _pca(result)
    if isinstance(result, Pca):
        by, table, rows = by or pca.provenance.settings["by"], pca.data, np.flatnonzero(pca.used)
    else:
        by, table = by or result.settings.pca_by, result.prepared.train.described
        rows = np.arange(len(table))[rows_to_explore(result.prepared)][pca.used]
        if by is not None and by not in table:
            if not result.data.index.is_unique:
                raise DataError(f"The table's index repeats, so run the study with pca_by={by!r}.")
            table = result.data.loc[table.index]
    if by is None:
        return None
    by = Names.of(table).resolve(by, "by")
    return column_of(table, by).iloc[rows].to_frame(by)


def _is_continuous(colours: pd.DataFrame) -> bool:
    column = colours.iloc[:, 0]
    measured = column.dtype.kind == "M" or not is_categorical(column)
    return measured and column.nunique() > _MOST_CODES


def _people(ax: Axes, scores: Floats, chosen: Mask, style: int | None) -> Artist:
    colour = marks.GREY if style is None else marks.PALETTE[style % 6]
    if scores.shape[1] == 1:
        edges = np.histogram_bin_edges(scores, 20)
        return marks.histogram(ax, scores[chosen], edges, {"color": colour})
    # Every dot is drawn, as the others are gaps, so that all have the same size.
    x = np.where(chosen, scores[:, 0], np.nan)
    marker = "o^sDvPX<>"[(style or 0) // 6]
    marks.people(ax, x, scores[:, 1], colour=colour, marker=marker)
    return marks.points(ax, [], [], colour, marker=marker)  # a key that is large enough to read


def _graded(ax: Axes, scores: Floats, colours: pd.DataFrame) -> None:
    (name,) = colours
    if colours[name].dtype.kind == "M":  # such as the day of the run
        days = (colours[name] - colours[name].min()) / pd.Timedelta(days=1)
        name, values = f"{name}, days from the first", days.to_numpy(float)
    else:
        values = exact_values(colours, name)
    if scores.shape[1] == 1:
        marks.people(ax, scores[:, 0], values)
        ax.set_ylabel(shortened(name, 30), parse_math=False)
        return
    _people(ax, scores, np.isnan(values), None)
    dots = ax.scatter(scores[:, 0], scores[:, 1], s=6, c=values, linewidths=0, rasterized=True)
    scale = ax.figure.colorbar(dots, cax=ax.inset_axes((1.03, 0.2, 0.04, 0.6)))
    scale.set_label(shortened(name, 30), parse_math=False)


def plot_loadings(result: Pca | Study, *, ax: Axes | None = None) -> Axes:
    """The columns' loadings on the first two principal components."""
    return _dot_rows(ax, _pca(result).loadings.iloc[:, :2], "Loading", classes_in(result.data))


def plot_scree(result: Pca | Study, *, ax: Axes | None = None) -> Axes:
    """The share of the variance that each principal component holds."""
    scree = _pca(result).scree
    with panel(ax, 2.6, 2) as ax:
        ax.plot(scree["component"], 100 * scree["share"], "o-", color=marks.BLUE, markersize=3)
        ax.set_ylim(bottom=0)
        ax.locator_params("x", integer=True, min_n_ticks=1)
        label(ax, "Principal component", "% of the variance", "Scree")
    return ax


def plot_outliers(result: Pca | Study, *, ax: Axes | None = None) -> Axes:
    """Each row's distance within the kept components and from them, with the 97.5% limits."""
    distances = _pca(result).distances
    with panel(ax, 2.6, 2.6) as ax:
        marks.people(ax, distances.score, distances.orthogonal)
        marks.guide(ax, x=distances.score_limit, linestyle="--")
        if distances.orthogonal.any():
            marks.guide(ax, y=distances.orthogonal_limit, linestyle="--")
        else:  # The kept components hold every column.
            ax.set_yticks([0])
        label(ax, "Score distance", "Orthogonal distance", "Outliers")
    return ax


def plot_correlations(result: Correlations | AssociationStudy, *, ax: Axes | None = None) -> Axes:
    """A clustered correlation map, or a dot per column if they were correlated against one."""
    if isinstance(result, Study):
        matrix, total = result.exploration.matrix, len(result.final.model.features)
        rows = np.sort(marks.leading(matrix.iloc[0], _MOST_IN_MATRIX))
        cut = marks.cut_note(len(rows) - 1, total, "most correlated")
        shown = clustered(matrix.iloc[rows, rows])
        return _heatmap(ax, shown, "Pearson correlation", cut, classes_in(result.data))
    matrix, settings = result.matrix, result.provenance.settings
    kind = "partial correlation" if settings["covariates"] else "correlation"
    name = f"{settings['method'].title()} {kind}"
    if matrix.shape[1] == 1:
        return _dot_rows(ax, matrix, f"{name} with {matrix.columns[0]}", result.classes)
    rows = np.sort(marks.leading(matrix.abs().sum(), _MOST_IN_MATRIX))
    cut = marks.cut_note(len(rows), len(matrix), "most correlated")
    return _heatmap(ax, clustered(matrix.iloc[rows, rows]), name, cut, result.classes)


def plot_outcome_correlations(study: AssociationStudy, *, ax: Axes | None = None) -> Axes:
    """Each feature's Pearson correlation with the outcome, before and after the adjustment."""
    return _dot_rows(ax, *_outcome_correlations(study), classes_in(study.data))


def compare_features(study: AssociationStudy) -> list[Axes]:
    """A new figure of each feature's correlations with the outcome, beside its PCA loadings."""
    table, name = _outcome_correlations(study)
    shown = table.iloc[marks.leading(table.abs().max(axis=1))]
    loadings = _pca(study).loadings.iloc[:, :2].reindex(shown.index)
    with grid(2, 2.4, marks.rows_height(len(shown))) as axes:
        _dots(axes[0], shown, name, marks.cut_note(len(shown), len(table), "most correlated"))
        _dots(axes[1], loadings, "PCA loading", [], named=False)
        name_classes(axes[1], study.classes_of(shown.index))
    return axes


def plot_normal_probability(
    result: NormalProbability | AssociationStudy,
    *,
    column: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A column's sorted values against normal quantiles; by default the least straight column."""
    normal = result.exploration.normality if isinstance(result, Study) else result
    table = normal.normality.sort_values("straightness", ascending=False, kind="stable")
    place = normal.names.index(marks.pick("column", column, table["column"]))
    row = normal.normality.iloc[place]
    x, y = normal.theoretical[: row.n, place], normal.ordered[: row.n, place]
    # Points evenly spaced along the axis keep the tails whole and thin only the crowded middle.
    kept = np.unique(x.searchsorted(np.linspace(x[0], x[-1], _MOST_POINTS)))
    kept = kept if row.n > _MOST_POINTS else np.arange(row.n)
    with panel(ax, 2.4, 2.4) as ax:
        ends = x[[0, -1]]
        ax.plot(ends, row.line_intercept + row.line_slope * ends, color=marks.GREY, linewidth=0.8)
        marks.people(ax, x[kept], y[kept], markersize=2.5, alpha=1)
        label(ax, "Normal quantile", "Value", [row.column, f"r = {row.straightness:.3f}"])
    return ax


def _pca(result: Pca | Study) -> Pca:
    return result.pca if isinstance(result, Study) else result


def _outcome_correlations(study: AssociationStudy) -> tuple[pd.DataFrame, str]:
    table = study.exploration.outcome_correlations.set_index("feature")
    kinds = {"pearson": "Unadjusted", "partial_pearson": "Adjusted"}
    table = table[list(kinds)[: 1 + bool(study.final.covariates)]].rename(columns=kinds)
    return table, f"Correlation with {study.settings.outcome}"


def _dot_rows(ax: Axes | None, table: pd.DataFrame, name: str, classes: Mapping[str, str]) -> Axes:
    """A row per index label, with a dot for each of one or two columns."""
    shown = table.iloc[marks.leading(table.abs().max(axis=1))]
    with panel(ax, 3, marks.rows_height(len(shown))) as ax:
        _dots(ax, shown, name, marks.cut_note(len(shown), len(table)))
        name_classes(ax, [classes.get(row, "") for row in shown.index])
    return ax


def _dots(
    ax: Axes, shown: pd.DataFrame, name: str, title: list[str], *, named: bool = True
) -> None:
    marks.name_rows(ax, list(shown.index), named=named)
    marks.guide(ax, x=0)
    kinds = zip(shown.items(), (marks.BLUE, marks.VERMILION), "oD", strict=False)
    entries = [
        (marks.points(ax, values, np.arange(len(shown)), colour, marker=marker), kind)
        for (kind, values), colour, marker in kinds
    ]
    label(ax, name, title=title)
    if len(entries) > 1:
        legend(ax, entries, columns=2)


def _heatmap(
    ax: Axes | None, shown: pd.DataFrame, name: str, cut: list[str], classes: Mapping[str, str]
) -> Axes:
    side = max(0.115 * len(shown), 2)
    with panel(ax, side, side) as ax:
        edges = np.arange(len(shown) + 1) - 0.5
        mesh = ax.pcolormesh(edges, edges, shown, cmap="RdBu_r", vmin=-1, vmax=1, rasterized=True)
        ax.set(ylim=(edges[-1], edges[0]), facecolor=marks.GREY)
        rows = [f"{row} · {classes[row]}" if row in classes else row for row in shown.index]
        name_ticks(ax.yaxis, rows, fontsize="small")
        name_ticks(ax.xaxis, shown.columns, fontsize="small", rotation=90)
        ax.spines[:].set_visible(False)
        scale = ax.inset_axes((1.03, 0.25, 0.03, 0.5))
        ax.figure.colorbar(mesh, cax=scale, ticks=[-1, 0, 1], label=name)
        label(ax, title=cut)
    return ax
