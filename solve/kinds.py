"""The table of the kinds of instance."""

import dataclasses
import os
import re
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import cast

from pdbgen import puzzles
from pdbgen.errors import InputError, unknown_name
from solve.kind import Choice, Guide, Kind, Options, TableKind


@dataclasses.dataclass(frozen=True)
class Family:
    names: Sequence[str]
    """As users see them."""
    module: str
    """It has `CHOICES`, `guide_for(name)` and `open_kind(name, options)`."""
    pattern: str | None = None
    is_puzzle: bool = False

    @property
    def choices(self) -> Sequence[Choice]:
        return cast(Sequence[Choice], import_module(self.module).CHOICES)

    def guide_for(self, name: str) -> Guide:
        return cast(Guide, import_module(self.module).guide_for(name.strip().lower()))


_FAMILIES = [
    Family(puzzles.TILE_NAMES, "solve.tiles.kind", puzzles.TILE_PATTERN, True),
    _PUZZLES := Family(puzzles.NAMES, "solve.puzzles.kind", puzzles.PATTERN, True),
    Family(("vacuum",), "solve.vacuum.kind"),
    Family(("kriegspiel",), "solve.kriegspiel.kind"),
    Family(("contingent",), "solve.contingent.kind"),
    Family(("ssg",), "solve.games.kind"),
    Family(("pacman",), "solve.pacman.kind"),
]


def family_of(name: str) -> Family | None:
    """A file that has no other meaning is taken for a definition."""
    named = (each for each in _FAMILIES if re.fullmatch(each.pattern or each.names[0], str(name).strip().lower()))
    return next(named, _PUZZLES if os.path.isfile(name) else None)  # noqa: PTH113 (it may be too long for a name)


def is_definition(name: str, folder: Path = Path()) -> bool:
    """Whether it names a file there, and not a built-in kind."""
    return os.path.isfile(folder / name) and family_of(name) in (None, _PUZZLES)  # noqa: PTH113


def known_names(only_puzzles: bool = False) -> list[str]:
    return [name for each in _FAMILIES if each.is_puzzle or not only_puzzles for name in each.names]


def unknown_kind(name: str) -> InputError:
    return unknown_name("kind", name, known_names())


def open_kind(name: str, options: Options) -> Kind:
    family = family_of(name)
    if family is None:
        raise unknown_kind(name)
    declared = {choice.name: choice for choice in family.choices}
    given = {key: value for key, value in options.choices.items() if value is not None}
    for key, value in given.items():
        if key not in declared:
            raise unknown_name(f"option for {name}", key, declared)
        declared[key].require(value)
    for field in [] if family.is_puzzle else dataclasses.fields(Options):
        if field.name not in ("algorithm", "choices") and getattr(options, field.name) not in (field.default, ()):
            raise InputError(f"{field.name} is an option for puzzles, and does not apply to {name}")
    return cast(Kind, import_module(family.module).open_kind(name, dataclasses.replace(options, choices=given)))


def open_puzzle(name: str, options: Options) -> TableKind:
    family = family_of(name)
    if family is None or not family.is_puzzle:
        raise unknown_name("puzzle", name, known_names(only_puzzles=True))
    return cast(TableKind, open_kind(name, options))
