"""What the guards refuse or change without need, and how much time they add to a study."""

import time
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

import pyhoma
from benchmarks.measure import Measurement
from benchmarks.simulated_faults import clean_cohort
from pyhoma.notes import Kind
from pyhoma.prepare import decisions, draft
from pyhoma.prepare.guards import people
from validation import real_data


def alarms(table: pd.DataFrame, *allowed: Kind, **roles: Any) -> list[str]:
    """A study's refusal, or its decisions and cautions other than the `allowed` ones."""
    try:
        notes = pyhoma.metabolite_scan(table, n_jobs=1, **roles).prepared.notes
    except pyhoma.DataError as error:
        return [str(error)]
    return [n.sentence() for n in notes if n.kind.severity != "detail" and n.kind not in allowed]


def in_simulated(n_cohorts: int) -> Iterator[str]:
    for seed in range(n_cohorts):
        table, roles = clean_cohort(seed)
        yield from (f"Cohort {seed}: {alarm}" for alarm in alarms(table, **roles))


def in_real() -> Iterator[str]:
    """These hold concentrations, which may be logged or, with a zero, ranked."""
    for read, outcome, covariates in (
        (real_data.singapore, "HOMA_IR", ["Age", "Gender", "BMI", "Systolic BP"]),
        (real_data.metahit, "Homa.IR", ["BMI.kg.m2"]),
        (real_data.nightingale, "BMI", ["baseline_age", "gender"]),
    ):
        table, names = read()
        features = f"{names[0]}:{names[-1]}"
        yield from alarms(
            table,
            Kind.LOGGED,
            Kind.RANKED,
            outcome=outcome,
            features=features,
            covariates=covariates,
        )


def time_added(study: Callable[..., object], n_rows: int, n_features: int) -> float:
    """The CPU time inside the guards, over that of the rest of the study."""
    rng, spent = np.random.default_rng(0), []
    values = pd.DataFrame(rng.lognormal(0, 0.5, (n_rows, n_features + 1))).add_prefix("x")
    known = {"age": rng.integers(30, 70, n_rows), "bmi": rng.normal(27, 3, n_rows)}
    table = pd.concat([values, pd.DataFrame(known).assign(id=np.arange(n_rows))], axis=1)

    def clocked(owner: Any, name: str) -> Any:
        guard = getattr(owner, name)

        def call(*arguments: Any, **keywords: Any) -> Any:
            start, found = time.process_time(), guard(*arguments, **keywords)
            spent.append(time.process_time() - start)
            return found

        return mock.patch.object(owner, name, call)

    names = ("check_wild", "sources", "id_column", "coded", "straightened")
    patches = [clocked(decisions, name) for name in names]
    patches += [clocked(decisions.View, "same_samples"), clocked(draft, "summaries_in")]
    patches.append(clocked(people, "within_labels"))
    for patch in patches:
        patch.start()
    start = time.process_time()
    try:
        study(table, outcome="x0", features="x*", covariates=["age", "bmi"], n_jobs=1)
    finally:
        mock.patch.stopall()
    return sum(spent) / (time.process_time() - start - sum(spent))


def comparisons() -> Iterator[Measurement]:
    yield Measurement("False alarms in 200 clean cohorts", len(list(in_simulated(200))), "", 0)
    yield Measurement("False alarms in the real cohorts", len(list(in_real())), "", 0)
    for study in (pyhoma.net_associations, pyhoma.metabolite_scan):
        for shape in ((100_000, 250), (200, 20_000)):
            work = "Time that the guards add to {}, {:,} x {:,}".format(study.__name__, *shape)
            yield Measurement(work, 100 * time_added(study, *shape), "%", 10)
