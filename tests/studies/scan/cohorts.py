"""A small simulated cohort with a follow-up."""

import numpy as np

from tests.crosscheck.folders import FEATURES, cohort

BASE = {"outcome": "HOMA", "features": "m0:m5", "log": [], "n_jobs": 1}
COX = {"outcome": "Event", "family": "cox", "time": "Years"}

__all__ = ["BASE", "COX", "FEATURES", "followed"]


def followed(n=120, gaps=False):
    table, rng = cohort(n, gaps=gaps), np.random.default_rng(1)
    years = np.ceil(rng.exponential(15 / table["HOMA"].fillna(2)))
    return table.assign(
        Event=(years <= 8).astype(int),
        Years=years.clip(max=8),
        Entry=np.floor(years.clip(max=8) * rng.random(n)),
        Sampling=rng.uniform(1, 5, n),
        Clinic=rng.integers(10, size=n),
    )
