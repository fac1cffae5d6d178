"""`pyhoma demo`."""

import argparse
import dataclasses
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from pyhoma.cli import flags, terminal
from pyhoma.cli.setup import with_r
from pyhoma.output.folder import check_folder, write_folder, write_folders
from pyhoma.output.write import REPORT, check_destination, study_files
from pyhoma.reading.settings import ReadSettings
from pyhoma.simulate import simulate_cohorts
from pyhoma.spreadsheet import csv_bytes
from pyhoma.studies import MODEL_FILE
from pyhoma.studies.associations.settings import AssociationSettings
from pyhoma.studies.evaluation.settings import EvaluationSettings
from pyhoma.studies.signature.settings import SignatureSettings
from pyhoma.studies.study import Study
from pyhoma.studyfile.plan import Plan, TableFile

_TRAIN, _EXTERNAL, _TRUTH = "simulated_train.csv", "simulated_external.csv", "simulated_truth.csv"
_DELIVERED = "simulated_laboratory.csv", "simulated_clinic.csv"  # for the walk-through
_METABOLITES = ("Alanine:TG 54:6",)
_SHARED: dict[str, Any] = {"outcome": "HOMA_IR", "features": _METABOLITES}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=flags.path, default=Path("demo"), metavar="DIR", help="Default: demo."
    )


def run(arguments: argparse.Namespace) -> None:
    out, cohorts = arguments.out, simulate_cohorts()
    tables = {_TRAIN: cohorts.train, _EXTERNAL: cohorts.external, _TRUTH: cohorts.truth}
    tables |= dict(zip(_DELIVERED, cohorts.as_delivered(), strict=True))
    folders = {out / "data": {name: csv_bytes(table) for name, table in tables.items()}}
    plans = _plans(out / "data")
    check_folder(out / "data", tables)
    for name in plans:
        check_destination(out / name)

    # Nothing goes into `out` until every study is done.
    with tempfile.TemporaryDirectory() as scratch:
        write_folder(Path(scratch), folders[out / "data"])
        done = {}
        for name, plan in _plans(Path(scratch)).items():
            done[name] = with_r(plan.run)
            write_folder(Path(scratch, name), done[name].files())  # the signature's model
    for name in ("associations", "signature"):
        terminal.say(f"{name.capitalize()}, on a simulated cohort", "bold")
        terminal.show(done[name])
        terminal.say()
    terminal.say("The simulated truth, beside what the studies found", "bold")
    terminal.show_table(_beside_truth(cohorts.truth, done))
    terminal.say()
    terminal.say("Does the signature foretell diabetes in the simulated external cohort?", "bold")
    for sentence in done["evaluation"].answer():
        terminal.say(sentence)
    terminal.say(
        f"The simulated hazard ratio is {cohorts.diabetes_hazard_ratio:g} per SD of the true "
        "score, which the signature only estimates."
    )

    for name, study in done.items():
        plan = dataclasses.replace(
            plans[name], settings=study.settings, input_hash=study.provenance.input_hash
        )
        folders[out / name] = study_files(study, plan, out / name, participants=False)
    write_folders(folders)
    for name in done:
        terminal.notice(f"Report: {out / name / REPORT}")
    terminal.notice("Each folder's study.toml is a template for `pyhoma run` on your own data.")


def _plans(data: Path) -> dict[str, Plan]:
    train, external = (TableFile(data / n, ReadSettings(id=("ID",))) for n in (_TRAIN, _EXTERNAL))
    associations = AssociationSettings(
        **_SHARED,
        log=("HOMA_IR", *_METABOLITES),
        covariates={"age": "Age", "sex": "Sex", "adiposity": "BMI:Body_fat", "activity": "*_min"},
        impute=True,
        n_permutations=999,
        n_bootstrap=500,
    )
    signature = SignatureSettings(
        **_SHARED,
        log=_METABOLITES,
        groups="Family",
        followup="HOMA_IR_followup",
        weight="Weight",
        followup_weight="Weight_followup",
        describe=("Age", "Sex", "BMI", "Glucose", "Insulin"),
    )
    evaluation = EvaluationSettings(
        outcome="Diabetes", time="Years", covariates=("Age", "Sex", "BMI"), groups="Family"
    )
    return {
        "associations": Plan("associations", associations, train),
        "signature": Plan("signature", signature, train, {"external": external}),
        "evaluation": Plan(
            "evaluation", evaluation, external, model=data / "signature" / MODEL_FILE
        ),
    }


def _beside_truth(truth: pd.DataFrame, done: dict[str, Study]) -> pd.DataFrame:
    ratios = done["associations"].tables()["features"].groupby("feature")["selectivity_ratio"]
    coefficients = done["signature"].tables()["coefficients"].set_index("feature")
    shown = truth.query("role != 'none'").sort_values("role", ascending=False, kind="stable")
    return shown[["feature", "role", "effect"]].assign(
        SR_for_age_and_sex=shown["feature"].map(ratios.first()),
        SR_fully_adjusted=shown["feature"].map(ratios.last()),
        signature_coefficient=shown["feature"].map(coefficients["coefficient"]),
    )
