"""What `roc`, `cv_auc` and `compare_auc` return."""

from dataclasses import dataclass

import pandas as pd

from pyhoma.provenance import Provenance
from pyhoma.results import Result


@dataclass(frozen=True, eq=False, repr=False)
class _Area(Result):
    auc: float
    se: float
    lower: float
    upper: float
    level: float
    method: str  # of the interval
    provenance: Provenance

    def _estimate(self) -> str:
        interval = f"{self.level * 100:g}% interval {self.lower:.3f} to {self.upper:.3f}"
        return f"{self.auc:.3f} ({interval}, {self.method})"

    def _table(self) -> pd.DataFrame:
        names = ("auc", "se", "lower", "upper", "level", "method")
        return pd.DataFrame([{name: getattr(self, name) for name in names}])


@dataclass(frozen=True, eq=False, repr=False)
class Roc(_Area):
    """A ROC curve and its area."""

    n_positive: int
    n_negative: int
    curve: pd.DataFrame  # threshold, specificity, sensitivity; from the highest threshold down
    band: pd.DataFrame  # specificity, sensitivity, lower, upper; pointwise, on a fixed grid

    def findings(self) -> list[str]:
        found = [
            f"The AUC is {self._estimate()}, from {self.n_positive} positive and "
            f"{self.n_negative} negative rows."
        ]
        if self.upper < 0.5:
            found.append("The positive class has the lower scores.")
        return found

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"auc": self._table(), "roc": self.band}

    def participant_tables(self) -> dict[str, pd.DataFrame]:
        return {"roc_curve": self.curve}  # its thresholds give away each score


@dataclass(frozen=True, eq=False, repr=False)
class CvAuc(_Area):
    """The mean AUC over folds. With `ties`, the standard error is not cvAUC's own."""

    ties: bool
    repeats: pd.DataFrame  # auc, se, lower and upper for each repeat, and ties

    def findings(self) -> list[str]:
        found = [f"The mean AUC over folds is {self._estimate()}."]
        if len(self.repeats) > 1:
            found.append(
                f"The {len(self.repeats)} repeats use the same people, so the interval is as wide "
                "as that of one."
            )
        if self.ties:
            found.append(
                "Scores that are tied between the classes count half, so the interval is narrower "
                "than cvAUC's own, which does not allow for ties."
            )
        if self.se == 0:
            found.append("Every fold separates the classes, so cvAUC's interval says nothing.")
        return found

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"auc": self._table().assign(ties=self.ties), "repeats": self.repeats}


@dataclass(frozen=True, eq=False, repr=False)
class AucComparison(Result):
    """DeLong's paired test. The interval is that of the difference."""

    auc: float
    other_auc: float
    difference: float
    lower: float
    upper: float
    z: float
    p_value: float
    level: float
    provenance: Provenance

    def findings(self) -> list[str]:
        return [
            f"The AUC is {self.auc:.3f} against {self.other_auc:.3f}, a difference of "
            f"{self.difference:.3f} ({self.level * 100:g}% interval {self.lower:.3f} to "
            f"{self.upper:.3f}; paired DeLong test, p = {self.p_value:.2g})."
        ]

    def tables(self) -> dict[str, pd.DataFrame]:
        row = {name: value for name, value in vars(self).items() if name != "provenance"}
        return {"comparison": pd.DataFrame([row])}
