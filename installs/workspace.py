"""A clean clone, new environments and an awkward home, all in one scratch folder."""

import functools
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
# With any of these, pyhoma would find the caller's R or source, or be spared the locale.
_INHERITED = ("PYHOMA_", "PYTHON", "XDG_", "R_", "LANG")


class CheckError(Exception):
    """A check did not hold."""


def require(holds: object, fault: str) -> None:
    if not holds:
        raise CheckError(fault)


def run(
    *command: str | Path,
    cwd: Path | None = None,
    env: dict[str, str] | None = None,
    status: int = 0,
) -> str:
    """What the command printed. It must end with `status`, and show no traceback."""
    done = subprocess.run(
        command, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    printed = done.stdout.decode(errors="replace")
    require(
        done.returncode == status and "Traceback (most recent" not in printed,
        f"{shlex.join(map(str, command))} ended with {done.returncode}:\n{printed[-5000:]}",
    )
    return printed


def conda_tool() -> str:
    tool = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    require(tool, "This check needs micromamba, mamba or conda on the PATH.")
    return str(tool)


class Workspace:
    """What the checks share. Each part is made when it is first needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.home = folder / "my home"
        self.desk = folder / "Données d'été"
        self.home.mkdir()
        self.desk.mkdir()

    def clone(self, name: str) -> Path:
        run("git", "clone", CHECKOUT, self.folder / name)
        return self.folder / name

    def install(self, name: str, requirement: str | Path) -> Path:
        """Install with pip into a new environment, and give its folder of programs."""
        run(sys.executable, "-m", "venv", self.home / name)
        programs = self.home / name / "bin"
        run(programs / "python", "-m", "pip", "install", "--no-compile", requirement)
        return programs

    def awkward(self, **variables: str) -> dict[str, str]:
        """The variables of a user with the C locale, whose home has a space and began empty."""
        kept = {k: v for k, v in os.environ.items() if not k.startswith(_INHERITED)}
        return kept | {"HOME": str(self.home), "LC_ALL": "C"} | variables

    def demo(self, programs: Path, out: str, **variables: str) -> Path:
        """Run `pyhoma demo`, and give its output folder."""
        env = self.awkward(**variables)
        run(programs / "pyhoma", "demo", "--out", out, cwd=self.desk, env=env)
        require_demo(self.desk / out)
        return self.desk / out

    @functools.cached_property
    def uv(self) -> Path:
        return self.install("uv", "uv") / "uv"

    @functools.cached_property
    def source(self) -> Path:
        return self.clone("source")

    @functools.cached_property
    def built(self) -> tuple[Path, Path]:
        """The sdist, and the wheel that is built from it."""
        dist = self.folder / "dist"
        (self.source / "participants.csv").touch()  # a stray file, which must stay behind
        run(self.uv, "build", "--python", sys.executable, "--out-dir", dist, self.source)
        return next(dist.glob("*.tar.gz")), next(dist.glob("*.whl"))

    @functools.cached_property
    def from_wheel(self) -> tuple[Path, Path]:
        """The programs that the wheel installs, and the output of their demo."""
        programs = self.install("wheel", self.built[1])
        return programs, self.demo(programs, "résultats wheel")


def require_demo(out: Path) -> None:
    for study in ("associations", "signature"):
        for name in ("report.html", "analysis.R", "study.toml"):
            require((out / study / name).is_file(), f"The demo wrote no {study}/{name}.")
