"""Patterns and partitions as users write them, and files of partitions."""

import re
from collections.abc import Iterable, Sequence
from numbers import Integral
from pathlib import Path

from pdbgen.errors import InputError
from pdbgen.notation import Pattern
from pdbgen.tiles.puzzle import TilePuzzle
from storage.files import StorePath

Partition = tuple[tuple[int, ...], ...]

MAX_FILE_BYTES = 1 << 20


def format_partition(partition: Partition) -> str:
    return " | ".join(",".join(map(str, pattern)) for pattern in partition)


def read_partitions(file: StorePath, puzzle: TilePuzzle) -> tuple[Partition, ...]:
    """A partition a line, with `|` or `/` between its patterns."""
    if isinstance(file, Path) and file.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{file} is over {MAX_FILE_BYTES:,} bytes, the limit for a catalogue")
    partitions: list[Partition] = []
    for number, line in enumerate(file.read_bytes().decode("utf-8-sig", "replace").splitlines(), 1):
        text = re.sub(r"[;\t\"]", " ", line.partition("#")[0]).strip(" ,")
        if "\0" in line:
            raise InputError(f"{file} is not UTF-8 text; save it as UTF-8")
        is_title = not partitions and re.match(r"[^|/]*[^\W\d]{3}[^|/]*$", text)
        if text and not is_title:
            try:
                partitions.append(parse_partition(re.split(r"[|/]", text), puzzle))
            except InputError as error:
                raise InputError(f"{file}, line {number}: {error}") from None
    if not partitions:
        raise InputError(f"{file} lists no partition; write one a line, such as `1-7 | 8-15`")
    return tuple(partitions)


def parse_partition(patterns: Sequence[Pattern], puzzle: TilePuzzle) -> Partition:
    if isinstance(patterns, str):
        patterns = [patterns]
    partition = tuple(_parse_pattern(pattern, puzzle) for pattern in patterns)
    tiles = [tile for pattern in partition for tile in pattern]
    if repeated := sorted({tile for tile in tiles if tiles.count(tile) > 1}):
        listed = ", ".join(map(str, repeated))
        raise InputError(f"patterns overlap or repeat a tile ({listed}); their sum would overestimate")
    return partition


def _parse_pattern(pattern: Pattern, puzzle: TilePuzzle) -> tuple[int, ...]:
    if not isinstance(pattern, Iterable):
        raise InputError(f"each pattern is text such as '1-7' or a list of tiles, not {pattern!r}")
    spans = []
    for part in pattern.replace(",", " ").split() if isinstance(pattern, str) else pattern:
        if isinstance(part, Integral):
            spans.append((int(part), int(part)))
        elif match := re.fullmatch(r"(\d{1,9})(?:[-\u2013](\d{1,9}))?", str(part)):
            spans.append((int(match[1]), int(match[2] or match[1])))
        else:
            raise InputError(f"pattern {pattern!r}: {part!r} is not a tile or a range; write 1-7 or 2,3,4,7,8,9")
    last = puzzle.grid.cells - 1
    for low, high in spans:
        if low > high:
            raise InputError(f"pattern {pattern!r}: the range {low}-{high} runs backwards")
        if low < 1 or high > last:
            stray = low if low < 1 else high
            raise InputError(f"pattern {pattern!r}: {puzzle.name} has no tile {stray}; its tiles are 1 to {last}")
    tiles = tuple(sorted(tile for low, high in spans for tile in range(low, high + 1)))
    if not tiles:
        raise InputError("a pattern needs at least one tile")
    return tiles
