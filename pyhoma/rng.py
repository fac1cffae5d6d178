"""R's `set.seed` and `sample`, draw for draw, without R.

R's default generator is the Mersenne Twister, which NumPy has; only the seeding differs.
"""

import math
import numbers
from collections.abc import Iterator
from typing import NamedTuple, get_args

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask
from pyhoma.errors import DataError
from pyhoma.settings import SampleKind

_INT_MAX = 2**31 - 1
_LARGEST_N = 4_500_000_000_000_000
_HASH_ABOVE = 10**7  # past this, sample() redraws duplicates and keeps no pool
_AT_ONCE = 2**15  # words drawn ahead, and cells worked on together; both stay in the cache


class _Stretch(NamedTuple):
    """Successive draws whose bounds, falling from `top`, need the same number of bits."""

    top: int
    draws: int
    expected: Ints  # how many will be done before each attempt, on average


class RRandom:
    """The random stream of R after `set.seed(seed, sample.kind = kind)`."""

    def __init__(self, seed: int, kind: SampleKind = "rejection") -> None:
        if not isinstance(seed, numbers.Integral) or abs(int(seed)) > _INT_MAX:
            raise DataError(f"seed must be a whole number within ±{_INT_MAX}; got {seed!r}.")
        if kind not in get_args(SampleKind):
            raise DataError(f"sample_kind must be 'rejection' or 'rounding'; got {kind!r}.")
        self.kind: SampleKind = kind
        # R scrambles the seed 50 times, spends one value on the position, and keeps the next 624.
        value, values = int(seed), []
        for _ in range(50 + 1 + 624):
            value = (69069 * value + 1) % 2**32
            values.append(value)
        key = np.array(values[-624:], dtype=np.uint32)
        self._twister: np.random.MT19937 = np.random.MT19937()
        self._twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": 624}}
        self._words: Ints = np.empty(0, dtype=np.intp)

    def uniform(self, size: int) -> Floats:
        """`runif(size)`."""
        words = self._peek(size)
        self._skip(size)
        return np.where(words > 0, words / 2**32, 0.5 / (2**32 - 1))

    def sample(self, n: int, size: int | None = None, *, replace: bool = False) -> Ints:
        """`sample(n, size, replace)`: numbers from 1 to `n`."""
        return self.samples(1, n, size, replace=replace)[0]

    def samples(
        self, times: int, n: int, size: int | None = None, *, replace: bool = False
    ) -> Ints:
        """`times` successive calls of `sample`, a row each."""
        n, size = int(n), int(n if size is None else size)
        _check_sizes(n, size, replace)
        if replace:
            return self._below(n, times * size).reshape(times, size) + 1
        if _is_hashed(n, size):
            rows = [self._distinct(n, size) for _ in range(times)]
        else:
            rows = [_take_from_pool(n, picks) for picks in self._pool_picks(times, n, size)]
        return np.array(rows, dtype=np.intp).reshape(times, size) + 1

    def subsets(self, times: int, n: int, size: int) -> Mask:
        """Which of `n` each of `times` calls of `sample(n, size)` takes. Faster than `samples`."""
        _check_sizes(n, size, replace=False)
        taken = np.zeros((times, n), dtype=bool)
        if _is_hashed(n, size):
            np.put_along_axis(taken, self.samples(times, n, size) - 1, True, axis=1)
            return taken
        picks, step = self._pool_picks(times, n, size), max(1, _AT_ONCE // n)
        for start in range(0, times, step):
            chunk = taken[start : start + step]
            chunk[:] = _taken_from_pools(n, np.array([next(picks) for _ in chunk]))
        return taken

    def _peek(self, count: int) -> Ints:
        """The generator's next 32-bit words, without using them up."""
        if count > len(self._words):
            more = self._twister.random_raw(max(count, _AT_ONCE)).astype(np.intp)
            self._words = np.concatenate([self._words, more])
        return self._words[:count]

    def _skip(self, count: int) -> None:
        self._words = self._words[count:]

    def _attempts(self, bound: int, count: int) -> tuple[Ints, int]:
        """The next candidates for a number below `bound`, and the words that each one uses."""
        bits = math.ceil(math.log2(bound))
        width = bits // 16 + 1
        halves = self._peek(count * width) >> 16
        values = halves[::width]
        for offset in range(1, width):
            values = values << 16 | halves[offset::width]
        return values & (2**bits - 1), width

    def _below(self, bound: int, count: int) -> Ints:
        """`count` numbers from 0 to `bound - 1`."""
        if self.kind == "rounding":
            if bound <= _INT_MAX:
                return (bound * self.uniform(count)).astype(np.intp)
            coarse, fine = self.uniform(2 * count).reshape(-1, 2).T
            return (bound * ((np.floor(2**25 * coarse) + fine) / 2**25)).astype(np.intp)
        drawn, done = np.empty(count, dtype=np.intp), 0
        while done < count:
            values, width = self._attempts(bound, min(count - done, _AT_ONCE))
            self._skip(len(values) * width)
            values = values[values < bound]
            drawn[done : done + len(values)] = values
            done += len(values)
        return drawn

    def _distinct(self, n: int, size: int) -> list[int]:
        drawn: dict[int, None] = {}
        while len(drawn) < size:
            drawn.update(dict.fromkeys(self._below(n, size - len(drawn)).tolist()))
        return list(drawn)

    def _pool_picks(self, times: int, n: int, size: int) -> Iterator[Ints]:
        """Per call, a position in a pool of `n`, then in one of `n - 1`, and so on."""
        if self.kind == "rounding":
            bounds = np.arange(n, n - size, -1)
            return ((bounds * self.uniform(size)).astype(np.intp) for _ in range(times))
        stretches = list(_stretches(n, size))
        none = np.empty(0, dtype=np.intp)
        return (np.concatenate([none, *map(self._falling, stretches)]) for _ in range(times))

    def _falling(self, stretch: _Stretch) -> Ints:
        """Rejection sampling under a bound that falls by one with each accepted attempt.

        Whether an attempt is accepted depends on how many were before it. Counting them and
        deciding again until nothing changes gives the sequential answer in a few array passes.
        """
        top, count, expected = stretch
        values, width = self._attempts(top, len(expected))
        room = top - values
        accepted, previous, before = expected < room, b"", expected.copy()
        while (current := accepted.tobytes()) != previous:
            previous = current
            np.add.accumulate(accepted[:-1].astype(np.intp), out=before[1:])
            accepted = before < room
        positions = accepted.nonzero()[0][:count]
        if len(positions) < count:
            return self._falling(_Stretch(top, count, np.tile(expected, 2)))
        self._skip((int(positions[-1]) + 1) * width)
        return values[positions]


def _check_sizes(n: int, size: int, replace: bool) -> None:
    if not 1 <= n <= _LARGEST_N:
        raise DataError(f"n must be from 1 to {_LARGEST_N:.1e}; got {n}.")
    if size < 0 or (size > n and not replace):
        raise DataError(f"size must be from 0 to n = {n}, unless replace=True; got {size}.")


def _is_hashed(n: int, size: int) -> bool:
    return n > _HASH_ABOVE and size <= n / 2


def _stretches(n: int, size: int) -> Iterator[_Stretch]:
    top = n
    while top > n - size:
        span = 1 << (top - 1).bit_length()
        count = min(top - max(span // 2, n - size), _AT_ONCE // 8)
        attempts = np.cumsum(span / np.arange(top, top - count, -1))
        margin = 3 * math.sqrt(attempts[-1] - count) + 1
        yield _Stretch(
            top, count, np.searchsorted(attempts, np.arange(attempts[-1] + margin) + 0.5)
        )
        top -= count


def _take_from_pool(n: int, picks: Ints) -> list[int]:
    """What each pick takes, when the pool's last number then moves into the gap."""
    moved: dict[int, int] = {}
    taken = []
    for last, pick in zip(range(n - 1, -1, -1), picks.tolist(), strict=False):
        taken.append(moved.get(pick, pick))
        moved[pick] = moved.get(last, last)
    return taken


def _taken_from_pools(n: int, picks: Ints) -> Mask:
    """The same numbers for each row of picks, unordered: all but those left in the pool."""
    times, size = picks.shape
    places = np.arange(times * n).reshape(times, n)
    # A place ends up with whatever last moved in, which may itself have moved before.
    came_from = places.flatten()
    came_from[(picks + places[:, :1]).ravel()] = places[:, ::-1][:, :size].ravel()
    left = places[:, : n - size].ravel()
    while not np.array_equal(earlier := came_from[left], left):
        left = earlier
    taken = np.ones(times * n, dtype=bool)
    taken[left] = False
    return taken.reshape(times, n)
