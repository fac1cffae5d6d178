"""The download of the authors' file, from a server of the test's own."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pyhoma.cli.main import main
from pyhoma.crosscheck.publications import source


@pytest.fixture(autouse=True)
def aim_at(monkeypatch, tmp_path):
    """Gives an empty cache, and a function that points the download at a loopback port."""
    monkeypatch.setenv("PYHOMA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(source, "URL", "")
    return lambda port: monkeypatch.setattr(source, "URL", f"http://127.0.0.1:{port}/HOMA_IR.rda")


@pytest.fixture
def theirs(shared):
    return (shared / "data" / "ask" / "HOMA_IR.rda").read_bytes()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(self.server.content)

    def log_message(self, *_):
        """Keeps the server out of the command's standard error."""


@pytest.fixture
def server(aim_at):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.content = 0, 200, b""
        aim_at(server.server_port)
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def assert_fails_cleanly(folder, capsys, why):
    assert main(["reproduce", "--out", str(folder / "out")]) == 2
    notice, error = capsys.readouterr().err.splitlines()
    assert notice == f"Downloading {source.URL}"
    assert why in error
    assert "--data FILE" in error
    assert not [path for path in folder.rglob("*") if path.is_file()]


def test_the_file_is_downloaded_once(server, theirs, capsys):
    server.content = theirs
    assert main(["reproduce"]) == 0
    assert "24 of the 24 cells" in capsys.readouterr().out
    assert source.download().read_bytes() == theirs
    assert server.requests == 1


def test_a_damaged_copy_in_the_cache_is_fetched_again(server, theirs):
    server.content = theirs
    source.download().write_bytes(theirs[:100])
    assert source.download().read_bytes() == theirs


def test_a_wrong_checksum_is_refused(server, tmp_path, capsys):
    server.content = b"<html>Sign in to use this network</html>"
    assert_fails_cleanly(tmp_path, capsys, "does not have the checksum")


def test_a_file_that_has_gone(server, tmp_path, capsys):
    server.status = 404
    assert_fails_cleanly(tmp_path, capsys, "404")


def test_an_absent_server(aim_at, tmp_path, capsys):
    with socket.socket() as held:  # bound but not listening, so that the port stays ours
        held.bind(("127.0.0.1", 0))
        aim_at(held.getsockname()[1])
        assert_fails_cleanly(tmp_path, capsys, "Connection refused")
