import pytest

from r_bridge import session


@pytest.fixture
def run_r(r, tmp_path):
    """Run R code on a worker, in the test's folder, and give its value."""

    def run(code):
        script = tmp_path / "code.R"
        script.write_text(f"setwd(r'({tmp_path})')\n{code}", encoding="utf-8")
        return session.call("source", file=str(script), local=True).get("value")

    return run
