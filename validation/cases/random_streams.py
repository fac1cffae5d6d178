"""`set.seed` and `sample`, at sizes on both sides of each change in R's algorithm."""

import functools

from pyhoma.rng import RRandom
from validation.case import Case, Quantity, Values

QUANTITIES = (
    Quantity("without_replacement", "sample", 0, "whole numbers"),
    Quantity("with_replacement", "sample(replace = TRUE)", 0, "whole numbers"),
    Quantity("next_uniforms", "runif", 0, "the same bits"),
)
SHAPES = (  # n, size, calls
    (1, 1, 3),
    (10, 10, 50),
    (512, 512, 5),
    (513, 200, 5),
    (836, 418, 200),
    (2**15, 20, 3),
    (2**15 + 1, 2**15, 2),
    (100_000, 50_000, 2),
    (10**7, 30, 2),
    (10**7 + 1, 20_000, 2),
    (2**31 - 1, 30, 2),
    (2**31 + 5, 30, 2),
    (10**15, 30, 2),
)


def ours(inputs: Values) -> Values:
    rng = RRandom(inputs["seed"], inputs["kind"])
    shape = inputs["times"], inputs["n"], inputs["size"]
    return {
        "without_replacement": rng.samples(*shape),
        "with_replacement": rng.samples(*shape, replace=True),
        "next_uniforms": rng.uniform(5),
    }


CASES = [
    Case(
        f"{kind}, {size} of {n}",
        "random_streams",
        functools.partial(dict, kind=kind, seed=seed, n=n, size=size, times=times),
        ours,
        QUANTITIES,
    )
    for kind, seed in (("rejection", 55), ("rounding", -7))
    for n, size, times in SHAPES
]
