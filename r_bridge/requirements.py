"""What an R must have. A test holds environment.yml to this list."""

import re
from collections.abc import Mapping

CHANNEL = "conda-forge"
R_SERIES = "4.5"  # rpy2 needs it, and conda-forge builds all the packages for it

OLDEST_PACKAGES = {
    "glmnet": "4.1",
    "pROC": "1.18",
    "cvAUC": "1.1.4",
    "missForest": "1.6",  # the first with `backend`
    "randomForest": "4.7",
    "pls": "2.8",
}
OLDEST = {"R": R_SERIES, "rpy2": "3.6"} | OLDEST_PACKAGES

CONDA_SPECS = (
    "python=3.12",
    f"r-base={R_SERIES}",
    f"rpy2>={OLDEST['rpy2']}",
    *(f"r-{name.lower()}>={version}" for name, version in OLDEST_PACKAGES.items()),
)


def unmet(versions: Mapping[str, str]) -> list[str]:
    """A phrase for each requirement that `versions` does not meet."""
    return [
        f"{name} {versions[name]} is older than {oldest}"
        if name in versions
        else f"{name} is missing"
        for name, oldest in OLDEST.items()
        if _numbers(versions.get(name, "")) < _numbers(oldest)
    ]


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]
