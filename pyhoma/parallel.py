"""Independent tasks through joblib: on threads, or on whichever backend the caller has set."""

import functools
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import joblib

from pyhoma.progress import track

Task = TypeVar("Task")
Done = TypeVar("Done")


def run_tasks(
    function: Callable[[Task], Done], tasks: Sequence[Task], *, n_jobs: int | None, label: str
) -> list[Done]:
    """`function` of each task, in order.

    Whatever is random must already be in the tasks, so that no result depends on the workers.
    Other processes need `function` and the tasks to pickle.
    """
    calls = [functools.partial(function, task) for task in tasks]
    done = {}
    with _ending_r_on_interrupt(), track(label, len(tasks)) as advance:
        for index, result in _results(calls, n_jobs):
            done[index] = result
            advance(1)
    return [done[index] for index in range(len(tasks))]


def _results(calls: Sequence[Callable[[], Done]], n_jobs: int | None) -> Iterator[tuple[int, Done]]:
    backend, _ = joblib.parallel.get_active_backend(prefer="threads")
    if (dask := sys.modules.get("joblib._dask")) and isinstance(
        backend, dask.DaskDistributedBackend
    ):
        return _on_cluster(calls, backend)
    return_as = "generator" if backend.supports_return_generator else "list"
    parallel = joblib.Parallel(n_jobs, prefer="threads", return_as=return_as)
    return enumerate(parallel(joblib.delayed(call)() for call in calls))


def _on_cluster(calls: Sequence[Callable[[], Done]], backend: Any) -> Iterator[tuple[int, Done]]:
    """Through Dask's own client, as joblib waits without end for a cluster that has gone."""
    from concurrent.futures import CancelledError

    from distributed import KilledWorker, wait

    client, patience = backend.client, backend.wait_for_workers_timeout
    waiting = list(enumerate(calls))[::-1]
    running: dict[Any, int] = {}
    staffed = time.monotonic()
    while waiting or running:
        with _while_connected(client):
            if threads := sum(client.nthreads().values()):
                staffed = time.monotonic()
            elif patience and time.monotonic() - staffed > patience:
                raise _lost(f"The Dask cluster has had no worker for {patience:g} seconds")
            # Each task carries its data, so that none is lost with a worker. Few are sent ahead.
            while waiting and len(running) < 2 * max(threads, 1):
                index, call = waiting.pop()
                running[client.submit(call, pure=False, **backend.submit_kwargs)] = index
            with suppress(TimeoutError, CancelledError):
                wait(list(running), timeout=1, return_when="FIRST_COMPLETED")
            for future in [future for future in running if future.done()]:
                try:
                    yield running[future], future.result(timeout=1)
                    del running[future]
                except TimeoutError:  # the result went with its worker, and is made again
                    if future.status == "error":
                        raise
                except KilledWorker:
                    raise _lost("A task ended several Dask workers, perhaps for memory") from None
                except CancelledError:
                    raise _lost("The Dask scheduler has closed, or dropped the tasks") from None


@contextmanager
def _while_connected(client: Any) -> Iterator[None]:
    """Dask has many errors for a scheduler that has gone, by what it was doing at the time."""
    from distributed.comm import CommClosedError

    try:
        yield
    except Exception as error:
        if client.status == "running" and not isinstance(error, CommClosedError):
            raise
        raise _lost("The Dask scheduler has closed") from error


def _lost(cause: str) -> ConnectionError:
    return ConnectionError(
        f"{cause}, so the study has stopped. Run it again on a working cluster or on this "
        "machine: the results are the same."
    )


@contextmanager
def _ending_r_on_interrupt() -> Iterator[None]:
    """Ctrl-C reaches the main thread alone, while the others may be deep in a call to R."""
    try:
        yield
    except KeyboardInterrupt:
        # Looked up and not imported, as the association study has nothing to do with R.
        if session := sys.modules.get("r_bridge.session"):
            session.shut_down()
        raise
