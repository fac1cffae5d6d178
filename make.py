"""Set up a clone and use it, on any system: `python make.py demo` or `python make.py test`.

It needs only the standard library, and starts under a Python that is too old for pyhoma.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / os.environ.get("VENV", ".venv")
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
OLDEST = (3, 11)


def demo() -> None:
    install()
    run("pyhoma", "demo", "--out", "demo")


def test() -> None:
    lint()
    r()
    # Without SCIPY_ARRAY_API, scikit-learn skips one of its estimator checks.
    os.environ.update(SCIPY_ARRAY_API="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    run("pytest", "-q", "-n", "2", "--dist", "loadgroup")


def lint() -> None:
    install("dev")
    run("ruff", "check")
    run("ruff", "format", "--check")
    run("mypy")
    run("lint-imports")


def validate() -> None:
    r()
    run("python", "-m", "validation")


def bench() -> None:
    install("bench")
    r()
    run("python", "-m", "benchmarks")


def r() -> None:
    install("dev")
    run("pyhoma", "setup", "--with", "caret")


def run(program: str, *arguments: str) -> None:
    subprocess.run([str(PROGRAMS / program), *arguments], cwd=ROOT, check=True)


def install(extra: str = "") -> None:
    """Install pyhoma into the environment, unless that was done for this pyproject.toml."""
    receipt = VENV / f"installed-{extra}".rstrip("-")
    wanted = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    if not will_do([str(PROGRAMS / "python")], "pip"):
        make_environment()
    if not receipt.exists() or receipt.read_bytes() != wanted:
        run("python", "-m", "pip", "install", "--quiet", "-e", f".[{extra}]" if extra else ".")
        receipt.write_bytes(wanted)


def make_environment() -> None:
    """In place of any that a failed attempt, or a Python that has since gone, has left."""
    if holds_the_users_work():
        sys.exit(f"{VENV} is in the way: it has no recent Python with pip. Move or delete it.")
    newer = [[f"python3.{minor}"] for minor in range(OLDEST[1], OLDEST[1] + 10)]
    for python in ([sys.executable], *newer, ["py", "-3"]):
        if will_do(python, "ensurepip"):
            shutil.rmtree(VENV, ignore_errors=True)
            subprocess.run([*python, "-m", "venv", str(VENV)], check=True)
            return
    sys.exit(
        f"pyhoma needs Python {OLDEST[0]}.{OLDEST[1]} or later with its venv module, and this is "
        f"{sys.version.split()[0]}. Install one from python.org (on Debian or Ubuntu, "
        "python3-venv), and run this again."
    )


def holds_the_users_work() -> bool:
    if not (VENV / "pyvenv.cfg").exists():
        return VENV.exists() and any(VENV.iterdir())
    packages = {found.name.split("-")[0] for found in VENV.rglob("*-packages/*.dist-info")}
    seeded = {"pip", "setuptools", "wheel", "pkg_resources"}  # by venv, Debian's or virtualenv
    return bool(packages - seeded) and not any(VENV.glob("installed*"))


def will_do(python: list, module: str) -> bool:
    """Whether that Python starts, is new enough and has `module`."""
    check = f"import sys, {module}; sys.exit(sys.version_info < {OLDEST})"
    try:
        return subprocess.run([*python, "-c", check], capture_output=True).returncode == 0
    except OSError:
        return False


def main() -> None:
    jobs = {job.__name__: job for job in (demo, test, lint, validate, bench, r)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    # Under LC_ALL=C, Python 3.11 cannot start with an editable install whose path has accents.
    os.environ.pop("LC_ALL", None)
    try:
        jobs[parser.parse_args().job]()
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
