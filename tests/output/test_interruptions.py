"""Signals at any moment, and several runs at once."""

import contextlib
import functools
import hashlib
import itertools
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from pyhoma import DataError, files
from pyhoma.output.folder import MANIFEST, check_folder, write_folder, write_folders
from tests.cli.commands import contents
from tests.r_bridge.processes import program, running, wait_until

OLD = {"report.html": b"old", "tables/a.csv": b"old a", "participants/b.csv": b"old people"}
NEW = {"report.html": b"new", "tables/a.csv": b"new a", "participants/c.csv": b"new people"}
NEXT = {"report.html": b"next", "tables/a.csv": b"next a"}
MINE = {"notes.txt": b"mine", "tables/mine.csv": b"mine"}


def results(folder):
    return {name: content for name, content in contents(folder).items() if name != MANIFEST}


def fill(folder, named):
    for name, content in named.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def as_version_1_wrote(folder, named):
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in named.items()}
    fill(folder, named | {MANIFEST: json.dumps({"version": 1, "files": checksums}).encode()})


@pytest.mark.posix
@pytest.mark.parametrize(
    ("name", "on_hangup"),
    [*((n, "SIG_DFL") for n in ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP")), ("SIGHUP", "SIG_IGN")],
)
def test_a_signal_in_the_midst_of_writing_leaves_whole_results(tmp_path, name, on_hangup):
    fill(tmp_path, MINE)
    write_folder(tmp_path, OLD)
    many = {f"participants/{i}.csv": b"new" for i in range(500)}
    code = f"""
        import pathlib, pyhoma.output.folder as f
        signal.signal(signal.SIGHUP, signal.{on_hangup})  # nohup ignores it
        f.write_folder(pathlib.Path({str(tmp_path)!r}), {many!r})
    """
    with program(code) as run:
        while not (tmp_path / files.STAGE).exists():
            assert run.poll() is None
        writers = psutil.Process(run.pid).children()
        os.killpg(run.pid, signal.Signals[name])
        for writer in writers if name != "SIGKILL" else []:  # as a job scheduler does
            with contextlib.suppress(psutil.NoSuchProcess):
                writer.send_signal(signal.Signals[name])
        assert run.wait() == (0 if on_hangup == "SIG_IGN" else -signal.Signals[name])
        wait_until(lambda: not any(map(running, writers)))
    assert results(tmp_path) == many | MINE


def test_the_next_run_mends_a_folder_whose_writer_died_at_any_step(tmp_path):
    code = """
        import itertools, os, pathlib, sys, pyhoma.output.folder as f
        steps = itertools.count()
        changes = ("os.rename", "os.mkdir", "os.rmdir", "os.remove")
        sys.addaudithook(lambda event, _: event in changes and next(steps) == {} and os._exit(9))
        f._replace({{pathlib.Path({!r}): {!r}}})
    """
    for step in itertools.count():
        out = tmp_path / str(step) / "out"
        as_version_1_wrote(out, OLD)
        fill(out, MINE)
        with program(code.format(step, str(out), NEW)) as run:
            if run.wait() == 0:
                break
        left = {n: c for n, c in results(out).items() if not n.startswith("pyhoma-")}.items()
        assert left <= (OLD | MINE).items() or left <= (NEW | MINE).items()
        check_folder(out, NEXT)
        write_folder(out, NEXT)
        assert results(out) == NEXT | MINE
        assert list(out.parent.iterdir()) == [out]
    assert step > len(OLD) + len(NEW)


def test_runs_at_once_leave_one_of_them(tmp_path):
    studies = [{f"tables/{i + run}.csv": b"%d" % run for i in range(60)} for run in range(4)]

    def run(study):
        for _ in range(2):
            check_folder(tmp_path / "out", study)
            write_folder(tmp_path / "out", study)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(run, studies))
    assert results(tmp_path / "out") in studies


def test_the_lock_has_one_holder_however_fast_it_changes_hands(tmp_path):
    def hold(_):
        with files.locked(tmp_path):
            (tmp_path / "held").mkdir()
            (tmp_path / "held").rmdir()

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(hold, range(200)))
    assert not any(tmp_path.iterdir())


def test_a_run_waits_for_another_and_then_says_so(tmp_path, monkeypatch):
    with ThreadPoolExecutor() as threads, files.locked(tmp_path):
        second = threads.submit(write_folder, tmp_path, NEW)
        time.sleep(0.5)
        assert not (tmp_path / "report.html").exists()
        monkeypatch.setattr(files, "_LOCK_SECONDS", 0)
        with pytest.raises(DataError, match="Another run is writing"), files.locked(tmp_path):
            pass
    second.result()
    assert results(tmp_path) == NEW


def test_of_two_runs_into_one_new_file_the_second_is_refused(tmp_path):
    write = functools.partial(files.write_file, tmp_path / "scores.csv", replace=False)
    with ThreadPoolExecutor() as threads:
        runs = {content: threads.submit(write, content) for content in (b"one", b"two")}
    (winner,) = [content for content, run in runs.items() if not run.exception()]
    assert contents(tmp_path) == {"scores.csv": winner}


def test_what_version_1_left_hidden_is_removed(tmp_path):
    out, mine = tmp_path / "out", {".pyhoma-settings/notes.txt": b"mine"}
    as_version_1_wrote(out, OLD)
    fill(out, {".pyhoma-k3j_x9ab/old-3": b"people"} | mine)
    fill(tmp_path, {".pyhoma-0a1b2c3d/new-0": b"people"})
    write_folder(out, NEXT)
    assert results(out) == NEXT | mine
    assert list(tmp_path.iterdir()) == [out]


def test_folders_that_belong_together_are_written_together(tmp_path):
    write_folder(tmp_path / "a", OLD)
    fill(tmp_path / "c", {"tables": b"a file where a folder is needed"})
    before = contents(tmp_path)
    with pytest.raises(DataError, match="Cannot write"):
        write_folders({tmp_path / name: NEW for name in "abc"})
    assert contents(tmp_path) == before
    assert not (tmp_path / "b").exists()


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows holds an open file in place")
def test_a_table_that_is_open_elsewhere_is_named(tmp_path):
    write_folder(tmp_path, OLD)
    with (tmp_path / "tables/a.csv").open(), pytest.raises(DataError, match=r"Close .*a\.csv"):
        write_folder(tmp_path, NEW)
    assert results(tmp_path) == OLD


@pytest.mark.posix
def test_the_data_that_verify_hands_to_r_go_when_it_is_killed():
    code = (
        "import os; from pyhoma.crosscheck import verify\n"
        "verify.run_script = lambda _, cwd: print(cwd, flush=True) or os.kill(os.getpid(), 9)\n"
        "verify._run_r({'participants/data.rds': b'people'})"
    )
    killed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert killed.returncode == -9, killed.stderr
    wait_until(lambda: not Path(killed.stdout.strip()).exists())
