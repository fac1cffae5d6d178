"""Long work reports its progress here. Nothing shows unless a display is listening."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int], AbstractContextManager[Advance]]

_QUIET_SECONDS = 60

_display: ContextVar[Display | None] = ContextVar("display", default=None)


def track(label: str, total: int) -> AbstractContextManager[Advance]:
    """A task of `total` steps. The context gives a function to call with the steps just done."""
    display = _display.get()
    return display(label, total) if display else nullcontext(lambda steps: None)


def in_lines(say: Callable[[str], None]) -> Display:
    """A display for a log: at most a line a minute, so none for a short task."""

    @contextmanager
    def display(label: str, total: int) -> Iterator[Advance]:
        start = said = time.monotonic()
        done = 0

        def advance(steps: int) -> None:
            nonlocal said, done
            done, now = done + steps, time.monotonic()
            if now - said >= _QUIET_SECONDS and 0 < done < total:
                minutes = max(1, round((now - start) * (total - done) / done / 60))
                say(f"{label}: {done:,} of {total:,} done, about {minutes:,} min left.")
                said = now

        yield advance

    return display


@contextmanager
def listening(display: Display | None) -> Iterator[None]:
    """Send this thread's tasks to `display`."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
