"""R's `set.seed` and `sample`, draw for draw, without R.

R's default generator is the Mersenne Twister, which NumPy has; only the seeding differs.
"""

import numbers

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.errors import DataError
from pyhoma.settings import SampleKind


class RRandom:
    """The random stream of R after `set.seed(seed, sample.kind=kind)`."""

    def __init__(self, seed: int, kind: SampleKind = "rejection") -> None:
        if not isinstance(seed, numbers.Integral) or abs(int(seed)) >= 2**31:
            raise DataError(f"seed must be a whole number within ±2147483647; got {seed!r}.")
        self.kind: SampleKind = kind
        value, state = int(seed), []
        for _ in range(675):
            value = (69069 * value + 1) & 0xFFFFFFFF
            state.append(value)
        self._bits: np.random.MT19937 = np.random.MT19937()
        key = np.array(state[51:], dtype=np.uint32)
        self._bits.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": 624}}

    def uniform(self, size: int) -> Floats:
        """`runif(size)`."""
        return self._bits.random_raw(size) * 2.0**-32

    def _index(self, bound: int) -> int:
        if self.kind == "rounding":
            return int(bound * self.uniform(1)[0])
        bits = (bound - 1).bit_length()
        while True:
            value = 0
            for _ in range(bits // 16 + 1):
                value = value << 16 | int(self._bits.random_raw()) >> 16
            value &= (1 << bits) - 1
            if value < bound:
                return value

    def sample(self, n: int, size: int | None = None, *, replace: bool = False) -> Ints:
        """`sample(n, size, replace)`: numbers from 1 to `n`."""
        size = n if size is None else size
        if replace:
            return np.array([self._index(n) + 1 for _ in range(size)], dtype=np.intp)
        pool, drawn = list(range(1, n + 1)), []
        for left in range(n, n - size, -1):
            index = self._index(left)
            drawn.append(pool[index])
            pool[index] = pool[left - 1]
        return np.array(drawn, dtype=np.intp)

    def samples(
        self, times: int, n: int, size: int | None = None, *, replace: bool = False
    ) -> Ints:
        """`times` successive calls of `sample`, a row each."""
        return np.array([self.sample(n, size, replace=replace) for _ in range(times)])
