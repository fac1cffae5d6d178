import pytest

from tests.studies.signature.studies import people, with_gaps


@pytest.fixture
def here(tmp_path, monkeypatch):
    """A working folder with `t.csv` and `other.csv`."""
    monkeypatch.chdir(tmp_path)
    with_gaps(people()).to_csv("t.csv", index=False)
    people(seed=1).to_csv("other.csv", index=False)
    return tmp_path
