"""Small simulated tables, and a study with few enough fits for a test."""

import numpy as np
import pandas as pd

import pyhoma

QUICK = {
    "nested": {"n_folds": 3, "outer_folds": 3, "n_repeats": 1, "n_bootstrap": 0},
    "published": {"n_folds": 3, "n_runs": 3},
}


def people(n=60, seed=0):
    """Positive features x0 to x5, of which the first two drive y."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(n, 6)) + rng.normal(size=(n, 1)) / 2
    return (
        pd.DataFrame(np.exp(z / 3))
        .add_prefix("x")
        .assign(
            y=np.exp((z[:, 0] - z[:, 1] + rng.normal(size=n) / 2) / 3),
            age=rng.normal(50, 10, n),
            sex=rng.choice(["f", "m"], n),
            who=[f"{seed}-{row}" for row in range(n)],
        )
    )


def with_gaps(table):
    """A few values of x0 and x2 missing, and the lowest of x1 below the limit."""
    rows = np.arange(len(table))
    return table.assign(
        x0=table["x0"].mask(rows % 15 == 1),
        x1=table["x1"].astype(object).mask(table["x1"] < 0.65, "<LOD"),
        x2=table["x2"].mask(rows % 12 == 2),
    )


def quick(table, protocol="nested", **keywords):
    keywords = {"outcome": "y", "features": "x*", **QUICK[protocol], **keywords}
    return pyhoma.metabolite_signature(table, protocol=protocol, **keywords)


def figure(study, cohort="internal", metric="auc"):
    return study.tables()["performance"].set_index(["cohort", "metric"]).loc[(cohort, metric), :]


def internal_scores(study):
    return study.scores["signature"]["internal"].predicted
