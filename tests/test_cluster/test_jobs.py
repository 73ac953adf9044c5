"""Jobs on a real Ray that takes them, with a store on an S3 server."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

import manual
import pdbgen
import running
import solve
from cluster import jobs
from cluster.jobs.gateway import Gateway
from cluster.private_ray import private_ray
from storage.errors import MissingJobError
from workers.pool import PoolError

STORE = "s3://team/jobs-store"
ENDLESS = "0 " + " ".join(map(str, range(24, 0, -1)))
EASY = " ".join(map(str, [1, 0, *range(2, 25)]))


@pytest.fixture(scope="module")
def url(s3):
    with private_ray(2, takes_jobs=True) as address:
        yield Gateway(address).url


def test_a_detached_batch_gives_what_a_local_one_does(url, s3, tmp_path):
    boards = running.pdbgen("generate", "8-puzzle", "--count", 50, "--seed", 2).stdout
    (tmp_path / "it's $(mine).txt").write_text(boards + "1 2 3\n")
    (tmp_path / "one.txt").write_text("8 6 7 2 5 4 3 0 1")
    (tmp_path / "catalogue").write_text("1-3 | 4-8\n")
    work = "solve", "8-puzzle", "it's $(mine).txt", "one.txt", "-", "--heuristic", "catalogue"
    here = {"cwd": tmp_path, "input": "1 0 2 3 4 5 6 7 8"}
    expected = running.records(*work, "--fields", "id,status,cost,message", status=1, **here)
    job = running.pdbgen(*work, "--cluster", url, "--store", STORE, "--detach", **here).stdout.strip()
    (status,) = running.records("jobs", "wait", job, "--cluster", url, status=1)  # the cluster knows its store
    assert status["statuses"] == {"solved": 52, "invalid": 1}
    fetch = "jobs", "results", job, "--store", STORE, "--fields", "id,status,cost,message"
    assert running.records(*fetch, status=1) == expected
    for _ in range(2):
        running.pdbgen(*fetch, "--out", tmp_path / "results.jsonl", status=1)
        assert list(map(json.loads, (tmp_path / "results.jsonl").read_text().splitlines())) == expected
    assert (
        "no journal"
        in running.pdbgen(*fetch, "--out", shutil.copy(tmp_path / "one.txt", tmp_path / "my.csv"), status=2).stderr
    )
    assert [each["id"] for each in running.records("jobs", "list", "--store", STORE)] == [job]
    for key in (each["Key"] for each in s3.list_objects_v2(Bucket="team", Prefix="jobs-store/jobs")["Contents"]):
        content = s3.get_object(Bucket="team", Key=key)["Body"].read()
        assert not any(os.environ[f"AWS_{name}"].encode() in content for name in ("SECRET_ACCESS_KEY", "ENDPOINT_URL"))


def test_a_job_is_read_while_it_runs_cancelled_lost_and_resumed(url):
    boards = [EASY, {"id": "hard", "board": ENDLESS}, np.array(EASY.split(), int)]
    options = {"heuristic": "manhattan", "goal": "blank-first", "address": url, "store": STORE}
    job = jobs.submit_batch("24-puzzle", boards, **options)
    running.wait_until(lambda: len(list(job.results())) == 2)
    early = list(job.results())
    assert [(each.id, each.cost) for each in early] == [("1", 1), ("3", 1)]
    with pytest.raises(PoolError, match="still running"):
        job.resume()
    with pytest.raises(TimeoutError):
        job.wait(0)
    assert jobs.find(job.id, store=STORE).cancel().state == "cancelled"

    job.resume()
    for process in psutil.Process().children(recursive=True):
        if process.status() != psutil.STATUS_ZOMBIE and "drive" in process.cmdline() and job.id in process.cmdline():
            process.kill()
    assert job.wait().state == "lost"
    running.pdbgen("jobs", "resume", job.id, "--store", STORE, "--timeout", 0.2)
    assert job.wait().attempt == 3
    first, hard, last = job.results()
    assert [first, last] == early and (hard.id, hard.status) == ("hard", "timeout")


def test_a_command_with_a_url_waits_and_continues_its_result_file(url, tmp_path):
    built = running.records("build", "8-puzzle", "--heuristic", "4-4", "--cluster", url, "--store", tmp_path / "there")
    assert [each["histogram"] for each in built] == [
        list(each.histogram) for each in pdbgen.build("8-puzzle", "4-4", store=tmp_path / "here")
    ]
    assert running.stored_files(tmp_path / "there") == running.stored_files(tmp_path / "here")

    (file := tmp_path / "boards.txt").write_text(
        running.pdbgen("generate", "8-puzzle", "--count", 9, "--seed", 3).stdout
    )
    work = (
        "solve",
        "8-puzzle",
        file,
        "--heuristic",
        "4-4",
        "--store",
        tmp_path / "there",
        "--out",
        tmp_path / "out.jsonl",
    )
    local = running.records(*work)
    journal = tmp_path / "out.jsonl.journal"
    journal.write_bytes(b"".join(journal.read_bytes().splitlines(True)[:-4]))
    remote = running.records(*work, "--cluster", url)
    assert sum(ours == theirs for ours, theirs in zip(local, remote, strict=True)) >= 5
    assert [each["cost"] for each in remote] == [each.cost for each in solve.batch("8-puzzle", file)]
    assert list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())) == remote


def test_ctrl_c_cancels_a_job_even_while_it_is_being_submitted(url, tmp_path):
    work = "solve", "24-puzzle", ENDLESS, "--heuristic", "manhattan", "--cluster", url, "--store", tmp_path
    with running.start(*work) as command:
        running.wait_until(lambda: any(tmp_path.glob("jobs/*/attempts/1.report")) or command.poll() is not None)
        command.send_signal(signal.SIGINT)
        assert "is cancelled" in command.communicate()[1]
    assert jobs.stored(store=tmp_path)[0].wait(60).state == "cancelled"


def test_what_cannot_run_is_refused_and_leaves_no_job(url, tmp_path, monkeypatch):
    work = "build", "8-puzzle", "--detach", "--store", tmp_path
    stranger = os.environ | {"RAY_AUTH_TOKEN": "another"}
    assert "token" in running.pdbgen(*work, "--cluster", url, env=stranger, status=2).stderr
    assert "standing cluster" in running.pdbgen(*work, status=2).stderr
    assert "secret" not in running.pdbgen(*work, "--cluster", url.replace("//", "//me:secret@"), status=2).stderr
    monkeypatch.setattr(pdbgen, "__version__", "9.9")
    with pytest.raises(PoolError, match=r"but this is 9\.9"):
        jobs.submit_build("8-puzzle", address=url, store=tmp_path)
    assert jobs.stored(store=tmp_path) == []
    with pytest.raises(MissingJobError):
        jobs.find("../tables", store=tmp_path)


@pytest.mark.slow
def test_kills_of_actors_nodes_and_the_driver_lose_nothing():
    running.require_namespaces()
    sizes = "--kills=3", "--kills-in-build=2", "--tiles=5", "--boards=40"
    subprocess.run(
        [sys.executable, Path(__file__).parents[2] / "benchmarks" / "faults.py", *sizes], check=True, timeout=280
    )


@pytest.mark.parametrize("page", manual.NEEDING_SERVERS)
def test_the_manuals_examples_run(page, url, tmp_path):
    manual.run_examples(page, tmp_path, url)
