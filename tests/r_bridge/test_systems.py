"""R's set-up on Windows, in odd environments and on a network with its own mirror."""

import functools
import http.server
import json
import os
import shutil
import ssl
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from r_bridge import RNotFoundError, prefix, requirements, runtime
from r_bridge.launch import Runtime, conda_r_home
from tests.r_bridge.processes import printed_by


@pytest.fixture
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("PYHOMA_CACHE", str(tmp_path / "Zoë's cache"))
    (tmp_path / "Zoë's cache").mkdir()


@pytest.fixture
def windows(cache, monkeypatch):
    """The private install as Windows lays it out."""
    monkeypatch.setattr(requirements, "WINDOWS", True)
    return prefix.Prefix()


def test_on_windows_rpy2_comes_from_its_wheel(windows, monkeypatch):
    started = []

    def stand_in(command, variables, start=prefix.Child):
        started.append((command, variables))
        (windows.folder / "conda-meta").mkdir(parents=True, exist_ok=True)
        windows.runtime.python.touch()
        return start([sys.executable, "-c", ""], os.environ)

    monkeypatch.setattr(prefix, "Child", stand_in)
    monkeypatch.setenv("PIP_TARGET", "elsewhere")
    windows.build(runtime._untracked)
    (conda, _), (pip, variables) = started
    assert {"pip", "r-base=4.5", "r-glmnet>=4.1"} <= set(conda)
    assert not any(word.startswith("rpy2") for word in conda)
    assert pip[:4] == [str(windows.folder / "python.exe"), "-m", "pip", "install"]
    assert pip[-3:] == ["--only-binary", ":all:", "rpy2>=3.6.5"]
    assert "PIP_TARGET" not in variables
    assert windows.complete


def test_on_windows_the_libraries_are_on_the_path(windows, monkeypatch, tmp_path):
    (windows.folder / "conda-meta").mkdir(parents=True)
    for program in ("git/sh.exe", "rtools/sh.exe", "rtools/make.exe"):
        (tmp_path / program).parent.mkdir(exist_ok=True)
        (tmp_path / program).touch()
    monkeypatch.setenv("PATH", os.pathsep.join(str(tmp_path / name) for name in ("git", "rtools")))
    r = windows.runtime
    assert conda_r_home(r.python) == r.r_home == windows.folder / "lib/R"
    assert r.rscript == r.r_home / "bin/Rscript.exe"
    *ours, theirs = map(Path, r.environment()["PATH"].split(os.pathsep))
    assert {windows.folder, windows.folder / "Library/bin", r.r_home / "bin/x64"} <= set(ours)
    assert all(folder.is_relative_to(windows.folder) for folder in ours)
    assert theirs == tmp_path / "rtools"
    own = Runtime("current environment", Path(sys.executable), tmp_path / "R")
    assert own.environment()["PATH"].startswith(str(tmp_path / "R/bin/x64"))


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows has a registry")
def test_on_windows_the_users_r_is_found_in_the_registry(monkeypatch, tmp_path):
    import winreg

    monkeypatch.setattr(runtime, "_REGISTRY_KEY", name := r"Software\pyhoma-test")
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("R_HOME", raising=False)
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, name) as key:
        winreg.SetValueEx(key, "InstallPath", 0, winreg.REG_SZ, str(tmp_path))
    try:
        assert runtime._r_home(tmp_path / "python.exe") == tmp_path
    finally:
        winreg.DeleteKey(winreg.HKEY_CURRENT_USER, name)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has such folders")
def test_r_starts_among_text_that_is_not_utf8(r, tmp_path):
    latin = os.fsdecode(b"Jos\xe9")
    (folder := tmp_path / latin).mkdir()
    code = """
        import os
        os.chdir(os.environ["HOME"])
        from r_bridge import proc
        print(proc.roc([0, 1, 0, 1], [1, 2, 3, 4]).auc)
    """
    odd = {"HOME": folder, "TMPDIR": folder, "PWD": folder, "NAME": latin, latin: "1"}
    path = os.pathsep.join([str(folder), os.environ["PATH"]])
    found = {"PYHOMA_CACHE": prefix.cache_folder(), "PYTHONPATH": Path(prefix.__file__).parents[1]}
    assert printed_by(code, **odd, **found, PATH=path) == ["0.75"]


def test_an_install_is_replaced_only_if_it_is_damaged(cache, monkeypatch):
    install, built = prefix.Prefix(), []
    (install.folder / "conda-meta").mkdir(parents=True)
    (install.folder / "library").write_bytes(b"whole")
    paths = [{"_path": "library", "path_type": "hardlink", "size_in_bytes": 5}]
    (install.folder / "conda-meta/r.json").write_text(json.dumps({"paths_data": {"paths": paths}}))
    monkeypatch.setattr(prefix.Prefix, "complete", True)
    monkeypatch.setattr(install, "build", built.append)
    with pytest.raises(RNotFoundError, match=r"not usable.*has been kept"):
        runtime._complete(install, [], runtime._untracked)
    assert not built
    (install.folder / "library").write_bytes(b"cut")
    with pytest.raises(RNotFoundError, match="not usable"):
        runtime._complete(install, [], runtime._untracked)
    assert built


def test_the_private_install_in_use_is_whole(r):
    assert r.source != "private install" or not prefix.Prefix().damaged()


@pytest.fixture
def mirror(cache, monkeypatch, tmp_path):
    """The URL of an empty channel, under a certificate from `authority.pem`."""
    if sys.platform != "linux" or not shutil.which("openssl"):
        pytest.skip("Needs openssl; on other systems, only the system's authorities count")
    make = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    for options in (
        "-subj /CN=hospital -addext keyUsage=keyCertSign -keyout ca.key -out authority.pem",
        "-subj /CN=mirror -CA authority.pem -CAkey ca.key -keyout site.key -out site.pem "
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(f"{make} {options}".split(), cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "forge/noarch").mkdir(parents=True)
    (tmp_path / "forge/noarch/repodata.json").write_text('{"packages": {}}')
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "site.pem", tmp_path / "site.key")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, "127.0.0.1")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"https://127.0.0.1:{server.server_port}/forge"
        server.shutdown()


def test_an_unknown_authority_is_named_with_the_remedy(mirror):
    with pytest.raises(RNotFoundError, match=r"REQUESTS_CA_BUNDLE.*certificate is not trusted"):
        prefix.Prefix(mirror).build(runtime._untracked)


@pytest.mark.parametrize("variable", ["REQUESTS_CA_BUNDLE", "CONDA_SSL_VERIFY", "SSL_CERT_FILE"])
def test_a_mirror_is_reached_under_its_own_authority(mirror, variable, monkeypatch, tmp_path):
    monkeypatch.setenv(variable, str(tmp_path / "authority.pem"))
    monkeypatch.setenv("PYHOMA_CHANNEL", mirror.replace("//", "//me:secret@"))
    with pytest.raises(RNotFoundError, match=f"{mirror} has no build of R") as refusal:
        prefix.Prefix().build(runtime._untracked)
    assert "secret" not in str(refusal.value)
