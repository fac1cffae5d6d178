"""Which R is used: a named one, else the current environment's, else the private install."""

import contextlib
import functools
import importlib.util
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from r_bridge.connection import Connection
from r_bridge.errors import RError, RNotFoundError
from r_bridge.launch import Runtime, Source, conda_r_home
from r_bridge.prefix import Prefix, Track
from r_bridge.requirements import OLDEST_PACKAGES, R_SERIES, unmet

_OWN_R = (
    f"install R {R_SERIES} or later with the packages {', '.join(OLDEST_PACKAGES)}, put it on the "
    "PATH or in R_HOME, and run `pip install rpy2`"
)
_REMEDIES: dict[Source, str] = {
    "PYHOMA_R_PYTHON": "Mend that R or its rpy2, or unset PYHOMA_R_PYTHON and run `pyhoma setup`.",
    "current environment": f"To use your own R, {_OWN_R}.",
    "private install": (
        f"conda-forge has no rpy2 for Windows, so `pyhoma setup` cannot help. Use WSL, or {_OWN_R}."
        if sys.platform == "win32"
        else "Run `pyhoma setup`: it installs a private R (a 400 MB download, no admin rights)."
    ),
}


@dataclass(frozen=True)
class Diagnosis:
    """The state of one source of R. It is usable if there is no `problem`."""

    source: Source
    problem: str = ""
    runtime: Runtime | None = None
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def remedy(self) -> str:
        """What to do about the problem."""
        return _REMEDIES[self.source] if self.problem else ""


def find_r() -> Runtime:
    """The R to use. It never downloads."""
    found = _sources()[-1]
    if found.problem or not found.runtime:
        raise RNotFoundError(f"This needs R. {found.problem} {found.remedy}")
    return found.runtime


def diagnose() -> list[Diagnosis]:
    """The sources tried, in order. The last is the one in use, with every package loaded."""
    *passed_over, last = _sources()
    return [*passed_over, _try(last.runtime, load=True) if last.runtime else last]


def install_r(track: Track | None = None) -> Runtime:
    """Make the private install, or check and mend it, unless another source comes first.

    `track(label, total)` is a context that gives a function to call with the steps just done.
    """
    if _sources()[-1].source != "private install" or sys.platform == "win32":
        return find_r()
    import filelock  # slow to import

    prefix = Prefix()
    try:
        prefix.cache.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(prefix.cache / "setup.lock"):
            if diagnose()[-1].problem:
                prefix.build(track or (lambda *_: contextlib.nullcontext(lambda steps: None)))
                if problem := diagnose()[-1].problem:
                    raise RNotFoundError(f"{problem} Delete {prefix.downloads}, and try again.")
    except OSError as error:
        raise RNotFoundError(
            f"R could not be installed in {prefix.cache}: {error}. Set PYHOMA_CACHE to a folder "
            "that you can write to, with 2 GB free."
        ) from error
    return prefix.runtime


def _sources() -> list[Diagnosis]:
    """The sources up to the first usable one. A named R never gives way to another."""
    if named := os.environ.get("PYHOMA_R_PYTHON"):
        return [_named(named)]
    return [_current(), _private()] if _current().problem else [_current()]


@functools.cache
def _named(python: str) -> Diagnosis:
    if not (path := shutil.which(Path(python).expanduser())):
        return Diagnosis("PYHOMA_R_PYTHON", f"PYHOMA_R_PYTHON is {python!r}, which is no program.")
    return _examine("PYHOMA_R_PYTHON", Path(path).absolute())


@functools.cache
def _current() -> Diagnosis:
    if not importlib.util.find_spec("rpy2"):
        return Diagnosis("current environment", "This Python has no rpy2.")
    return _examine("current environment", Path(sys.executable))


def _private() -> Diagnosis:
    if (prefix := Prefix()).complete:
        return Diagnosis("private install", runtime=prefix.runtime)
    return Diagnosis("private install", f"There is no finished install of R in {prefix.cache}.")


def _examine(source: Source, python: Path) -> Diagnosis:
    if not (r_home := _r_home(python)):
        return Diagnosis(source, f"There is no R beside {python}, in R_HOME or on the PATH.")
    return _try(Runtime(source, python, r_home), load=False)


def _r_home(python: Path) -> Path | None:
    """The R of the interpreter's own conda prefix, else of a valid R_HOME, else of the PATH."""
    for home in (conda_r_home(python), os.environ.get("R_HOME")):
        if home and shutil.which("Rscript", path=Path(home, "bin")):
            return Path(home)
    if launcher := shutil.which("R"):
        printed = subprocess.run([launcher, "RHOME"], capture_output=True).stdout.splitlines()
        return Path(os.fsdecode(printed[-1])) if printed else None
    return None


def _try(runtime: Runtime, *, load: bool) -> Diagnosis:
    """Start a worker and ask for its versions. Loading every package too takes a second more."""
    packages = {"packages": list(OLDEST_PACKAGES)}
    versions: dict[str, str] = {}
    try:
        with contextlib.closing(Connection(runtime)) as worker:
            versions, _ = worker.call("installed_versions", packages)
            faults = unmet(versions)
            if load and not faults:
                worker.call("load_packages", packages)
    except (RError, OSError) as error:
        faults = [str(error)]
    problem = f"The R of {runtime.python} ({runtime.source}) is not usable: {'; '.join(faults)}."
    return Diagnosis(runtime.source, problem if faults else "", runtime, versions)
