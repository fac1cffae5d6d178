import pytest

from pyhoma.cli.main import main


@pytest.fixture(scope="session")
def demo(r, tmp_path_factory):
    """The folder that `pyhoma demo` writes."""
    folder = tmp_path_factory.mktemp("run") / "demo"
    assert main(["demo", "--out", str(folder)]) == 0
    return folder
