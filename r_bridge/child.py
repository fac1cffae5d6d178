"""Child processes that leave nothing behind, whatever becomes of them or of their parent."""

import atexit
import contextlib
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, cast

StrPath = str | os.PathLike[str]

_GUARD = Path(__file__).with_name("guard.py")
_BY_CTRL_C = (-signal.SIGINT, 0xC000013A)  # exit statuses on POSIX and on Windows

_lock = threading.RLock()
_running: set["Child"] = set()
_inherited: list["Child"] = []  # after a fork: the parent's, held so that none is finalised here


class Child:
    """A process with pipes, a log and a temporary folder of its own, watched by `guard`.

    It stays in our process group, so that Ctrl-C reaches it whichever thread is waiting for it.
    """

    in_session = False  # if so, it holds a user's objects

    def __init__(
        self, command: Sequence[StrPath], environment: Mapping[str, str], cwd: StrPath | None = None
    ) -> None:
        self._cancelled = False
        with _lock, contextlib.ExitStack() as undo:
            folder, self._lifeline = _guarded_folder(undo)
            self._log = undo.enter_context(tempfile.TemporaryFile(dir=folder))
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env={**environment, "TMPDIR": str(folder)},
                cwd=cwd,
            )
            self.stdin = cast(IO[bytes], self._process.stdin)
            self.stdout = cast(IO[bytes], self._process.stdout)
            undo.callback(self._end_process)
            self._lifeline.write(b"%d" % self._process.pid)
            self._undo = undo.pop_all()
            _running.add(self)

    @property
    def alive(self) -> bool:
        """Whether the process still runs."""
        return self._process.poll() is None

    def wait(self) -> tuple[int, str]:
        """The exit status and the last of the log, or `KeyboardInterrupt` if the user ended it."""
        self._close_pipes()
        status = self._process.wait()
        with _lock:
            if self._cancelled or status in _BY_CTRL_C:
                raise KeyboardInterrupt
            self._log.seek(0)
            return status, self._log.read()[-2000:].decode(errors="replace").strip()

    def close(self) -> None:
        """End the process and remove its folder. Any thread may, and more than once."""
        with _lock:
            self._cancelled = True
            self._undo.close()
            _running.discard(self)

    def _end_process(self) -> None:
        self._process.kill()
        self._process.wait()
        self._close_pipes()

    def _close_pipes(self) -> None:
        self.stdout.close()
        with contextlib.suppress(OSError):  # unsent bytes
            self.stdin.close()


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder that goes even if this process is killed."""
    with contextlib.ExitStack() as undo:
        yield _guarded_folder(undo)[0]


def _guarded_folder(undo: contextlib.ExitStack) -> tuple[Path, IO[bytes]]:
    """A new folder, and the standard input of its guard."""
    folder = _temporary_root() / f"r-bridge-{secrets.token_hex(8)}"
    guard = subprocess.Popen(
        [sys.executable, "-I", "-S", _GUARD, folder],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # so that it survives a signal to the whole group
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # or the closing of our console
    )
    undo.enter_context(guard)
    undo.callback(guard.kill)
    folder.mkdir(mode=0o700)
    undo.callback(shutil.rmtree, folder, ignore_errors=True)
    return folder, cast(IO[bytes], guard.stdin)


def _temporary_root() -> Path:
    root = tempfile.gettempdir()
    # R refuses a path with a space, though on Windows it shortens it itself. rpy2 writes the path
    # into R code, as UTF-8.
    unfit = re.search(r'[ "\\\udc80-\udcff]', root)
    return Path("/tmp" if unfit and os.name == "posix" else root)


@atexit.register
def close_all(*, spare_sessions: bool = False) -> None:
    """End every child. Whoever waits for one gets `KeyboardInterrupt`."""
    with _lock:
        for child in list(_running):
            if not (spare_sessions and child.in_session):
                child.close()


def _disown() -> None:
    """In a fork, let go of the parent's children, whose guards must see the parent's end."""
    global _lock
    _lock = threading.RLock()
    for child in _running:
        child._lifeline.close()
    _inherited.extend(_running)
    _running.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=lambda: _lock.acquire(),
        after_in_parent=lambda: _lock.release(),
        after_in_child=_disown,
    )
