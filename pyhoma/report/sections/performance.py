"""The figures of how well a model predicts, for a signature and for an evaluation."""

from collections.abc import Callable, Iterable, Iterator

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pyhoma.report import plots
from pyhoma.report.canvas import panels
from pyhoma.report.page import Chart, Sample
from pyhoma.report.plots.performance import SIDE, Judged


def charts(
    study: Judged, names: Iterable[str], sample: Sample, on_roc: str = "", on_people: str = ""
) -> Iterator[Chart]:
    """Each with a panel per cohort. `on_roc` and `on_people` end the captions that they fit."""
    by_horizon = ""
    if horizon := study.settings.horizon:
        by_horizon = f"For the event within the horizon of {horizon:g}. "
    predicted = "A dot per participant. On the line, the prediction is exact."
    if study.model.outcome.classes:
        predicted = "The predicted probabilities within each observed class."
    known: dict[str, tuple[Callable[..., Axes], str, str]] = {
        "incidence": (
            plots.plot_incidence,
            "Cumulative incidence by quartile of the score",
            "Kaplan–Meier estimates at round times, with 95% bands for the outer quartiles. The "
            f"upright line is the horizon. {on_people}",
        ),
        "roc": (
            plots.plot_roc,
            "ROC curves",
            f"{by_horizon}With pointwise 95% bands, and each AUC's 95% interval. The diagonal is "
            f"chance. {on_roc}",
        ),
        "calibration": (
            plots.plot_calibration,
            "Calibration",
            f"{by_horizon}Participants are grouped by their predicted probability, with 95% "
            "intervals. On the diagonal, the probabilities are right.",
        ),
        "decision_curve": (
            plots.plot_decision_curve,
            "Decision curves",
            f"{by_horizon}A model is worth using at the thresholds where it lies above both simple "
            "policies.",
        ),
        "predicted": (
            plots.plot_predicted,
            "Predicted against observed",
            f"{predicted} {on_people}",
        ),
    }
    for name in names:
        if name in study.family.curves and getattr(study, name) is None:
            continue  # No cohort reaches the horizon.
        plot, title, caption = known[name]
        yield Chart(name, title, sample, _by_cohort(study, plot), caption.strip())


def _by_cohort(study: Judged, plot: Callable[..., Axes]) -> Figure:
    cohorts = list(study.rows)
    side = 1.8 if len(cohorts) > 2 else SIDE
    return panels(lambda cohort, ax: plot(study, cohort=cohort, ax=ax), cohorts, side, side)
