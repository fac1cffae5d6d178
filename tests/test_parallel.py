import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest

from pyhoma import DataError, net_associations
from pyhoma.parallel import run_tasks
from tests.r_bridge.processes import printed_by
from tests.studies.signature.studies import people


@pytest.mark.parametrize("backend", ["multiprocessing", "loky", "threading", "sequential"])
def test_every_backend_gives_the_same_results(backend):
    code = f"""
        import joblib, operator, pyhoma.parallel as p
        with joblib.parallel_config(backend={backend!r}):
            print(p.run_tasks(operator.neg, range(5), n_jobs=2, label=""))
    """
    assert printed_by(code) == ["[0, -1, -2, -3, -4]"]


@pytest.mark.posix
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_study_runs_on_the_multiprocessing_backend():
    settings = {"outcome": "y", "features": "x*", "n_splits": 20, "n_permutations": 99}
    alone = net_associations(people(), **settings, n_jobs=1)
    with joblib.parallel_config(backend="multiprocessing"):
        shared = net_associations(people(), **settings, n_jobs=2)
    assert all(table.equals(alone.tables()[name]) for name, table in shared.tables().items())


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        distributed.LocalCluster(
            n_workers=1, processes=False, protocol="tcp", **options
        ) as cluster,
        distributed.Client(cluster.scheduler_address, timeout=1),
        joblib.parallel_config(backend="dask", wait_for_workers_timeout=1),
    ):
        yield cluster


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        (lambda cluster: cluster.close(), "scheduler has closed"),
        (lambda cluster: cluster.scale(0), "no worker for 1 seconds"),
    ],
    ids=["scheduler", "workers"],
)
def test_a_cluster_that_goes_ends_the_study_with_the_cause(cluster, mishap, cause):
    with ThreadPoolExecutor() as threads, pytest.raises(ConnectionError, match=cause):
        threads.submit(lambda: (time.sleep(0.3), mishap(cluster)))
        run_tasks(time.sleep, [0.1] * 1000, n_jobs=None, label="")


def test_a_tasks_own_error_comes_back_from_the_cluster(cluster):
    def refuse(task):
        raise DataError(f"task {task}")

    with pytest.raises(DataError, match="task 7"):
        run_tasks(refuse, [7], n_jobs=None, label="")
