"""Where a path may be cut, and whether a cut path has shown its minimum."""

import numpy as np

from pyhoma.signature.cv_curve import Curve

_CLEAR_SES = 2.0
_MARGIN_STEPS = 5


def safe_depth(pilot: Curve) -> float:
    """The share of the largest lambda down to which related runs are fitted; 0 for all the way."""
    cut = np.flatnonzero(~_clear(pilot))[-1] + _MARGIN_STEPS
    return float(pilot.lambdas[cut] / pilot.lambdas[0]) if cut < len(pilot.lambdas) - 1 else 0.0


def is_past_minimum(curve: Curve) -> bool:
    """Whether the rest of the path can be left unfitted."""
    return curve.complete or bool(len(curve.lambdas) and _clear(curve)[-1])


def _clear(curve: Curve) -> np.ndarray:
    best = curve.index_min
    return curve.cost > curve.cost[best] + _CLEAR_SES * np.maximum(curve.se, curve.se[best])
