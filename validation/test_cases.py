"""Every case against live R, and R against its recorded answers."""

import functools

import pytest

from validation import drift, plain_r
from validation.case import all_cases, runnable

BY_SCRIPT = all_cases()


@functools.cache
def r_run(script):
    cases = runnable(BY_SCRIPT[script])
    return cases, plain_r.run(script, [case.inputs() for case in cases])


def beside_its_script(script, value, name):
    """With several test processes, each script still runs once."""
    return pytest.param(value, id=name, marks=pytest.mark.xdist_group(script))


@pytest.mark.parametrize(
    "case",
    [beside_its_script(s, case, f"{s}: {case.name}") for s in BY_SCRIPT for case in BY_SCRIPT[s]],
)
def test_agrees_with_r(case, r, request):
    if case.real_data:
        request.getfixturevalue("shared")
    cases, run = r_run(case.script)
    differences = case.differences(run.answers[cases.index(case)])
    assert not {q.name: found for q, found in differences.items() if found > q.tolerance}


@pytest.mark.parametrize("script", [beside_its_script(s, s, s) for s in BY_SCRIPT])
def test_r_still_gives_its_recorded_answers(script, r):
    assert not drift.drifted(script, *r_run(script))
