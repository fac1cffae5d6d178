"""What the studies find, with default preparation, in simulated cohorts that hold nothing to find.

`python -m benchmarks.null_cohorts [COHORTS [STUDY...]]` prints a line for each kind of cohort.
"""

import sys
from collections.abc import Callable, Collection, Iterator

import numpy as np
import pandas as pd

import pyhoma
from benchmarks.measure import Measurement
from benchmarks.simulated_faults import CODES, FAULTS, MIXTURES, ROLES, null_cohort

DESIGNS = (*((fault,) for fault in FAULTS), *MIXTURES)


def associations(table: pd.DataFrame) -> float:
    """Whether the permutation test has p <= 0.05."""
    study = pyhoma.net_associations(
        table, **ROLES, adjustments=[ROLES["covariates"]], n_splits=20, n_permutations=39, n_jobs=1
    )
    assert study.final.permutation
    return float(study.final.permutation.p_value <= 0.05)


def scan(table: pd.DataFrame) -> float:
    """The share of features with p <= 0.05."""
    stages = [ROLES["covariates"]]
    found = pyhoma.metabolite_scan(table, **ROLES, adjustments=stages, n_jobs=1).estimates
    return float((found["p_value"].dropna() <= 0.05).mean())


def signature(table: pd.DataFrame) -> float:
    """The AUC out of sample."""
    study = pyhoma.metabolite_signature(
        table, outcome="y", features="x*", outer_folds=4, n_folds=3, n_repeats=1, n_bootstrap=0,
        n_jobs=1,
    )  # fmt: skip
    return float(study.performance.set_index("metric").loc["auc", "value"])


STUDIES = {study.__name__: study for study in (associations, scan, signature)}


def mean_result(study: Callable[[pd.DataFrame], float], faults: Collection[str], n: int) -> float:
    """Codes are declared only once the study has refused them, as a user would."""
    results = []
    for seed in range(n):
        table = null_cohort(seed, faults, confounded=study is not signature)
        try:
            results.append(study(table))
        except pyhoma.DataError:
            results.append(study(table.replace(list(CODES), np.nan)))
    return float(np.mean(results))


def comparisons(n: int = 20, studies: Collection[str] = tuple(STUDIES)) -> Iterator[Measurement]:
    for name in studies:
        for faults in DESIGNS:
            value = mean_result(STUDIES[name], faults, n)
            work = f"Null {name}, {n} cohorts, {' + '.join(faults)}"
            if STUDIES[name] is signature:
                yield Measurement(work, value, "mean AUC", 0.55)
            else:  # A few cohorts cannot show a rate.
                yield Measurement(work, 100 * value, "% with p <= 0.05", 8 if n >= 200 else None)


if __name__ == "__main__":
    count, *names = sys.argv[1:] or ["200"]
    for row in comparisons(int(count), names or STUDIES):
        print(f"{row.work}: {row.value:.3g} {row.unit}", flush=True)
