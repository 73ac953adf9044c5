"""Runs the manual's examples. Blocks marked `bash` need Slurm or several machines, so they are only parsed."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click

from cluster.cli.main import cli

ROOT = Path(__file__).parents[2]
PAGES = sorted(page.name for page in (ROOT / "docs").glob("*.md"))
NEEDING_SERVERS = ["jobs.md", "tables.md"]


def blocks_of(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)


def parse(command):
    """Raises an error unless pdbgen has the command and its options."""
    group, words = cli, shlex.split(command, comments=True)
    while isinstance(group, click.Group):
        group, words = group.commands[words[0]], words[1:]
    group.make_context("pdbgen", words)


def run_examples(page, folder, url=""):
    """A page's commands are one script, and its Python is one program that follows it."""
    (folder / "examples").symlink_to(ROOT / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, command in (("sh", ["bash", "-eo", "pipefail", "-c"]), ("python", [sys.executable, "-c"])):
        script = "\n".join(blocks_of(page, language)).replace("http://HEAD:8265", url)
        done = subprocess.run([*command, script], cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
