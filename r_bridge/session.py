"""Calls into R, on a pool of workers that start when first needed."""

import os
import warnings
from collections import deque
from typing import Any

import numpy as np

from r_bridge.child import close_all
from r_bridge.connection import Connection, WorkerDiedError
from r_bridge.errors import RError, RWarning
from r_bridge.requirements import OLDEST_PACKAGES
from r_bridge.runtime import find_r
from r_bridge.values import Shared

__all__ = ["Shared", "call", "compute", "shut_down", "versions"]

_ATTEMPTS = 3

_idle: deque[Connection] = deque()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def compute(function: str, /, **arguments: Any) -> Any:
    """Run a function of `r_bridge/R`, from any thread. It must keep no state: it may be retried.

    Values are converted as in a `Session`, but there are no handles.
    """
    return _retried(function, function, arguments)


def call(function: str, /, **arguments: Any) -> dict[str, Any]:
    """As `compute`, for numeric work: every number is a double, and the result is a flat dict.

    An argument is None, a bool, a number, text, a list of texts, an array or a `Shared` array.
    Numbers come back as float64 arrays with R's dimensions and NaN for NA; one text comes back as
    a `str`, and several as a list. NULL values are left out.
    """
    doubles = {name: _as_doubles(value) for name, value in arguments.items()}
    values = _retried(function, "flat_call", {"name": function, "arguments": doubles})
    return {name: _as_array(value) for name, value in dict(values).items()}


def _as_doubles(value: Any) -> Any:
    if value is None or isinstance(value, str | bool | np.bool_ | Shared):
        return value
    if isinstance(value, int | float):
        return float(value)
    array = np.asarray(value)
    if array.dtype.kind == "U" and array.ndim == 1:
        return array
    if array.dtype.kind not in "biuf":
        raise TypeError(f"Only numbers, text and their arrays go to R; got {type(value).__name__}")
    return array.astype(float, copy=False)


def _as_array(value: Any) -> Any:
    if isinstance(value, float):
        return np.array([value])
    return value.tolist() if getattr(value, "dtype", None) == np.dtype(object) else value


def _retried(label: str, function: str, arguments: dict[str, Any]) -> Any:
    for _ in range(_ATTEMPTS):
        try:
            value, messages = _call_once(function, arguments)
        except WorkerDiedError as error:
            cause = error
        else:
            for message in messages:
                warnings.warn(message, RWarning, stacklevel=3)
            return value
    raise RError(
        f"{label}() failed {_ATTEMPTS} times, as {cause}. If memory is short, use fewer "
        "workers; otherwise run `pyhoma doctor`."
    )


def versions() -> dict[str, str]:
    """The versions of R, rpy2 and the R packages."""
    return call("installed_versions", packages=list(OLDEST_PACKAGES))


def shut_down() -> None:
    """End every R process but those of Sessions. A call in progress raises `KeyboardInterrupt`."""
    close_all(spare_sessions=True)
    _idle.clear()


def _call_once(function: str, arguments: dict[str, Any]) -> tuple[Any, list[str]]:
    worker = _take_worker()
    try:
        return worker.call(function, arguments)
    except BaseException as error:
        if type(error) is not RError:  # anything but R's own error leaves a call half done
            worker.close()
        raise
    finally:
        if worker.alive:
            _idle.append(worker)
        else:
            worker.close()


def _take_worker() -> Connection:
    while True:
        try:
            worker = _idle.pop()
        except IndexError:
            return Connection(find_r())
        if worker.alive:
            return worker
        worker.close()
