"""Python programs run as a user would run them, and what they leave behind."""

import contextlib
import os
import subprocess
import sys
import textwrap
import time

import psutil


@contextlib.contextmanager
def program(code, *, python=sys.executable, **variables):
    """A running program in a process group of its own, as a terminal would start it."""
    # A test run in the background inherits an ignored SIGINT.
    preamble = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    with subprocess.Popen(
        [python, "-c", preamble + textwrap.dedent(code)],
        env=os.environ | {name: str(value) for name, value in variables.items()},
        stdout=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def printed_by(code, **options):
    """The lines that a program prints before it ends well."""
    with program(code, **options) as process:
        lines = process.communicate(timeout=300)[0].splitlines()
    assert process.returncode == 0
    return lines


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
