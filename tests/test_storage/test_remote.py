"""Stores on an S3 server and a web server of the tests' own, both on loopback."""

import functools
import http.server
import os
import socket
import threading

import pytest

import pdbgen
import running
from storage.errors import MissingTableError

SECRET = "a-password"
BOARD = "8 6 7 2 5 4 3 0 1"


def test_tables_are_built_used_mended_copied_and_removed_on_s3(s3, tmp_path):
    store, local = ("--store", "s3://team/tables", "--cache", tmp_path / "cache"), tmp_path / "local"
    built = running.records("build", "8-puzzle", "--heuristic", "4-4", *store)
    assert built[0]["path"] == f"s3://team/tables/{built[0]['name']}"
    (result,) = running.records("solve", "8-puzzle", BOARD, "--heuristic", "4-4", "--goal", "blank-first", *store)
    assert result["cost"] == 27

    s3.put_object(Bucket="team", Key=f"tables/{built[0]['name']}/c.0.0", Body=b"spoilt")
    assert "fails its checksum" in running.pdbgen("tables", "copy", "--to", local, *store, status=2).stderr
    running.pdbgen("tables", "verify", "--repair", *store)
    assert [each["chunks_sent"] for each in running.records("tables", "copy", "--to", local, *store)] == [0, 1]
    assert [each["chunks_sent"] for each in running.records("tables", "copy", "--to", local, *store)] == [0, 0]
    pdbgen.build("8-puzzle", "4-4", store=tmp_path / "direct")
    assert running.stored_files(local) == running.stored_files(tmp_path / "direct")

    running.pdbgen("tables", "remove", "--all", *store)
    assert s3.list_objects_v2(Bucket="team")["KeyCount"] == 0


def test_a_store_that_cannot_be_used_is_named_and_its_settings_are_not(s3):
    assert "does not exist" in running.pdbgen("build", "8-puzzle", "--store", "s3://none/tables", status=2).stderr
    assert SECRET not in running.pdbgen("tables", "list", "--store", f"s3://me:{SECRET}@team", status=2).stderr
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = str(deaf.getsockname()[1])
        silent = os.environ | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}"}
        message = running.pdbgen("tables", "list", "--store", "s3://team/x", env=silent, status=2).stderr
    assert "s3://team/x" in message and "does not answer" in message and port not in message


def test_a_web_server_serves_handles_and_batches(tmp_path):
    pdbgen.build("8-puzzle", "4-4", store=tmp_path / "served")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/served"
        heuristic = pdbgen.load("8-puzzle", store=url, cache=tmp_path / "cache")
        assert heuristic(BOARD) == pdbgen.load("8-puzzle", "4-4", store=tmp_path / "served")(BOARD) > 20
        options = "--heuristic", "4-4", "--goal", "blank-first", "--store", url
        assert running.records("solve", "8-puzzle", BOARD, *options)[0]["cost"] == 27
        with pytest.raises(MissingTableError):
            pdbgen.load("15-puzzle", "7-8", store=url)
        server.shutdown()


def test_the_cache_drops_old_tables_but_none_in_use(own_store, tmp_path, monkeypatch):
    monkeypatch.setenv("PDBGEN_CACHE_GB", "0")
    counts, kept = [], None
    for pattern in ("1-2", "1-3", "1-4", "1-5"):
        pdbgen.build("8-puzzle", patterns=[pattern])
        heuristic = pdbgen.load("8-puzzle", patterns=[pattern])
        kept, heuristic = kept or heuristic, None
        counts.append(len(list((tmp_path / "cache").glob("*.bytes"))))
    assert counts == [1, 2, 2, 2] and kept(BOARD) > 0
