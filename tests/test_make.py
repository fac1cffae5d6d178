"""make.py, up to the point where it would download."""

import ast
import subprocess
import sys
import tomllib

import pytest

import make


@pytest.fixture
def venv(monkeypatch, tmp_path):
    """The commands that would have run in the environment."""
    monkeypatch.setattr(make, "VENV", tmp_path / ".venv")
    monkeypatch.setattr(make, "PROGRAMS", make.VENV / make.PROGRAMS.name)
    monkeypatch.setattr(make, "run", lambda *command: ran.append(command))
    return (ran := [])


def test_it_starts_under_an_old_python_and_knows_the_oldest_allowed():
    ast.parse((make.ROOT / "make.py").read_text(), feature_version=(3, 7))
    project = tomllib.loads((make.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert project["requires-python"] == ">={}.{}".format(*make.OLDEST)


def test_too_old_a_python_is_refused_and_leaves_nothing(venv, monkeypatch):
    monkeypatch.setattr(make, "OLDEST", (3, 99))
    with pytest.raises(SystemExit, match=r"needs Python 3\.99 or later"):
        make.demo()
    assert not make.VENV.exists()


def test_an_environment_left_by_a_failed_attempt_is_made_again(venv):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", make.VENV], check=True)
    make.demo()
    make.demo()
    assert make.will_do([str(make.PROGRAMS / "python")], "pip")
    assert [command[0] for command in venv] == ["python", "pyhoma", "pyhoma"]


@pytest.mark.parametrize("mine", [["thesis"], ["pyvenv.cfg", "Lib/site-packages/x-1.dist-info"]])
def test_the_users_own_folder_or_environment_is_left_alone(venv, mine):
    for name in mine:
        (make.VENV / name).mkdir(parents=True)
    with pytest.raises(SystemExit, match="in the way"):
        make.demo()
    assert all((make.VENV / name).exists() for name in mine)


def test_what_debians_venv_puts_in_is_not_the_users_work(venv):
    for name in ("pyvenv.cfg", "lib/site-packages/pkg_resources-0.0.0.dist-info"):
        (make.VENV / name).mkdir(parents=True)
    assert not make.holds_the_users_work()
