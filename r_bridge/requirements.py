"""What an R must have. A test holds environment.yml to this list."""

import re
import sys
from collections.abc import Iterable, Mapping

WINDOWS = sys.platform == "win32"
CHANNEL = "conda-forge"
R_SERIES = "4.5"  # of the private install: conda-forge builds all the packages for it

OLDEST_PACKAGES = {
    "glmnet": "4.1",
    "pROC": "1.18",
    "cvAUC": "1.1.4",
    "missForest": "1.6",  # the first with `backend`
    "randomForest": "4.7",
    "pls": "2.8",
}
_RPY2_ON_WINDOWS = "3.6.5"
OLDEST = {"R": "4.2", "rpy2": _RPY2_ON_WINDOWS if WINDOWS else "3.5.11"} | OLDEST_PACKAGES

CONDA_SPECS = (
    "python=3.12",
    f"r-base={R_SERIES}",
    "rpy2>=3.6",
    *(f"r-{name.lower()}>={version}" for name, version in OLDEST_PACKAGES.items()),
)


def private_specs() -> tuple[list[str], list[str]]:
    """What the private install takes from conda-forge, and what from PyPI."""
    if not WINDOWS:
        return list(CONDA_SPECS), []
    # conda-forge builds no rpy2 for Windows.
    conda = ["pip" if spec.startswith("rpy2") else spec for spec in CONDA_SPECS]
    return conda, [f"rpy2>={_RPY2_ON_WINDOWS}"]


def unmet(versions: Mapping[str, str], needed: Iterable[str]) -> list[str]:
    """A phrase for each of `needed` that is missing from `versions`, or too old."""
    return [
        f"{name} {versions[name]} is older than {OLDEST[name]}"
        if name in versions
        else f"{name} is missing"
        for name in needed
        if _numbers(versions.get(name, "")) < _numbers(OLDEST[name])
    ]


def conda_name(package: str) -> str:
    """What conda-forge calls an R package."""
    return f"r-{package.lower()}"


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]
