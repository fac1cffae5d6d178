"""The suite can fail: each fault, planted in pyhoma's own source, is caught by its topic."""

import inspect
import textwrap

import pytest

from pyhoma import resampling
from pyhoma.models.elastic_net import cv_curve
from pyhoma.models.pls import target
from pyhoma.prepare import transform
from validation.test_cases import beside_its_script, r_run

# The function, a piece of its source, what replaces it, and the script that must disagree.
FAULTS = {
    "n for n-1 in an SD": (transform.standardise, "counts - 1", "counts", "exploration"),
    "n for n-1 in cvsd": (
        cv_curve._mean_and_se,
        "(len(scores) - 1)",
        "len(scores)",
        "repeated_elastic_net",
    ),
    "a flipped sign": (target.target_correlation, "clip(covariances", "clip(-covariances", "pls"),
    "a shifted fold": (
        resampling.glmnet_folds,
        "rng.samples(n_runs, n_rows)",
        "np.roll(rng.samples(n_runs, n_rows), 1, axis=1)",
        "repeated_elastic_net",
    ),
    "a shifted split": (resampling.monte_carlo_splits, "size)[1:]", "size)[:-1]", "pls"),
}


def plant(monkeypatch, function, right, wrong):
    source = textwrap.dedent(inspect.getsource(function))
    assert source.count(right) == 1
    scope = dict(function.__globals__)
    exec(source.replace(right, wrong), scope)
    monkeypatch.setattr(function, "__code__", scope[function.__name__].__code__)


def agrees(case, answers):
    return all(found <= q.tolerance for q, found in case.differences(answers).items())


@pytest.mark.parametrize(
    "fault", [beside_its_script(fault[-1], fault, name) for name, fault in FAULTS.items()]
)
def test_a_planted_fault_is_caught(fault, r, monkeypatch):
    *edit, script = fault
    cases, run = r_run(script)
    assert agrees(cases[0], run.answers[0])
    plant(monkeypatch, *edit)
    assert not agrees(cases[0], run.answers[0])
