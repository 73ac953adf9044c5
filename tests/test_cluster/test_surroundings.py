"""Users' own modules, full disks, and many commands on one file system."""

import os
import subprocess
import sys

import pytest

import pdbgen
import running
from pdbgen.bfs.search import _chunk_workers
from storage.errors import StorageError
from workers.threads import ThreadPool

BOARD = "8 6 7 2 5 4 3 0 1"


def test_own_modules_with_our_names_break_no_command(tmp_path):
    for name in ("solve", "storage", "workers"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    work = "solve", "8-puzzle", BOARD, "--goal", "blank-first", "--cluster", "local"
    assert running.records(*work, cwd=tmp_path)[0]["cost"] == 27


def test_a_program_loads_tables_beside_its_own_modules_or_is_told_which_is_in_the_way(tmp_path):
    def run():
        return subprocess.run([sys.executable, "solve.py"], cwd=tmp_path, capture_output=True, text=True)

    pdbgen.build("8-puzzle", "8")
    (tmp_path / "solve.py").write_text(f"import pdbgen; print(pdbgen.load('8-puzzle', '8')('{BOARD}'))")
    assert run().stdout == "27\n"
    (tmp_path / "storage.py").touch()
    assert f"{tmp_path / 'storage.py'} is in the way" in run().stderr


def test_a_full_disk_is_named_and_loses_nothing(tmp_path):
    running.require_namespaces()
    (tmp_path / "boards.txt").write_text(running.pdbgen("generate", "8-puzzle", "--count", 20_000, "--seed", 1).stdout)
    script = """mkdir small && mount -t tmpfs -o size=2m none small
        "$@" 2> first.log; echo $?; cp small/out.jsonl early.jsonl
        mount -o remount,size=64m small; "$@" > /dev/null; cp small/out.jsonl ."""
    command = *running.COMMAND, "solve", "8-puzzle", "boards.txt", "--out", "small/out.jsonl"
    done = subprocess.run(["unshare", "--mount", "sh", "-c", script, "sh", *command], cwd=tmp_path, capture_output=True)
    assert done.stdout == b"2\n" and "its disk is full" in (tmp_path / "first.log").read_text()
    early, final = (tmp_path / "early.jsonl").read_bytes(), (tmp_path / "out.jsonl").read_bytes()
    assert early and final.startswith(early)
    assert (
        "20,000 results correct"
        in running.pdbgen("check", "8-puzzle", "boards.txt", "--results", "out.jsonl", cwd=tmp_path).stdout
    )


def test_commands_on_one_store_build_a_table_once_and_outlive_its_builder(own_store, tmp_path):
    work = "build", "15-puzzle", "--pattern", "1-7", "--workers", 1, "--json"
    with running.start(*work, env=os.environ | {"PDBGEN_CHECKPOINT_SECONDS": "0"}) as builder:
        running.wait_until(lambda: any(own_store.glob(".checkpoints/*/marker")))
        others = [running.start(*work) for _ in range(3)]
        builder.kill()
    assert sorted('"built":true' in other.communicate()[0] for other in others) == [False, False, True]
    pdbgen.build("15-puzzle", patterns=["1-7"], store=tmp_path / "calm")
    assert running.stored_files(own_store) == running.stored_files(tmp_path / "calm")


def test_a_store_that_a_worker_cannot_see_is_refused_before_any_work(tmp_path):
    class WithAnotherDisk(ThreadPool):
        def submit(self, worker, function, *args):
            elsewhere = [
                tmp_path / "other" / each.name if worker and hasattr(each, "is_file") else each for each in args
            ]
            return super().submit(worker, function, *elsewhere)

    with WithAnotherDisk(2) as pool, pytest.raises(StorageError, match="not every worker can see"):
        pdbgen.build("8-puzzle", "4-4", store=tmp_path / "store", pool=pool)
    assert not running.stored_files(tmp_path / "store")


def test_shards_are_equal_where_that_fits_and_otherwise_follow_memory():
    assert _chunk_workers(8, {4: 100, 7: 300}, 200) == [4] * 4 + [7] * 4
    assert _chunk_workers(8, {4: 100, 7: 300}, 400) == [4] * 2 + [7] * 6
