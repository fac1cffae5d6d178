"""Long work reports its progress here. Nothing shows unless a display is listening."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int], AbstractContextManager[Advance]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


def track(label: str, total: int) -> AbstractContextManager[Advance]:
    """A task of `total` steps. The context gives a function to call with the steps just done."""
    display = _display.get()
    return display(label, total) if display else nullcontext(lambda steps: None)


@contextmanager
def listening(display: Display | None) -> Iterator[None]:
    """Send this thread's tasks to `display`."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
