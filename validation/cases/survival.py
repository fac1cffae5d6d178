"""The measures for a time to an event, against the survival package."""

import functools

import numpy as np

from pyhoma.families import COX
from pyhoma.measures.concordance import c_index
from pyhoma.measures.hazard import incidence
from pyhoma.measures.scores import Scores
from pyhoma.target import Target
from validation.case import Case, Quantity, Values
from validation.inputs import package_data
from validation.real_data import nightingale

SUMS = 1e-10, "sums in another order"
NEWTON = 1e-8, "both stop iterating at about 1e-9"
QUANTITIES = (
    Quantity("c_index", "survival::concordance", *SUMS),
    Quantity("c_influence", "survival::concordance", *SUMS),
    Quantity("hazard_ratio", "survival::coxph", *NEWTON),
    Quantity("calibration_slope", "survival::coxph", *NEWTON),
    Quantity("risk", "survival::survfit", *SUMS),
    Quantity("incidence", "survival::survfit", *SUMS),
    Quantity("auc", "survival::concordance", *SUMS),
    Quantity("brier", "survival::survfit", *SUMS),
    Quantity("observed_to_expected", "survival::survfit", *SUMS),
)


def pbc() -> Values:
    x, y = package_data("pbc")
    return {"event": y[:, 0], "time": y[:, 1], "score": np.log(x[:, 1]), "horizon": 1826.25}


def nwtco() -> Values:
    x, y = package_data("nwtco")
    score = x[:, 0] + 0.3 * x[:, 2] - 2
    return {"event": y[:, 0], "time": y[:, 1], "weights": y[:, 2], "score": score, "horizon": 1000}


def by_age() -> Values:
    """Entry at whole years of age, at which the stored baseline hazard is exact."""
    table, _ = nightingale()
    return {
        "event": table["incident_diabetes"].to_numpy(float),
        "time": table["age_at_diabetes"].to_numpy(float),
        "entry": np.floor(table["baseline_age"].to_numpy(float)),
        "score": (table["BMI"].fillna(27).to_numpy(float) - 27) / 8,
        "horizon": 10,
    }


def tied(*, late: bool) -> Values:
    """Ties in time, entry and score, with weights and groups."""
    rng = np.random.default_rng(5)
    score, entry = rng.normal(size=150).round(0), rng.integers(0, 4, 150)
    followed = np.ceil(rng.exponential(6 / np.exp(score / 2))).clip(max=9)
    given = {"event": rng.random(150) < 0.7, "time": followed + late * entry, "score": score}
    given |= {"weights": rng.uniform(0.2, 5, 150), "groups": np.arange(150) // 3, "horizon": 5}
    return given | {"entry": entry} if late else given


def ours(given: Values) -> Values:
    parts = (given.get(name) for name in ("event", "time", "entry", "weights"))
    target = Target(*(None if part is None else np.asarray(part, float) for part in parts))
    score, horizon, groups = given["score"], given["horizon"], given.get("groups")
    risk = COX.baseline(target, score, horizon).extended_risk(score, target.entry, horizon)
    scores = Scores(target, score[None], groups=groups, horizon=horizon, risk=risk[None])
    found = {f.metric: [f.value, f.lower, f.upper] for f in COX.performance(scores)}
    half, times = score > np.median(score), horizon * np.array([0.5, 1])
    curve = incidence(target.take(half), times, None if groups is None else groups[half])
    return found | {
        "c_influence": c_index(target, score).influence,
        "risk": risk,
        "incidence": np.concatenate(curve),
        "brier": found["brier"][0],
        "observed_to_expected": found["observed_to_expected"][0],
    }


CASES = [
    Case("pbc", "survival", pbc, ours, QUANTITIES),
    Case("nwtco, case-cohort", "survival", nwtco, ours, QUANTITIES),
    Case("tied", "survival", functools.partial(tied, late=False), ours, QUANTITIES),
    Case("tied, late entry", "survival", functools.partial(tied, late=True), ours, QUANTITIES),
    Case("Nightingale, by age", "survival", by_age, ours, QUANTITIES, real_data=True),
]
