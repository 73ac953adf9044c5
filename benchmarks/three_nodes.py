"""The whole story on three nodes that share no disk, with SeaweedFS as the store. Each step is checked.

Each node has a network namespace and a disk of its own. The client and the store are on the bridge between them, which
leads nowhere else. It needs root, and SeaweedFS's `weed`.
"""

import argparse
import json
import os
import secrets
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import boto3
import psutil

from storage.files import user_folder

from harness import PDBGEN, run
from testbed import RAY, isolate, send, until

NET = "10.77.0"
URL, STORE = f"http://{NET}.11:8265", ("--store", "s3://team/tables")
CLUSTER = ("--cluster", URL, *STORE)


class Node:
    def __init__(self, number: int, disk: Path) -> None:
        self.address, self._link, self._disk = f"{NET}.1{number}", f"link{number}", disk
        self._pid = subprocess.Popen(["unshare", "--net", "--mount", "sleep", "infinity"]).pid
        until(lambda: psutil.Process(self._pid).name() == "sleep")
        run("ip", "link", "add", self._link, "type", "veth", "peer", "name", "eth0", "netns", self._pid)
        run("ip", "link", "set", self._link, "master", "bridge0", "up")
        self.run("ip", "address", "add", f"{self.address}/24", "dev", "eth0")
        for device in ("lo", "eth0"):
            self.run("ip", "link", "set", device, "up")
        self.run("mount", "-t", "tmpfs", "none", disk)
        self.disk = Path(f"/proc/{self._pid}/root{disk}")
        # With this file in its home, Ray asks no cloud metadata address where it runs.
        (self.disk / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")

    def run(self, *command: object) -> None:
        own = {"HOME": self._disk, "TMPDIR": self._disk, "PDBGEN_CACHE": self._disk / f"cache-{self.address}"}
        inside = ["nsenter", "--target", self._pid, "--net", "--mount", "env", *(f"{k}={v}" for k, v in own.items())]
        subprocess.run(list(map(str, [*inside, *command])), check=True, stdout=subprocess.DEVNULL)

    def start_ray(self, *role: str) -> None:
        sizes = "--num-cpus=1", "--num-gpus=0", '--resources={"TPU":0}', f"--object-store-memory={2**30}"
        self.run(RAY, "start", *role, f"--node-ip-address={self.address}", *sizes, "--disable-usage-stats")

    def link(self, state: str) -> None:
        run("ip", "link", "set", self._link, state)

    def kill_ray(self) -> None:
        own = Path(f"/proc/{self._pid}/ns/net")
        for process in psutil.process_iter():
            with suppress(FileNotFoundError, ProcessLookupError):
                send(
                    signal.SIGKILL,
                    [process] * (process.pid != self._pid and own.samefile(f"/proc/{process.pid}/ns/net")),
                )


def start_cluster(nodes: list[Node]) -> None:
    nodes[0].start_ray("--head", f"--dashboard-host={nodes[0].address}")
    for node in nodes[1:]:
        node.start_ray(f"--address={nodes[0].address}:6379")


def start_store(weed: Path, folder: Path, secret: str) -> psutil.Process:
    keys = [{"accessKey": "team", "secretKey": secret}]
    (folder / "s3.json").write_text(
        json.dumps({"identities": [{"name": "team", "credentials": keys, "actions": ["Admin"]}]})
    )
    flags = f"-ip={NET}.1", f"-dir={folder}", "-s3", f"-s3.config={folder}/s3.json", "-master.volumeSizeLimitMB=1024"
    server = subprocess.Popen(
        [weed, "server", *flags, "-volume.max=30"], cwd=folder, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL
    )

    def makes_bucket() -> bool:
        try:
            boto3.client("s3").create_bucket(Bucket="team")
        except Exception:
            return False
        return True

    until(makes_bucket, 90)
    return psutil.Process(server.pid)


def passed(step: str) -> None:
    print(time.strftime("%H:%M:%S"), step, flush=True)


def refusal(*arguments: object, **settings: str) -> str:
    done = subprocess.run([PDBGEN, *map(str, arguments)], capture_output=True, text=True, env=os.environ | settings)
    assert done.returncode == 2 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


def status(job: str) -> dict:
    return run(PDBGEN, "jobs", "show", job, *STORE, "--json").records[0]


def results(job: str) -> list[dict]:
    return run(PDBGEN, "jobs", "results", job, *STORE, "--json", statuses=(0, 1)).records


def refusals(disk: Path) -> None:
    for settings in ({"RAY_AUTH_MODE": "disabled"}, {"RAY_AUTH_TOKEN": "another"}):
        assert "token" in refusal("build", "8-puzzle", *CLUSTER, "--detach", **settings)
    passed("a client without the token is kept out")
    assert "cannot see the store" in refusal("build", "8-puzzle", "--cluster", URL, "--store", disk / "mine")
    passed("a store that only the client sees is refused")


def build(nodes: list[Node], scratch: Path) -> None:
    job = run(PDBGEN, "build", "15-puzzle", "--heuristic", "7-8", *CLUSTER, "--detach").output.strip()
    until(lambda: status(job)["done"] > 50)
    nodes[2].link("down")
    final = run(PDBGEN, "jobs", "wait", job, *STORE, "--json").records[0]
    assert any("worker was lost" in notice for notice in final["notices"]), final
    run(PDBGEN, "tables", "copy", *STORE, "--to", scratch / "copied")
    run(PDBGEN, "build", "15-puzzle", "--heuristic", "7-8", "--store", scratch / "calm")
    run("diff", "-r", "--exclude=.*", scratch / "copied", scratch / "calm")
    passed("a link was cut during a build, and its tables have the bytes of a build on threads")
    nodes[2].link("up")
    nodes[2].kill_ray()


def batch(nodes: list[Node], scratch: Path, store: psutil.Process, count: int) -> None:
    (file := scratch / "boards.txt").write_text(
        run(PDBGEN, "generate", "15-puzzle", "--count", count, "--seed", 6).output
    )
    job = run(PDBGEN, "solve", "15-puzzle", file, "--heuristic", "7-8", *CLUSTER, "--detach").output.strip()
    early = until(lambda: results(job))
    nodes[2].start_ray(f"--address={nodes[0].address}:6379")
    until(lambda: [len(list(node.disk.glob("cache-*/*.bits"))) for node in nodes] == [2, 2, 2])
    passed(f"{len(early):,} results were read while it ran; a node joined; each node has its own copy of each table")
    store.suspend()
    time.sleep(10)
    store.resume()
    done = status(job)["done"]
    assert until(lambda: (now := status(job))["done"] > done and now)["state"] == "running"
    passed("the batch outlived a store that fell silent")
    for node in nodes:
        node.kill_ray()
    before = results(job)
    assert len(before) < count
    start_cluster(nodes)
    run(PDBGEN, "jobs", "resume", job, *CLUSTER)
    run(PDBGEN, "jobs", "wait", job, *CLUSTER)
    after = results(job)
    calm = run(PDBGEN, "solve", "15-puzzle", file, "--heuristic", "7-8", "--store", scratch / "calm", "--json").records
    assert [(each["id"], each["cost"]) for each in after] == [(each["id"], each["cost"]) for each in calm]
    assert all(after[int(each["id"]) - 1] == each for each in (*early, *before))
    passed(f"the whole cluster was lost at {len(before):,} results; a new one kept those, and finished all {count:,}")


def require_no_secrets(nodes: list[Node], hidden: list[str]) -> None:
    s3 = boto3.client("s3")
    keys = [each["Key"] for each in s3.list_objects_v2(Bucket="team", Prefix="tables/jobs/")["Contents"]]
    logs = [file for node in nodes for file in node.disk.glob("ray/session_2*/logs/*") if file.is_file()]
    texts = {key: s3.get_object(Bucket="team", Key=key)["Body"].read() for key in keys}
    for name, text in (texts | {str(file): file.read_bytes() for file in logs}).items():
        assert not any(word.encode() in text for word in hidden), name
    assert keys and logs
    passed(f"no credential or endpoint is in {len(keys)} records or {len(logs)} logs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weed", type=Path, required=True, help="SeaweedFS's binary")
    parser.add_argument("--boards", type=int, default=300_000)
    options = parser.parse_args()
    isolate()
    secret, token, endpoint = secrets.token_hex(16), secrets.token_hex(32), f"{NET}.1:8333"
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # Ray's sockets need a short path
        scratch = Path(folder)
        os.environ.update(AWS_ACCESS_KEY_ID="team", AWS_SECRET_ACCESS_KEY=secret, AWS_ENDPOINT_URL=f"http://{endpoint}")
        os.environ.update(
            AWS_DEFAULT_REGION="us-east-1", AWS_EC2_METADATA_DISABLED="true", PDBGEN_CACHE=f"{folder}/cache"
        )
        os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=token, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="1")
        os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_USAGE_STATS_REPORT_URL="http://127.0.0.1:9")
        os.environ["PDBGEN_HOME"] = str(user_folder(""))  # compiled kernels only
        run("ip", "link", "add", "bridge0", "type", "bridge")
        run("ip", "address", "add", f"{NET}.1/24", "dev", "bridge0")
        run("ip", "link", "set", "bridge0", "up")
        for name in ("disk", "weed"):
            (scratch / name).mkdir()
        store = start_store(options.weed.resolve(), scratch / "weed", secret)
        start_cluster(nodes := [Node(number, scratch / "disk") for number in (1, 2, 3)])
        refusals(scratch / "disk")
        build(nodes, scratch)
        batch(nodes, scratch, store, options.boards)
        require_no_secrets(nodes, [secret, token, endpoint])
        send(signal.SIGKILL, [each for each in psutil.process_iter() if each.pid > os.getpid()])  # all are ours


if __name__ == "__main__":
    main()
