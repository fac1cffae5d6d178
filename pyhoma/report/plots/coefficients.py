"""What a signature is made of, and how it was tuned."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from pyhoma.report.canvas import panel
from pyhoma.report.plots import marks
from pyhoma.report.plots.lettering import label, legend, name_classes, notice
from pyhoma.studies.signature.result import SignatureStudy
from pyhoma.wording import counted


def plot_coefficients(study: SignatureStudy, *, ax: Axes | None = None) -> Axes:
    """The signature's features, each with its coefficient per SD and its interval."""
    chosen = study.coefficients.query("selected and role == 'feature'")
    shown = chosen.iloc[marks.leading(chosen["coefficient"])]
    shown = shown.sort_values("coefficient", ascending=False, kind="stable")
    unit = study.family.coefficient_unit(study.model.outcome)
    with panel(ax, 3.2, marks.rows_height(len(shown))) as ax:
        marks.name_rows(ax, list(shown["feature"]))
        name_classes(ax, study.classes_of(shown["feature"]))
        label(ax, f"Coefficient ({unit} per SD)", title=marks.cut_note(len(shown), len(chosen)))
        if shown.empty:
            ax.set_xticks([])
            notice(ax, "The signature is empty: no feature was chosen.")
            return ax
        marks.guide(ax, x=0)
        colour = marks.BLUE if study.predictive else marks.GREY
        _disclaim(study, ax)
        line = marks.whiskers(ax, shown["lower"], shown["upper"])
        marks.points(ax, shown["coefficient"], np.arange(len(shown)), colour, markersize=5)
        if study.n_refits:
            legend(ax, [(line, f"2.5% to 97.5%, {shown['interval'].iloc[0]}")])
    return ax


def plot_selection_frequency(study: SignatureStudy, *, ax: Axes | None = None) -> Axes:
    """How often each feature was chosen, over resamples of the people or over runs."""
    table = study.coefficients.query("role == 'feature' and selection_frequency > 0")
    table = table.sort_values("selection_frequency", ascending=False, kind="stable")
    shown = table.iloc[marks.leading(table["selection_frequency"])]
    refits = counted(study.n_refits, study.procedure.wording.refit)
    with panel(ax, 3.2, marks.rows_height(len(shown))) as ax:
        marks.name_rows(ax, list(shown["feature"]))
        name_classes(ax, study.classes_of(shown["feature"]))
        ax.set_xlim(0, 100)
        title = marks.cut_note(len(shown), study.n_features, "most often chosen")
        title = title if len(shown) < len(table) else []
        label(ax, f"Chosen in % of {refits}", title=title)
        if shown.empty:
            notice(
                ax, "No feature was ever chosen." if study.n_refits else "No resampling was done."
            )
            return ax
        _disclaim(study, ax)
        colours = np.where(shown["selected"], marks.BLUE, marks.GREY)
        marks.bars(ax, 0, 100 * shown["selection_frequency"], facecolor=colours)
        kinds = {marks.BLUE: "In the signature", marks.GREY: "Not in it"}
        legend(ax, [(Patch(color=colour), kind) for colour, kind in kinds.items()], columns=2)
    return ax


def plot_cv_curve(study: SignatureStudy, *, ax: Axes | None = None) -> Axes:
    """The held-out loss along the penalty path, with its standard error and the chosen lambda."""
    curves = study.cv_curve.query("`lambda` > 0").groupby("l1_ratio", sort=False)
    used, loss = next(study.tuning.query("used").itertuples()), study.cv_curve["loss"].iloc[0]
    loss = study.family.deviance if loss == "deviance" else "mean squared error"
    with panel(ax, 3.4, 2.2) as ax:
        entries = []
        for (ratio, curve), style in zip(curves, marks.line_styles(), strict=False):
            x, mean, se = np.log(curve["lambda"]), curve["mean"], curve["se"]
            ax.fill_between(x, mean - se, mean + se, color=style["color"], alpha=0.15, linewidth=0)
            entries.append((ax.plot(x, mean, **style)[0], f"l1_ratio {ratio:g}"))
        rules = {"lambda.min": (used.lambda_min, "-"), "lambda.1se": (used.lambda_1se, ":")}
        lines = [
            (marks.guide(ax, x=np.log(value), linestyle=dashes, linewidth=0.9), rule)
            for rule, (value, dashes) in rules.items()
            if 0 < value < np.inf
        ]
        label(ax, "Penalty, log λ", loss.capitalize())
        if entries:
            legend(ax, entries + lines, columns=2)
        else:
            notice(ax, "There was no penalty to tune.")
    return ax


def _disclaim(study: SignatureStudy, ax: Axes) -> None:
    if not study.predictive:
        notice(ax, "No evidence of prediction: these features are no finding")
