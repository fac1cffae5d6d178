"""pROC (Robin et al. 2011): ROC curves, their intervals and tests, under pROC's names.

The direction is never chosen from the data: a higher score points to the event unless you say so.
A `seed` is a number, as for `set.seed` just before the call, or a `Session` to draw from.

Example::

    curve = roc(events, scores)
    ci_auc(curve, method="bootstrap", seed=42)
"""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from r_bridge import runtime, session
from r_bridge.checks import (
    Floats,
    SampleKind,
    as_classes,
    as_events,
    as_numbers,
    check_choice,
    check_count,
    check_level,
    per_row,
)
from r_bridge.errors import InputError
from r_bridge.proc_results import (
    Band,
    Comparison,
    Curve,
    Direction,
    Focus,
    Interval,
    Multiclass,
    PairedTest,
    Power,
    Source,
)
from r_bridge.values import RList, as_matrix
from r_bridge.workspace import Session, drawing

if TYPE_CHECKING:
    import pandas as pd

Alternative = Literal["two.sided", "less", "greater"]
BestMethod = Literal["youden", "closest.topleft"]
IntervalMethod = Literal["delong", "bootstrap"]
PairDirection = Literal["<", ">", "auto"]
Smoothing = Literal["binormal", "density", "fitdistr", "logcondens", "logcondens.smooth"]
TestMethod = Literal["delong", "bootstrap", "venkatraman", "sensitivity", "specificity"]
VarianceMethod = Literal["delong", "bootstrap", "obuchowski"]

_TENTHS = tuple(step * 0.1 for step in range(11))  # as R's seq() rounds them


class Bootstrap(TypedDict, total=False):
    """How to resample: by default 2,000 times, within the classes, from the seed 1."""

    boot_n: int
    boot_stratified: bool
    seed: int | Session
    sample_kind: SampleKind


def roc(
    events: ArrayLike,
    scores: ArrayLike,
    *,
    level: float | None = 0.95,
    levels: Sequence[Any] | None = None,
    direction: Direction = "<",
    partial_auc: Sequence[float] | None = None,
    partial_auc_focus: Focus = "specificity",
    partial_auc_correct: bool = False,
) -> Curve:
    """The curve, its area and DeLong's interval, which is NaN if `level` is None.

    `events` are 0 and 1, or the two labels in `levels`, controls first. `scores` are numbers or an
    ordered categorical. `partial_auc` gives the two ends of a partial area, such as `(1, 0.9)`.
    """
    events = as_events(events, levels)
    check_choice(direction, Direction, "direction")
    check_choice(partial_auc_focus, Focus, "partial_auc_focus")
    if level is not None:
        check_level(level)
    ends: Floats | Literal[False] = False
    if partial_auc is not None:
        ends, level = _shares(partial_auc, "partial_auc"), None
        if ends.shape != (2,) or ends[0] == ends[1]:
            raise InputError(f"partial_auc takes two ends, such as (1, 0.9); got {partial_auc!r}.")
    elif partial_auc_correct or partial_auc_focus != "specificity":
        raise InputError("partial_auc_focus and partial_auc_correct need partial_auc.")
    area = (ends, partial_auc_focus, partial_auc_correct)
    return _curve(Source(events, _scores(scores, events), direction, *area), level)


def smooth(
    curve: Curve, method: Smoothing = "binormal", *, n: int = 512, bw: str | float = "nrd0"
) -> Curve:
    """The curve smoothed, at `n` points. `bw` is the bandwidth of the method "density"."""
    check_choice(method, Smoothing, "method")
    check_count(n, "n")
    smoothing = {"method": method, "n": n, "bw": bw}
    return _curve(dataclasses.replace(curve.source, smoothing=smoothing), None)


def coords(
    curve: Curve,
    x: ArrayLike | Literal["all", "local maximas", "best"] = "all",
    *,
    input: str | None = None,
    ret: str | Sequence[str] | None = None,
    best_method: BestMethod = "youden",
    best_weights: Sequence[float] = (1, 0.5),
) -> "pd.DataFrame":
    """The measures `ret` where the measure `input`, by default the threshold, is `x`.

    There is a row per point, and "best" gives several if they tie.
    """
    return _apply("coords", [curve], _where(x, input, ret, best_method, best_weights))


def ci_auc(
    curve: Curve,
    method: IntervalMethod = "delong",
    *,
    level: float = 0.95,
    **bootstrap: Unpack[Bootstrap],
) -> Interval:
    """The interval of the area."""
    check_choice(method, IntervalMethod, "method")
    _check_delong(method, curve)
    found = _apply("ci.auc", [curve], {"method": method}, level, **bootstrap)
    return Interval(*found.tolist())


def ci_se(
    curve: Curve,
    specificities: ArrayLike = _TENTHS,
    *,
    level: float = 0.95,
    **bootstrap: Unpack[Bootstrap],
) -> Band:
    """Bootstrap intervals of the sensitivity, at given specificities."""
    at = _shares(specificities, "specificities")
    return _band(at, _apply("ci.se", [curve], {"specificities": at}, level, **bootstrap))


def ci_sp(
    curve: Curve,
    sensitivities: ArrayLike = _TENTHS,
    *,
    level: float = 0.95,
    **bootstrap: Unpack[Bootstrap],
) -> Band:
    """Bootstrap intervals of the specificity, at given sensitivities."""
    at = _shares(sensitivities, "sensitivities")
    return _band(at, _apply("ci.sp", [curve], {"sensitivities": at}, level, **bootstrap))


def ci_thresholds(
    curve: Curve,
    thresholds: ArrayLike | Literal["all", "local maximas", "best"] = "local maximas",
    *,
    level: float = 0.95,
    **bootstrap: Unpack[Bootstrap],
) -> dict[str, Band]:
    """Bootstrap intervals of the "sensitivity" and the "specificity", at fixed thresholds."""
    found = _apply(
        "ci.thresholds", [curve], {"thresholds": _points(thresholds)}, level, **bootstrap
    )
    at = np.atleast_1d(found.pop("at"))
    return {name: _band(at, values) for name, values in found.items()}


def ci_coords(
    curve: Curve,
    x: ArrayLike | Literal["best"],
    *,
    input: str | None = None,
    ret: str | Sequence[str] | None = None,
    best_method: BestMethod = "youden",
    best_weights: Sequence[float] = (1, 0.5),
    best_policy: Literal["stop", "omit", "random"] = "stop",
    level: float = 0.95,
    **bootstrap: Unpack[Bootstrap],
) -> dict[str, Band]:
    """Bootstrap intervals of `coords`, by measure. For "best", `at` is NaN."""
    where = _where(x, input, ret, best_method, best_weights)
    found = _apply("ci.coords", [curve], where | {"best.policy": best_policy}, level, **bootstrap)
    at = np.array([np.nan]) if isinstance(x, str) else where["x"]
    return {name: _band(at, values) for name, values in found.items()}


def roc_test(
    curve: Curve,
    other: Curve,
    method: TestMethod = "delong",
    *,
    paired: bool = True,
    alternative: Alternative = "two.sided",
    sensitivity: float | None = None,
    specificity: float | None = None,
    ties_method: str = "first",
    level: float = 0.95,
    **bootstrap: Unpack[Bootstrap],
) -> Comparison:
    """Compare two curves. They are of the same people, in one order, unless `paired` is False."""
    check_choice(method, TestMethod, "method")
    check_choice(alternative, Alternative, "alternative")
    _check_delong(method, curve, other)
    if paired:
        _check_paired(curve, other, " For different people, pass paired=False.")
    point = {"sensitivity": sensitivity, "specificity": specificity}
    for name, value in point.items():
        if (value is None) == (method == name):
            raise InputError(f"Give {name} with method={name!r}, and only then.")
    how = {
        "method": method,
        "paired": paired,
        "alternative": alternative,
        "ties.method": ties_method,
    }
    found = _apply("roc.test", [curve, other], how | _given(point), level, **bootstrap)
    estimates = tuple(np.atleast_1d(found.get("estimate", [])).tolist())
    interval = map(float, found.get("conf.int", (np.nan, np.nan)))
    return Comparison(found["method"], found["statistic"], found["p.value"], estimates, *interval)


def paired_test(
    events: ArrayLike, scores: ArrayLike, other_scores: ArrayLike, *, level: float = 0.95
) -> PairedTest:
    """DeLong's test of two scores for the same rows."""
    events = as_events(events)
    sources = [
        Source(events, _scores(values, events, name), "<", False, "specificity", False)
        for name, values in (("scores", scores), ("other_scores", other_scores))
    ]
    found = _apply("roc.test", sources, {"method": "delong", "paired": True}, level)
    (auc, other), (lower, upper) = found["estimate"].tolist(), found["conf.int"].tolist()
    return PairedTest(auc, other, lower, upper, found["statistic"], found["p.value"])


def var(
    curve: Curve,
    method: VarianceMethod = "delong",
    **bootstrap: Unpack[Bootstrap],
) -> float:
    """The variance of the area."""
    check_choice(method, VarianceMethod, "method")
    _check_delong(method, curve)
    return _apply("var", [curve], {"method": method}, None, **bootstrap)


def cov(
    curve: Curve,
    other: Curve,
    method: VarianceMethod = "delong",
    **bootstrap: Unpack[Bootstrap],
) -> float:
    """The covariance of two areas of the same people."""
    check_choice(method, VarianceMethod, "method")
    _check_delong(method, curve, other)
    _check_paired(curve, other)
    return _apply("cov", [curve, other], {"method": method}, None, **bootstrap)


def power_roc_test(
    *curves: Curve,
    auc: float | None = None,
    ncases: float | None = None,
    ncontrols: float | None = None,
    sig_level: float | None = 0.05,
    power: float | None = None,
    kappa: float | None = None,
    alternative: Literal["two.sided", "one.sided"] = "two.sided",
    method: VarianceMethod | None = None,
    **bootstrap: Unpack[Bootstrap],
) -> Power:
    """Power or sample size for an `auc`, one curve or two paired ones. What is None is found.

    `kappa` is the number of controls per case, and `method` that of two curves' variances.
    """
    planned = {"auc": auc, "ncases": ncases, "ncontrols": ncontrols}
    if len(curves) > 2 or (curves and any(value is not None for value in planned.values())):
        raise InputError("Give one or two curves, or else auc, ncases and ncontrols.")
    if method and len(curves) < 2:
        raise InputError("method applies only to two curves.")
    given = _given({**planned, "power": power, "kappa": kappa, "method": method})
    given |= {"sig.level": sig_level, "alternative": alternative}
    found = _apply("power.roc.test", curves, given, None, **bootstrap)
    aucs = tuple(found[name] for name in ("auc", "auc1", "auc2") if name in found)
    return Power(aucs, *(found[name] for name in ("ncases", "ncontrols", "sig.level", "power")))


def multiclass_roc(
    classes: ArrayLike,
    scores: Any,
    *,
    levels: Sequence[Any] | None = None,
    direction: PairDirection = "<",
) -> Multiclass:
    """The AUC over several classes, which are in the order of `levels`, or else sorted.

    `scores` is one score, which rises with the class for the direction "<", or a table with each
    class's probability: by name in a data frame, and else in the classes' order. For one score,
    "auto" is pROC's default: it turns each pair to suit the data, which flatters noise.
    """
    import pandas as pd

    check_choice(direction, PairDirection, "direction")
    coded = as_classes(classes, "classes", levels)
    names, rows = list(coded.categories), np.empty(len(coded))
    if np.ndim(scores) == 2:
        table = scores if hasattr(scores, "columns") else pd.DataFrame(scores)
        wanted = names if table is scores else range(len(names))
        if set(table.columns) != set(wanted):
            raise InputError(f"scores needs a column for each of the classes {names}.")
        columns = {
            str(n): per_row(table[w], rows, "scores") for n, w in zip(names, wanted, strict=True)
        }
        # pROC takes each class's own column with that class as the controls.
        turned: dict[str, PairDirection] = {"<": ">", ">": "<"}
        scores, direction = as_matrix(pd.DataFrame(columns)), turned.get(direction, direction)
    else:
        scores = _scores(scores, rows)
    runtime.require("pROC")
    found = session.compute("proc_multiclass", classes=coded, scores=scores, direction=direction)
    areas = np.atleast_1d(found["pairs"]).tolist()
    return Multiclass(found["auc"], dict(zip(itertools.combinations(names, 2), areas, strict=True)))


def _curve(source: Source, level: float | None) -> Curve:
    found = session.compute("proc_roc", source=_sources([source])[0], level=level)
    auc, se, lower, upper = (found.get(name, np.nan) for name in ("auc", "se", "lower", "upper"))
    thresholds, *shares = (found[n] for n in ("thresholds", "sensitivities", "specificities"))
    return Curve(auc, se, lower, upper, thresholds, shares[0], shares[1], source)


def _apply(
    name: str,
    curves: Sequence[Curve | Source],
    arguments: Mapping[str, Any],
    level: float | None = None,
    *,
    boot_n: int | None = None,
    boot_stratified: bool | None = None,
    seed: int | Session = 1,
    sample_kind: SampleKind = "rejection",
) -> Any:
    """Call the function `name` of pROC."""
    if boot_n is not None:
        check_count(boot_n, "boot_n")
    method = arguments.get("method")
    if method in ("delong", "obuchowski") and (boot_n or boot_stratified is not None):
        raise InputError(f"The method {method!r} draws no resamples. Pass method='bootstrap'.")
    if level is not None:
        check_level(level)
    given = _given({"boot.n": boot_n, "boot.stratified": boot_stratified, "conf.level": level})
    call = {"name": name, "sources": _sources(curves), "arguments": {**arguments, **given}}
    return drawing("proc_apply", seed, sample_kind, **call)


def _sources(curves: Sequence[Curve | Source]) -> RList:
    if not all(isinstance(curve, Curve | Source) for curve in curves):
        raise InputError("This takes a curve: call roc(events, scores) first.")
    runtime.require("pROC")
    return RList(vars(curve.source if isinstance(curve, Curve) else curve) for curve in curves)


def _given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """One that is None keeps pROC's default."""
    return {name: value for name, value in arguments.items() if value is not None}


def _scores(scores: Any, events: Floats, name: str = "scores") -> Any:
    if getattr(getattr(scores, "dtype", None), "name", "") != "category":
        return per_row(scores, events, name)
    ranked = getattr(scores, "array", scores)
    if not ranked.ordered:
        raise InputError(f"{name} are categories without an order. Use as_ordered().")
    per_row(np.where(ranked.codes < 0, np.nan, 0), events, name)
    return ranked


def _where(
    x: Any, input: str | None, ret: Any, best_method: str, best_weights: Sequence[float]
) -> dict[str, Any]:
    check_choice(best_method, BestMethod, "best_method")
    best = {"best.method": best_method, "best.weights": as_numbers(best_weights, "best_weights")}
    return _given({"x": _points(x), "input": input, "ret": ret}) | best


def _points(x: Any) -> Any:
    return x if isinstance(x, str) else np.atleast_1d(as_numbers(x, "The points"))


def _shares(values: ArrayLike, name: str) -> Floats:
    shares = np.atleast_1d(as_numbers(values, name))
    if not ((shares >= 0) & (shares <= 1)).all():
        raise InputError(f"{name} must be from 0 to 1, and not percentages; got {values!r}.")
    return shares


def _band(at: Floats, by_column: Floats) -> Band:
    return Band(at, *by_column.reshape(3, -1))


def _check_delong(method: str, *curves: Curve) -> None:
    """pROC would switch to the bootstrap."""
    plain = all(not s["smoothing"] and s["partial_auc"] is False for s in _sources(curves))
    if method == "delong" and not plain:
        raise InputError("A partial area or a smoothed curve needs method='bootstrap'.")


def _check_paired(curve: Curve, other: Curve, remedy: str = "") -> None:
    if not np.array_equal(curve.source.events, other.source.events):
        raise InputError(f"The two curves have different events, so they are not paired.{remedy}")
