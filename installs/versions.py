"""The test suite at both ends of the versions that pyproject.toml allows."""

import os
import sys

from installs.workspace import Workspace, run


def oldest(space: Workspace) -> str:
    # Old libraries call deprecated parts of their own, newer dependencies.
    return _suite(space, "lowest-direct", "-W", "ignore::DeprecationWarning")


def newest(space: Workspace) -> str:
    return _suite(space, "highest")


def _suite(space: Workspace, resolution: str, *flags: str) -> str:
    clone = space.clone(resolution)
    pins, programs = clone / "pins.txt", clone / ".venv/bin"
    python = ("--python", programs / "python")
    run(sys.executable, "-m", "venv", "--without-pip", programs.parent)
    # The test tools have no lower bounds, so they are resolved apart.
    resolve = ("--resolution", resolution, "--extra", "formats", "--extra", "dask", "-o", pins)
    run(space.uv, "pip", "compile", *python, *resolve, "pyproject.toml", cwd=clone)
    run(space.uv, "pip", "install", *python, "--constraint", pins, "-e", ".[dev]", cwd=clone)
    run(programs / "pyhoma", "setup", "--with", "caret")
    env = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    flags += ("-q", "-n", "2", "--dist", "loadgroup")
    tests = run(programs / "pytest", *flags, cwd=clone, env=env)
    used = [line for line in pins.read_text().splitlines() if "==" in line]
    return f"{tests.splitlines()[-1]}\n{' '.join(used)}"
