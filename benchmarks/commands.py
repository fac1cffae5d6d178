"""Whole commands, start-up included: beside the usual imports, and beside the study in plain R."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Comparison, Measurement, timed
from r_bridge.rscript import run_script
from validation.real_data import shared_folder

IMPORTS = "import pandas, sklearn.base, matplotlib.pyplot"
ASK = (
    "--outcome HOMA_IR --features TC_P:HDL_Sizemol_P --seed 55 "
    "--covariates age=Age sex=Sex adiposity=BMI:Skinfold activity=PA_*"
)


def comparisons() -> Iterator[Comparison | Measurement]:
    data = shared_folder() / "data"
    ask = ["associations", data / "ask/HOMA_IR.csv", *ASK.split()]
    with tempfile.TemporaryDirectory() as folder:

        def seconds(*arguments: object, repeats: int = 3) -> float:
            return timed(lambda: _python(folder, "-m", "pyhoma", *arguments), repeats).seconds

        imports = timed(lambda: _python(folder, "-c", IMPORTS), 5).seconds
        for work, arguments, most in (
            ("pyhoma --help", ["--help"], 0.3),
            ("pyhoma associations on ASK, with its report", [*ask, "--out", "ask"], 4),
        ):
            ratio = seconds(*arguments) / imports
            yield Measurement(f"{work}, over `{IMPORTS}`", ratio, "times", most)
        yield Measurement("pyhoma demo, on two cores", seconds("demo", repeats=1), "s", 30)

        for work, study in (
            ("associations on ASK", ask),
            ("signature on 236 + 102 Singapore adults", _singapore(data / "singapore")),
        ):
            ours = seconds(*study, "--n-jobs", 1, "--participants", "--out", "both", repeats=1)
            plain = timed(lambda: run_script(Path(folder, "both/analysis.R"), cwd=folder), 1)
            work = f"pyhoma {work}, with its report"
            yield Comparison(work, "Its analysis.R", ours, plain.seconds, target=2, agree=None)


def _singapore(folder: Path) -> list[object]:
    return [
        *("signature", folder / "d_METABO.csv", "--join", folder / "sample_annotations.csv"),
        *("--id", "SampleID", "--outcome", "HOMA_IR", "--features", "*;*"),
        *("--where", "SampleID <= 51398"),
        *("--external-where", "SampleID > 51398", "SampleID <= 52364"),
    ]


def _python(folder: str, *arguments: object) -> None:
    one_thread = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(
        command, cwd=folder, env=os.environ | one_thread, capture_output=True, check=True
    )
