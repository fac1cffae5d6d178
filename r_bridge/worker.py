"""The process that embeds R. It runs as a script, under a Python that may have only rpy2.

A request, on standard input, is a pickle of a call in R's serialised form, the shapes of some
arrays, and the keys to forget afterwards; the arrays' doubles follow, by column. A reply is a
pickle of the serialised answer and of what R printed.
"""

import contextlib
import ctypes
import io
import math
import os
import pickle
import signal
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

ATTACHED = ("methods", "stats")


class EmbeddedR:
    """R, with the functions of `R/*.R`."""

    def __init__(self) -> None:
        # rpy2 runs Rscript twice as it starts, which is quicker with only the package it needs.
        os.environ["R_DEFAULT_PACKAGES"] = "utils"
        from rpy2 import rinterface
        from rpy2.rinterface_lib import callbacks, openrlib

        self.printed: list[str] = []
        callbacks.consolewrite_print = self.printed.append
        rinterface.embedded.set_initoptions(("r_bridge", "--vanilla", "--no-echo"))
        on_ctrl_c = signal.getsignal(signal.SIGINT)
        with contextlib.ExitStack() as back:
            with contextlib.suppress(FileNotFoundError):
                back.callback(os.chdir, Path.cwd())
            os.chdir(os.environ["TMPDIR"])  # rpy2 cannot start in a folder whose name is not UTF-8
            rinterface.initr(interactive=False)
        signal.signal(signal.SIGINT, on_ctrl_c)  # rpy2's handler would swallow it
        self.r, self.ffi, base = rinterface, openrlib.ffi, rinterface.baseenv
        for package in ATTACHED:
            base["library"](package)
        base["Sys.unsetenv"]("R_DEFAULT_PACKAGES")  # for any R that a script starts
        # Below the global environment, so that a user's script can neither mask nor remove them.
        ours = base["new.env"](parent=base["as.environment"]("package:stats"))
        for path in sorted(Path(__file__).with_name("R").glob("*.R")):
            base["eval"](rinterface.parse(path.read_text(encoding="utf-8")), ours)
        ours["rpy2_version"] = rinterface.StrSexpVector([metadata.version("rpy2")])
        self.run, self.held, self.numeric = ours["run_for_python"], ours["held"], base["numeric"]

    def answer(self, requests: io.BufferedReader) -> tuple[bytes, str]:
        """Read one call and run it. Gives the serialised answer, and what R printed."""
        call, shapes, forget = pickle.load(requests)
        for key, shape in shapes.items():
            self.held[key] = self.read_array(requests, shape)
        self.printed.clear()
        serialised = self.r.ByteSexpVector.from_memoryview(memoryview(call))
        raw = self.run(serialised, self.r.StrSexpVector(forget))
        return self.memory(raw, len(raw))[:], "".join(self.printed)

    def memory(self, vector: Any, size: int) -> Any:
        """A vector's bytes. rpy2 has no view of a raw vector, and none to write to."""
        return self.ffi.buffer(vector._R_GET_PTR(vector.__sexp__._cdata), size)

    def read_array(self, requests: io.BufferedReader, shape: tuple[int, ...]) -> Any:
        """Doubles, from the pipe straight into R's memory."""
        vector = self.numeric(float(size := math.prod(shape)))
        if size and requests.readinto(self.memory(vector, 8 * size)) < 8 * size:
            raise EOFError
        if len(shape) > 1:
            vector.do_slot_assign("dim", self.r.IntSexpVector(shape))
        return vector


def _take_pipes() -> tuple[io.BufferedReader, io.BufferedWriter]:
    """Move the pipes out of R's reach: it prints, and `readline()` reads."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    return pipes


def _end_with_parent() -> None:
    ctypes.CDLL(None).prctl(1, 9)  # PR_SET_PDEATHSIG, SIGKILL


_IN_A_FORK = ctypes.CFUNCTYPE(None)(_end_with_parent)  # C does not keep it alive


def _tie_forks() -> None:
    """R's forks, as of `mclapply`, would outlive a killed worker, and hold its pipes open."""
    if sys.platform == "linux" and (
        at_fork := getattr(ctypes.CDLL(None), "__register_atfork", None)
    ):
        at_fork(None, None, _IN_A_FORK, None)


def main() -> None:
    """Answer requests until the parent closes the pipe."""
    # Ctrl-C ends a busy worker at once, even inside compiled code, and spares an idle one.
    ignored = signal.getsignal(signal.SIGINT) is signal.SIG_IGN
    when_busy = signal.SIG_IGN if ignored else signal.SIG_DFL
    signal.signal(signal.SIGINT, when_busy)
    requests, replies = _take_pipes()
    r = EmbeddedR()
    _tie_forks()
    while requests.peek(1):
        signal.signal(signal.SIGINT, when_busy)
        reply = r.answer(requests)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        pickle.dump(reply, replies, protocol=5)
        replies.flush()
        del reply


if __name__ == "__main__":
    main()
