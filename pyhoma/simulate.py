"""Two simulated cohorts with known effects, shaped like those of the papers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats, Mask
from pyhoma.errors import DataError
from pyhoma.limits import MAX_CELLS, check_limit
from pyhoma.prepare.homa import homa_ir

# Medians in µmol/L. The metabolites of a class share a factor.
_CLASSES: dict[str, dict[str, float]] = {
    "amino acids": {
        "Alanine": 340, "Glutamine": 560, "Glutamate": 55, "Glycine": 240, "Serine": 110,
        "Proline": 180, "Methionine": 24, "Tryptophan": 58,
    },
    "branched and aromatic": {
        "Valine": 225, "Leucine": 125, "Isoleucine": 62, "Phenylalanine": 57, "Tyrosine": 63,
    },
    "acids": {
        "Lactate": 1200, "Pyruvate": 70, "Citrate": 110, "α-Hydroxybutyrate": 42,
        "β-Hydroxybutyrate": 85, "Urate": 290,
    },
    "carnitines": {
        "Carnitine": 38, "Acetylcarnitine": 7.5, "Propionylcarnitine": 0.38,
        "Palmitoylcarnitine": 0.12,
    },
    "phospholipids": {
        "LPC 16:0": 95, "LPC 18:0": 30, "LPC 18:2": 33, "PC 34:2": 390, "PC 36:4": 190,
        "PC 38:3": 48, "PC 40:6": 28, "PE(P-18:0/22:6(4Z,7Z,10Z,13Z,16Z,19Z))": 4.6,
    },
    "sphingolipids": {
        "SM 34:1": 115, "SM 36:1": 24, "SM 42:3": 27, "Cer 18:1;O2/16:0": 0.29,
        "Cer 18:1;O2/24:0": 2.4,
    },
    "glycerolipids": {"DG 34:1": 5.2, "TG 50:1": 58, "TG 52:2": 185, "TG 54:6": 31},
}  # fmt: skip
_MEDIANS = {name: median for members in _CLASSES.values() for name, median in members.items()}
# Change in log HOMA-IR per SD of the log metabolite.
_DIRECT = {
    "Valine": 0.15, "Alanine": 0.12, "Glycine": -0.14, "α-Hydroxybutyrate": 0.13,
    "LPC 18:2": -0.13, "TG 50:1": 0.14,
}  # fmt: skip
# Correlation of the log metabolite with adiposity.
_ADIPOSITY = {
    "Valine": 0.3, "TG 50:1": 0.3, "Glutamate": 0.55, "Urate": 0.6, "PC 38:3": 0.55,
    "SM 36:1": 0.5,
}  # fmt: skip
_LOG_SD = 0.3
_N_QC = 6
_MISSING = {"Pyruvate": 0.02, "Methionine": 0.02, "DG 34:1": 0.01}
_OFTEN_MISSING = "TG 54:6"
_CENSORED, _DETECTION_LIMIT = "Palmitoylcarnitine", 0.075
_DIABETES_RATIO = 2.0  # of the hazards, per SD of the metabolites' direct effect on log HOMA-IR
_DIRECT_SD = 0.3154  # of that effect, from the loadings


@dataclass(frozen=True, eq=False, repr=False)
class SimulatedCohorts:
    """Simulated tables, the truth behind them, and the names of their blocks of columns."""

    train: pd.DataFrame
    external: pd.DataFrame
    truth: pd.DataFrame  # a row per metabolite
    metabolites: tuple[str, ...] = tuple(_MEDIANS)
    adiposity: tuple[str, ...] = ("BMI", "Waist", "Body_fat")
    activity: tuple[str, ...] = ("Sedentary_min", "Light_min", "Moderate_min", "Vigorous_min")
    diabetes_hazard_ratio: float = _DIABETES_RATIO  # per SD of the true score

    def as_delivered(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Both cohorts as a laboratory's export and a clinic's table, to be joined by `ID`.

        The export has each metabolite's class below its name, and six injections of a pooled QC.
        """
        parts = [self.train.assign(Cohort="training"), self.external.assign(Cohort="external")]
        everyone, names = pd.concat(parts, ignore_index=True), list(self.metabolites)
        error = np.random.default_rng(0).normal(0, 0.05, (_N_QC, len(names)))
        pools = pd.DataFrame(np.exp(error) * list(_MEDIANS.values()), columns=names).round(3)
        pools.insert(0, "ID", [f"QC_{number + 1}" for number in range(_N_QC)])
        classes = pd.DataFrame([["Class", *self.truth["class"]]], columns=pools.columns)
        export = pd.concat([classes, everyone[pools.columns], pools], ignore_index=True)
        return export, everyone.drop(columns=names)

    def __repr__(self) -> str:
        return (
            f"Simulated cohorts: train ({len(self.train)} people), external "
            f"({len(self.external)}), and the truth about {len(self.truth)} metabolites."
        )


def simulate_cohorts(
    *, seed: int = 1, n_train: int = 236, n_external: int = 102
) -> SimulatedCohorts:
    """Simulate a training and an external cohort from one population. Nobody in them is real.

    Columns: `ID`, `Family`, `Age`, `Sex`, `Weight`, the adiposity block `BMI:Body_fat`, the
    activity block `Sedentary_min:Vigorous_min`, `Glucose` (mg/dL), `Insulin` (µU/mL), `HOMA_IR`,
    `HOMA_IR_followup`, `Weight_followup`, 40 metabolites, `Alanine:TG 54:6` (µmol/L), and
    `Diabetes` (1 or 0) with the `Years` until its diagnosis or the end of follow-up. Three
    metabolites miss a few values, one misses 30%, and one has `<LOD` cells.

    In `truth`, `effect` is the change in log HOMA-IR per SD of the log metabolite, other things
    equal. `role` is "direct" where that is not zero, "adiposity only" where the association is due
    to adiposity, and else "none". Metabolites of one class are correlated, whatever their role.
    The true score is the sum of the effects times the standardised log metabolites. Adjusted for
    age, sex and BMI, each SD of it multiplies the hazard of diabetes by `diabetes_hazard_ratio`.
    Each cohort depends on the seed and its own size only.
    """
    if min(n_train, n_external) < 1:
        raise DataError(f"Each cohort needs at least 1 person; got {n_train} and {n_external}.")
    check_limit("People", n_train + n_external, MAX_CELLS // 100, "Simulate fewer.")
    train, external = np.random.default_rng(seed % 2**32).spawn(2)
    return SimulatedCohorts(
        _cohort(train, n_train, "SIM-T"), _cohort(external, n_external, "SIM-E"), _truth()
    )


def _truth() -> pd.DataFrame:
    roles = dict.fromkeys(_ADIPOSITY, "adiposity only") | dict.fromkeys(_DIRECT, "direct")
    rows = [
        (name, kind, roles.get(name, "none"), _DIRECT.get(name, 0.0), _ADIPOSITY.get(name, 0.0))
        for kind, members in _CLASSES.items()
        for name in members
    ]
    return pd.DataFrame(rows, columns=["feature", "class", "role", "effect", "r_with_adiposity"])


def _cohort(rng: np.random.Generator, n: int, prefix: str) -> pd.DataFrame:
    starts_family = rng.random(n) < 0.6
    family = np.cumsum(starts_family, dtype=np.intp) - int(starts_family[0])
    age = np.clip(rng.normal(46, 10, n), 20, 75).round()
    male = rng.random(n) < 0.3
    activity = rng.normal(size=n)
    adiposity = _mix(rng, (-0.35, activity), (0.3, rng.normal(size=n)[family]))
    metabolites = _metabolites(rng, adiposity)
    direct = np.asarray(sum(effect * metabolites[name] for name, effect in _DIRECT.items()))
    resistance = direct + 0.22 * adiposity - 0.07 * activity + 0.004 * (age - 46) + 0.1 * male
    log_homa = 0.6 + resistance + rng.normal(0, 0.3, n)
    body = _body(rng, adiposity, male)
    return pd.DataFrame(
        {
            "ID": [f"{prefix}{number + 1:03}" for number in range(n)],
            "Family": [f"{prefix}F{number + 1:03}" for number in family],
            "Age": age.astype(int),
            "Sex": np.where(male, "male", "female"),
            **body,
            **_activity(rng, activity),
            **_fasting_sample(rng, log_homa),
            **_follow_up(rng, log_homa, resistance, body["Weight"]),
            **_as_reported(rng, metabolites),
            **_diabetes(rng, direct / _DIRECT_SD, age, male, body["BMI"]),
        }
    )


def _mix(rng: np.random.Generator, *parts: tuple[float, Floats]) -> Floats:
    """A standard normal variable with the given loadings on independent standard normal ones."""
    noise = np.sqrt(1 - sum(loading**2 for loading, _ in parts))
    return rng.normal(sum(loading * factor for loading, factor in parts), noise)


def _metabolites(rng: np.random.Generator, adiposity: Floats) -> dict[str, Floats]:
    """Standardised log concentrations."""
    columns = {}
    for members in _CLASSES.values():
        factor = rng.normal(size=len(adiposity))
        for name in members:
            # Sharing no factor with a direct effect, these owe their association to adiposity.
            shared = 0 if name in _ADIPOSITY and name not in _DIRECT else 0.65
            columns[name] = _mix(rng, (shared, factor), (_ADIPOSITY.get(name, 0), adiposity))
    return columns


def _body(rng: np.random.Generator, adiposity: Floats, male: Mask) -> dict[str, Floats]:
    bmi = 29 * np.exp(0.12 * _mix(rng, (0.95, adiposity)))
    height = rng.normal(1.64 + 0.13 * male, 0.06)
    return {
        "Weight": (bmi * height**2).round(1),
        "BMI": bmi.round(1),
        "Waist": (95 + 6 * male + 9 * _mix(rng, (0.93, adiposity))).round(1),
        "Body_fat": (38 - 5 * male + 5 * _mix(rng, (0.92, adiposity))).round(1),
    }


def _activity(rng: np.random.Generator, activity: Floats) -> dict[str, Floats]:
    """Minutes a day."""
    return {
        "Sedentary_min": (560 + 70 * _mix(rng, (-0.7, activity))).round(),
        "Light_min": (260 * np.exp(0.2 * _mix(rng, (0.65, activity)))).round(),
        "Moderate_min": (32 * np.exp(0.4 * _mix(rng, (0.9, activity)))).round(1),
        "Vigorous_min": (7 * np.exp(0.5 * _mix(rng, (0.8, activity)))).round(1),
    }


def _fasting_sample(rng: np.random.Generator, log_homa: Floats) -> dict[str, Floats]:
    glucose = (93 * np.exp(rng.normal(0.1 * (log_homa - 0.6), 0.07))).round()
    insulin = (405 * np.exp(log_homa) / glucose).round(1)
    homa = homa_ir(glucose, insulin, glucose_unit="mg/dL", insulin_unit="uU/mL")
    return {"Glucose": glucose, "Insulin": insulin, "HOMA_IR": np.round(homa, 3)}


def _follow_up(
    rng: np.random.Generator, log_homa: Floats, resistance: Floats, weight: Floats
) -> dict[str, Floats]:
    """After a diet: HOMA-IR falls with weight, and most in those who were most resistant."""
    weight_change = rng.normal(-0.05, 0.04, len(weight))
    settled = 0.5 * log_homa + 0.5 * (0.6 + 0.5 * resistance)
    return {
        "HOMA_IR_followup": np.exp(rng.normal(settled + 3 * weight_change, 0.22)).round(3),
        "Weight_followup": (weight * (1 + weight_change)).round(1),
    }


def _diabetes(
    rng: np.random.Generator, score: Floats, age: Floats, male: Mask, bmi: Floats
) -> dict[str, pd.Series]:
    """Proportional hazards that rise with time. Follow-up ends after 10 to 14 years, or by loss."""
    link = np.log(_DIABETES_RATIO) * score + 0.03 * (age - 46) + 0.2 * male + 0.06 * (bmi - 29)
    onset = 28 * (rng.exponential(size=len(age)) / np.exp(link)) ** (1 / 1.3)
    end = np.minimum(rng.uniform(10, 14, len(age)), rng.exponential(60, len(age)))
    years = np.ceil(100 * np.minimum(onset, end)) / 100
    return {"Diabetes": pd.Series(onset <= end, dtype=int), "Years": pd.Series(years)}


def _as_reported(rng: np.random.Generator, metabolites: dict[str, Floats]) -> dict[str, pd.Series]:
    """Concentrations to about three digits, with a laboratory's gaps."""
    columns = {}
    for name, z in metabolites.items():
        decimals = max(2 - int(np.floor(np.log10(_MEDIANS[name]))), 0)
        column = pd.Series(_MEDIANS[name] * np.exp(_LOG_SD * z)).round(decimals)
        share = 0.3 if name == _OFTEN_MISSING else _MISSING.get(name, 0)
        columns[name] = column.mask(rng.permutation(len(z)) < round(share * len(z)))
    censored = columns[_CENSORED]
    columns[_CENSORED] = censored.astype(str).mask(censored < _DETECTION_LIMIT, "<LOD")
    return columns
