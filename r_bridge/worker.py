"""The process that embeds R. It runs as a script, under a Python that may have only rpy2.

Requests and replies are pickles of plain values, on standard input and output. An array travels as
a tuple of its doubles, by column, and its dimensions.
"""

import io
import os
import pickle
import signal
from importlib import metadata
from pathlib import Path
from typing import Any

ATTACHED = ("methods", "stats")


class EmbeddedR:
    """R, with the functions of `R/*.R` and the arrays that the parent has asked us to keep."""

    def __init__(self) -> None:
        # rpy2 runs Rscript twice as it starts, which is quicker with only the package it needs.
        os.environ["R_DEFAULT_PACKAGES"] = "utils"
        from rpy2 import rinterface

        rinterface.embedded.set_initoptions(("r_bridge", "--vanilla", "--no-echo"))
        on_ctrl_c = signal.getsignal(signal.SIGINT)
        rinterface.initr(interactive=False)
        signal.signal(signal.SIGINT, on_ctrl_c)  # rpy2's handler would swallow it
        self.r = rinterface
        self.kept: dict[str, Any] = {}
        for package in ATTACHED:
            rinterface.baseenv["library"](package)
        for path in sorted(Path(__file__).with_name("R").glob("*.R")):
            rinterface.baseenv["eval"](rinterface.parse(path.read_text()), rinterface.globalenv)
        rinterface.globalenv["rpy2_version"] = self.to_r(metadata.version("rpy2"))
        self.run = rinterface.globalenv["run_for_python"]
        self.list = rinterface.baseenv["list"]

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        """Run one call. The reply has `values`, `warnings` and `error`."""
        for key in request["forget"]:
            del self.kept[key]
        self.kept |= {key: self.to_r(array) for key, array in request["keep"].items()}
        arguments = {name: self.to_r(value) for name, value in request["arguments"].items()}
        arguments |= {name: self.kept[key] for name, key in request["kept"].items()}
        named = self.list.rcall(tuple(arguments.items()), self.r.globalenv)
        names, values, warnings, error = self.run(request["function"], named)
        return {
            "values": {n: self.from_r(v) for n, v in zip(names, values, strict=True)},
            "warnings": list(warnings),
            "error": "".join(error),
        }

    def to_r(self, value: Any) -> Any:
        """An R vector. rpy2's own converters lose NA and large integers."""
        if value is None:
            return self.r.NULL
        if isinstance(value, bool):
            return self.r.BoolSexpVector([value])
        if isinstance(value, float):
            return self.r.FloatSexpVector([value])
        if isinstance(value, list | str):
            return self.r.StrSexpVector([value] if isinstance(value, str) else value)
        doubles, dims = value
        vector = self.r.FloatSexpVector.from_memoryview(memoryview(doubles).cast("d"))
        if len(dims) > 1:
            vector.do_slot_assign("dim", self.r.IntSexpVector(dims))
        return vector

    def from_r(self, vector: Any) -> Any:
        """Text, or an array: `run_for_python` has left nothing else."""
        if isinstance(vector, self.r.StrSexpVector):
            texts = [None if text is self.r.NA_Character else text for text in vector]
            return texts[0] if len(texts) == 1 else texts
        doubles, dims = vector
        return bytearray(doubles.memoryview()) if len(doubles) else bytearray(), tuple(dims)


def _take_pipes() -> tuple[io.BufferedReader, io.BufferedWriter]:
    """Move the pipes out of R's reach: it prints, and `readline()` reads."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    return pipes


def main() -> None:
    """Answer requests until the parent closes the pipe."""
    # Ctrl-C ends a busy worker at once, even inside compiled code, and spares an idle one.
    ignored = signal.getsignal(signal.SIGINT) is signal.SIG_IGN
    when_busy = signal.SIG_IGN if ignored else signal.SIG_DFL
    signal.signal(signal.SIGINT, when_busy)
    requests, replies = _take_pipes()
    r = EmbeddedR()
    while requests.peek(1):
        signal.signal(signal.SIGINT, when_busy)
        reply = r.answer(pickle.load(requests))
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        pickle.dump(reply, replies, protocol=5)
        replies.flush()


if __name__ == "__main__":
    main()
