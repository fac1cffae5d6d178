"""A small process that cleans up after a parent that was killed: `python guard.py FOLDER`.

The parent writes a process ID to standard input and holds it open. It closes only when the parent
is gone, however that came about.
"""

import contextlib
import os
import shutil
import signal
import sys
import time


def main(folder: str) -> None:
    """Wait for the parent's end, then end its child and remove the child's folder."""
    if pid := sys.stdin.read():
        with contextlib.suppress(OSError):
            os.kill(int(pid), getattr(signal, "SIGKILL", signal.SIGTERM))
        time.sleep(0.1)  # until it has stopped writing
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
