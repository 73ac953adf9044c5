"""Games as JSON: a list of nodes, each with its `kind`, its successors in `to`, and `p` or `value`."""

import json
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import chain, compress, pairwise
from typing import Any

import numpy as np

from pdbgen.errors import InputError, unknown_name
from solve.games.files.assembling import assemble
from solve.games.game import KIND_NAMES, MAX, MAX_ARCS, MIN, RANDOM, SINK, Game
from solve.json_records import as_list, fields_of, instance_of_record, refuse_misspelt, required, whole_number
from solve.kind import Instance

KINDS = {
    **{name: kind for kind, name in enumerate(KIND_NAMES)},
    **dict.fromkeys(("maximizer", "maximiser"), MAX),
    **dict.fromkeys(("minimizer", "minimiser"), MIN),
    **dict.fromkeys(("average", "avg"), RANDOM),
}


def loads(text: str) -> Any:
    """Decimals stay text, so that no digit is lost."""
    return json.loads(text, parse_float=str)


def instance_of_game(value: Any, place: str) -> Instance:
    return instance_of_record(value, ("nodes", "start"), _parse, place, loads)


def _parse(fields: Mapping[str, Any]) -> Game:
    nodes = required(fields, "nodes")
    if not isinstance(nodes, list | tuple) or not nodes:
        raise InputError(f"'nodes' is a list of one or more nodes, not {nodes!r:.80}")
    start = whole_number(fields, "start", 0, len(nodes) - 1) if "start" in fields else 0
    try:
        return _game_of_tidy(nodes, start)
    except KeyError, TypeError, AttributeError, OverflowError, InputError:  # the slow way names a misspelt key
        return _game_of_tidy([_tidied(node, number) for number, node in enumerate(nodes)], start)


def _game_of_tidy(nodes: Sequence[Any], start: int) -> Game:
    """Column by column, which is quick. It raises TypeError or the like unless every node is as `_tidied` leaves it."""
    kinds = np.frombuffer(bytearray([KINDS[node["kind"]] for node in nodes]), np.uint8)
    successors = [node.get("to", ()) for node in nodes]
    degrees, targets = np.fromiter(map(len, successors), np.int64, len(nodes)), list(chain.from_iterable(successors))
    listed = [node["p"] for node in compress(nodes, (kinds == RANDOM).tolist())]
    if not set(map(type, listed)) <= {list} or "id" in nodes[0] or "id" in nodes[-1]:
        raise TypeError
    probabilities = list(map(tuple, listed))
    if not set(map(type, chain.from_iterable(probabilities))) <= {str}:
        probabilities = [tuple(map(str, each)) for each in listed]
    if not set(map(type, targets)) <= {int} or list(map(len, probabilities)) != degrees[kinds == RANDOM].tolist():
        raise TypeError
    values = {node: nodes[node]["value"] for node in np.flatnonzero(kinds == SINK).tolist()}
    return assemble(kinds, degrees, np.array(targets, np.int64), probabilities, values, "node {}".format, start=start)


def _tidied(node: Any, number: int) -> dict[str, Any]:
    try:
        if not isinstance(node, Mapping):
            raise InputError(f"a node is an object with a 'kind', not {node!r:.80}")
        refuse_misspelt(fields := fields_of(node), ("kind", "to", "p", "value"))
        if str(fields.get("id", "")).isdecimal() and str(fields["id"]) != str(number):
            raise InputError(f"its id is {fields['id']!s:.40}, but arcs name a node by its place in the list, from 0")
        if isinstance(fields.get("p"), Mapping):
            raise InputError("'p' is a list, with a probability for each arc in 'to'")
        kind = str(required(fields, "kind")).strip().lower()
        if kind not in KINDS:
            raise unknown_name("kind of node", kind[:80], KIND_NAMES)
        name = "an arc's target"
        targets = [whole_number({name: each}, name, 0, MAX_ARCS) for each in as_list(fields.get("to", []))]
        tidy = {"kind": kind, "to": targets}
        if KINDS[kind] == SINK:
            return tidy | {"value": required(fields, "value")}
        if KINDS[kind] == RANDOM:
            if "p" not in fields and (others := fields.keys() - {"kind", "to", "id", "name"}):
                raise InputError(f"it has no 'p' for its probabilities, but has {min(others)!r:.80}")
            chances = list(map(str, as_list(fields.get("p", [f"1/{len(targets)}"] * len(targets)))))
            if len(chances) != len(targets):
                raise InputError(f"it has {len(targets)} arcs and {len(chances)} probabilities")
            return tidy | {"p": chances}
        return tidy
    except InputError as error:
        raise InputError(f"node {number}: {error}") from None


def as_record(game: Game) -> dict[str, Any]:
    targets, weights, nodes = game.targets.tolist(), game.weights.tolist(), []
    written: dict[tuple[int, ...], list[str]] = {}
    for kind, rank, (first, end) in zip(
        game.kinds.tolist(), game.ranks.tolist(), pairwise(game.first_arcs.tolist()), strict=True
    ):
        nodes.append(node := {"kind": KIND_NAMES[kind], "to": targets[first:end]})
        if kind == SINK:
            node["value"] = str(game.payoffs[rank])
        elif kind == RANDOM:
            if (own := tuple(weights[first:end])) not in written:
                written[own] = [str(Fraction(weight, sum(own))) for weight in own]
            node["p"] = written[own]
    return {"nodes": nodes}
