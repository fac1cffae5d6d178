"""The imputer, values below a limit and standardising, against the same steps in base R."""

import functools

import numpy as np

from pyhoma.arrays import Floats
from pyhoma.prepare.detection import DetectionLimits
from pyhoma.prepare.imputation import ConditionalMean
from pyhoma.prepare.transform import standardise
from validation import real_data
from validation.case import Case, Quantity, Values
from validation.gaps import with_gaps
from validation.inputs import HARD, hard

QUANTITIES = (
    Quantity("imputed", "eigen, solve", 1e-9, "rounding in two forms of one equation"),
    Quantity("below_limit", "min, sd", 1e-12, "rounding"),
    Quantity("standardised", "scale", 1e-12, "rounding"),
)


def inputs(name: str) -> Values:
    x = _complete(name)
    # The last new rows miss more cells than there are axes, which takes the other form.
    new = np.vstack([with_gaps(x[-10:], 0.1), with_gaps(x[-3:], 0.6)])
    new[:, 0] = x[0, 0]
    return {"x": with_gaps(x[:-3], 0.05), "new": new, "limit": np.quantile(x, 0.01, axis=0)}


def _complete(name: str) -> Floats:
    if name in HARD:
        return hard(name)[0]
    table, names = {"Singapore": real_data.singapore, "MetaHIT": real_data.metahit}[name]()
    return table[names[:133]].to_numpy()[: 236 if name == "Singapore" else 60]


def ours(inputs: Values) -> Values:
    x, new = inputs["x"], inputs["new"].copy()
    ConditionalMean.learn(x).fill(new)
    below = np.full((1, x.shape[1]), np.nan)
    DetectionLimits.learn(x).fill(below, np.isnan(below), inputs["limit"][None])
    return {
        "imputed": new.T[np.isnan(inputs["new"].T)],
        "below_limit": below,
        "standardised": standardise(x)[0],
    }


CASES = [
    Case(name, "imputation", functools.partial(inputs, name), ours, QUANTITIES, name not in HARD)
    for name in (*HARD, "Singapore", "MetaHIT")
]
