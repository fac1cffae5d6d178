"""The parent's end of one worker: arguments out, results back."""

import contextlib
import pickle
import re
import sys
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from r_bridge import serial
from r_bridge.child import Child
from r_bridge.errors import RError, RNotFoundError
from r_bridge.from_r import Hold, decode
from r_bridge.launch import Runtime
from r_bridge.to_r import Encoder, text, with_na

_WORKER = Path(__file__).with_name("worker.py")
# Beyond the arrays of the call in hand, a worker keeps the most recently used, up to these.
_KEPT_ARRAYS = 32
_KEPT_BYTES = 2**28
_BLOCK = 2**20  # doubles sent at a time
_PIPE_BYTES = 2**20
# As R and caret word it.
_NO_PACKAGE = re.compile(
    r"(?:there is no package called .|Required packages are missing: )([\w.]+)"
)


class WorkerDiedError(RError):
    """The worker ended before it had answered."""


class Reply(NamedTuple):
    """What came of a call."""

    value: Any
    warnings: list[str]
    printed: str
    messages: str
    error: RError | None


def _no_handles(key: str, classes: tuple[str, ...]) -> NoReturn:
    raise RError(f"An R object of the class {classes[0]} can stay only in a Session.")


class Connection(Child):
    """A worker, for one thread at a time."""

    def __init__(self, runtime: Runtime) -> None:
        super().__init__([runtime.python, _WORKER], runtime.environment())
        self.runtime = runtime
        self.released: deque[str] = deque()  # keys that the next call frees; any thread may add
        self._kept: dict[str, int] = {}  # bytes by key, the least recently used first
        if sys.platform == "linux":
            import fcntl

            with contextlib.suppress(OSError):  # past the user's allowance
                fcntl.fcntl(self.stdin, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def call(self, function: str, arguments: Mapping[str, Any]) -> tuple[Any, list[str]]:
        """The value and the warnings of a function of `r_bridge/R`."""
        reply = self.exchange(self.request(function, arguments))
        if reply.error:
            raise reply.error
        return reply.value, reply.warnings

    def request(
        self, function: str, arguments: Mapping[str, Any], owner: object = None
    ) -> tuple[bytes, Encoder]:
        """A call, converted. Whatever this raises, the worker has seen nothing."""
        encoder = Encoder(owner)
        parts = [text([function]), encoder.node(arguments), text(sorted(encoder.packages))]
        return serial.write(serial.Node(serial.Kind.LIST, parts, {})), encoder

    def exchange(self, request: tuple[bytes, Encoder], hold: Hold = _no_handles) -> Reply:
        """Run a call. If this is interrupted, the worker must be closed."""
        call, encoder = request
        new = {key: array for key, array in encoder.shared.items() if key not in self._kept}
        arrays = new | encoder.large
        released = [self.released.popleft() for _ in range(len(self.released))]
        forget = [*self._evict(encoder.shared), *released, *encoder.large]
        answer, printed = self._send(call, arrays, forget)
        value, warned, messages, failure = serial.read(answer).data
        warnings = [self._with_remedy(warning) for warning in warned.data]
        error = None
        if failure.data:
            cause = self._with_remedy(failure.data[0].strip())
            kind = RNotFoundError if _NO_PACKAGE.search(cause) else RError
            error = kind(" Warning: ".join([cause, *warnings]))
        return Reply(decode(value, hold), warnings, printed, "".join(messages.data), error)

    def _with_remedy(self, message: str) -> str:
        absent = _NO_PACKAGE.search(message)
        return f"{message}. {self.runtime.how_to_add(absent[1])}" if absent else message

    def _evict(self, used: Mapping[str, NDArray[np.float64]]) -> list[str]:
        others = {key: size for key, size in self._kept.items() if key not in used}
        evicted = []
        while len(others) > _KEPT_ARRAYS or sum(others.values()) > _KEPT_BYTES:
            evicted.append(next(iter(others)))
            del others[evicted[-1]]
        self._kept = others | {key: array.nbytes for key, array in used.items()}
        return evicted

    def _send(
        self, call: bytes, arrays: Mapping[str, NDArray[np.float64]], forget: list[str]
    ) -> tuple[bytes, str]:
        shapes = {key: array.shape for key, array in arrays.items()}
        try:
            pickle.dump((call, shapes, forget), self.stdin, protocol=5)
            for array in arrays.values():
                self._send_by_column(np.atleast_1d(array))
            self.stdin.flush()
            return pickle.load(self.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):  # a closed or broken pipe
            status, log = self.wait()
        how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        raise WorkerDiedError(f"R {how}" + (f": {log.splitlines()[-1]}" if log else ""))

    def _send_by_column(self, array: NDArray[np.float64]) -> None:
        """A block at a time, so that no second copy of the whole is made."""
        step = max(1, _BLOCK * array.shape[-1] // max(1, array.size))
        for start in range(0, array.shape[-1], step):
            self.stdin.write(with_na(array[..., start : start + step].ravel(order="F")).data)
