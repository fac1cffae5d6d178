"""Inputs that several topics share: the R packages' own data, and simulated hard cases."""

import functools

import numpy as np

from pyhoma.arrays import Floats
from validation import plain_r

HARD = ("wide", "rank-deficient", "near-collinear", "tied", "tiny", "offset")


@functools.cache
def _package_data() -> dict[str, Floats]:
    return plain_r.run("_package_data", [{}]).answers[0]


def package_data(name: str) -> tuple[Floats, Floats]:
    """Features and outcome of a data set named in `R/_package_data.R`."""
    return _package_data()[f"{name}_x"].copy(), _package_data()[f"{name}_y"].copy()


def named(name: str) -> tuple[Floats, Floats]:
    """A hard case or a package's data set."""
    return hard(name) if name in HARD else package_data(name)


def hard(kind: str) -> tuple[Floats, Floats]:
    """Simulated features and a continuous outcome, hard in one of the `HARD` ways."""
    rng = np.random.default_rng(HARD.index(kind))
    n_rows, n_features = {"wide": (30, 200), "tiny": (12, 3)}.get(kind, (80, 10))
    factors = rng.normal(size=(n_rows, 3))
    noise = {"rank-deficient": 0, "near-collinear": 1e-3}.get(kind, 1)
    x = factors @ rng.normal(size=(3, n_features)) + noise * rng.normal(size=(n_rows, n_features))
    y = factors @ [1, -0.7, 0.4] + 0.7 * rng.normal(size=n_rows)
    if kind == "tied":
        return np.round(x / 2), np.round(y)
    return (x + 1e8, y) if kind == "offset" else (x, y)
