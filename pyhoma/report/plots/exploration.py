"""A first look at the data: PCA, correlations and normal probability."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pyhoma.explore.correlation import Correlations, clustered
from pyhoma.explore.normality import NormalProbability
from pyhoma.explore.pca import Pca
from pyhoma.report.canvas import grid, panel
from pyhoma.report.plots import marks
from pyhoma.report.plots.lettering import label, legend, name_ticks
from pyhoma.studies.associations.result import AssociationStudy

_MOST_POINTS = 150  # of a normal probability plot
_MOST_IN_MATRIX = 45


def plot_pca(result: Pca | AssociationStudy, *, ax: Axes | None = None) -> Axes:
    """The rows' scores on the first two principal components, or a histogram if there is one."""
    pca = _pca(result)
    names = [f"PC{row.component} ({row.share:.1%})" for row in pca.headline().itertuples()]
    scores = pca.scores.to_numpy()
    with panel(ax, 2.6, 2.6) as ax:
        if len(names) > 1:
            marks.people(ax, scores[:, 0], scores[:, 1])
            label(ax, names[0], names[1], "Scores")
        else:
            edges = np.histogram_bin_edges(scores, 20)
            marks.histogram(ax, scores, edges, {"color": marks.BLUE})
            label(ax, names[0], "Rows", "Scores")
    return ax


def plot_loadings(result: Pca | AssociationStudy, *, ax: Axes | None = None) -> Axes:
    """The columns' loadings on the first two principal components."""
    return _dot_rows(ax, _pca(result).loadings.iloc[:, :2], "Loading")


def plot_scree(result: Pca | AssociationStudy, *, ax: Axes | None = None) -> Axes:
    """The share of the variance that each principal component holds."""
    scree = _pca(result).scree
    with panel(ax, 2.6, 2) as ax:
        ax.plot(scree["component"], 100 * scree["share"], "o-", color=marks.BLUE, markersize=3)
        ax.set_ylim(bottom=0)
        ax.locator_params("x", integer=True, min_n_ticks=1)
        label(ax, "Principal component", "% of the variance", "Scree")
    return ax


def plot_outliers(result: Pca | AssociationStudy, *, ax: Axes | None = None) -> Axes:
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
    if isinstance(result, AssociationStudy):
        matrix, total = result.exploration.matrix, len(result.final.model.features)
        rows = np.sort(marks.leading(matrix.iloc[0], _MOST_IN_MATRIX))
        cut = marks.cut_note(len(rows) - 1, total, "most correlated")
        return _heatmap(ax, clustered(matrix.iloc[rows, rows]), "Pearson correlation", cut)
    matrix, settings = result.matrix, result.provenance.settings
    kind = "partial correlation" if settings["covariates"] else "correlation"
    name = f"{settings['method'].title()} {kind}"
    if matrix.shape[1] == 1:
        return _dot_rows(ax, matrix, f"{name} with {matrix.columns[0]}")
    rows = np.sort(marks.leading(matrix.abs().sum(), _MOST_IN_MATRIX))
    cut = marks.cut_note(len(rows), len(matrix), "most correlated")
    return _heatmap(ax, clustered(matrix.iloc[rows, rows]), name, cut)


def plot_outcome_correlations(study: AssociationStudy, *, ax: Axes | None = None) -> Axes:
    """Each feature's Pearson correlation with the outcome, before and after the adjustment."""
    return _dot_rows(ax, *_outcome_correlations(study))


def compare_features(study: AssociationStudy) -> list[Axes]:
    """A new figure of each feature's correlations with the outcome, beside its PCA loadings."""
    table, name = _outcome_correlations(study)
    shown = table.iloc[marks.leading(table.abs().max(axis=1))]
    loadings = _pca(study).loadings.iloc[:, :2].reindex(shown.index)
    with grid(2, 2.4, marks.rows_height(len(shown))) as axes:
        _dots(axes[0], shown, name, marks.cut_note(len(shown), len(table), "most correlated"))
        _dots(axes[1], loadings, "PCA loading", [], named=False)
    return axes


def plot_normal_probability(
    result: NormalProbability | AssociationStudy,
    *,
    column: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A column's sorted values against normal quantiles; by default the least straight column."""
    normal = result.exploration.normality if isinstance(result, AssociationStudy) else result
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


def _pca(result: Pca | AssociationStudy) -> Pca:
    return result.exploration.pca if isinstance(result, AssociationStudy) else result


def _outcome_correlations(study: AssociationStudy) -> tuple[pd.DataFrame, str]:
    table = study.exploration.outcome_correlations.set_index("feature")
    kinds = {"pearson": "Unadjusted", "partial_pearson": "Adjusted"}
    table = table[list(kinds)[: 1 + bool(study.final.covariates)]].rename(columns=kinds)
    return table, f"Correlation with {study.settings.outcome}"


def _dot_rows(ax: Axes | None, table: pd.DataFrame, name: str) -> Axes:
    """A row per index label, with a dot for each of one or two columns."""
    shown = table.iloc[marks.leading(table.abs().max(axis=1))]
    with panel(ax, 3, marks.rows_height(len(shown))) as ax:
        _dots(ax, shown, name, marks.cut_note(len(shown), len(table)))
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


def _heatmap(ax: Axes | None, shown: pd.DataFrame, name: str, cut: list[str]) -> Axes:
    side = max(0.115 * len(shown), 2)
    with panel(ax, side, side) as ax:
        edges = np.arange(len(shown) + 1) - 0.5
        mesh = ax.pcolormesh(edges, edges, shown, cmap="RdBu_r", vmin=-1, vmax=1, rasterized=True)
        ax.set(ylim=(edges[-1], edges[0]), facecolor=marks.GREY)
        name_ticks(ax.yaxis, shown.index, fontsize="small")
        name_ticks(ax.xaxis, shown.columns, fontsize="small", rotation=90)
        ax.spines[:].set_visible(False)
        scale = ax.inset_axes((1.03, 0.25, 0.03, 0.5))
        ax.figure.colorbar(mesh, cax=scale, ticks=[-1, 0, 1], label=name)
        label(ax, title=cut)
    return ax
