"""What `r_bridge.proc` returns."""

from dataclasses import dataclass, field
from typing import Any, Literal

from r_bridge.checks import Floats

Direction = Literal["<", ">"]
Focus = Literal["specificity", "sensitivity"]


@dataclass(frozen=True, eq=False)
class Source:
    """All that pROC needs to build a curve again."""

    events: Floats
    scores: Any  # numbers, or an ordered categorical
    direction: Direction
    partial_auc: Floats | Literal[False]
    partial_auc_focus: Focus
    partial_auc_correct: bool
    smoothing: dict[str, Any] | None = None


@dataclass(frozen=True, eq=False)
class Curve:
    """`roc` and DeLong's `ci.auc`. A score at or above a threshold counts as an event.

    With the direction ">", it is at or below. A smoothed curve has no thresholds; it and a partial
    area have NaN for the interval, which `ci_auc` gives by the bootstrap.
    """

    auc: float
    se: float
    lower: float
    upper: float
    thresholds: Floats
    sensitivities: Floats
    specificities: Floats
    source: Source = field(repr=False)


@dataclass(frozen=True)
class Interval:
    """`ci.auc`. For the bootstrap, `auc` is the median of the resamples, as in pROC."""

    lower: float
    auc: float
    upper: float


@dataclass(frozen=True, eq=False)
class Band:
    """Bootstrap intervals at several points of a curve."""

    at: Floats
    lower: Floats
    median: Floats
    upper: Floats


@dataclass(frozen=True)
class PairedTest:
    """`roc.test`, two-sided. The interval is that of `auc - other_auc`."""

    auc: float
    other_auc: float
    lower: float
    upper: float
    z: float
    p_value: float


@dataclass(frozen=True)
class Comparison:
    """`roc.test`. Only DeLong's paired test has an interval, which is of the difference."""

    method: str
    statistic: float
    p_value: float
    estimates: tuple[float, ...]  # what is compared; Venkatraman's test has none
    lower: float
    upper: float


@dataclass(frozen=True)
class Power:
    """`power.roc.test`, with the quantity that was left out filled in."""

    aucs: tuple[float, ...]
    ncases: float
    ncontrols: float
    sig_level: float
    power: float


@dataclass(frozen=True, eq=False)
class Multiclass:
    """`multiclass.roc`: Hand and Till's mean of the AUCs of all pairs of classes."""

    auc: float
    pairs: dict[tuple[Any, Any], float]
