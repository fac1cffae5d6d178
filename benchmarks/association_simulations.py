"""Error rates and coverage of the association study, on simulated cohorts with real confounding.

`python -m benchmarks.association_simulations [COHORTS]` prints the tables in
docs/methods-associations.md.
"""

import functools
import itertools
import sys
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq

import pyhoma
from pyhoma.studies.associations.result import AssociationStudy

SINGLE = {"age": "age", "first": "u", "second": "v"}
BLOCKS = {"age": "age", "first": "a?", "second": "b?"}


def cohort(
    seed: int, n_rows: int = 200, n_features: int = 20, effect: float = 0, n_groups: int = 0
) -> pd.DataFrame:
    """Age and two correlated blocks cause the outcome and the features.

    `u` and `v` are all that the blocks contribute. With no `effect`, the outcome and the features
    are otherwise independent. Groups of unequal size share half of the rest, in every column.
    """
    population, rng = np.random.default_rng(0), np.random.default_rng([1, seed])
    group = rng.integers(n_groups, size=n_rows) if n_groups else np.arange(n_rows)

    def noise(n_columns: int) -> np.ndarray:
        own, shared = rng.normal(size=(2, n_rows, n_columns))
        return (own + shared[group]) / np.sqrt(2)

    age, common, factors = noise(1), noise(1), noise(3)
    a, b = common + 0.7 * noise(3), common + 0.7 * noise(5)
    causes = np.column_stack([age, a @ [0.6, 0.3, 0], b @ [0.4, 0.3, 0.2, 0, 0]])
    loadings = population.normal(0.2, 0.5, size=(6, n_features))
    x = np.hstack([causes, factors]) @ loadings + 0.7 * noise(n_features)
    y = causes @ [0.3, 0.4, 0.3] + effect * factors[:, 0] + 0.7 * noise(1)[:, 0]
    blocks = [pd.DataFrame(v).add_prefix(name) for name, v in {"x": x, "a": a, "b": b}.items()]
    table = pd.concat(blocks, axis=1).assign(y=y, group=group)
    return table.join(pd.DataFrame(causes, columns=["age", "u", "v"]))


def shared_cohort(seed: int, n_rows: int, n_features: int, share: float) -> pd.DataFrame:
    """The covariate c accounts for `share` of what the best linear score explains of y.

    At a share of 0 it still causes y, and is independent of every feature.
    """
    sources = np.random.default_rng([2, seed]).normal(size=(n_rows, 6 + n_features))
    c, y, *x = _loadings(n_features, share) @ sources.T
    return pd.DataFrame(np.transpose(x)).add_prefix("x").assign(c=c, y=y)


@functools.cache
def _loadings(n_features: int, share: float) -> np.ndarray:
    """c, y and the features, on c, four factors, the noise of y and that of each feature."""
    factors = np.random.default_rng(0).normal(0.1, 0.35, size=(n_features, 5))
    x = np.hstack([factors, np.zeros((n_features, 1)), np.eye(n_features)])
    x[:, 0] *= share > 0

    def outcome(effect: float) -> np.ndarray:
        return np.r_[effect, 0.55, 0, 0, 0, 0.7, np.zeros(n_features)]

    def explained(x: np.ndarray, y: np.ndarray) -> float:
        return (x @ y) @ np.linalg.solve(x @ x.T, x @ y)

    def gap(effect: float) -> float:
        return 1 - explained(x[:, 1:], outcome(effect)[1:]) / explained(x, outcome(effect)) - share

    return np.vstack([np.eye(x.shape[1])[0], outcome(brentq(gap, 0.1, 5) if share else 0.5), x])


def study(table: pd.DataFrame, covariates: dict[str, str], **options: Any) -> AssociationStudy:
    options = {"n_splits": 100, "adjustments": [list(covariates)], "n_jobs": 1} | options
    return pyhoma.net_associations(
        table, outcome="y", features="x*", covariates=covariates, **options
    )


def error_rates(n_cohorts: int) -> pd.DataFrame:
    """How often each verdict is given where there is no net association."""
    designs = {
        "single covariates, 200 x 20": (SINGLE, {}),
        "blocks, 200 x 20": (BLOCKS, {}),
        "blocks, 60 x 200": (BLOCKS, {"n_rows": 60, "n_features": 200}),
        "single covariates, 40 groups": (SINGLE, {"n_groups": 40}),
        "single covariates, 10 groups": (SINGLE, {"n_groups": 10}),
        "single covariates, 6 groups": (SINGLE, {"n_groups": 6}),
    }
    rates = {}
    for name, (covariates, shape) in designs.items():
        groups = "group" if "n_groups" in shape else None
        verdicts = []
        for seed in range(n_cohorts):
            options = {"groups": groups, "n_permutations": 99, "seed": seed}
            found = study(cohort(seed, **shape), covariates, **options)
            test = found.final.permutation
            verdicts.append(
                {
                    "model p <= 0.05": test.p_value <= 0.05,
                    "any family-wise p <= 0.05": test.feature_p_familywise.min() <= 0.05,
                    "components > 0": found.final.model.n_components > 0,
                    "predictive, untested": found.final.model.predictive,
                }
            )
        rates[name] = pd.DataFrame(verdicts).mean()
    return pd.DataFrame(rates).T


def coverage(n_cohorts: int) -> pd.DataFrame:
    """How often the 95% intervals hold the value in 200,000 people, at the same counts."""
    designs = {"200 x 20": {}, "800 x 20": {"n_rows": 800}}
    designs |= {f"{count} groups": {"n_groups": count} for count in (60, 10)}
    options = {
        "adjustments": [["age"], ["age", "first"]],
        "n_components": 2,
        "block_components": {"first": 2, "second": 2},
        "block_adjustment": "target",
        "n_splits": 2,
    }
    truth = study(cohort(10**6, 200_000, effect=0.5), BLOCKS, **options).stages.values()
    before, after = (stage.model.features["selectivity_ratio"].to_numpy() for stage in truth)
    true = {
        "intervals": np.concatenate([before, after]),
        "feature_changes": after - before,
    }
    rates = {}
    for name, shape in designs.items():
        groups = "group" if "n_groups" in shape else None
        covered = []
        for seed in range(n_cohorts):
            table = cohort(seed, effect=0.5, **shape)
            found = study(table, BLOCKS, groups=groups, n_bootstrap=100, seed=seed, **options)
            ends = {kind: getattr(found.bootstrap, kind) for kind in true}
            covered.append(
                {k: ((e.lower <= true[k]) & (true[k] <= e.upper)).mean() for k, e in ends.items()}
            )
        rates[name] = pd.DataFrame(covered).mean()
    return pd.DataFrame(rates).T.set_axis(["SR", "change in SR"], axis=1)


def share_coverage(n_cohorts: int) -> pd.DataFrame:
    """The median share accounted for, and how often its interval holds the truth."""
    rates = {}
    for shape, share in itertools.product([(200, 20), (236, 123), (120, 300)], [0, 0.4, 0.7]):
        tables = (shared_cohort(seed, *shape, share) for seed in range(n_cohorts))
        options = {"adjustments": [[], ["c"]], "n_bootstrap": 100, "n_splits": 50}
        found = pd.concat(study(t, {"c": "c"}, **options).bootstrap.changes for t in tables)
        rates[f"{shape[0]} x {shape[1]}, share {share}"] = {
            "estimated": len(found) / n_cohorts,
            "median": found["share"].median(),
            "covered": ((found["lower"] <= share) & (share <= found["upper"])).mean(),
        }
    return pd.DataFrame(rates).T


def block_verdicts(n_cohorts: int) -> pd.DataFrame:
    """How often null data are called predictive, where two correlated blocks confound strongly."""
    verdicts = []
    for seed in range(n_cohorts):
        table = cohort(seed)
        for name, sign in {"x0": 1, "x1": 1, "y": -1}.items():
            table[name] += 0.4 * sign * (table["a0"] - table["b0"]) + table["a1"] + table["b1"]
        ways = ("auto", "span", "target")
        verdicts.append(
            {w: study(table, BLOCKS, block_adjustment=w).final.predictive for w in ways}
        )
    return pd.DataFrame(verdicts).mean().to_frame("predictive")


if __name__ == "__main__":
    n_cohorts = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    for simulate in (share_coverage, block_verdicts, error_rates, coverage):
        print(simulate(n_cohorts).to_string(float_format="{:.1%}".format), flush=True)
