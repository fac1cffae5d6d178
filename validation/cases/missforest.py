"""missForest through the bridge against plain R, from the same seed under both samplers."""

import functools
import warnings

from pyhoma.arrays import Floats
from r_bridge import RWarning, missforest
from validation import inputs, real_data
from validation.case import Case, Quantity, Values
from validation.gaps import with_gaps

QUANTITIES = (
    Quantity("imputed_values", "missForest", 0, "the same forests from the same seed"),
    Quantity("out_of_bag_error", "missForest", 1e-14, "the same forests from the same seed"),
)


def table(name: str) -> Floats:
    if name == "Singapore":
        people, lipids = real_data.singapore()
        return people[lipids].to_numpy(dtype=float)[:60, :8]
    x, _ = inputs.named(name)
    return x[:40, :6]


def with_holes(name: str, kind: str, seed: int) -> Values:
    return {"x": with_gaps(table(name), 0.1, seed=0), "kind": kind, "seed": seed}


def ours(given: Values) -> Values:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The response has five or fewer", RWarning)  # when tied
        found = missforest.impute(given["x"], seed=given["seed"], sample_kind=given["kind"])
    return {"imputed_values": found.values, "out_of_bag_error": found.nrmse}


CASES = [
    Case(
        f"{name}, {kind}",
        "missforest",
        functools.partial(with_holes, name, kind, seed),
        ours,
        QUANTITIES,
        real_data=name == "Singapore",
    )
    for name in ("gasoline", "Singapore", "rank-deficient", "tied", "tiny", "offset")
    for kind, seed in (("rejection", 55), ("rounding", -7))
]
