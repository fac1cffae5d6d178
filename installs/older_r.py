"""The signature study and the wrappers' tests, on older versions of R with few packages."""

from installs.workspace import Workspace, conda_tool, require, run

_TESTS = [f"tests/r_bridge/test_{name}.py" for name in ("glmnet", "wrappers", "values")]


def r42(space: Workspace) -> str:
    return _check(space, "4.2", "r-proc=1.18.0", "r-cvauc", "rpy2=3.5.11")


def r44(space: Workspace) -> str:
    """conda-forge has no cvAUC for it."""
    return _check(space, "4.4", "r-proc=1.18.5", "rpy2=3.6.6")


def _check(space: Workspace, series: str, *specs: str) -> str:
    """pyhoma is installed beside that R, and must use it unasked."""
    prefix, cache = space.folder / f"r-{series}", space.folder / f"r-{series}-cache"
    specs += ("python=3.11", "pip", f"r-base={series}", "r-glmnet=4.1_8")
    only_forge = ("--override-channels", "--channel", "conda-forge")
    run(conda_tool(), "create", "--yes", "--prefix", prefix, *only_forge, *specs)
    programs, clone = prefix / "bin", space.clone(f"clone-{series}")
    run(programs / "python", "-m", "pip", "install", "--editable", ".[dev]", cwd=clone)
    out = space.demo(programs, f"résultats {series}", PYHOMA_CACHE=str(cache))
    env = space.awkward(PYHOMA_CACHE=str(cache), LC_ALL="C.UTF-8")
    run(programs / "pyhoma", "verify", out / "signature", env=env)
    tests = run(programs / "pytest", "-q", *_TESTS, cwd=clone, env=env)
    require(not cache.exists(), "A private R was installed beside the environment's own.")
    return f"{run(programs / 'pyhoma', 'doctor', env=env)}{tests.splitlines()[-1]}"
