"""Calls into R, on a pool of workers that start when first needed."""

import os
import warnings
from collections import deque
from typing import Any

from r_bridge.child import close_all
from r_bridge.connection import Connection, Shared, WorkerDiedError
from r_bridge.errors import RError, RWarning
from r_bridge.requirements import OLDEST_PACKAGES
from r_bridge.runtime import find_r

__all__ = ["Shared", "call", "shut_down", "versions"]

_ATTEMPTS = 3

_idle: deque[Connection] = deque()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def call(function: str, /, **arguments: Any) -> dict[str, Any]:
    """Run a function of `r_bridge/R`, from any thread. It must keep no state: it may be retried.

    An argument is None, a bool, a number, text, a list of texts, an array or a `Shared` array.
    Numbers arrive as doubles. They come back as float64 arrays with R's dimensions and NaN for NA;
    one text comes back as a `str`, and several as a list. NULL values are left out.
    """
    for _ in range(_ATTEMPTS):
        try:
            values, messages = _call_once(function, arguments)
        except WorkerDiedError as error:
            cause = error
        else:
            for message in messages:
                warnings.warn(message, RWarning, stacklevel=2)
            return values
    raise RError(
        f"{function}() failed {_ATTEMPTS} times, as {cause}. If memory is short, use fewer "
        "workers; otherwise run `pyhoma doctor`."
    )


def versions() -> dict[str, str]:
    """The versions of R, rpy2 and the R packages."""
    return call("installed_versions", packages=list(OLDEST_PACKAGES))


def shut_down() -> None:
    """End every R process. A call in progress raises `KeyboardInterrupt`; the next starts anew."""
    close_all()
    _idle.clear()


def _call_once(function: str, arguments: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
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
