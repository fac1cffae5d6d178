"""Independent tasks through joblib: on threads, or on whichever backend the caller has set."""

from collections.abc import Callable, Sequence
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
    calls = (joblib.delayed(function)(task) for task in tasks)
    done = []
    with track(label, len(tasks)) as advance:
        for result in joblib.Parallel(n_jobs, prefer="threads", return_as="generator")(calls):
            done.append(result)
            advance(1)
    return done
