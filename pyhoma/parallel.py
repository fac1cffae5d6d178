"""Independent tasks through joblib: on threads, or on whichever backend the caller has set."""

import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import joblib

from pyhoma.progress import track

Task = TypeVar("Task")
Done = TypeVar("Done")


def run_tasks(
    function: Callable[[Task], Done], tasks: Sequence[Task], *, n_jobs: int | None, label: str
) -> list[Done]:
    """`function` of each task, in order.

    Whatever is random must already be in the tasks, so that no result depends on the workers.
    A cluster needs `function` and the tasks to pickle.
    """
    # joblib would scatter an argument over a Dask cluster, where it is lost with its worker.
    calls = (joblib.delayed(functools.partial(function, task))() for task in tasks)
    done = []
    with _ending_r_on_interrupt(), track(label, len(tasks)) as advance:
        for result in joblib.Parallel(n_jobs, prefer="threads", return_as="generator")(calls):
            done.append(result)
            advance(1)
    return done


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
