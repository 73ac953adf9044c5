"""A batch split for a job array. The parts take instances in turn, so that each gets its share of the hard ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pdbgen.errors import InputError
from storage.journal import journal_beside


@dataclass(frozen=True)
class Part:
    number: int
    """From 1."""
    count: int

    @classmethod
    def parse(cls, text: str) -> Part:
        """Part 0 is the last, so that an array may count from 0 or from 1."""
        match = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
        if match is None or not int(match[2]) or int(match[1]) > int(match[2]):
            raise InputError(f"a part is I/N with I from 1 to N, such as 3/8; not {text!r}")
        return cls(int(match[1]) or int(match[2]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.number}/{self.count}"

    def holds(self, position: int) -> bool:
        return position % self.count == self.number - 1

    def place_in_whole(self, position: int) -> int:
        return position * self.count + self.number - 1


def journals_of(locations: Sequence[Path]) -> list[Path]:
    journals = []
    for location in locations:
        own = location if location.suffix == ".journal" else journal_beside(location)
        found = sorted(location.glob("*.journal")) if location.is_dir() else [own] * own.is_file()
        if not found:
            raise InputError(f"{location} has no journal; parts are merged from the journals beside their --out files")
        journals += [journal for journal in found if journal.stat().st_size]
    return journals
