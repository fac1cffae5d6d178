"""Results on standard output; notices and progress bars on standard error."""

import errno
import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from rich import box, progress
from rich.console import Console
from rich.table import Table

from pyhoma.progress import Advance, in_lines, listening
from pyhoma.wording import spelt_out

if TYPE_CHECKING:
    import pandas as pd

    from pyhoma.results import Result

_ROWS_SHOWN = 40
_UNWRAPPED = 10_000  # a log or a pipe has no edge to wrap at
_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL) if os.name == "nt" else (errno.EPIPE,)


def say(text: str = "", style: str | None = None, *, wrap: bool = True) -> None:
    """Print part of a result."""
    console = _console()
    console.print(_printable(text, console), style=style, soft_wrap=not wrap)


def emit(content: bytes) -> None:
    """Print a file's content as it is."""
    with _reader_may_go(sys.stdout):
        sys.stdout.buffer.write(content)
        sys.stdout.flush()


def notice(text: str, style: str | None = None) -> None:
    """Print something that is not part of the result."""
    console = _console(stderr=True)
    console.print(_printable(text, console), style=style, soft_wrap=True)


def show(result: "Result", *, whole: bool = False) -> None:
    """Print a result's findings and its headline table."""
    for sentence in result.findings():
        say(sentence)
    show_table(result.headline(), None if whole else _ROWS_SHOWN)


def show_table(table: "pd.DataFrame", most: int | None = _ROWS_SHOWN) -> None:
    """Print the first `most` rows of a table."""
    from pyhoma.results import format_cell

    console = _console()
    shown = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name, dtype in table.dtypes.items():
        title = _printable(str(name).replace("_", " "), console)
        shown.add_column(title, justify="right" if dtype.kind in "fiu" else "left", overflow="fold")
    for row in table.iloc[:most].itertuples(index=False):
        shown.add_row(*(_printable(format_cell(cell), console) for cell in row))
    if shown.row_count < len(table):
        shown.caption = f"and {len(table) - shown.row_count:,} more rows"
    console.print(shown)


@contextmanager
def progress_bars() -> Iterator[None]:
    """Show the time left for the work inside: by bars in a terminal or notebook, else by lines."""
    console = _console(stderr=True)
    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=math.inf,  # a step can outlast the default half minute
    )

    @contextmanager
    def bar(label: str, total: int) -> Iterator[Advance]:
        task = bars.add_task(_printable(label, console), total=total)
        bars.start()
        try:
            yield lambda steps: bars.advance(task, steps)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()

    with listening(bar if console.is_interactive or console.is_jupyter else in_lines(notice)):
        yield


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """After `| head` has gone, there are still results to write, so do not exit."""
        _discard(self.file)

    def print(self, *objects: Any, **options: Any) -> None:
        with _reader_may_go(self.file):
            super().print(*objects, **options)


@contextmanager
def _reader_may_go(stream: IO[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _CLOSED_PIPE:
            raise
        _discard(stream)


def _discard(stream: IO[str]) -> None:
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def _console(*, stderr: bool = False) -> Console:
    options: dict[str, Any] = {"markup": False, "emoji": False, "highlight": False}
    at_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return _Console(stderr=stderr, width=None if at_terminal else _UNWRAPPED, **options)


def _printable(text: str, console: Console) -> str:
    """Users' text may hold escape sequences, or letters that the terminal cannot encode."""
    text = "\n".join(map(spelt_out, text.split("\n")))
    return text.encode(console.encoding, "backslashreplace").decode(console.encoding)
