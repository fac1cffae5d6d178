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
from r_bridge.launch import Runtime, Source
from r_bridge.prefix import Prefix, Track
from r_bridge.requirements import OLDEST_PACKAGES, R_SERIES, unmet

__all__ = ["Diagnosis", "Runtime", "diagnose", "find_r", "install_r"]

_OWN_R = (
    f"install R {R_SERIES} or later with the packages {', '.join(OLDEST_PACKAGES)}, put it on the "
    "PATH or in R_HOME, and run `pip install rpy2`"
)
_ON_WINDOWS = f"conda-forge has no rpy2 for Windows. Use WSL, or {_OWN_R}."


@dataclass(frozen=True)
class Diagnosis:
    """The state of one source of R. It is usable if there is no `problem`."""

    source: Source
    runtime: Runtime | None = None
    versions: dict[str, str] = field(default_factory=dict)
    problem: str = ""
    remedy: str = ""


def find_r() -> Runtime:
    """The R to use. It never downloads."""
    if named := os.environ.get("PYHOMA_R_PYTHON"):
        found = _named(named)
        if found.problem or not found.runtime:
            raise RNotFoundError(f"{found.problem} {found.remedy}")
        return found.runtime
    if (found := _current()).runtime and not found.problem:
        return found.runtime
    if (prefix := Prefix()).complete:
        return prefix.runtime
    raise RNotFoundError(f"This needs R, and no usable R was found. {_setup_remedy()}")


def install_r(track: Track | None = None) -> Runtime:
    """Make the private install, or mend it, unless another source has a usable R.

    `track(label, total)` is a context that gives a function to call with the steps just done.
    """
    if os.environ.get("PYHOMA_R_PYTHON") or not _current().problem:
        return find_r()
    if sys.platform == "win32":
        raise RNotFoundError(_ON_WINDOWS)
    import filelock  # slow to import

    prefix = Prefix()
    try:
        prefix.cache.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(prefix.cache / "setup.lock"):
            if _private().problem:
                prefix.build(track or (lambda *_: contextlib.nullcontext(lambda steps: None)))
                if problem := _private().problem:
                    raise RNotFoundError(f"{problem} Delete {prefix.cache}, and try again.")
    except OSError as error:
        raise RNotFoundError(
            f"R could not be installed in {prefix.cache}: {error}. Set PYHOMA_CACHE to a folder "
            "that you can write to, with 2 GB free."
        ) from error
    return prefix.runtime


def diagnose() -> list[Diagnosis]:
    """The sources tried, in order. The last is the one in use, or says what to do."""
    if named := os.environ.get("PYHOMA_R_PYTHON"):
        return [_named(named)]
    return [_current(), _private()] if _current().problem else [_current()]


@functools.cache
def _named(python: str) -> Diagnosis:
    remedy = "Mend that Python's rpy2 and R, or unset PYHOMA_R_PYTHON and run `pyhoma setup`."
    if not (path := shutil.which(Path(python).expanduser())):
        problem = f"PYHOMA_R_PYTHON is {python!r}, which is not a program."
        return Diagnosis("PYHOMA_R_PYTHON", problem=problem, remedy=remedy)
    return _examine("PYHOMA_R_PYTHON", Path(path).absolute(), remedy)


@functools.cache
def _current() -> Diagnosis:
    remedy = f"To use your own R, {_OWN_R}."
    if not importlib.util.find_spec("rpy2"):
        return Diagnosis("current environment", problem="This Python has no rpy2.", remedy=remedy)
    return _examine("current environment", Path(sys.executable), remedy)


def _private() -> Diagnosis:
    prefix = Prefix()
    if not prefix.complete:
        problem = f"There is no finished install in {prefix.cache}."
        return Diagnosis("private install", problem=problem, remedy=_setup_remedy())
    return _try(prefix.runtime, "Run `pyhoma setup` to mend it.", load=True)


def _setup_remedy() -> str:
    if sys.platform == "win32":
        return _ON_WINDOWS
    return "Run `pyhoma setup` once: it installs a private R (a 400 MB download, no admin rights)."


def _examine(source: Source, python: Path, remedy: str) -> Diagnosis:
    if not (r_home := _r_home(python)):
        problem = f"There is no R beside {python}, in R_HOME or on the PATH."
        return Diagnosis(source, problem=problem, remedy=remedy)
    return _try(Runtime(source, python, r_home), remedy, load=False)


def _r_home(python: Path) -> Path | None:
    """The R of the interpreter's own conda prefix, else of a valid R_HOME, else of the PATH."""
    for home in (python.parent.parent / "lib/R", os.environ.get("R_HOME")):
        if home and shutil.which("Rscript", path=Path(home, "bin")):
            return Path(home)
    if launcher := shutil.which("R"):
        printed = subprocess.run([launcher, "RHOME"], capture_output=True).stdout.splitlines()
        return Path(os.fsdecode(printed[-1])) if printed else None
    return None


def _try(runtime: Runtime, remedy: str, *, load: bool) -> Diagnosis:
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
    if not faults:
        return Diagnosis(runtime.source, runtime, versions)
    problem = f"The R of {runtime.python} ({runtime.source}) is not usable: {'; '.join(faults)}."
    return Diagnosis(runtime.source, runtime, versions, problem, remedy)
