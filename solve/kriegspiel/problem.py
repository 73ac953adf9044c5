"""A Kriegspiel problem as users write it: positions, and perhaps White's record of what followed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.errors import InputError, unknown_name
from solve.belief.problem import Allowance, Model
from solve.json_records import as_list, fields_of
from solve.kriegspiel.notation import (
    BLACK,
    CHECK_SHIFT,
    CHECKS,
    OPENING,
    TYPES,
    WHITE,
    Diagram,
    announcement_name,
    move_name,
    parse_fen,
    parse_move,
    parse_square,
)

KEYS = ("fens", "fen", "record")
_ENTRY_KEYS = ("try", "black", "illegal", "capture", "checks")


@dataclass(frozen=True)
class Entry:
    move: int | None
    """None for Black's."""
    heard: int | None
    """None for an illegal try."""

    def __str__(self) -> str:
        heard = "illegal" if self.heard is None else announcement_name(self.heard)
        return f"{'Black moves' if self.move is None else move_name(self.move)}: {heard}"


@dataclass(frozen=True)
class KriegspielProblem:
    files: int
    ranks: int
    side: int
    positions: NDArray[np.int64]
    record: tuple[Entry, ...]
    limit: int | None
    place: str

    def model(self, allowance: Allowance) -> Model:
        from solve.kriegspiel.world import model_of

        return model_of(self.belief(allowance), self.files, self.ranks)

    def belief(self, allowance: Allowance) -> NDArray[np.int64]:
        from solve.kriegspiel.referee import Referee

        referee, belief = Referee(self.files, self.ranks, allowance), self.positions.copy()
        if (number := referee.first_impossible(belief, self.side)) is not None:
            raise InputError(f"position {number + 1}: the side that is not to move is in check")
        for number, entry in enumerate(self.record, 1):
            try:
                if entry.move is None:
                    belief = referee.after_reply(belief, entry.heard or 0)
                else:
                    belief = referee.after_try(belief, self._with_promotion(entry.move, belief[0]), entry.heard)
            except InputError as error:
                raise InputError(f"entry {number} of the record: {error}") from None
            if not len(belief):
                raise InputError(f"entry {number} of the record ({entry}) is impossible after those before it")
        return belief

    def _with_promotion(self, move: int, position: NDArray[np.int64]) -> int:
        """A pawn that is not told otherwise becomes a queen."""
        movers, _, diagonal, leapers, _ = position.tolist()
        promotes = (movers & diagonal & leapers) >> (move & 63) & 1 and move >> 9 == self.ranks - 1
        return move | TYPES["q"] << 12 if promotes else move


def parse(fields: Mapping[str, Any], limit: int | None, place: str) -> KriegspielProblem:
    if "fens" in fields and "fen" in fields:
        raise InputError("it has both 'fen' and 'fens'; keep one")
    if not fields.keys() & set(KEYS):
        raise InputError(f"it needs 'fens', 'fen' or 'record', and its keys are {', '.join(fields):.80}")
    diagrams = _diagrams(as_list(fields.get("fens", fields.get("fen", OPENING))))
    first, record = diagrams[0], []
    side = first.side
    for number, value in enumerate(as_list(fields.get("record", [])), 1):
        try:
            record.append(entry := _entry(value, first))
            if (entry.move is None) != (side == BLACK):
                raise InputError(f"it is impossible, as it is {('White', 'Black')[side]}'s turn")
        except InputError as error:
            raise InputError(f"entry {number} of the record: {error}") from None
        side ^= entry.heard is not None
    if side != WHITE:
        raise InputError("White must be to move" + (": end the record with Black's move" if record else ""))
    positions = np.array([diagram.words for diagram in diagrams], np.uint64).view(np.int64)
    return KriegspielProblem(first.files, first.ranks, first.side, positions, tuple(record), limit, place)


def _diagrams(fens: list[Any]) -> list[Diagram]:
    if not fens:
        raise InputError("'fens' lists no position")
    diagrams: list[Diagram] = []
    for number, fen in enumerate(fens, 1):
        try:
            diagrams.append(diagram := parse_fen(fen))
            first = diagrams[0]
            if (diagram.files, diagram.ranks, diagram.side) != (first.files, first.ranks, first.side):
                raise InputError("its board's size or its side to move differs from position 1")
            if diagram.white_view != first.white_view:
                raise InputError("White's men or castling rights differ from position 1")
        except InputError as error:
            raise InputError(f"position {number}: {error}") from None
    return diagrams


def _entry(value: Any, board: Diagram) -> Entry:
    if not isinstance(value, Mapping):
        raise InputError(f"an entry is an object with 'try' or 'black', not {value!r:.80}")
    fields = fields_of(value)
    for key in fields.keys() - {*_ENTRY_KEYS, "comment"}:
        raise unknown_name("key", key, _ENTRY_KEYS)
    is_black, is_illegal = (_flag(fields, key) for key in ("black", "illegal"))
    if is_black == ("try" in fields):
        raise InputError("an entry has either White's 'try' or \"black\": true")
    heard = parse_square(fields["capture"], board.files, board.ranks) + 1 if fields.get("capture") else 0
    checks = [str(check).strip().lower() for check in as_list(fields.get("checks", []))]
    for check in checks:
        if check not in CHECKS:
            raise unknown_name("check", check, CHECKS)
        if len(checks) > 2 or (check != "short" and checks.count(check) > 1):
            raise InputError(f"it is impossible, as no move gives the checks {', '.join(checks):.80}")
        heard += 1 << CHECKS.index(check) + CHECK_SHIFT
    if is_illegal and is_black:
        raise InputError("Black's illegal tries are taken as unheard; leave them out")
    if is_illegal and heard:
        raise InputError("it is impossible, as an illegal try neither captures nor checks")
    return Entry(
        None if is_black else parse_move(fields["try"], board.files, board.ranks), None if is_illegal else heard
    )


def _flag(fields: Mapping[str, Any], key: str) -> bool:
    word = str(fields.get(key, False)).strip().lower()
    if word not in ("true", "false", "1", "0"):
        raise InputError(f"'{key}' is true or false, not {fields[key]!r:.40}")
    return word in ("true", "1")
