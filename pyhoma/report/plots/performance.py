"""How well a signature predicts. With no `cohort`, a plot shows every cohort."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from pyhoma.errors import DataError
from pyhoma.measures.auc_results import Roc
from pyhoma.prepare.prepared import whole_cohort
from pyhoma.report.canvas import panel
from pyhoma.report.plots import marks
from pyhoma.report.plots.lettering import label, legend, notice
from pyhoma.studies.evaluation.result import EvaluationStudy
from pyhoma.studies.signature.result import SignatureStudy
from pyhoma.studies.signature.tables import SIGNATURE
from pyhoma.wording import capitalised

Judged = SignatureStudy | EvaluationStudy  # a study with a model's scores of some cohorts

SIDE = 2.4  # inches
_TOO_SHORT = "No event within the horizon, or nobody followed so long."
ADJUSTED_FOR = {  # by the analysis of change
    "raw": "nothing",
    "weight": "weight change",
    "baseline": "baseline",
    "weight and baseline": "weight change and baseline",
}


def plot_roc(result: Judged | Roc, *, cohort: str | None = None, ax: Axes | None = None) -> Axes:
    """ROC curves with pointwise bands. One cohort is shown with the models it is compared with."""
    with panel(ax, SIDE, SIDE) as ax:
        if isinstance(result, Roc):
            name = _with_auc("Score", result.auc, result.lower, result.upper)
            _draw_rocs(ax, [(name, result.band, True)], [])
            return ax
        known = pd.concat([result.performance.assign(model=SIGNATURE), result.other_models])
        areas = known.query("metric == 'auc'").set_index(["cohort", "model"])
        curves = [
            (
                _with_auc(name, *areas.loc[key, ["value", "lower", "upper"]]),
                rows,
                key[1] == SIGNATURE,
            )
            for name, key, rows in _curves(result, result.roc, cohort)
        ]
        _draw_rocs(ax, curves, heading(result, cohort))
    return ax


def plot_change(
    study: SignatureStudy,
    *,
    cohort: str | None = None,
    analysis: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The ROC curve for the change in the outcome; by default the last cohort, fully adjusted."""
    if study.change is None or study.change_roc is None:
        raise DataError("This study has no analysis of change. Run it with followup.")
    cohort = marks.pick("cohort", cohort, study.change["cohort"].unique())
    rows = study.change[study.change["cohort"] == cohort].set_index("analysis")
    analysis = marks.pick("analysis", analysis, rows.index)
    row = rows.loc[analysis]
    curves = study.change_roc.set_index(["cohort", "analysis", "model"]).groupby(level=[0, 1, 2])
    ours, plain = (curves.get_group((cohort, analysis, m)) for m in (SIGNATURE, "baseline only"))
    drawn = [
        (f"Score: AUC {row.auc:.2f}", ours, True),
        (f"Baseline only: AUC {row.baseline_auc:.2f}", plain, False),
    ]
    adjusted = "Unadjusted" if analysis == "raw" else f"Adjusted for {ADJUSTED_FOR[analysis]}"
    with panel(ax, SIDE, SIDE) as ax:
        _draw_rocs(ax, drawn, [f"{whole_cohort(cohort)}, n = {row.n:,}", adjusted])
    return ax


def plot_calibration(study: Judged, *, cohort: str | None = None, ax: Axes | None = None) -> Axes:
    """The observed share of positives against the predicted probability, in bins."""
    with panel(ax, SIDE, SIDE) as ax:
        _unit_square(ax)
        entries = []
        curves = _curves(study, study.calibration, cohort)
        for (name, _, bins), style in zip(curves, marks.line_styles(), strict=False):
            ax.vlines(
                bins["predicted"], bins["lower"], bins["upper"], style["color"], linewidth=0.7
            )
            [line] = ax.plot(bins["predicted"], bins["observed"], marker="o", markersize=4, **style)
            entries.append((line, name))
        names = "Predicted probability", "Observed share"
        if horizon := study.settings.horizon:
            names = f"Predicted risk (horizon {horizon:g})", "Observed risk"
        label(ax, *names, heading(study, cohort))
        _zoom(ax, max((bins[["predicted", "upper"]].max().max() for *_, bins in curves), default=1))
        if cohort is None:
            legend(ax, entries)
    return ax


def plot_decision_curve(
    study: Judged, *, cohort: str | None = None, ax: Axes | None = None
) -> Axes:
    """Net benefit at each threshold, beside that of acting on everyone and on nobody."""
    curves = _curves(study, study.decision_curve, cohort)
    with panel(ax, SIDE, SIDE) as ax:
        if not curves:
            notice(ax, _TOO_SHORT)
            return ax
        entries: list[tuple[Artist, str]] = []
        for (name, (_, model), rows), style in zip(curves, marks.line_styles(), strict=False):
            entries.append((ax.plot(rows["threshold"], rows["net_benefit"], **style)[0], name))
            if model == SIGNATURE:
                [everyone] = ax.plot(
                    rows["threshold"], rows["treat_all"], ":", color=marks.INK, lw=1
                )
        entries += [(everyone, "Act on everyone"), (marks.guide(ax), "Act on nobody")]
        top = max(0.01, *(rows[["net_benefit", "treat_all"]].max().max() for *_, rows in curves))
        ax.set(xlim=(0, 1), ylim=(-0.2 * top, 1.08 * top))
        label(ax, "Threshold probability", "Net benefit", heading(study, cohort))
        legend(ax, entries)
    return ax


def plot_predicted(study: Judged, *, cohort: str | None = None, ax: Axes | None = None) -> Axes:
    """Predicted against observed, in one cohort: by default the last, and in the first repeat.

    For a binary outcome it is the distribution of the probabilities in each class.
    """
    cohort = marks.pick("cohort", cohort, study.scores[SIGNATURE])
    scores, title = study.scores[SIGNATURE][cohort], heading(study, cohort)
    observed, predicted = scores.observed, scores.predicted[0]
    with panel(ax, SIDE, SIDE) as ax:
        if study.model.outcome.classes is None:
            ends = [min(observed.min(), predicted.min()), max(observed.max(), predicted.max())]
            ax.plot(ends, ends, color=marks.GREY, linewidth=0.7)
            marks.people(ax, predicted, observed)
            name = study.model.outcome.name_on_its_scale
            label(ax, f"Predicted {name}", f"Observed {name}", title)
            return ax
        entries, names = [], study.model.outcome.classes
        probable = study.model.threshold is not None
        edges = np.histogram_bin_edges(predicted, 20, (0, 1) if probable else None)
        ax.set_xlim(edges[0], edges[-1])
        for code, (name, style) in enumerate(zip(names, marks.line_styles(), strict=False)):
            drawn = marks.histogram(ax, predicted[observed == code], edges, style)
            entries.append((drawn, f"Observed {name}"))
        label(ax, "Predicted probability" if probable else "Score", "People", title)
        legend(ax, entries)
    return ax


def _curves(
    study: Judged, table: pd.DataFrame | None, cohort: str | None
) -> list[tuple[str, tuple[str, str], pd.DataFrame]]:
    """Name, cohort and model, and rows: of the signature in each cohort, or of one's models."""
    if table is None:
        raise DataError(
            f"This plot needs a class or an event; the family is {study.family.name!r}."
        )
    table = table if "model" in table else table.assign(model=SIGNATURE)
    groups = table.groupby(["cohort", "model"], sort=False)
    if cohort is None:
        own = ((study.model_name(key[0]), key, rows) for key, rows in groups if key[1] == SIGNATURE)
        return [
            (key[0] if name == SIGNATURE else f"{key[0]}, {name}", key, rows)
            for name, key, rows in own
        ]
    marks.pick("cohort", cohort, study.scores[SIGNATURE])
    names = {model: model for model in study.scores} | {SIGNATURE: study.model_name(cohort)}
    shown = ((names[key[1]], key, rows) for key, rows in groups if key[0] == cohort)
    return [(capitalised(name), key, rows) for name, key, rows in shown]


def heading(study: Judged, cohort: str | None) -> list[str]:
    """The lines of a cohort's title."""
    if cohort is None:
        return []
    return [*study.title_of(cohort), f"n = {len(study.rows[cohort]):,}"]


def _with_auc(name: str, auc: float, lower: float, upper: float) -> str:
    return f"{name}: AUC {auc:.2f} ({lower:.2f}–{upper:.2f})"


def _draw_rocs(
    ax: Axes, curves: Iterable[tuple[str, pd.DataFrame, bool]], title: list[str]
) -> None:
    _unit_square(ax)
    entries = []
    for (name, rows, banded), style in zip(curves, marks.line_styles(), strict=False):
        x = 1 - rows["specificity"].to_numpy()
        if banded:
            ax.fill_between(x, rows["lower"], rows["upper"], color=style["color"], alpha=0.15, lw=0)
        entries.append((ax.plot([0, *x], [0, *rows["sensitivity"]], **style)[0], name))
    label(ax, "1 − specificity", "Sensitivity", title)
    if entries:
        legend(ax, entries)
    else:
        notice(ax, _TOO_SHORT)


def _unit_square(ax: Axes) -> None:
    ax.plot([0, 1], [0, 1], color=marks.GREY, linewidth=0.7)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])


def _zoom(ax: Axes, highest: float) -> None:
    """The corner of the unit square in which a rare outcome's probabilities lie."""
    if end := next((end for end in (0.02, 0.05, 0.1, 0.2, 0.4, 0.6) if highest < end), None):
        ticks, limits = [0, end / 2, end], (-0.02 * end, 1.02 * end)
        ax.set(xlim=limits, ylim=limits, xticks=ticks, yticks=ticks)
