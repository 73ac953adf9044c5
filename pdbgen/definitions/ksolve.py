"""The text form of ksolve and twsearch."""

import re
from collections.abc import Sequence

from pdbgen.definitions.twisty import Arrangement, Orbit, Twisty, require_arrangement
from pdbgen.errors import InputError, LineError, unknown_name

_COMMANDS = ("Name", "Set", "Solved", "StartState", "Move", "MoveTransformation", "MoveSequence", "MoveAlias")
_FROM_ZERO = ("startstate", "movetransformation")
"""These count pieces from 0, and the second gives each twist at its move's target, as KPuzzle does."""


class _Parser:
    def __init__(self, text: str) -> None:
        lines = enumerate(map(_words_of, text.split("\n")), 1)
        self._lines = [(number, words) for number, words in lines if words][::-1]
        self.line, self.definition = 1, Twisty()

    def read(self) -> None:
        definition, sequences, lines = self.definition, dict[str, str](), {}
        while self._lines:
            command, *words = self._take()
            match command.lower(), words:
                case "name", _:
                    pass
                case "set", [name, size, twists] if size.isdecimal() and twists.isdecimal() and len(size + twists) < 12:
                    if definition.moves or definition.solved:
                        raise InputError("every Set comes before Solved and the moves")
                    definition.add_orbit(Orbit(name, int(size), int(twists)))
                case "solved" | "startstate", []:
                    definition.solved = self._read_block(command.lower())
                case "move" | "movetransformation", [name] if name not in {*definition.moves, *sequences}:
                    definition.moves[name] = definition.colours_of(self._read_block(command.lower()), is_move=True)
                case "movesequence" | "movealias", [name, _, *_] if name not in {*definition.moves, *sequences}:
                    sequences[name], lines[name] = " ".join(words[1:]), self.line
                case "illegal" | "block" | "ignore" | "forbiddenpairs" | "forbiddengroups" | "movelimits", _:
                    raise InputError(f"{command} is not supported: every move must be allowed in every state")
                case known, _ if known in map(str.lower, _COMMANDS):
                    raise InputError(
                        f"this {command} is malformed, or repeats a name; write as in `Set CORNER 8 3` or `Move R`"
                    )
                case _:
                    raise unknown_name("command", command[:40], _COMMANDS)
        for name in definition.derive(sequences):
            self.line = lines[name]
            definition.effect_of(sequences[name])
        if not definition.moves or not definition.orbits:
            raise InputError("the file ends without a Set and a Move")

    def _take(self) -> list[str]:
        if not self._lines:
            raise InputError("the file ends before End")
        self.line, words = self._lines.pop()
        return words

    def _read_block(self, command: str) -> dict[str, Arrangement]:
        orbits, arrangements = {orbit.name.lower(): orbit for orbit in self.definition.orbits}, {}
        first, is_move = int(command not in _FROM_ZERO), command.startswith("move")
        while (name := " ".join(self._take())).lower() != "end":
            if (orbit := orbits.get(name.lower())) is None or orbit.name in arrangements:
                raise unknown_name("or repeated set", name[:40], [*(each.name for each in orbits.values()), "End"])
            pieces = _numbers(self._take())
            require_arrangement(orbit, pieces, [0] * orbit.size, first, is_move=is_move)
            has_twists = (
                self._lines
                and re.match(r"[-\d?]", self._lines[-1][1][0])
                and self._lines[-1][1][0].lower() not in orbits
            )
            words = self._take() if has_twists else ["0"] * orbit.size
            found = require_arrangement(
                orbit,
                pieces,
                _numbers([("0" if word == "?" and not is_move else word) for word in words]),
                first,
                is_move=is_move,
            )
            for piece, word in zip([] if is_move else found.pieces, words, strict=False):
                self.definition.limit_twist(orbit.name, piece, 1 if word == "?" else orbit.twists)
            arrangements[orbit.name] = (
                found._replace(twists=[found.twists[source] for source in found.pieces]) if command == "move" else found
            )
        return arrangements


def _words_of(line: str) -> list[str]:
    """Commas part words, except in the commutators of a sequence."""
    line = line.partition("#")[0]
    return (line if "[" in line else line.replace(",", " ")).split()


def _numbers(words: Sequence[str]) -> list[int | str]:
    return [int(word) if re.fullmatch("-?[0-9]{1,9}", word) else word for word in words]


def read_ksolve(text: str) -> Twisty:
    parser = _Parser(text)
    try:
        parser.read()
    except InputError as error:
        raise LineError(parser.line, str(error)) from None
    return parser.definition
