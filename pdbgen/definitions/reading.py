"""Reads a definition file of any form."""

import gzip
import re
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

from pdbgen.definitions.kpuzzle import read_kpuzzle
from pdbgen.definitions.ksolve import read_ksolve
from pdbgen.definitions.psvn import read_psvn
from pdbgen.definitions.twisty import TwistyPuzzle
from pdbgen.errors import InputError, LineError
from pdbgen.notation import Pattern, pattern_texts
from pdbgen.permutations.cubes import Cube
from pdbgen.permutations.puzzle import PermutationPuzzle
from pdbgen.permutations.tokens import BurntPancakes, Pancakes
from pdbgen.puzzle import Puzzle

MAX_CHARACTERS = 1 << 24


def read_definition(file: Path, metric: str | None, moves: str | None, patterns: Sequence[Pattern] | None) -> Puzzle:
    text, suffix = _text_of(file), Path(file.name.removesuffix(".gz")).suffix.lower()
    is_json = text.lstrip().startswith("{")
    is_ksolve = re.search(r"^[ \t]*set[\s,]+[^\s,]+[\s,]+[^\s,]+[\s,]+\S", text, re.IGNORECASE | re.MULTILINE)
    chosen = None if moves is None else moves.replace(",", " ").split()
    puzzle: Puzzle
    try:
        if is_json or is_ksolve or suffix in (".tws", ".json"):
            definition = read_kpuzzle(text) if is_json or suffix == ".json" else read_ksolve(text)
            puzzle = TwistyPuzzle(file.name, definition, chosen, is_quarter_turn=metric == "quarter-turn")
        elif metric is not None or moves is not None:
            raise InputError("metric and moves are for KPuzzle and ksolve files; PSVN's rules are taken as they stand")
        else:
            drops_variables = any(
                re.search(r"var(iable)?s:", each.lower())
                for each in pattern_texts([] if patterns is None else patterns)
            )
            puzzle = read_psvn(file.name, text, as_rules=drops_variables)
    except LineError as error:
        raise InputError(f"{file}, line {error.line}: {error}") from None
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    puzzle.file = file
    if (
        isinstance(puzzle, PermutationPuzzle)
        and (twin := _likely_twin(puzzle)) is not None
        and puzzle.become_twin_of(twin)
    ):
        puzzle.notices = [*puzzle.notices, f"{file.name} has the moves of {twin.title}, and shares its heuristics"]
    return puzzle


def _text_of(file: Path) -> str:
    opener: Callable[..., IO[str]] = gzip.open if file.suffix == ".gz" else open
    try:
        with opener(file, "rt", encoding="utf-8-sig", errors="replace") as stream:
            text = stream.read(MAX_CHARACTERS + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{file} is damaged or cut short: {error}") from None
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{file} is over {MAX_CHARACTERS:,} characters, the limit for a definition")
    if "\0" in text:
        raise InputError(f"{file} is not UTF-8 text; save it as UTF-8")
    return text


def _likely_twin(puzzle: PermutationPuzzle) -> PermutationPuzzle | None:
    """By its sizes alone."""
    orbits, moves = sorted(puzzle.mechanism.orbits), len(puzzle.mechanism.moves)
    if orbits == [(8, 3), (12, 2)] and moves in (12, 18):
        return Cube("rubik", is_quarter_turn=moves == 12)
    if orbits == [(7, 3)] and moves in (6, 9):
        return Cube("pocket-cube", is_quarter_turn=moves == 6)
    if orbits == [(moves + 1, 1)] and moves < 128:
        return Pancakes(moves + 1)
    return BurntPancakes(moves) if orbits == [(moves, 2)] else None
