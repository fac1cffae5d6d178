"""Fixtures for the tests and the validation suite: the real data, and R."""

import os

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_runtest_setup(item):
    if os.name == "nt" and item.get_closest_marker("posix"):
        pytest.skip("Not for Windows")


def unavailable(reason):
    """Skip for a user, and fail in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder that holds `data/` and `reference/`."""
    from validation.real_data import shared_folder

    if os.environ.get("PYHOMA_SHARED") == "none":
        pytest.skip("PYHOMA_SHARED is none")
    try:
        return shared_folder()
    except FileNotFoundError as error:
        unavailable(str(error))


@pytest.fixture(scope="session")
def r():
    """The R that pyhoma uses."""
    from r_bridge import RNotFoundError
    from r_bridge.runtime import find_r

    try:
        return find_r()
    except RNotFoundError as error:
        unavailable(str(error))
