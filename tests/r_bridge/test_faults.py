"""Crashes, Ctrl-C and a killed parent."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from r_bridge import RError
from r_bridge.rscript import run_script
from tests.r_bridge.processes import descendants, program, running, wait_until

if os.name == "nt":
    pytest.skip("Windows has neither these signals nor forks", allow_module_level=True)
pytestmark = pytest.mark.usefixtures("r")

# Each run leaves a mark, and then stays in compiled code, where R looks for no interrupt.
BUSY = "file.create(file.path(Sys.getenv('MARKS'), Sys.getpid())); repeat qr(diag(3000) + 1)"
IN_THREADS = "Parallel(2, prefer='threads')(delayed(busy)() for _ in range(8))"
AS_TASKS = "run_tasks(lambda task: busy(), range(8), n_jobs=2, label='')"
PROGRAM = """
    import os, time
    from joblib import Parallel, delayed
    from pyhoma.parallel import run_tasks
    from r_bridge import rscript, session

    script = os.environ["SCRIPT"]
    def busy():
        session.call("source", file=script)
"""


@pytest.fixture
def places(tmp_path):
    (tmp_path / "busy.R").write_text(BUSY)
    for name in ("marks", "tmp"):
        (tmp_path / name).mkdir()
    return {"SCRIPT": tmp_path / "busy.R", "MARKS": tmp_path / "marks", "TMPDIR": tmp_path / "tmp"}


def count(folder):
    return len(list(folder.iterdir()))


def once_busy(process, places, n_workers):
    """Every process that the program has started, once its workers are inside their calls."""
    wait_until(lambda: count(places["MARKS"]) == n_workers)
    assert count(places["TMPDIR"])
    return descendants(process)


def assert_gone_within_a_second(processes, places):
    wait_until(lambda: not any(map(running, processes)) and not count(places["TMPDIR"]), 1)


@pytest.mark.parametrize(
    "end", ["tools::pskill(Sys.getpid(), 9)", "tools::pskill(Sys.getpid(), 11)", "quit('no')"]
)
def test_a_call_survives_the_end_of_its_worker(run_r, tmp_path, end):
    once = f"if (!file.exists('folder')) {{ cat(tempdir(), file = 'folder'); {end} }}"
    assert run_r(f"{once}\nuse_seed(1, 'rejection'); sample(10, 3)").tolist() == [9, 4, 7]
    assert not Path((tmp_path / "folder").read_text()).exists()


def test_the_arrays_of_a_retried_call_can_be_collected(tmp_path):
    (script := tmp_path / "once.R").write_text(
        f"if (dir.create(r'({tmp_path / 'mark'})', showWarnings = FALSE)) quit('no')"
    )
    code = (
        "import gc, sys; from r_bridge import session;"
        "session.call('source', file=sys.argv[1], **{'max.deparse.length': [9.0]}); gc.collect()"
    )
    ended = subprocess.run([sys.executable, "-c", code, script], capture_output=True)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_a_worker_that_keeps_crashing_is_a_clear_error(run_r):
    with pytest.raises(RError, match=r"failed 3 times, as R was killed by signal 9.*memory"):
        run_r("tools::pskill(Sys.getpid(), 9)")


def test_an_idle_worker_that_was_killed_is_replaced(run_r):
    os.kill(int(run_r("Sys.getpid()").item()), signal.SIGKILL)
    assert run_r("1 + 1") == 2


@pytest.mark.parametrize(
    ("work", "n_workers", "send"),
    [
        pytest.param("busy()", 1, os.kill, id="main thread"),
        pytest.param(IN_THREADS, 2, os.killpg, id="threads, from a terminal or notebook"),
        pytest.param(AS_TASKS, 2, os.kill, id="a study's tasks, Python alone"),
    ],
)
def test_ctrl_c_stops_r_and_the_session_goes_on(places, work, n_workers, send):
    code = f"""{PROGRAM}
    try:
        {work}
    except KeyboardInterrupt:
        time.sleep(1.2)
        print(session.call("list", x=7)["x"])
    """
    with program(code, **places) as process:
        started = once_busy(process, places, n_workers)
        # A newer Python gives a thread pool a helper, which stays as long as Python does.
        started = [p for p in started if "resource_tracker" not in " ".join(p.cmdline())]
        send(process.pid, signal.SIGINT)
        assert_gone_within_a_second(started, places)
        assert process.communicate(timeout=60)[0] == "[7.]\n"
    assert count(places["MARKS"]) == n_workers  # nothing was retried
    assert not count(places["TMPDIR"])


@pytest.mark.parametrize(
    ("work", "n_workers", "send", "number"),
    [
        pytest.param(IN_THREADS, 2, os.kill, signal.SIGINT, id="interrupted"),
        pytest.param("busy()", 1, os.kill, signal.SIGKILL, id="killed"),
        pytest.param("rscript.run_script(script)", 1, os.kill, signal.SIGKILL, id="in a script"),
        pytest.param("rscript.run_script(script)", 1, os.killpg, signal.SIGKILL, id="whole group"),
    ],
)
def test_nothing_outlives_the_parent(places, work, n_workers, send, number):
    with program(f"{PROGRAM}\n    {work}", **places) as process:
        started = once_busy(process, places, n_workers)
        send(process.pid, number)
        assert_gone_within_a_second(started, places)


def test_a_fork_does_not_keep_a_dead_parents_worker_alive(places):
    code = f"""{PROGRAM}
    session.versions()
    if not (fork := os.fork()):
        time.sleep(60)
        os._exit(0)
    print(fork, flush=True)
    busy()
    """
    with program(code, **places) as process:
        fork = int(process.stdout.readline())
        try:
            started = [child for child in once_busy(process, places, 1) if child.pid != fork]
            process.kill()
            assert_gone_within_a_second(started, places)
        finally:
            os.kill(fork, signal.SIGKILL)


def test_a_script_gets_its_arguments_as_text(tmp_path):
    folder = tmp_path / "zoë's files"
    folder.mkdir()
    (folder / "my script.R").write_text("writeLines(c(commandArgs(TRUE), basename(getwd())))")
    arguments = ["a b", "$(date); 'é'", "--version"]
    assert run_script("my script.R", *arguments, cwd=folder).splitlines() == [
        *arguments,
        folder.name,
    ]


def test_a_failed_script_reports_rs_message(tmp_path):
    (tmp_path / "bad.R").write_text("stop('no good')")
    with pytest.raises(RError, match=r"bad\.R failed.*\n.*no good"):
        run_script(tmp_path / "bad.R")
