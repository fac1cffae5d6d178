"""Studies on a real local Dask cluster, one of whose workers is killed midway."""

import os
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from distributed import Client, LocalCluster

from tests.cli.commands import ASSOCIATIONS, SIGNATURE, contents, pyhoma
from tests.r_bridge.processes import wait_until

PUBLISHED = "signature other.csv --outcome y --features x* --protocol published --n-folds 3"


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def tasks_done(client):
    return client.run(lambda dask_worker: (dask_worker.state.executed_count, os.getpid()))


@pytest.mark.xdist_group("cluster")
@pytest.mark.parametrize(
    "command",
    [
        f"{ASSOCIATIONS} --covariates age --impute --n-permutations 20000 --n-bootstrap 20000",
        f"{SIGNATURE} --n-bootstrap 60 --n-permutations 20",
        PUBLISHED,
    ],
    ids=["associations", "nested", "published"],
)
def test_results_are_those_of_one_machine(r, here, client, command):
    client.wait_for_workers(2)
    before = tasks_done(client)

    def kill_a_busy_worker():
        def busy():
            now = tasks_done(client)
            return [pid for at, (count, pid) in now.items() if count > before[at][0] + 2]

        wait_until(busy)
        psutil.Process(busy()[0]).kill()
        return not (here / "cluster").exists()

    with ThreadPoolExecutor() as threads:
        midway = threads.submit(kill_a_busy_worker)
        assert pyhoma(f"{command} --scheduler {client.scheduler.address} --out cluster") == 0
        assert midway.result()
    assert pyhoma(f"{command} --n-jobs 1 --out alone") == 0
    assert contents(here / "cluster/tables") == contents(here / "alone/tables")
