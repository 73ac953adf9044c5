"""The struct that the floating-point kernels work on.

A node is *settled* if its value is known to be a payoff, and otherwise *open*. An *item* is an open random node or a
payoff. Given the items' values, each open player node takes the value of one item, its *level*. So the search for
values runs on the items alone: they are numbered with the random nodes first, as *rows*, and then the payoffs.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdbgen.kernels.compiling import helper
from pdbgen.kernels.structs import Float64s, Int32s, Int64s, Struct, UInt8s, struct
from solve.games.game import Game

OPEN = -1
MOST_DENSE = 1000
KRYLOV_VECTORS = 9
_ONE_FOR_EACH_ARC = (
    *("targets", "weights", "chances", "entries"),
    *("term_nodes", "term_chances", "term_items", "near_places", "near_chances"),
)


@struct
class Work(Struct):
    size: int
    kinds: UInt8s
    first_arcs: Int32s
    targets: Int32s
    weights: Int64s
    """All 0 if any is too large."""
    chances: Float64s
    sink_ranks: Int32s
    payoffs: Float64s
    payoff_count: int
    grain: float
    start: int
    deadline: int

    first_entries: Int32s
    entries: Int32s
    """For each node, the sources of the arcs into it."""
    ranks: Int32s
    """For each node, its payoff's place or `OPEN`."""
    choices: Int32s
    levels: Int32s
    missing: Int32s
    queue: Int32s
    lower: Float64s
    upper: Float64s
    values: Float64s

    rows: int
    row_nodes: Int32s
    first_terms: Int32s
    term_nodes: Int32s
    term_chances: Float64s
    term_items: Int32s
    """The rows' arcs: where each leads, how likely it is, and the level there."""
    costs: Float64s
    """For each row. See `proof`."""
    estimates: Float64s
    total_costs: Float64s
    order: Int32s
    """The items, best first."""
    spare_order: Int32s
    first_order: Int32s
    keys: Int64s
    spare_keys: Int64s
    counts: Int32s
    first_options: Int32s
    options: Int32s
    """For each open node and then each payoff, the players' arcs into it, as pairs of source and target."""
    needs: Int32s
    """For each open player node, how many of its successors must be placed before it is."""

    component_count: int
    component_ends: Int32s
    sequence: Int32s
    """The rows by strongly connected component, each after those that it leads to."""
    places: Int32s
    lowest: Int32s
    cursors: Int32s
    near_first: Int32s
    near_places: Int32s
    near_chances: Float64s
    """One component's arcs. Those that leave it lead to an extra place, which holds 0."""
    vectors: Float64s
    matrix: Float64s

    shuns_zero: int
    """Whether MAX takes any chance of a payoff over none, even where the estimate for it is below 0."""
    steps: int
    width: float
    """The widest gap between a node's bounds."""
    error_bound: float
    above_half: int
    """1, 0, or -1 if the bounds cannot tell. Then `queue` holds the nodes that the start's value rests on."""
    region_size: int


@helper
def degree(work: Work, node: int) -> int:
    return int(work.first_arcs[node + 1] - work.first_arcs[node])


class Workspace:
    """Room for any game of up to so many nodes and arcs."""

    def __init__(self, nodes: int, arcs: int) -> None:
        self.nodes, self.arcs = nodes, arcs
        items = 2 * nodes + 4
        lengths = {
            **dict.fromkeys(_ONE_FOR_EACH_ARC, arcs),
            "options": 2 * arcs,
            "counts": 256,
            "vectors": KRYLOV_VECTORS * (nodes + 1),
            "matrix": min(nodes, MOST_DENSE) * (min(nodes, MOST_DENSE) + 2) + 4,
        }
        pointers = {name: kind.dtype.name for name, kind in Work.field_types.items() if hasattr(kind, "dtype")}
        self.arrays = {name: np.empty(lengths.get(name, items), dtype) for name, dtype in pointers.items()}
        self.work = Work.of(**self.arrays)
        self._game_arrays: dict[str, object] = {}

    def load(self, game: Game, deadline: int) -> Work:
        is_small = game.weights.dtype == np.int64
        arrays: dict[str, NDArray[Any]] = {
            "kinds": game.kinds,
            "first_arcs": game.first_arcs,
            "targets": game.targets,
            "weights": game.weights if is_small else np.zeros(len(game.weights), np.int64),
            "chances": game.chances(),
            "sink_ranks": game.ranks,
            "payoffs": np.array([float(payoff) for payoff in game.payoffs]),
        }
        work, self._game_arrays = self.work, dict(arrays)
        for name, array in arrays.items():
            assert array.dtype == self.arrays[name].dtype and array.flags.c_contiguous, name
            setattr(work, name, array.ctypes.data)
        work.size, work.payoff_count, work.grain, work.start = len(game), len(game.payoffs), game.grain, game.start
        work.deadline = deadline
        return work
