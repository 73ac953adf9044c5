"""On a real Ray, started by the product's own launcher."""

import ipaddress
import os
import re
import signal
import subprocess

import psutil
import pytest

import cluster
import pdbgen
import running
import solve
from storage.errors import DamagedError
from workers.pool import PoolError


def is_loopback(address):
    parsed = ipaddress.ip_address(address)
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_loopback


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_ray_builds_and_solves_as_threads_do_and_stays_private(tmp_path):
    boards = running.records("generate", "15-puzzle", "--count", 300, "--seed", 4)
    pdbgen.build("15-puzzle", "6-6-3", store=tmp_path / "threads", workers=1)
    costs = [result.cost for result in solve.batch("15-puzzle", boards, store=tmp_path / "threads")]
    before, environment = set(psutil.Process().children(recursive=True)), dict(os.environ)
    with cluster.connect("local", workers=3) as pool:
        import ray

        pdbgen.build("15-puzzle", "6-6-3", store=tmp_path / "ray", pool=pool)
        results = solve.batch("15-puzzle", boards, store=tmp_path / "ray", pool=pool)
        assert [result.cost for result in results] == costs
        worlds = [{"rows": 2, "columns": 5, "dirt": "one"}, {"rows": 2, "columns": 1}] * 4
        results = solve.batch("vacuum", worlds, algorithm="dfs", timeout=0.3, pool=pool)
        assert [(result.status, result.cost) for result in results] == [("timeout", None), ("solved", 4)] * 4
        next((tmp_path / "ray").glob("*/c.0.0")).rename(tmp_path / "aside")
        with pytest.raises(DamagedError, match="is missing"):
            list(solve.batch("15-puzzle", boards, heuristic="6-6-3", store=tmp_path / "ray", cache=tmp_path, pool=pool))
        pdbgen.build("15-puzzle", "6-6-3", store=tmp_path / "again", pool=pool)

        started = set(psutil.Process().children(recursive=True)) - before
        sockets = [each for process in (psutil.Process(), *started) for each in process.net_connections()]
        assert len(started) > 5 and any(each.status == psutil.CONN_LISTEN for each in sockets)
        assert all(is_loopback(end.ip) for each in sockets for end in (each.laddr, each.raddr) if end)
        address = ray.get_runtime_context().gcs_address
        stranger = os.environ | {"RAY_AUTH_TOKEN": "not the token"}
        assert "uthentic" in running.pdbgen("build", "8-puzzle", "--cluster", address, env=stranger, status=2).stderr
    assert all(map(is_gone, started)) and os.environ.get("RAY_AUTH_TOKEN") == environment.get("RAY_AUTH_TOKEN")
    assert running.stored_files(tmp_path / "again") == running.stored_files(tmp_path / "threads")


@pytest.mark.slow
def test_commands_join_a_running_ray_and_leave_it_running(tmp_path, monkeypatch):
    from cluster.private_ray import private_ray

    pdbgen.build("15-puzzle", "5-5-5", store=tmp_path / "threads")
    with private_ray(2) as address:
        running.pdbgen("build", "15-puzzle", "--heuristic", "5-5-5", "--store", tmp_path / "ray", "--cluster", address)
        assert running.stored_files(tmp_path / "ray") == running.stored_files(tmp_path / "threads")
        monkeypatch.setattr(pdbgen, "__version__", "9.9")
        with pytest.raises(PoolError, match=r"but this is 9\.9"):
            cluster.connect(address, workers=1)


@pytest.mark.parametrize("number", [pytest.param(signal.SIGTERM, marks=pytest.mark.slow), signal.SIGKILL])
def test_a_stopped_command_leaves_no_ray_behind(tmp_path, number):
    (tmp_path / "boards.txt").write_text(" ".join(map(str, range(25))) + "\n0 " + " ".join(map(str, range(24, 0, -1))))
    arguments = (
        "solve",
        "24-puzzle",
        tmp_path / "boards.txt",
        "--heuristic",
        "manhattan",
        "--cluster",
        "local",
        "--json",
    )
    with running.start(*arguments) as process:
        assert '"solved"' in process.stdout.readline()
        started = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
    assert len(started) > 4
    running.wait_until(lambda: all(map(is_gone, started)))


def test_a_private_ray_calls_no_outside_address(tmp_path):
    running.require_namespaces("strace")
    trace = ["strace", "-f", "-qq", "--seccomp-bpf", "-e", "trace=connect,sendto,bind", "-o", tmp_path / "calls"]
    isolated = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    subprocess.run([*isolated, *trace, *running.COMMAND, "build", "8-puzzle", "--cluster", "local"], check=True)
    addresses = re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"', (tmp_path / "calls").read_text())
    assert addresses and all(map(is_loopback, addresses))
