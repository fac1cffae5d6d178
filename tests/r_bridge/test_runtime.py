"""Finding and installing R, and keeping it apart from the user's own set-up."""

import importlib.util
import os
import shutil
import signal
import socket
import sys
from pathlib import Path

import numpy as np
import pytest

from r_bridge import RNotFoundError, missforest, requirements, runtime
from r_bridge.prefix import Prefix
from tests.r_bridge.processes import printed_by, program, wait_until

ROOT = Path(__file__).parents[2]
USE_R = """
    import os
    from r_bridge import proc, rscript, runtime
    print(runtime.find_r().source, round(proc.roc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6]).auc, 3))
    print(rscript.run_script(os.environ["SCRIPT"]))
"""


@pytest.fixture
def script(tmp_path):
    (tmp_path / "plain.R").write_text("cat(median(c(1, 2)), requireNamespace('pls'))")
    return tmp_path / "plain.R"


@pytest.fixture
def private_only(monkeypatch):
    monkeypatch.delenv("PYHOMA_R_PYTHON", raising=False)
    if importlib.util.find_spec("rpy2"):
        pytest.skip("this environment has its own R")


@pytest.fixture
def empty_cache(private_only, monkeypatch, tmp_path):
    monkeypatch.setenv("PYHOMA_CACHE", str(tmp_path / "cache"))
    return Prefix()


@pytest.mark.parametrize("name", ["environment.yml", "environment-windows.yml"])
def test_environment_yml_lists_the_required_packages(name, monkeypatch):
    monkeypatch.setattr(requirements, "WINDOWS", "windows" in name)
    conda, wheels = requirements.private_specs()
    lines = map(str.strip, (ROOT / name).read_text().splitlines())
    listed = {line.removeprefix("- ") for line in lines if line.startswith("- ")}
    assert listed == {requirements.CHANNEL, *conda, "pip", "pip:", *wheels, "."}


def test_old_and_missing_packages_are_named():
    versions = requirements.OLDEST | {"glmnet": "4.1.10", "pROC": "1.9", "R": "10.0"}
    del versions["cvAUC"]
    assert requirements.unmet(versions, requirements.OLDEST) == [
        "pROC 1.9 is older than 1.18",
        "cvAUC is missing",
    ]


def test_without_r_a_call_names_the_command_and_downloads_nothing(empty_cache):
    with pytest.raises(RNotFoundError, match="pyhoma setup"):
        runtime.find_r()
    assert "pyhoma setup" in runtime.diagnose()[-1].remedy
    assert not empty_cache.cache.exists()


def test_the_diagnosis_of_a_working_r(r):
    found = runtime.diagnose()[-1]
    assert (found.runtime, found.problem, found.remedy) == (r, "", "")
    assert set(found.versions) == set(requirements.OLDEST)


@pytest.mark.posix
def test_a_named_python_that_fails_gives_way_to_no_other_r(r, monkeypatch, tmp_path):
    monkeypatch.setenv("PYHOMA_R_PYTHON", str(tmp_path / "absent"))
    with pytest.raises(RNotFoundError, match=r"absent.*unset PYHOMA_R_PYTHON"):
        runtime.install_r()
    bare = tmp_path / "python"
    bare.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    bare.chmod(0o700)
    monkeypatch.setenv("PYHOMA_R_PYTHON", str(bare))
    monkeypatch.setenv("R_HOME", str(r.r_home))
    with pytest.raises(RNotFoundError, match="No module named 'rpy2'"):
        runtime.find_r()


def test_a_broken_set_up_changes_nothing(r, script, tmp_path):
    for name in (".Rprofile", "site.R"):
        (tmp_path / name).write_text("options(OutDec = ','); stop('broken')")
    (tmp_path / ".Renviron").write_text("R_DEFAULT_PACKAGES=absent\n")
    (tmp_path / "pROC").mkdir()
    (tmp_path / "pROC/DESCRIPTION").write_text("Package: pROC\nVersion: 0.1\n")
    (tmp_path / "temp files").mkdir()
    wrong = dict.fromkeys(["HOME", "R_HOME", "R_LIBS", "R_LIBS_USER", "R_LIBS_SITE"], tmp_path)
    lines = printed_by(
        f"\n    import os; os.chdir(os.environ['HOME']){USE_R}",
        **wrong,
        PYHOMA_R_PYTHON=r.python,
        R_PROFILE=tmp_path / "site.R",
        R_DEFAULT_PACKAGES="absent",
        TMPDIR=tmp_path / "temp files",
        SCRIPT=script,
    )
    assert lines == ["PYHOMA_R_PYTHON 0.889", "1.5 TRUE"]


@pytest.fixture
def own_rpy2(r, private_only, tmp_path):
    """Variables under which this Python imports rpy2, and finds an R outside its environment."""
    if os.name == "nt":
        pytest.skip("Windows lets only administrators make links")
    for pattern in ("rpy2*", "_rinterface_cffi_abi.py"):
        for path in r.python.parents[1].glob(f"lib/python3.??/site-packages/{pattern}"):
            (tmp_path / path.name).symlink_to(path)
    return {"PYTHONPATH": tmp_path, "RPY2_CFFI_MODE": "ABI", "R_HOME": r.r_home}


def test_the_users_own_rpy2_and_ours_leave_each_other_alone(own_rpy2):
    code = """
    from rpy2 import rinterface
    rinterface.initr()
    rinterface.evalr("set.seed(3); options(OutDec = ','); theirs <- 1")

    import locale, os, numpy as np
    def state():
        in_r = rinterface.evalr("deparse(list(.Random.seed, RNGkind(), ls(), loadedNamespaces()))")
        handler = signal.getsignal(signal.SIGINT)
        return list(in_r), dict(os.environ), locale.setlocale(locale.LC_ALL), handler, os.getcwd()

    before = state()
    from r_bridge import missforest, runtime
    x = np.arange(30.0).reshape(10, 3)
    x[0, 0] = np.nan
    print(runtime.find_r().source, missforest.impute(x, seed=1, sample_kind="rounding").nrmse)
    print(state() == before)
    """
    x = np.arange(30.0).reshape(10, 3)
    x[0, 0] = np.nan
    expected = missforest.impute(x, seed=1, sample_kind="rounding").nrmse
    assert printed_by(code, **own_rpy2) == [f"current environment {expected}", "True"]


@pytest.mark.parametrize("outdated", ["glmnet", "R"])
def test_an_own_r_that_is_not_used_is_named_once(r, own_rpy2, outdated):
    code = f"""
    import warnings
    from r_bridge import requirements, runtime
    requirements.OLDEST["{outdated}"] = "99"
    with warnings.catch_warnings(record=True, action="always") as caught:
        print(runtime.find_r().source, runtime.find_r().source, sep=",")
    for warning in caught:
        print(warning.message)
    """
    sources, said = printed_by(code, **own_rpy2)
    assert sources == "private install,private install"
    assert "not yours" in said and "is older than 99" in said


def test_a_package_is_needed_only_by_the_call_that_uses_it(r, own_rpy2):
    code = """
    from r_bridge import RNotFoundError, missforest, proc, requirements, runtime
    requirements.OLDEST["missForest"] = "99"
    print(runtime.find_r().source, proc.roc([0, 1, 0, 1], [1, 2, 3, 4]).auc)
    try:
        missforest.impute([[1, 2], [3, 4]], seed=1)
    except RNotFoundError as error:
        print(error)
    """
    used, refusal = printed_by(code, **own_rpy2)
    assert used == "current environment 0.75"
    assert 'older than 99. Run install.packages("missForest")' in refusal


@pytest.mark.parametrize("name", ["caret>=1", "../caret", "bioconda::limma", ""])
def test_only_a_package_name_is_installed(empty_cache, name):
    with pytest.raises(RNotFoundError, match="not the name of an R package"):
        runtime.install_r(packages=[name])


def test_no_network_is_a_clear_error(empty_cache, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name in ("HTTPS_PROXY", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        with pytest.raises(RNotFoundError, match=r"Check the network.*pyhoma setup"):
            runtime.install_r()
    assert not empty_cache.complete


def test_a_cache_that_cannot_be_made_is_a_clear_error(empty_cache):
    empty_cache.cache.write_text("a file")
    with pytest.raises(RNotFoundError, match="Set PYHOMA_CACHE"):
        runtime.install_r()


def test_a_folder_of_the_users_is_never_replaced(empty_cache):
    empty_cache.folder.mkdir(parents=True)
    with pytest.raises(RNotFoundError, match="in the way"):
        runtime.install_r()


@pytest.mark.posix
def test_set_ups_interrupted_and_at_once_in_an_awkward_folder(r, private_only, script, tmp_path):
    cache = tmp_path / "Zoë O'Brien" / "my cache"
    cache.mkdir(parents=True)
    (cache / "downloads").symlink_to(Prefix().downloads)
    variables = {"PYHOMA_CACHE": cache, "LC_ALL": "C", "SCRIPT": script}
    set_up = """
    import contextlib
    from r_bridge import runtime

    @contextlib.contextmanager
    def track(label, total):
        steps = []
        yield steps.append
        print(label, sum(steps) == total)

    runtime.install_r(track)
    """
    try:
        with program(set_up, **variables) as interrupted:
            wait_until(lambda: any(cache.glob("*/conda-meta/*.json")), 300)
            os.kill(interrupted.pid, signal.SIGKILL)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYHOMA_CACHE", str(cache))
            assert not Prefix().complete
        with program(set_up, **variables) as one, program(set_up, **variables) as other:
            printed = [process.communicate(timeout=300)[0] for process in (one, other)]
        assert sorted(printed) == ["", "Installing R True\n"]
        assert one.returncode == other.returncode == 0
        add = """
    from r_bridge import prefix, runtime
    before = set(prefix.Prefix().folder.glob("conda-meta/*.json"))
    runtime.install_r(packages=["r-r6", "splines"])
    print(prefix.Prefix().additions, all(path.exists() for path in before))
    """
        assert printed_by(add, **variables) == ["['R6'] True"]
        assert printed_by(USE_R, **variables) == ["private install 0.889", "1.5 TRUE"]
    finally:
        shutil.rmtree(cache, ignore_errors=True)
