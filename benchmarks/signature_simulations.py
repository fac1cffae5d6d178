"""`python -m benchmarks.signature_simulations`: is the default internal AUC honest?

On pure noise it should be 0.5. On simulated cohorts it should be the AUC in a large new sample.
"""

import argparse
import functools
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

import pyhoma
from pyhoma.studies.signature.result import SignatureStudy

Scenario = Callable[[int], tuple[float, ...]]  # from a seed: estimate, limits and truth

_NEW_PEOPLE = 20_000


def noise_table(seed: int, n_rows: int, n_features: int, missing: float = 0.0) -> pd.DataFrame:
    """Features x0, x1, ... and an outcome y that has nothing to do with them."""
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(n_rows, n_features)), rng.normal(size=n_rows)
    x[rng.random(x.shape) < missing] = np.nan
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def on_noise(seed: int, **shape: float) -> tuple[float, ...]:
    """The internal AUC, its limits, and the truth."""
    table = noise_table(seed, **shape)
    study = pyhoma.metabolite_signature(table, outcome="y", features="x*", seed=seed, n_bootstrap=0)
    return *_aucs(study).loc["internal"], 0.5


def on_cohort(seed: int, n_rows: int) -> tuple[float, ...]:
    """The same, where the truth is the model's AUC in new people from the same population."""
    cohorts = pyhoma.simulate_cohorts(seed=seed, n_train=n_rows, n_external=_NEW_PEOPLE)
    names = cohorts.metabolites
    study = pyhoma.metabolite_signature(
        cohorts.train, outcome="HOMA_IR", features=names, log=names, seed=seed, n_bootstrap=0
    )
    high = cohorts.external["HOMA_IR"] > study.model.outcome.cutoff
    truth = pyhoma.roc(high, study.model.predict(cohorts.external)).auc
    return *_aucs(study).loc["internal"], truth


def _aucs(study: SignatureStudy) -> pd.DataFrame:
    rows = study.performance.query("metric == 'auc'")
    return rows.set_index("cohort")[["value", "lower", "upper"]]


SCENARIOS: dict[str, Scenario] = {
    **{
        f"Noise, {n} x {p}, {missing:.0%} missing": functools.partial(
            on_noise, n_rows=n, n_features=p, missing=missing
        )
        for n, p in ((30, 10), (100, 300))
        for missing in (0.0, 0.1)
    },
    **{f"Simulated cohort, {n} x 40": functools.partial(on_cohort, n_rows=n) for n in (100, 236)},
}


def print_table(description: str, metric: str, scenarios: Mapping[str, Scenario]) -> None:
    """Run each scenario on the seeds that the command line asks for."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seeds", type=int, default=20)
    seeds = range(1, parser.parse_args().seeds + 1)
    print(f"| Data | Mean internal {metric} | Mean truth | Interval covers it | Mean width |")
    print("|---" * 5 + "|")
    for name, scenario in scenarios.items():
        value, lower, upper, truth = np.transpose([scenario(seed) for seed in seeds])
        covered = np.sum((lower <= truth) & (truth <= upper))
        print(
            f"| {name} | {value.mean():.3f} | {truth.mean():.3f} | {covered} of {len(seeds)} "
            f"| {np.mean(upper - lower):.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    print_table(__doc__, "AUC", SCENARIOS)
