"""Simulated cohorts for the guards: null ones with a fault, and clean ones that look like it."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

FAULTS = ("skewed", "batched", "repeated", "copied", "incomplete", "wide", "coded")
MIXTURES = (
    ("skewed", "batched"),
    ("skewed", "repeated", "incomplete"),
    ("batched", "copied", "wide"),
    ("skewed", "batched", "repeated", "incomplete", "wide", "coded"),
)
ROLES: dict[str, Any] = {"outcome": "y", "features": "x*", "covariates": ["bmi", "run"]}
CODES = (7777, 9999)


def null_cohort(
    seed: int, faults: Collection[str] = (), *, confounded: bool = True
) -> pd.DataFrame:
    """The outcome and the features both rise with BMI, and are otherwise independent.

    `repeated` gives three visits under an ID, and `copied` two injections under none. `run` is a
    grade, or with `batched` a batch. `coded` writes `CODES` for some of the BMIs. Unless it is
    `confounded`, the outcome has nothing to do with either covariate.
    """
    rng = np.random.default_rng([13, seed])
    times = 3 if "repeated" in faults else 2 if "copied" in faults else 1
    n_people, width = 120 if times == 1 else 60, 1 + (300 if "wide" in faults else 20)
    bmi, run = rng.normal(27, 4, n_people), rng.integers(1, 7, n_people)
    own = rng.normal(size=(n_people, width))
    own[:, 1:] += rng.normal(size=(n_people, 2)) @ rng.normal(0, 0.4, (2, width - 1))
    shifts = rng.normal(size=(7, width)) if "batched" in faults else np.arange(7)[:, None] / 10
    values = np.outer(bmi - 27, rng.uniform(0.15, 0.3, width)) + shifts[run] + own
    values[:, 0] = values[:, 0] if confounded else own[:, 0]
    person = np.repeat(np.arange(n_people), times)
    error = 0.5 if "repeated" in faults else 0.03 if "copied" in faults else 0
    values = values[person] + error * rng.normal(size=(len(person), width))
    values = np.exp(values / 2) if "skewed" in faults else values + 20
    if "incomplete" in faults:
        shares = np.r_[0, rng.choice([0.02, 0.1, 0.9], width - 1, p=[0.6, 0.2, 0.2])]
        values[rng.random(values.shape) < shares] = np.nan
    table = pd.DataFrame(values, columns=["y", *(f"x{j}" for j in range(1, width))])
    known = pd.DataFrame({"bmi": bmi[person].round(1), "run": run[person]})
    if "repeated" in faults:
        known["k"] = rng.permutation(n_people)[person] + 1001
    if "coded" in faults:
        known.loc[rng.choice(len(known), 6, replace=False), "bmi"] = CODES * 3
    order = rng.permutation(len(table))
    return pd.concat([known, table], axis=1).iloc[order].reset_index(drop=True)


def clean_cohort(seed: int) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A cohort with a real association that needs nothing done to it, and its columns' roles.

    It has some twins, real outliers among the features, a grade, a count and an age in years, and
    unused columns of many kinds.
    """
    rng = np.random.default_rng([14, seed])
    n, width = int(rng.choice([40, 100, 250, 800])), int(rng.choice([3, 10, 40, 200]))
    age, grade = rng.integers(30, 70, n), rng.integers(1, rng.integers(4, 8), n)
    count, bmi = rng.poisson(2, n), rng.normal(27, 3.5, n).round(1)
    factors, own = rng.normal(size=(n, 3)), rng.normal(size=(n, width))
    for part in (factors, own):  # A tenth are twins, who correlate by 0.6.
        pairs = n // 20
        part[:pairs] = 0.6 * part[pairs : 2 * pairs] + 0.8 * part[:pairs]
    causes = np.column_stack([(age - 50) / 12, grade / 2, count / 2, (bmi - 27) / 3.5])
    x = factors @ rng.normal(0, 0.6, (3, width)) + causes @ rng.normal(0, 0.3, (4, width)) + own
    y = causes @ [0.3, 0.3, 0.2, 0.4] + factors[:, 0] + rng.normal(size=n) + 12
    x += 15 * rng.integers(2)
    x += (rng.random(x.shape) < 0.01) * rng.uniform(5, 15, x.shape)
    table = pd.DataFrame(x.round(int(rng.choice([1, 3])))).add_prefix("x")
    others = {
        "y": y.round(2),
        "age": age,
        "grade": grade,
        "count": count,
        "bmi": bmi,
        "id": np.arange(n) + 1,
        "pressure": (125 + 8 * factors[:, 0] + 10 * rng.normal(size=n)).round(),
        "town": rng.integers(n // 4, size=n).astype(str),
        "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(90, size=n), "D"),
    }
    roles = {"outcome": "y", "features": "x*", "covariates": ["age", "grade", "count", "bmi"]}
    return pd.concat([table, pd.DataFrame(others)], axis=1), roles
