"""The KPuzzle JSON of cubing.js and twips."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pdbgen.definitions.twisty import Arrangement, Orbit, Twisty, require_arrangement
from pdbgen.errors import InputError, LineError, unknown_name
from pdbgen.keys import refuse_slips, without_repeats

_KINDS = {list: "a list", dict: "an object", str: "text", int: "a whole number"}


def read_kpuzzle(text: str) -> Twisty:
    try:
        document = json.loads(
            text,
            parse_float=lambda number: int(float(number)) if float(number).is_integer() else float(number),
            object_pairs_hook=without_repeats,
        )
    except json.JSONDecodeError as error:
        raise LineError(error.lineno, f"not valid JSON: {error.msg}") from None
    except InputError:
        raise
    except ValueError, RecursionError:
        raise InputError("its JSON is nested too deeply, or has a number that is too long") from None

    @contextmanager
    def at(*keys: str) -> Iterator[None]:
        """JSON's reader keeps no lines, so the place is found again by its keys."""
        try:
            yield
        except LineError:
            raise
        except InputError as error:
            offset = 0
            for key in keys:
                offset = max(text.find(json.dumps(key, ensure_ascii=False), offset), offset)
            raise LineError(text.count("\n", 0, offset) + 1, f"{'.'.join(keys)}: {error}".removeprefix(": ")) from None

    definition = Twisty()
    with at():
        orbits = _field(document, "orbits", list)
        pattern = _field(document, "defaultPattern", dict)
        moves = _field(document, "moves", dict)
        refuse_slips(document, ["derivedMoves"], ["moves"])
        derived = _field(document, "derivedMoves", dict) if document.get("derivedMoves") else {}
    for orbit in orbits:
        with at("orbits", *[str(orbit["orbitName"])] if isinstance(orbit, dict) and "orbitName" in orbit else []):
            definition.add_orbit(
                Orbit(
                    _field(orbit, "orbitName", str),
                    _field(orbit, "numPieces", int),
                    _field(orbit, "numOrientations", int),
                )
            )
    for name, part in pattern.items():
        with at("defaultPattern", name):
            definition.solved[name] = _arrangement(definition, name, part, "pieces", "orientation")
            _note_moduli(definition, name, part.get("orientationMod"))
    for move in moves:
        arrangements = {}
        with at("moves", move):
            parts, names = _field(moves, move, dict), [orbit.name for orbit in definition.orbits]
            # A puzzle that is cut down from another may keep the other's orbits in its moves.
            for name in names if parts.keys() >= set(names) else parts:
                with at("moves", move, name):
                    arrangements[name] = _arrangement(definition, name, parts[name], "permutation", "orientationDelta")
        definition.moves[move] = definition.colours_of(arrangements, is_move=True)
    with at("derivedMoves"):  # some files list their plain moves here too, with a placeholder
        sequences = {move: _field(derived, move, str) for move in derived if move not in moves}
    for move in definition.derive(sequences):
        with at("derivedMoves", move):
            definition.effect_of(sequences[move])
    return definition


def _field(record: Any, key: str, kind: type) -> Any:
    if not isinstance(record, Mapping) or key not in record:
        refuse_slips(record if isinstance(record, Mapping) else (), [key])
        raise InputError(
            f"there is no {key!r}"
            + (f" among its keys ({', '.join(record):.80})" if isinstance(record, Mapping) else "")
        )
    if type(record[key]) is not kind:
        raise InputError(f"{key} must be {_KINDS[kind]}, not {record[key]!r:.80}")
    return record[key]


def _arrangement(definition: Twisty, name: str, part: Any, pieces_key: str, twists_key: str) -> Arrangement:
    orbits = {orbit.name: orbit for orbit in definition.orbits}
    if name not in orbits:
        raise unknown_name("orbit", name, orbits)
    pieces = _field(part, pieces_key, list)
    for key in part.keys() - {pieces_key, twists_key, "orientationMod"}:
        raise unknown_name("key", key, (pieces_key, twists_key))
    return require_arrangement(
        orbits[name], pieces, part.get(twists_key, [0] * len(pieces)), 0, is_move=pieces_key != "pieces"
    )


def _note_moduli(definition: Twisty, name: str, moduli: Any) -> None:
    """0 stands for the orbit's own."""
    pieces = definition.solved[name].pieces
    twists = next(orbit.twists for orbit in definition.orbits if orbit.name == name)
    moduli = [0] * len(pieces) if moduli is None else moduli
    if (
        not isinstance(moduli, list)
        or len(moduli) != len(pieces)
        or any(type(each) is not int or each < 0 or twists % (each or 1) for each in moduli)
    ):
        raise InputError(f"orientationMod needs {len(pieces)} numbers, each 0 or a divisor of {twists}")
    for piece, modulus in zip(pieces, moduli, strict=True):
        definition.limit_twist(name, piece, modulus or twists)
