"""Which R is used: a named one, else the current environment's, else the private install."""

import contextlib
import functools
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from r_bridge.connection import Connection
from r_bridge.errors import RError, RNotFoundError
from r_bridge.launch import Runtime, Source, conda_r_home
from r_bridge.prefix import Prefix, Track
from r_bridge.requirements import OLDEST, OLDEST_PACKAGES, unmet

# A user's R that lacks one of these gives way to the private install, if there is one.
_MAIN_PACKAGES = ("glmnet", "pROC")
_REGISTRY_KEY = r"Software\R-core\R"
_OWN_R = (
    f"install R {OLDEST['R']} or later with {' and '.join(_MAIN_PACKAGES)}, put it on the "
    "PATH or in R_HOME, and run `pip install rpy2`"
)
_REMEDIES: dict[Source, str] = {
    "PYHOMA_R_PYTHON": "Mend that R or its rpy2, or unset PYHOMA_R_PYTHON and run `pyhoma setup`.",
    "current environment": f"To use your own R, {_OWN_R}.",
    "private install": (
        "Run `pyhoma setup`: it installs a private R (a 400 MB download, no admin rights)."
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
    *unused, found = _sources()
    if found.problem or not found.runtime:
        own = "".join(f" {source.problem}" for source in unused if source.runtime)
        raise RNotFoundError(f"This needs R.{own} {found.problem} {found.remedy}")
    for source in unused:
        if source.runtime:
            _say_once(f"pyhoma uses its private R, not yours. {source.problem} {source.remedy}")
    return found.runtime


def require(package: str) -> None:
    """Refuse a call if the R in use lacks its package, or has too old a version."""
    found = _sources()[-1]
    # The private install is not examined: it has them all.
    if found.runtime and not found.problem and found.versions:
        for fault in unmet(found.versions, [package]):
            raise RNotFoundError(f"The R package {fault}. {found.runtime.how_to_add(package)}")


def diagnose() -> list[Diagnosis]:
    """The sources tried, in order. The last is the one in use, with its packages loaded."""
    *unused, last = _sources()
    return [*unused, _try(last.runtime, load=True) if last.runtime else last]


def install_r(
    track: Track | None = None, packages: Sequence[str] = (), channel: str | None = None
) -> Runtime:
    """Make the private install, or check and mend it, unless another R will do. Add `packages`.

    `track(label, total)` is a context that gives a function to call with the steps just done.
    `channel` is a mirror of conda-forge.
    """
    packages = [_package_name(name) for name in packages]
    found = _sources()[-1]
    if found.source == "PYHOMA_R_PYTHON" or not unmet(found.versions, _MAIN_PACKAGES):
        runtime = find_r()
        for package in _failing(runtime, packages):
            raise RNotFoundError(f"R cannot load {package}. {runtime.how_to_add(package)}")
        return runtime
    import filelock  # slow to import

    prefix = Prefix(channel)
    try:
        prefix.cache.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(prefix.cache / "setup.lock"):
            _complete(prefix, packages, track or _untracked)
    except OSError as error:
        raise RNotFoundError(
            f"R could not be installed in {prefix.cache}: {error}. Set PYHOMA_CACHE to a folder "
            "that you can write to, with 2 GB free."
        ) from error
    return prefix.runtime


def _complete(prefix: Prefix, packages: Sequence[str], track: Track) -> None:
    again = f"Delete {prefix.downloads}, and try again."
    problem = _try(prefix.runtime, load=True).problem if prefix.complete else ""
    if problem and not prefix.damaged():
        raise RNotFoundError(
            f"{problem} Its files are whole, so it has been kept: look for the cause in this "
            "shell's variables and limits, or in a full temporary folder. To install it afresh, "
            f"delete {prefix.folder} and run `pyhoma setup`."
        )
    if problem or not prefix.complete:
        prefix.build(track)
        if problem := _try(prefix.runtime, load=True).problem:
            raise RNotFoundError(f"{problem} {again}")
    if absent := _failing(prefix.runtime, [prefix.spelling(name) for name in packages]):
        prefix.add(list(absent), track)
        for package, why in _failing(prefix.runtime, map(prefix.spelling, absent)).items():
            raise RNotFoundError(f"{package} was installed, but does not load: {why}. {again}")


def _untracked(label: str, total: int) -> contextlib.nullcontext[Callable[[int], None]]:
    return contextlib.nullcontext(lambda steps: None)


def _package_name(given: str) -> str:
    name = given.removeprefix("r-")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9.]*[A-Za-z0-9]", name):
        raise RNotFoundError(f"{given!r} is not the name of an R package, such as caret.")
    return name


def _failing(runtime: Runtime, packages: Iterable[str]) -> dict[str, str]:
    """Why each package that does not load fails."""
    causes = {}
    for package in packages:
        try:
            with contextlib.closing(Connection(runtime)) as worker:
                worker.call("load_packages", {"packages": [package]})
        except RError as error:
            causes[package] = str(error)
    return causes


@functools.cache
def _say_once(message: str) -> None:
    import multiprocessing

    if not multiprocessing.parent_process():  # or each process of a pool would repeat it
        warnings.warn(message, stacklevel=3)


def _sources() -> list[Diagnosis]:
    """The sources up to the one to use. A named R never gives way to another."""
    if named := os.environ.get("PYHOMA_R_PYTHON"):
        return [_named(named)]
    current = _current()
    if current.problem:
        return [current, _private()]
    if (faults := unmet(current.versions, _MAIN_PACKAGES)) and not _private().problem:
        problem = f"In the R of {sys.executable}, {' and '.join(faults)}."
        return [replace(current, problem=problem), _private()]
    return [current]


@functools.cache
def _named(python: str) -> Diagnosis:
    if not (path := shutil.which(str(Path(python).expanduser()))):
        return Diagnosis("PYHOMA_R_PYTHON", f"PYHOMA_R_PYTHON is {python!r}, which is no program.")
    return _examine("PYHOMA_R_PYTHON", Path(path).absolute())


@functools.cache
def _current() -> Diagnosis:
    python = Path(sys.executable)
    if importlib.util.find_spec("rpy2"):
        return _examine("current environment", python)
    home = conda_r_home(python)
    beside = Runtime("current environment", python, home) if home and home.is_dir() else None
    return Diagnosis("current environment", "This Python has no rpy2.", beside)


def _private() -> Diagnosis:
    if (prefix := Prefix()).complete:
        return Diagnosis("private install", runtime=prefix.runtime)
    return Diagnosis("private install", f"There is no finished install of R in {prefix.cache}.")


def _examine(source: Source, python: Path) -> Diagnosis:
    if not (r_home := _r_home(python)):
        return Diagnosis(source, f"There is no R beside {python}, in R_HOME or on the PATH.")
    return _try(Runtime(source, python, r_home), load=False)


def _r_home(python: Path) -> Path | None:
    """The R of the interpreter's own conda prefix, else of R_HOME, the PATH or the registry."""
    for home in (conda_r_home(python), os.environ.get("R_HOME")):
        if home and shutil.which("Rscript", path=str(Path(home, "bin"))):
            return Path(home)
    if launcher := shutil.which("R"):
        printed = subprocess.run([launcher, "RHOME"], capture_output=True).stdout.splitlines()
        return Path(os.fsdecode(printed[-1])) if printed else None
    return _registered_r()


def _registered_r() -> Path | None:
    """R's installer for Windows puts it in the registry, and not on the PATH."""
    if sys.platform == "win32":
        import winreg

        for root in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            with contextlib.suppress(OSError), winreg.OpenKey(root, _REGISTRY_KEY) as key:
                if (home := Path(winreg.QueryValueEx(key, "InstallPath")[0])).is_dir():
                    return home
    return None


def _try(runtime: Runtime, *, load: bool) -> Diagnosis:
    """Start a worker and ask for its versions. Loading the packages too takes a second more."""
    private = OLDEST_PACKAGES if runtime.source == "private install" else ()
    versions: dict[str, str] = {}
    try:
        with contextlib.closing(Connection(runtime)) as worker:
            versions, _ = worker.call("installed_versions", {"packages": list(OLDEST_PACKAGES)})
            faults = unmet(versions, ["R", "rpy2", *private])
            if load and not faults:
                present = [name for name in OLDEST_PACKAGES if name in versions]
                worker.call("load_packages", {"packages": present})
    except (RError, OSError) as error:
        faults = [str(error)]
    problem = f"The R of {runtime.python} ({runtime.source}) is not usable: {'; '.join(faults)}."
    return Diagnosis(runtime.source, problem if faults else "", runtime, versions)
