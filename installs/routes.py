"""Each way to install ends in a demo. The first to need R installs it in the empty home."""

import sys
import tarfile
import zipfile

from installs.workspace import Workspace, conda_tool, require, require_demo, run

_PACKAGES = ("pyhoma/", "r_bridge/")


def contents(space: Workspace) -> str:
    """The wheel holds both packages whole and no more; the sdist holds only tracked files."""
    sdist, wheel = space.built
    tracked = set(run("git", "ls-files", cwd=space.source).splitlines())
    with zipfile.ZipFile(wheel) as archive:
        in_wheel = {name for name in archive.namelist() if ".dist-info/" not in name}
    with tarfile.open(sdist) as archive:
        in_sdist = {name.partition("/")[2] for name in archive.getnames()} - {"PKG-INFO"}
    wrong = in_wheel ^ {name for name in tracked if name.startswith(_PACKAGES)}
    require(not wrong, f"Missing or stray in the wheel: {sorted(wrong)}")
    require(in_sdist <= tracked, f"Stray in the sdist: {sorted(in_sdist - tracked)}")
    return f"{len(in_wheel)} files in the wheel, {len(in_sdist)} in the sdist"


def wheel(space: Workspace) -> str:
    programs, out = space.from_wheel
    for study in ("associations", "signature"):
        run(programs / "pyhoma", "verify", out / study, env=space.awkward())
    return run(programs / "pyhoma", "doctor", env=space.awkward())


def sdist(space: Workspace) -> str:
    # Python swaps the C locale for UTF-8 unless told not to.
    programs = space.install("sdist", space.built[0])
    space.demo(programs, "résultats sdist", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    return "the demo ran, with Python held to ASCII"


def git(space: Workspace) -> str:
    space.demo(space.install("git", f"git+{space.source.as_uri()}"), "résultats git")
    return "the demo ran"


def conda(space: Workspace) -> str:
    """The environment's own R must be the one in use."""
    prefix, cache = space.folder / "conda", space.folder / "conda-cache"
    create = ("env", "create", "--yes", "--file", "environment.yml", "--prefix", prefix)
    run(conda_tool(), *create, cwd=space.source)
    space.demo(prefix / "bin", "résultats conda", PYHOMA_CACHE=str(cache))
    require(not cache.exists(), "A private R was installed beside the environment's own.")
    return run(prefix / "bin/pyhoma", "doctor", env=space.awkward())


def make(space: Workspace) -> str:
    clone = space.clone("clone à moi")
    run("make", "demo", f"PYTHON={sys.executable}", cwd=clone, env=space.awkward())
    require_demo(clone / "demo")
    changed = run("git", "status", "--porcelain", cwd=clone)
    require(not changed, f"`make demo` left files that git does not ignore:\n{changed}")
    return "the demo ran"
