"""Small simulated studies, and their output folders."""

import numpy as np
import pandas as pd

from pyhoma.crosscheck.verify import verify
from pyhoma.output.folder import listed_files, write_folder
from pyhoma.output.write import result_files
from pyhoma.studyfile.plan import Plan

FEATURES = [f"m{j}" for j in range(6)]
ASSOCIATIONS = {"outcome": "HOMA", "features": "m0:m5", "n_splits": 20, "max_components": 3}
SIGNATURE = {"outcome": "HOMA", "features": "m0:m5", "n_folds": 3, "n_jobs": 1}
NESTED = SIGNATURE | {"outer_folds": 3, "n_repeats": 1, "n_bootstrap": 0}
HOMA = {"glucose": "Glucose", "insulin": "Insulin", "glucose_unit": "mg/dL"}
HOMA |= {"insulin_unit": "pmol/L"}


def cohort(n=60, seed=0, gaps=False):
    """Simulated people. With `gaps`, some cells are missing and some below a detection limit."""
    rng = np.random.default_rng(seed)
    fat, diet = rng.normal(size=(2, n))
    logs = 0.5 * rng.normal(size=(n, 6)) + np.outer(fat, [0.4, 0.3, 0, 0, 0.1, 0])
    logs += np.outer(diet, [0.3, 0, 0.4, -0.4, 0, 0])
    insulin = np.exp(4 + 0.3 * fat + 0.3 * diet + 0.2 * rng.normal(size=n))
    table = pd.DataFrame(np.exp(logs), columns=FEATURES).assign(
        Age=rng.integers(20, 70, n),
        Sex=rng.choice(["male", "female"], n),
        Site=rng.choice([1, 2, 10], n),
        Smoker=rng.random(n) < 0.4,
        BMI=25 + 3 * fat + rng.normal(size=n),
        Waist=90 + 8 * fat + 5 * rng.normal(size=n),
        Family=[f"{seed}-{number}" for number in rng.integers(0, n // 2, n)],
        Glucose=rng.normal(90, 6, n).round(),
        Insulin=insulin,
        HOMA=insulin / 30,
        Later=insulin / 30 * np.exp(0.3 * rng.normal(size=n)),
        Weight=rng.normal(80, 9, n),
        Weight2=rng.normal(78, 9, n),
    )
    if gaps:
        table[FEATURES[1:]] = table[FEATURES[1:]].mask(rng.random((n, 5)) < 0.06)
        table["m0"] = table["m0"].astype(object).mask(table["m0"] < 0.5, "<LOD")
        table["m2"] = table["m2"].astype(object).mask(table["m2"] < 0.45, "< 0.45")
        table.loc[3, "HOMA"], table.loc[5, "Sex"], table.loc[7, "BMI"] = np.nan, None, np.nan
    return table


def write(study, folder, participants=True):
    """The study's folder without the report and figures, which take most of the time to make."""
    files = result_files(study, Plan.of(study), folder, participants=participants)
    write_folder(folder, files)
    return folder


def verified(folder):
    return verify(folder, listed_files(folder))


def assert_agrees(study, folder):
    """The folder verifies with nothing unchecked. Gives the quantities that R redid in full."""
    found = verified(write(study, folder))
    assert found.failures() == []
    assert found.unchecked == ()
    return {f"{q.table} {q.column}" for q in found.quantities if q.n_in_r == q.n_values}
