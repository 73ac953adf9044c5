"""A second node joins a running batch and is then killed. Run it in a network namespace with loopback alone."""

import itertools
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

import cluster
import solve
from cluster.private_ray import private_ray

BOARDS = ([8, 6, 7, 2, 5, 4, 3, 0, 1], [1, 0, 2, 3, 4, 5, 6, 7, 8])


def kill(node):
    for process in [*psutil.Process(node.pid).children(recursive=True), node]:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def main():
    with private_ray(1) as address, cluster.connect(address) as pool:
        results = enumerate(solve.batch("8-puzzle", itertools.cycle(BOARDS), heuristic="4-4", pool=pool))

        def go_on_until(condition):
            for number, result in results:
                assert (result.id, result.cost) == (str(number + 1), (27, 1)[number % 2])
                if number % 1000 == 0 and condition():
                    return

        go_on_until(lambda: True)
        command = Path(sys.executable).with_name("ray"), "start", "--address", address, "--block", "--num-cpus=1"
        settings = {"HOME": str(Path.cwd()), "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1"}  # 0 forbids a second node
        node = subprocess.Popen([*command, "--num-gpus=0", "--node-ip-address=127.0.0.1"], env=os.environ | settings)

        def has_work():
            assert node.poll() is None
            return list(pool.on_each(lambda host: len(host._guests)).values()) == [1, 1]

        try:
            go_on_until(has_work)
            go_on_until(iter([False] * 20 + [True]).__next__)
        finally:
            kill(node)
        go_on_until(iter([False] * 100 + [True]).__next__)
        assert len(pool.workers(wait=False)) == 1


if __name__ == "__main__":
    main()
