"""Values, errors and warnings across the bridge, and the pool of workers."""

import multiprocessing
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from r_bridge import RError, RWarning, missforest, session
from tests.r_bridge.processes import printed_by

pytestmark = pytest.mark.usefixtures("r")


@given(arrays(np.float64, array_shapes(max_dims=3, min_side=0)))
def test_an_array_returns_as_it_went(array):
    back = session.call("list", plain=array, turned=array.T, shared=session.Shared(array))
    np.testing.assert_array_equal(back["plain"], array, strict=True)
    np.testing.assert_array_equal(back["turned"], array.T, strict=True)
    np.testing.assert_array_equal(back["shared"], array, strict=True)


def test_r_sees_rows_as_rows():
    # svd() would transpose both factors if the layout were misread.
    assert session.call("svd", x=np.outer([3, 4, 0], [1, 0]))["u"][:, 0] == pytest.approx(
        [-0.6, -0.8, 0]
    )


def test_plain_values_and_text_stay_what_they_are():
    text = 'β "x"); stop("ran")\n'
    back = session.call("list", big=2**40, flag=np.True_, text=text, texts=["a", "NA"], no=None)
    assert back == {"big": 2**40, "flag": 1, "text": text, "texts": ["a", "NA"]}


def test_other_objects_are_refused():
    with pytest.raises(TypeError, match="got dict"):
        session.call("list", x={"a": 1})


@pytest.mark.parametrize("na", ["NA", "NA_integer_", "NA_real_"])
def test_na_is_a_quiet_nan(run_r, na):
    assert np.isnan(run_r(na) + 1).all()


def test_a_result_that_is_not_flat_is_an_error(run_r):
    with pytest.raises(RError, match="cannot return a factor"):
        run_r("factor('a')")


def test_an_error_is_raised_once_and_spares_the_worker(run_r, tmp_path):
    pid = run_r("Sys.getpid()")
    with pytest.raises(RError, match=r"no good.*take care"):
        run_r("cat('x', file = 'runs', append = TRUE); warning('take care'); stop('no good')")
    assert (tmp_path / "runs").read_text() == "x"
    assert run_r("Sys.getpid()") == pid


def test_warnings_arrive_once_each(run_r):
    with pytest.warns(RWarning) as caught:
        assert run_r("for (w in c('one', 'two', 'one')) warning(w); 7") == 7
    assert [str(warning.message) for warning in caught] == ["one", "two"]


def test_printing_and_reading_disturb_nothing(run_r, capfd):
    assert run_r("print(1:1e4); message('hi'); readline(); length(readLines('stdin'))") == 0
    assert capfd.readouterr() == ("", "")


def test_a_shared_array_is_a_copy_and_is_sent_once():
    source = np.ones(1000)
    shared = session.Shared(source)
    source[:] = 2
    session.call("list", x=shared)
    twin = pickle.loads(pickle.dumps(shared))
    twin.array = np.zeros(1000)  # would show, were it sent
    assert (session.call("list", x=twin)["x"] == 1).all()


def test_memory_is_flat_over_5000_calls(run_r):
    worker = psutil.Process(int(run_r("Sys.getpid()").item()))
    first = session.Shared(np.arange(5000))

    def memory_after(calls):
        for _ in range(calls):
            session.call("list", shared=session.Shared(first.array), plain=first.array)
        return worker.memory_info().rss

    session.call("list", x=first)
    before = memory_after(1500)
    assert memory_after(5000) - before < 30e6  # of 400 MB sent, and as much returned
    assert (session.call("list", x=first)["x"] == first.array).all()  # long since evicted


@pytest.mark.skipif(sys.platform != "linux", reason="other systems add threads of their own")
def test_a_worker_has_one_thread(run_r):
    pid = run_r("crossprod(matrix(1, 300, 300)); Sys.getpid()")
    assert psutil.Process(int(pid.item())).num_threads() == 1


def imputed(seed):
    x = np.random.default_rng(0).normal(size=(15, 3))
    x[0, 0] = np.nan
    return missforest.impute(x, seed=seed, sample_kind=("rejection", "rounding")[seed % 2]).nrmse


def in_threads(seeds):
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(imputed, seeds))


def in_a_fork(seeds):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        theirs = pool.map_async(imputed, seeds[1:])
        return [imputed(seeds[0]), *theirs.get(120)]


def in_joblib_processes(seeds):
    try:
        return joblib.Parallel(2, backend="loky")(joblib.delayed(imputed)(s) for s in seeds)
    finally:
        joblib.externals.loky.get_reusable_executor().shutdown()


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("spread", [in_threads, in_a_fork, in_joblib_processes])
def test_parallel_calls_give_the_serial_result(spread):
    serial = [imputed(seed) for seed in range(6)]
    assert len(set(serial)) == 6
    assert spread(range(6)) == serial


def test_importing_starts_nothing_and_a_call_loads_no_more_than_it_needs():
    assert printed_by("""
        import sys, psutil
        from r_bridge import cvauc, missforest, proc, rscript, session
        print(psutil.Process().children())
        proc.roc([0, 1, 0, 1], [1, 2, 3, 4])
        print(sorted({"rpy2", "rattler", "pyhoma", "pandas"} & set(sys.modules)))
        maps = [m.path for child in psutil.Process().children() for m in child.memory_maps()]
        print([p for p in ("pROC", "glmnet", "randomForest") if any(f"/{p}/" in m for m in maps)])
    """) == ["[]", "[]", "['pROC']"]
