"""pROC: ROC curves and DeLong's method. A higher score always points to the event."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from r_bridge import session
from r_bridge.checks import Floats, as_events, check_level, per_row


@dataclass(frozen=True, eq=False)
class Curve:
    """`roc` and `ci.auc`. The thresholds rise, and a score at or above one counts as an event."""

    auc: float
    se: float
    lower: float
    upper: float
    thresholds: Floats
    sensitivities: Floats
    specificities: Floats


@dataclass(frozen=True)
class PairedTest:
    """`roc.test`, two-sided. The interval is that of `auc - other_auc`."""

    auc: float
    other_auc: float
    lower: float
    upper: float
    z: float
    p_value: float


def roc(events: ArrayLike, scores: ArrayLike, *, level: float | None = 0.95) -> Curve:
    """The curve, its area and DeLong's interval, which is NaN if `level` is None."""
    events = as_events(events)
    if level is not None:
        check_level(level)
    scores = per_row(scores, events, "scores")
    found = session.call("proc_roc", events=events, scores=scores, level=level)
    auc, se, lower, upper = (
        found[name].item() if name in found else np.nan for name in ("auc", "se", "lower", "upper")
    )
    curve = (found[name] for name in ("thresholds", "sensitivities", "specificities"))
    return Curve(auc, se, lower, upper, *curve)


def paired_test(
    events: ArrayLike, scores: ArrayLike, other_scores: ArrayLike, *, level: float = 0.95
) -> PairedTest:
    """DeLong's test of two scores for the same rows."""
    events = as_events(events)
    check_level(level)
    found = session.call(
        "proc_paired_test",
        events=events,
        scores=per_row(scores, events, "scores"),
        other_scores=per_row(other_scores, events, "other_scores"),
        level=level,
    )
    return PairedTest(**{name: value.item() for name, value in found.items()})
