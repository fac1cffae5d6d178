"""`python -m benchmarks.scan_simulations`: do the scan's p-values and q-values hold their level?

The outcome and the skewed, incomplete features follow age and any groups. Of 100 features, 10 also
follow the outcome, and the others have no association with it once age is allowed for.
"""

import argparse

import numpy as np
import pandas as pd

import pyhoma
from benchmarks.scan import FAMILIES

N_ROWS, N_FEATURES, N_TRUE = 600, 100, 10
# Groups, whether their sizes differ, and whether people are weighted.
DESIGNS = {
    "Independent": (0, False, False),
    "Weighted": (0, False, True),
    "8 groups": (8, False, False),
    "20 unequal groups": (20, True, False),
    "60 unequal groups": (60, True, False),
    "120 unequal groups": (120, True, False),
    "200 groups": (200, False, False),
}


def cohort(seed: int, n_groups: int, unequal: bool) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    group = np.arange(N_ROWS) % (n_groups or N_ROWS)
    if unequal:
        group = rng.choice(n_groups, N_ROWS, p=rng.dirichlet(np.full(n_groups, 2)))
    values = rng.normal(size=(N_ROWS, N_FEATURES + 2))
    values += rng.normal(size=values.shape)[group]
    age, own, logs = values[:, 0], values[:, 1], values[:, 2:]
    logs[:, :N_TRUE] += own[:, None] / 2
    x = np.exp((logs + age[:, None] / 2) / 3)
    x[rng.random(x.shape) < 0.05] = np.nan
    link = own / 2 + age / 3
    onset = rng.exponential(np.exp(-link))
    outcomes = {"y": link, "event": (onset < 0.3).astype(int), "time": np.minimum(onset, 0.3)}
    others = {"age": age, "group": group, "w": rng.lognormal(0, 0.7, N_ROWS), **outcomes}
    return pd.DataFrame(x).add_prefix("x").join(pd.DataFrame(others))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=40)
    seeds = range(parser.parse_args().seeds)
    print("| Design | Model | Null p < 0.5 | < 0.05 | < 0.01 | False discoveries | Power |")
    print("|---" * 7 + "|")
    for design, (n_groups, unequal, weighted) in DESIGNS.items():
        settings = {"features": "x*", "log": "x*", "covariates": "age", "n_jobs": 1}
        settings |= {"groups": "group"} if n_groups else {}
        settings |= {"sample_weight": "w"} if weighted else {}
        for name, keywords in FAMILIES.values():
            tables = [
                pyhoma.metabolite_scan(
                    cohort(seed, n_groups, unequal), **settings, **keywords
                ).estimates
                for seed in seeds
            ]
            null = np.concatenate([table["p_value"][N_TRUE:] for table in tables])
            found = np.array([table["q_value"] < 0.05 for table in tables])
            false = found[:, N_TRUE:].sum(axis=1) / np.maximum(found.sum(axis=1), 1)
            shares = [
                *(null[:, None] < [0.5, 0.05, 0.01]).mean(axis=0),
                false.mean(),
                found[:, :N_TRUE].mean(),
            ]
            print(
                f"| {design} | {name} | " + " | ".join(f"{s:.1%}" for s in shares) + " |",
                flush=True,
            )


if __name__ == "__main__":
    main()
