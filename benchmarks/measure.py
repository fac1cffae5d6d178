"""How a benchmark is measured. Each benchmark module yields its rows from `comparisons()`.

`python -m benchmarks [MODULE...]` runs them, with NumPy on one thread unless a row says otherwise.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import psutil

T = TypeVar("T")


@dataclass(frozen=True)
class Timed(Generic[T]):
    """A function's result, its shortest wall time, and the peak memory while it ran."""

    result: T
    seconds: float
    peak_mb: float  # resident memory above the start, child processes included
    cpu_seconds: float  # of the first call, children included; steadier than wall time on one core


@dataclass(frozen=True)
class Comparison:
    """Us beside a peer, from one run at equal cores."""

    work: str
    peer: str
    ours_seconds: float
    peer_seconds: float
    target: float  # how many times faster we aim to be
    agree: bool | None  # whether the answers are the same; None where there are none to compare
    peak_mb: float | None = None
    cores: int = 1


@dataclass(frozen=True)
class Measurement:
    """A figure with no peer, such as peak memory or growth, and the most that it may be."""

    work: str
    value: float
    unit: str
    at_most: float | None = None


def timed(function: Callable[[], T], repeats: int = 3) -> Timed[T]:
    """The best of `repeats` calls. Memory is sampled during the first."""
    start_mb, samples, done = _resident_mb(), [0.0], threading.Event()

    def sample() -> None:
        while not done.wait(0.1):
            samples.append(_resident_mb() - start_mb)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        before = _cpu_seconds()
        result, seconds = _clock(function)
        cpu_seconds = _cpu_seconds() - before
        samples.append(_resident_mb() - start_mb)
    finally:
        done.set()
        sampler.join()
    seconds = min([seconds, *(_clock(function)[1] for _ in range(repeats - 1))])
    return Timed(result, seconds, max(samples), cpu_seconds)


def _clock(function: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return function(), time.perf_counter() - start


def _cpu_seconds() -> float:
    return _total(lambda process: sum(process.cpu_times()[:4]))


def _resident_mb() -> float:
    return _total(lambda process: process.memory_info().rss) / 1e6


def _total(measure: Callable[[psutil.Process], float]) -> float:
    total, this = 0.0, psutil.Process()
    for process in (this, *this.children(recursive=True)):
        try:
            total += measure(process)
        except psutil.NoSuchProcess:
            continue
    return total
