"""Runs the `pdbgen` command as a user does."""

import json
import shutil
import subprocess
import sys
import time

import pytest

COMMAND = [sys.executable, "-c", "from cluster.cli.main import run; run()"]


def pdbgen(*arguments, status=0, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def records(*arguments, **options):
    return [json.loads(line) for line in pdbgen(*arguments, "--json", **options).stdout.splitlines()]


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes | options)


def wait_until(condition):
    for _ in range(60_000):
        if condition():
            return
        time.sleep(0.002)
    raise AssertionError("it never happened")


def require_namespaces(*tools):
    has_tools = all(map(shutil.which, ("unshare", "ip", *tools)))
    if not has_tools or subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode:
        pytest.skip(f"it needs {', '.join(('ip', *tools))} and the right to make namespaces")


def stored_files(store):
    return {file.relative_to(store): file.read_bytes() for file in store.glob("[!.]*-*/*")}
