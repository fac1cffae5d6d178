"""The wrappers on their own. Their numbers are checked in `validation`."""

import numpy as np
import pandas as pd
import pytest

from r_bridge import InputError, RWarning, cvauc, missforest, proc

pytestmark = pytest.mark.usefixtures("r")


def test_events_are_zeros_and_ones():
    with pytest.raises(InputError, match="a 0 or a 1"):
        proc.roc([1, 1, 2, 2], [1, 2, 3, 4])


EVENTS, SCORES = np.arange(12) % 2, np.array([1, 3, 2, 5, 6, 4, 0, 9, 7, 8, 2, 6.0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: proc.roc([*"ababab", *"ababac"], SCORES, levels=["a", "b"]), "has the labels"),
        (lambda c: proc.roc(EVENTS, SCORES, direction="auto"), "direction must be"),
        (lambda c: proc.roc(EVENTS, pd.Categorical(SCORES)), "without an order"),
        (lambda c: proc.roc(EVENTS, SCORES, partial_auc=(100, 90)), "not percentages"),
        (lambda c: proc.ci_auc(proc.roc(EVENTS, SCORES, partial_auc=(1, 0.5))), "bootstrap"),
        (lambda c: proc.ci_auc(c, boot_n=500), "draws no resamples"),
        (lambda c: proc.ci_auc(c, "boot"), "method must be"),
        (lambda c: proc.roc_test(c, proc.roc(1 - EVENTS, SCORES)), "paired=False"),
        (lambda c: proc.roc_test(c, c, specificity=0.9), "only then"),
        (lambda c: proc.coords(SCORES), "takes a curve"),
        (lambda c: proc.multiclass_roc([*"abc" * 4], np.ones((12, 2))), "a column for each"),
        (lambda c: cvauc.cv_auc(EVENTS, SCORES, np.arange(12) // 6, ids=EVENTS), "several folds"),
    ],
)
def test_what_r_would_drop_flip_or_replace_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call(proc.roc(EVENTS, SCORES))


def test_proc_warns_of_an_interval_without_width():
    with pytest.warns(RWarning, match="AUC == 1"):
        assert proc.roc([0, 0, 1, 1], [1, 2, 3, 4]).lower == 1


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([[1, np.nan], [2, np.nan]], {}, "Column 1 of x has no value"),
        ([[1], [np.nan], [3]], {}, "two or more rows and columns"),
        ([[1, 2], [np.inf, np.nan]], {}, "row 1, column 0"),
        ([["1", "a"], ["2", "b"]], {}, "numbers"),
        (np.eye(3), {"seed": 1.5}, "whole number"),
        (np.eye(3), {"seed": 2**31}, "whole number"),
        (np.eye(3), {"sample_kind": "Rounding"}, "'rounding'"),
    ],
)
def test_missforest_refuses_what_it_would_mishandle(x, options, message):
    with pytest.raises(InputError, match=message):
        missforest.impute(x, **{"seed": 1} | options)


def test_missforest_fills_only_the_gaps_and_spares_its_input(with_missforest):
    x = np.random.default_rng(0).normal(size=(20, 3))
    x[::4, 1] = np.nan
    filled = missforest.impute(x, seed=1).values
    assert np.isnan(x).sum() == 5
    assert np.isfinite(filled).all()
    assert (filled == x)[~np.isnan(x)].all()
