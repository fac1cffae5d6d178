"""An installation of R, and the environment variables that its processes start with."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from r_bridge import requirements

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
# What `conda activate` puts on the PATH there, where it is also how libraries are found.
_CONDA_ON_WINDOWS = (".", "Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts")


def conda_python(prefix: Path) -> Path:
    """The Python of a conda environment."""
    return prefix / ("python.exe" if requirements.WINDOWS else "bin/python")


def conda_r_home(python: Path) -> Path | None:
    """Where R would be in the conda environment of `python`, if that is one."""
    prefix = python.parent if requirements.WINDOWS else python.parent.parent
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
        return self.r_home / "bin" / ("Rscript.exe" if requirements.WINDOWS else "Rscript")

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
        readable = {k: v for k, v in os.environ.items() if _is_utf8(k + v)}
        variables = {k: v for k, v in readable.items() if not k.startswith(foreign)}
        if self.r_home == conda_r_home(self.python):
            # Packages and libraries that were built for another R would crash this one.
            variables["R_LIBS_USER"] = "NULL"
            variables.pop("LD_LIBRARY_PATH", None)
        else:
            variables |= {k: v for k, v in readable.items() if k.startswith("R_LIBS")}
        if self.source == "private install":
            variables["PYTHONNOUSERSITE"] = "1"  # which may hold another rpy2
        return variables | _ALWAYS | {"R_HOME": str(self.r_home), "PATH": self._search_path()}

    def _search_path(self) -> str:
        in_conda = self.r_home == conda_r_home(self.python)
        theirs = list(filter(_is_utf8, os.get_exec_path()))
        ours = [self.python.parent] if in_conda else []
        if requirements.WINDOWS:
            ours = [folder / part for folder in ours for part in _CONDA_ON_WINDOWS]
            ours += [self.r_home / "bin/x64", self.r_home / "bin"]  # for packages that need R.dll
            # rpy2 runs `R CMD config`. It copes if that cannot start, but not if it prints nothing.
            theirs = [folder for folder in theirs if not _has_shell_without_make(folder)]
        return os.pathsep.join([*map(str, ours), *theirs])


def _has_shell_without_make(folder: str) -> bool:
    """As Git for Windows has."""
    return os.access(Path(folder, "sh.exe"), os.F_OK) and not Path(folder, "make.exe").exists()


def _is_utf8(text: str) -> bool:
    """rpy2 has R list every variable as it starts, and one that is not UTF-8 stops that."""
    try:
        os.fsencode(text).decode()
    except UnicodeError:
        return False
    return True
