import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyhoma import DataError, RRandom

KINDS = st.sampled_from(["rejection", "rounding"])


@pytest.mark.parametrize(
    ("seed", "kind", "n", "from_r"),
    [
        (1, "rejection", 10, [9, 4, 7, 1, 2, 5, 3, 10, 6, 8]),
        (1, "rounding", 10, [3, 4, 5, 7, 2, 8, 9, 6, 10, 1]),
        (-7, "rejection", 10, [6, 5, 7, 9, 2, 4, 1, 3, 8, 10]),
        (1, "rejection", 100_000, [24388, 59521, 43307]),
    ],
)
def test_known_draws(seed, kind, n, from_r):
    assert RRandom(seed, kind).sample(n, len(from_r)).tolist() == from_r


@given(st.integers(-(2**31) + 1, 2**31 - 1), KINDS, st.integers(1, 3000), st.floats(0, 1))
def test_subsets_are_the_samples_and_leave_the_stream_at_the_same_place(seed, kind, n, share):
    size = int(n * share)
    one_by_one, together = RRandom(seed, kind), RRandom(seed, kind)
    for taken in together.subsets(20, n, size):
        assert np.array_equal(np.flatnonzero(taken) + 1, np.sort(one_by_one.sample(n, size)))
    assert one_by_one.uniform(1) == together.uniform(1)


def test_subsets_follow_r_past_ten_million():
    n = 10**7 + 1
    taken = np.flatnonzero(RRandom(1).subsets(1, n, 9000)[0]) + 1
    assert np.array_equal(taken, np.sort(RRandom(1).sample(n, 9000)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RRandom(1.5), "whole number"),
        (lambda: RRandom(2**31), "whole number"),
        (lambda: RRandom(1, "Rounded"), "sample_kind"),
        (lambda: RRandom(1).sample(3, 4), "replace=True"),
        (lambda: RRandom(1).sample(0), "n must be"),
    ],
)
def test_what_r_refuses_is_refused(call, message):
    with pytest.raises(DataError, match=message):
        call()
