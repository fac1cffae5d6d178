"""`Session`: an R of the user's own, with its objects and one random stream."""

import keyword
import operator
import os
import re
import sys
import threading
import warnings
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from r_bridge import runtime, session
from r_bridge.checks import SampleKind, check_seed
from r_bridge.child import StrPath
from r_bridge.connection import Connection, WorkerDiedError
from r_bridge.errors import InputError, RError, RWarning
from r_bridge.values import Held, RList


class Session:
    """One R process, seeded as by `set.seed(seed)`. No study or wrapper shares it unasked.

    Example::

        with Session(seed=1) as r:
            cv = r.call("glmnet::cv.glmnet", x, y, family="cox")
            r.eval("predict(cv, new, s = 'lambda.min')", cv=cv, new=new_x)
    """

    def __init__(self, seed: int = 1, sample_kind: SampleKind = "rejection") -> None:
        check_seed(seed, sample_kind)
        self._worker = Connection(runtime.find_r())
        self._worker.in_session = True
        self._lock = threading.Lock()
        self._process = os.getpid()
        self._ended = ""  # why it can take no more calls
        self._finalise = weakref.finalize(self, _close, self._worker, self._process)
        self._run("session_start", seed=seed, sample_kind=sample_kind)

    def call(self, function: "str | Handle", /, *arguments: Any, **keywords: Any) -> Any:
        """Call a function such as `"median"` or `"glmnet::cv.glmnet"`.

        `type_measure` stands for `type.measure` where the function, its method or their package
        has that argument, and `lambda_` for `lambda`.
        """
        what: Any = function
        if isinstance(function, str) and (parts := re.fullmatch(r"([\w.]+)(:::?)(.+)", function)):
            what = [parts[2], parts[1], parts[3]]
        names = [k[:-1] if k.endswith("_") and keyword.iskeyword(k[:-1]) else k for k in keywords]
        return self._run(
            "session_call",
            what=what,
            arguments=RList([*arguments, *keywords.values()]),
            keywords=np.array([""] * len(arguments) + names, dtype=str),
        )

    def eval(self, code: str, /, **values: Any) -> Any:
        """The value of R code, which sees `values` by name. What it assigns is kept."""
        return self._run("session_eval", code=code, values=values)

    def source(self, path: StrPath, /, **values: Any) -> Any:
        """Run a script in UTF-8 at R's top level, with `values` there until it ends."""
        code = Path(path).expanduser().read_text(encoding="utf-8-sig")
        return self._run("session_source", code=code, values=values)

    def __getitem__(self, name: str) -> Any:
        if not (found := self._run("session_get", name=name)):
            raise KeyError(name)
        return found[0]

    def __setitem__(self, name: str, value: Any) -> None:
        self._run("session_assign", name=name, value=value)

    def close(self) -> None:
        """End R. Values that came back stay valid, and handles do not."""
        self._ended = self._ended or "This Session is closed."
        self._finalise()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise TypeError("A Session and its handles cannot be copied, or sent to another process.")

    def _run(self, function: str, /, **arguments: Any) -> Any:
        if os.getpid() != self._process:
            raise RError("This Session belongs to the parent process. Start a new one here.")
        with self._lock:
            if self._ended:
                raise RError(self._ended)
            request = self._worker.request(function, arguments, self)
            try:
                reply = self._worker.exchange(request, lambda *found: Handle(self, *found))
            except WorkerDiedError as error:
                raise RError(self._lose(str(error))) from None
            except BaseException:
                self._lose("A call was interrupted")
                raise
        for stream, text in ((sys.stdout, reply.printed), (sys.stderr, reply.messages)):
            if text:
                stream.write(text)
        if reply.error:
            if request[1].sent_frame and "matrix" in str(reply.error):
                hint = (
                    "A DataFrame is R's data frame; for a matrix, pass r_bridge.as_matrix(table)."
                )
                raise RError(f"{reply.error} {hint}")
            raise reply.error
        for message in reply.warnings:
            warnings.warn(message, RWarning, stacklevel=3)
        return reply.value

    def _lose(self, cause: str) -> str:
        self._ended = self._ended or (
            f"{cause}. The Session's state is lost: its objects and its place in the random "
            "stream. Start a new Session."
        )
        self._finalise()
        return self._ended


class Handle(Held):
    """An R object that has no Python form. Index it by name or from 0, call it, or pass it back."""

    def __init__(self, owner: Session, key: str, classes: tuple[str, ...]) -> None:
        super().__init__(owner, key)
        self._session = owner
        self.classes = classes
        weakref.finalize(self, owner._worker.released.append, key)

    def keys(self) -> list[str]:
        """The names of its elements, or of its slots."""
        return list(self._session._run("session_names", object=self))

    def __getitem__(self, key: str | int) -> Any:
        wanted = key if isinstance(key, str) else operator.index(key)
        if found := self._session._run("session_item", object=self, key=wanted):
            return found[0]
        if isinstance(key, str):
            raise KeyError(f"{key!r} is not in this {self.classes[0]}, which has {self.keys()}")
        raise IndexError(f"{key} is outside this {self.classes[0]}, of length {len(self)}")

    def __contains__(self, name: str) -> bool:
        return name in self.keys()

    def __len__(self) -> int:
        return self._session.call("base::length", self)

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Any]:
        return (self[position] for position in range(len(self)))

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._session.call(self, *arguments, **keywords)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """The numbers of an object such as pROC's interval, without its class and names."""
        return np.asanyarray(self._session._run("session_bare", object=self), dtype)

    def __float__(self) -> float:
        return float(np.asarray(self).item())

    def __repr__(self) -> str:
        return f"<R object of the class {', '.join(self.classes)}>"

    def __str__(self) -> str:
        if self._session._ended:
            return repr(self)
        return self._session._run("session_print", object=self)


def drawing(
    function: str, seed: int | Session, sample_kind: SampleKind, /, **arguments: Any
) -> Any:
    """Run a wrapper's function after `set.seed(seed)`, or in a Session's random stream."""
    if not isinstance(seed, Session):
        check_seed(seed, sample_kind)
        return session.compute(function, **arguments, seed=seed, sample_kind=sample_kind)
    if sample_kind != "rejection":
        raise InputError("Give sample_kind to the Session, whose random stream this call uses.")
    return seed._run(function, **arguments, seed=None, sample_kind=None)


def _close(worker: Connection, process: int) -> None:
    if os.getpid() == process:
        worker.close()
