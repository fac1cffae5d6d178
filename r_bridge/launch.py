"""An installation of R, and the environment variables that its processes start with."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Source = Literal["PYHOMA_R_PYTHON", "current environment", "private install"]

_ALWAYS = {
    # --vanilla alone does not keep these files out of an embedded R.
    "R_PROFILE_USER": os.devnull,
    "R_PROFILE": os.devnull,
    "R_ENVIRON_USER": os.devnull,
    # English messages, and UTF-8 paths and text whatever the caller's locale.
    "LANGUAGE": "en",
    "LC_ALL": "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8",
    "PYTHONUTF8": "1",
    "PYTHONSAFEPATH": "1",
    # Work is spread over workers, and a threaded BLAS would round differently.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}


def conda_r_home(python: Path) -> Path | None:
    """Where R would be in the conda environment of `python`, if that is one."""
    prefix = python.parent.parent
    return prefix / "lib/R" if (prefix / "conda-meta").is_dir() else None


@dataclass(frozen=True)
class Runtime:
    """A Python that has rpy2, and the R that it loads."""

    source: Source
    python: Path
    r_home: Path

    @property
    def rscript(self) -> Path:
        """That R's Rscript."""
        return self.r_home / "bin" / "Rscript"

    def how_to_add(self, package: str) -> str:
        """What a user does to get an R package into this R."""
        if self.source == "private install":
            return f"Run `pyhoma setup --with {package}`."
        return (
            f'Run install.packages("{package}") in your own R ({self.r_home}), which is the one in '
            f"use. `pyhoma setup --with {package}` adds only to the private install."
        )

    def environment(self) -> dict[str, str]:
        """Our own variables, less those by which the user's set-up would change a result."""
        foreign: tuple[str, ...] = ("R_", "_R_", "RHOME")
        if self.python != Path(sys.executable):
            foreign += ("PYTHON", "RPY2_")
        variables = {k: v for k, v in os.environ.items() if not k.startswith(foreign)}
        if self.r_home == conda_r_home(self.python):
            # Packages and libraries that were built for another R would crash this one.
            variables["R_LIBS_USER"] = "NULL"
            variables.pop("LD_LIBRARY_PATH", None)
            variables["PATH"] = os.pathsep.join([str(self.python.parent), *os.get_exec_path()])
        else:
            variables |= {k: v for k, v in os.environ.items() if k.startswith("R_LIBS")}
        return variables | _ALWAYS | {"R_HOME": str(self.r_home)}
