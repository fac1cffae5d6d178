import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyhoma import DataError, RRandom
from pyhoma.resampling import (
    bootstrap_counts,
    glmnet_folds,
    group_codes,
    monte_carlo_splits,
    stratified_folds,
)

SEEDS = st.integers(0, 10**6)


def test_monte_carlo_splits_discard_the_first_draw():
    rng = RRandom(55)
    first, second = rng.sample(836, 418), rng.sample(836, 418)
    assert first[:5].tolist() == [62, 244, 675, 769, 428]
    assert second[:5].tolist() == [263, 19, 61, 696, 731]
    splits = monte_carlo_splits(RRandom(55), 836, 3, 0.5)
    assert set(np.flatnonzero(splits[0]) + 1) == set(second)


@given(SEEDS)
def test_no_split_parts_a_group(seed):
    rng = np.random.default_rng(seed)
    groups = group_codes(rng.choice(list("abcdefghijkl"), 60))
    draws = [
        *monte_carlo_splits(RRandom(seed), 60, 3, 0.5, groups),
        *stratified_folds(RRandom(seed), rng.integers(0, 2, 60), 4, 3, groups),
        *bootstrap_counts(RRandom(seed), 60, 3, groups),
    ]
    for draw in draws:
        assert all(len(set(draw[groups == group])) == 1 for group in set(groups))


@given(SEEDS, st.integers(2, 10), st.integers(1, 39))
def test_stratified_folds_balance_sizes_and_classes(seed, n_folds, n_positive):
    labels = np.random.default_rng(seed).permutation(40) < n_positive
    for folds in stratified_folds(RRandom(seed), labels, n_folds, 2):
        for members in (folds, folds[labels], folds[~labels]):
            assert np.ptp(np.bincount(members, minlength=n_folds + 1)[1:]) <= 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: monte_carlo_splits(RRandom(1), 3, 5, 0.5), "1 of 3 rows"),
        (lambda: glmnet_folds(RRandom(1), 5, 10, 1), "10 folds need"),
        (lambda: monte_carlo_splits(RRandom(1), 10**6, 10**5, 0.5), "past the limit"),
        (lambda: group_codes(["a", None]), "row 2"),
        (lambda: bootstrap_counts(RRandom(1), 5, 1, np.arange(4)), "4 values for 5 rows"),
    ],
)
def test_impossible_splits_are_refused(call, message):
    with pytest.raises(DataError, match=message):
        call()
