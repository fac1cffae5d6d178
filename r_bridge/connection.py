"""The parent's end of one worker: arguments out, results back."""

import numbers
import pickle
import uuid
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from r_bridge.child import Child
from r_bridge.errors import RError
from r_bridge.launch import Runtime

_WORKER = Path(__file__).with_name("worker.py")
# Beyond the arrays of the call in hand, a worker keeps the most recently used, up to these.
_KEPT_ARRAYS = 32
_KEPT_BYTES = 2**28


class Shared:
    """A copy of an array that many calls use, and that is sent to each worker only once."""

    def __init__(self, array: ArrayLike) -> None:
        self.array = np.array(array, dtype=np.float64, order="F")
        self.array.flags.writeable = False
        self.key = uuid.uuid4().hex


class WorkerDiedError(RError):
    """The worker ended before it had answered."""


class Connection(Child):
    """A worker, for one thread at a time."""

    def __init__(self, runtime: Runtime) -> None:
        super().__init__([runtime.python, _WORKER], runtime.environment())
        self._kept: dict[str, int] = {}  # bytes by key, the least recently used first

    def call(self, function: str, arguments: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
        """The function's values and its warnings."""
        shared = {name: v for name, v in arguments.items() if isinstance(v, Shared)}
        plain = {name: _encode(v) for name, v in arguments.items() if name not in shared}
        reply = self._exchange({"function": function, "arguments": plain} | self._share(shared))
        if reply["error"]:
            raise RError(" Warning: ".join([reply["error"].strip(), *reply["warnings"]]))
        return {name: _decode(value) for name, value in reply["values"].items()}, reply["warnings"]

    def _share(self, shared: dict[str, Shared]) -> dict[str, Any]:
        """Which arrays the worker is to keep, to use and to forget."""
        used = {value.key: value.array for value in shared.values()}
        keep = {key: _encode(array) for key, array in used.items() if key not in self._kept}
        others = {key: size for key, size in self._kept.items() if key not in used}
        forget = []
        while len(others) > _KEPT_ARRAYS or sum(others.values()) > _KEPT_BYTES:
            forget.append(next(iter(others)))
            del others[forget[-1]]
        self._kept = others | {key: array.nbytes for key, array in used.items()}
        return {"keep": keep, "kept": {n: v.key for n, v in shared.items()}, "forget": forget}

    def _exchange(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            pickle.dump(request, self.stdin, protocol=5)
            self.stdin.flush()
            return pickle.load(self.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):  # a closed or broken pipe
            status, log = self.wait()
        how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        raise WorkerDiedError(f"R {how}" + (f": {log.splitlines()[-1]}" if log else ""))


def _encode(value: Any) -> Any:
    if value is None:
        return None
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, numbers.Real):
        return float(value)
    array = np.asarray(value)
    if array.dtype.kind == "U" and array.ndim == 1:
        return array.tolist()
    if array.dtype.kind not in "biuf":
        raise TypeError(f"Only numbers, text and their arrays go to R; got {type(value).__name__}")
    doubles = np.asarray(array, dtype=np.float64, order="F").ravel(order="F")
    # Not of a memoryview: Python can crash on collecting one that a traceback's cycle holds.
    return pickle.PickleBuffer(cast(Any, doubles)), array.shape


def _decode(value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    doubles, dims = value
    array = np.frombuffer(doubles)
    array[np.isnan(array)] = np.nan  # R's NA is a signalling NaN, on which NumPy warns
    return array.reshape(dims, order="F")
