"""Where a path may be cut, and whether a cut path has shown its minimum.

A curve that has merely stopped improving may fall again: when the signal lies in the difference of
two similar features, the minimum is at the very end. So a cut rests on a pilot's whole curve.
The rule is empirical; `benchmarks/shortened_path.py` tests it against `cv.glmnet`.
"""

import numpy as np

from pyhoma.arrays import Mask
from pyhoma.models.elastic_net.cv_curve import Curve

# The other losses hardly punish overfitting, and their curves wander to the end of the path.
SMOOTH_LOSSES = ("mse", "deviance")

# How far a curve must have risen: in SEs of the loss, or in the smaller SEs of the rise itself.
_PILOT_SES = 2.0, 3.0
_RUN_SES = 1.0, 2.0  # less than the pilot's, since a run's curve scatters around it
_PAIRED_FROM = 1 / 3  # of the best lambda; nearer, a mere bump can be many paired SEs high
_FALL = 0.1  # of its rise since the minimum, which a curve may lose and still count as risen
_MARGIN_STEPS = 2
_WORTH_CUTTING = 0.8  # of the path; a later cut saves less than the odd extension costs
_EXTENSION = 1 / 3
_CORRECTION = 0.7
TRIAL_RUNS = 4


def safe_depth(pilot: Curve) -> float:
    """The share of the largest lambda down to which related runs are fitted; 0 for all the way."""
    cut = np.flatnonzero(~_has_risen(pilot, _PILOT_SES))[-1] + _MARGIN_STEPS
    if cut >= _WORTH_CUTTING * len(pilot.lambdas):
        return 0.0
    return float(pilot.lambdas[cut] / pilot.lambdas[0])


def depths_to_try(depth: float) -> tuple[float, ...]:
    """A run that is not past its minimum goes somewhat deeper, and then all the way."""
    return depth, depth * _EXTENSION, 0.0


def corrected_depth(depth: float, reached: list[float]) -> float:
    """Deeper if half of the trial runs had to be fitted twice: the pilot's curve rose early."""
    return depth * _CORRECTION if 2 * sum(d < depth for d in reached) >= TRIAL_RUNS else depth


def is_past_minimum(curve: Curve) -> bool:
    """Whether the rest of the path can be left unfitted."""
    return curve.complete or bool(len(curve.lambdas) and _has_risen(curve, _RUN_SES)[-1])


def _has_risen(curve: Curve, n_ses: tuple[float, float]) -> Mask:
    """Per lambda: past the minimum, clearly above it, and not on the way down again."""
    best = curve.index_min
    rise = curve.cost - curve.cost[best]
    rise[:best] = 0
    # Near the empty model all rows have much the same loss, so the SE at the minimum can be tiny.
    clear = rise > n_ses[0] * np.maximum(curve.steady_se, curve.steady_se[best])
    far = curve.lambdas <= _PAIRED_FROM * curve.lambdas[best]
    clear |= far & (rise > n_ses[1] * curve.paired_se)
    return clear & (rise >= (1 - _FALL) * np.maximum.accumulate(rise))
