import pytest

from r_bridge import Session, session


@pytest.fixture
def run_r(r, tmp_path):
    """Run R code on a worker, in the test's folder, and give its value."""

    def run(code):
        script = tmp_path / "code.R"
        script.write_text(f"setwd(r'({tmp_path})')\n{code}", encoding="utf-8")
        return session.call("source", file=str(script), local=True).get("value")

    return run


@pytest.fixture(scope="session")
def one_r(r):
    """A Session for the tests that leave it working."""
    with Session() as started:
        yield started


@pytest.fixture
def with_missforest(r):
    if r.source != "private install" and "missForest" not in session.versions():
        pytest.skip("your R has no missForest")
