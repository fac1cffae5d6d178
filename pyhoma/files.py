"""Change files whole or not at all, whatever signal arrives and whoever else is writing."""

import contextlib
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

from pyhoma.errors import DataError

Done = TypeVar("Done")

STAGE = "pyhoma-unfinished.tmp"  # in plain sight, as it may hold participants' data
_LOCK = "pyhoma-writing.lock"
_LOCK_SECONDS = 120
_ENDING = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]


def check_new(path: Path) -> None:
    """Refuse a path where a file, perhaps the user's, already lies."""
    if path.exists():
        raise DataError(f"{path} exists, and will not be replaced. Give a new name.")


def write_file(path: Path, content: bytes, *, replace: bool = True) -> None:
    """Write one file. A failure leaves an earlier file as it was."""
    uninterrupted(partial(_write_file, path, content, replace))


def _write_file(path: Path, content: bytes, replace: bool) -> None:
    try:
        with staging(path.parent) as stage:
            if not replace:
                check_new(path)
            (stage / "draft").write_bytes(content)
            patiently(lambda: (stage / "draft").replace(path))
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None


def patiently(action: Callable[[], Done]) -> Done:
    """Windows denies access to a file for as long as another process is reading or removing it."""
    for _ in range(40 if os.name == "nt" else 0):
        with contextlib.suppress(PermissionError):
            return action()
        time.sleep(0.05)
    return action()


def uninterrupted(change: Callable[[], None]) -> None:
    """Make a brief `change` in a process of its own, which finishes even if this one is killed.

    It starts only once all of `change` has arrived there. Its module should import quickly.
    """
    python = [sys.executable, "-P", "-S", "-X", f"utf8={sys.flags.utf8_mode}"]
    with _signals_put_off():
        writer = subprocess.run(
            [*python, "-c", f"import {__name__}; {__name__}._serve()"],
            input=pickle.dumps(change),
            capture_output=True,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # out of reach of a signal to our whole group
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # and of our console
        )
    if writer.returncode:
        cause = writer.stderr.decode(errors="replace").strip().splitlines()[-1:]
        raise ChildProcessError(" ".join(["Writing was cut short. Run this again.", *cause]))
    if writer.stdout:
        raise DataError(pickle.loads(writer.stdout))


def _serve() -> None:
    for ending in _ENDING:  # a job scheduler signals every process of a job
        signal.signal(ending, signal.SIG_IGN)
    change = pickle.load(sys.stdin.buffer)
    try:
        change()
    except DataError as error:
        pickle.dump(str(error), sys.stdout.buffer)


@contextlib.contextmanager
def _signals_put_off() -> Iterator[None]:
    """A signal to end takes effect afterwards. Only the main thread can arrange that."""
    with contextlib.ExitStack() as after, contextlib.ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for ending in _ENDING:
                # None is a handler set outside Python, which could not be put back.
                if (handler := signal.getsignal(ending)) is not None:
                    restore.callback(signal.signal, ending, handler)
                    signal.signal(ending, lambda got, _: after.callback(signal.raise_signal, got))
        yield


@contextlib.contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """The sole right to change `folder`, and an empty folder in it from which to rename files."""
    stage = folder / STAGE
    with locked(folder):
        for abandoned in (stage, *_hidden_stages(folder)):
            shutil.rmtree(abandoned, ignore_errors=True)
        stage.mkdir()  # on Windows, files from mkdtemp stay readable by their owner alone
        try:
            yield stage
        finally:
            shutil.rmtree(stage, ignore_errors=True)


def _hidden_stages(folder: Path) -> Iterator[Path]:
    """What version 0.1 left in or beside `folder` when it was killed, with participants' data."""
    for place in (folder, folder.resolve().parent):
        for stage in place.glob(".pyhoma-" + "?" * 8):
            with contextlib.suppress(OSError):
                if all(re.fullmatch(r"(new|old)-\d+|draft", f.name) for f in stage.iterdir()):
                    yield stage


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for any other run that is changing `folder`.

    The system frees the lock of a run that dies. filelock would leave its file among the results.
    """
    path, deadline = folder / _LOCK, time.monotonic() + _LOCK_SECONDS
    while True:
        file = patiently(lambda: path.open("ab"))
        if _take(file.fileno(), path):
            break
        file.close()
        if time.monotonic() > deadline:
            raise DataError(f"Another run is writing to {folder}. Choose another output folder.")
        time.sleep(0.02)
    try:
        yield
    finally:
        with file, contextlib.suppress(OSError):
            if sys.platform == "win32":  # which removes a file only once nobody has it open
                file.close()
            path.unlink()


def _take(descriptor: int, path: Path) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            return True
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return os.path.samestat(os.fstat(descriptor), path.stat())  # or its holder has removed it
    except (BlockingIOError, PermissionError, FileNotFoundError):
        return False
    except OSError:  # some network disks have no locks
        return True
