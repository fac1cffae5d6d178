import hashlib
import json
import signal
from contextlib import contextmanager

import pytest

from pyhoma import DataError, net_associations, read_table
from pyhoma.output.folder import MANIFEST, check_folder, write_folder
from tests.crosscheck.folders import ASSOCIATIONS, cohort, write

FIRST = {"report.html": b"one", "tables/a.csv": b"a", "participants/b.csv": b"b"}


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
        if path.name != MANIFEST
    }


@contextmanager
def files_limited_to(size):
    """Writes past `size` bytes fail in the kernel, as they do on a full disk."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


def test_new_results_replace_ours_and_leave_the_users_files(tmp_path):
    write_folder(tmp_path, FIRST)
    (tmp_path / "tables/mine.csv").write_bytes(b"mine")
    write_folder(tmp_path, {"report.html": b"two"})
    assert contents(tmp_path) == {
        "report.html": b"two",
        "tables": False,
        "tables/mine.csv": b"mine",
    }


@pytest.mark.parametrize("edited", [False, True])
def test_a_users_file_is_never_overwritten(tmp_path, edited):
    if edited:
        write_folder(tmp_path, FIRST)
    (tmp_path / "report.html").write_bytes(b"mine")
    before = contents(tmp_path)
    for attempt in (check_folder, write_folder):
        with pytest.raises(DataError, match=r"report\.html is not as pyhoma wrote it"):
            attempt(tmp_path, FIRST)
    assert contents(tmp_path) == before


def test_a_full_disk_is_found_early_and_earlier_results_survive(tmp_path):
    write_folder(tmp_path, FIRST)
    before = contents(tmp_path)
    with files_limited_to(1_000_000):
        with pytest.raises(DataError, match="Cannot write"):
            check_folder(tmp_path, [])
        for folder in (tmp_path, tmp_path / "new" / "deeper"):
            with pytest.raises(DataError, match="Cannot write"):
                write_folder(folder, {"report.html": b"two", "big.csv": bytes(2_000_000)})
    assert contents(tmp_path) == before


def test_a_failure_halfway_through_the_renames_is_undone(tmp_path):
    write_folder(tmp_path, FIRST)
    (tmp_path / "figures").write_bytes(b"a file where a folder is needed")
    before = contents(tmp_path)
    with pytest.raises(DataError, match="Cannot write"):
        write_folder(tmp_path, {"report.html": b"two", "new/a": b"", "figures/a.svg": b""})
    assert contents(tmp_path) == before


def test_a_file_in_the_way_is_found_early(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(DataError, match="Cannot write"):
        check_folder(tmp_path / "file" / "out", [])


def test_a_manifest_cannot_remove_a_file_outside_its_folder(tmp_path):
    (tmp_path / "thesis").write_bytes(b"mine")
    (tmp_path / "out").mkdir()
    listed = {"../thesis": hashlib.sha256(b"mine").hexdigest()}
    (tmp_path / "out" / MANIFEST).write_text(json.dumps({"files": listed}))
    write_folder(tmp_path / "out", FIRST)
    assert (tmp_path / "thesis").read_bytes() == b"mine"


def test_results_do_not_replace_the_data_that_they_came_from(tmp_path):
    write_folder(tmp_path, {"t.csv": cohort().to_csv(index=False).encode()})  # as the demo does
    study = net_associations(read_table(tmp_path / "t.csv"), **ASSOCIATIONS)
    before = contents(tmp_path)
    with pytest.raises(DataError, match=r"t\.csv, which new results .* would remove"):
        write(study, tmp_path)
    assert contents(tmp_path) == before
