"""What people expect of any command."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import click
import pytest

import manual
import running
from cluster.cli.main import cli, main


def visible_commands(group=cli, words=()):
    for name, command in group.commands.items():
        if not command.hidden:
            yield (*words, name)
            yield from visible_commands(command, (*words, name)) if isinstance(command, click.Group) else ()


def help_of(capsys, *words):
    assert main([*words, "--help"]) == 0
    return capsys.readouterr().out


def test_every_help_has_an_example_that_parses(capsys):
    kinds = [(name, kind) for name in ("solve", "generate", "check") for kind in ("rubik", "vacuum", "ssg", "pacman")]
    for words in [*visible_commands(), *kinds]:
        examples = re.findall(r"^ +pdbgen ([^|>\n]*)", help_of(capsys, *words).split("Example")[1], re.MULTILINE)
        assert examples and all(example.startswith(" ".join(words)) for example in examples)
        for example in examples:
            manual.parse(example)


@pytest.mark.parametrize(
    ("words", "present", "absent"),
    [
        ("solve 15-puzzle", "--goal 7-8 textbook", "--metric --max-depth"),
        ("solve rubik", "--metric korf", "--goal --blank --moves 7-8"),
        ("solve hanoi:4,8", "--compress", "--metric --all"),
        ("solve vacuum", "--max-depth dbu-subset", "--heuristic --rows"),
        ("solve pacman", "--ghosts greedy", "--heuristic --width"),
        ("tables list", "--store", "--cache"),
    ],
)
def test_help_shows_only_what_applies(capsys, words, present, absent):
    shown = set(re.split(r"[\s,.]+", re.sub(r"-\n +", "-", help_of(capsys, *words.split()))))
    assert set(present.split()) <= shown and not set(absent.split()) & shown


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("solv", "solve"),
        ("tables lst", "list"),
        ("solve vacum --max-depth 3", "vacuum"),
        ("solve 8-puzzle --heurstic x", "--heuristic"),
        ("solve ssg --algorithm blend", "bland"),
        ("report x.jsonl --table sumary", "summary"),
    ],
)
def test_a_misspelt_name_gets_the_nearest_match(capsys, tmp_path, monkeypatch, words, meant):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "x.jsonl").touch()
    assert main(words.split()) == 2
    assert re.search(f"id you mean '?{meant}", capsys.readouterr().err)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("re", "report"), ("solve pa", "pancake: pacman"), ("build pa", "pancake:"), ("solve ssg --algorithm b", "bland")],
)
def test_bash_completes_words(capsys, monkeypatch, typed, offered):
    assert main(["completion", "bash"]) == 0 and "_PDBGEN_COMPLETE=bash_complete" in capsys.readouterr().out
    monkeypatch.setenv("_PDBGEN_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"pdbgen {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert main([]) == 0
    assert capsys.readouterr().out.split() == [f"plain,{word}" for word in offered.split()]


@pytest.mark.parametrize("is_coloured", [True, False])
def test_the_bar_on_a_terminal_heeds_no_color(tmp_path, is_coloured):
    (file := tmp_path / "run.jsonl").write_text('{"id": "a", "cost": 1}\n')
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "NO_COLOR": "" if is_coloured else "1"}
    with subprocess.Popen([*running.COMMAND, "report", file], stderr=terminal, env=environment, cwd=tmp_path):
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while piece := os.read(screen, 4096):
                shown += piece
    os.close(screen)
    assert b"reading" in shown and bool(re.search(rb"\x1b\[3\d[;m]", shown)) == is_coloured


def test_a_closed_pipe_ends_it_quietly():
    with running.start("generate", "8-puzzle", "--count", 10**9, "--seed", 1) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read().splitlines() == ["generating 8-puzzle, goal blank-first, seed 1"]
    assert process.returncode == 141
