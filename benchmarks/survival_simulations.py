"""`python -m benchmarks.survival_simulations`: is the default internal C honest?

On pure noise it should be 0.5. On simulated cohorts it should be C in a large new sample, and so
too when only a weighted case-cohort sample is measured.
"""

import functools

import numpy as np
import pandas as pd

import pyhoma
from benchmarks.signature_simulations import noise_table, print_table
from pyhoma.measures.concordance import c_index
from pyhoma.target import Target

_COX = {"outcome": "Diabetes", "time": "Years", "family": "cox", "n_bootstrap": 0, "n_repeats": 1}


def _internal(table: pd.DataFrame, **settings: object) -> tuple[list[float], object]:
    study = pyhoma.metabolite_signature(table, **_COX, **settings)
    return study.performance.loc[0, ["value", "lower", "upper"]].tolist(), study.model


def on_noise(seed: int, n_rows: int, n_features: int) -> tuple[float, ...]:
    """The internal C, its limits, and the truth."""
    follow_up = pyhoma.simulate_cohorts(seed=seed, n_train=n_rows).train[["Diabetes", "Years"]]
    table = noise_table(seed, n_rows, n_features).join(follow_up)
    return *_internal(table, features="x*", seed=seed)[0], 0.5


def on_cohort(seed: int, n_rows: int, subcohort: float = 1) -> tuple[float, ...]:
    """The same, of every case and a `subcohort` share of the others."""
    cohorts = pyhoma.simulate_cohorts(seed=seed, n_train=n_rows, n_external=20_000)
    table, new, case = cohorts.train, cohorts.external, cohorts.train["Diabetes"] == 1
    table = table.assign(w=np.where(case, 1, 1 / subcohort))
    table = table[case | (np.random.default_rng(seed).random(n_rows) < subcohort)]
    weight = "w" if subcohort < 1 else None
    found, model = _internal(table, features=cohorts.metabolites, sample_weight=weight, seed=seed)
    scores = model.predict(new)
    target = Target(new["Diabetes"].to_numpy(float), new["Years"].to_numpy())
    return *found, c_index(target.take(~np.isnan(scores)), scores[~np.isnan(scores)]).value


SCENARIOS = {
    "Noise, 200 x 20": functools.partial(on_noise, n_rows=200, n_features=20),
    "Noise, 100 x 300": functools.partial(on_noise, n_rows=100, n_features=300),
    "Simulated cohort, 600 x 40": functools.partial(on_cohort, n_rows=600),
    "Case-cohort sample of 1,000": functools.partial(on_cohort, n_rows=1000, subcohort=0.25),
}


if __name__ == "__main__":
    print_table(__doc__, "C", SCENARIOS)
