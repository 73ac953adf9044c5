"""Finds the nodes that are worth exactly 0 or exactly the top payoff, from the graph alone, and sets up the rest."""

from pdbgen.kernels.compiling import helper, subroutine
from solve.games.floats.workspace import OPEN, Work, degree
from solve.games.game import MAX, MIN, NO_CHOICE, RANDOM, SINK

_MOST_ROUNDS = 64
"""Of the search for sure wins, which is quadratic at worst and is only a short cut."""
_BARRED = 1 << 30


@subroutine
def settle(work: Work) -> int:
    """Fills `ranks`, and the settled nodes' `choices`. Returns how many nodes are worth more than 0.

    `first_order` holds those, each after a node that brings it nearer to a payoff.
    """
    _list_entries(work)
    seeds = 0
    for node in range(work.size):
        is_paying = work.kinds[node] == SINK and work.sink_ranks[node] > 0
        seeds = _prepare(work, node, MAX, is_paying, seeds)
        work.choices[node] = work.targets[work.first_arcs[node]] if work.kinds[node] <= MIN else NO_CHOICE
    positive = _attract(work, seeds)
    for place in range(positive):
        work.first_order[place] = work.queue[place]
    for node in range(work.size):
        work.ranks[node] = work.sink_ranks[node] if work.kinds[node] == SINK else 0 if work.missing[node] > 0 else OPEN
    for node in range(work.size):
        if work.ranks[node] == 0 and work.kinds[node] == MIN:
            for arc in range(work.first_arcs[node], work.first_arcs[node + 1]):
                if work.missing[work.targets[arc]] > 0:
                    work.choices[node] = work.targets[arc]
    if positive:
        _settle_sure_wins(work)
    return positive


@helper
def _settle_sure_wins(work: Work) -> None:
    """A node is struck out if play can stray from it to a struck one, or cannot get to the top without."""
    top, is_struck = work.payoff_count - 1, work.levels
    for node in range(work.size):
        is_struck[node] = work.ranks[node] != OPEN and work.ranks[node] != top
    for _ in range(_MOST_ROUNDS):
        seeds = 0
        for node in range(work.size):
            seeds = _prepare(work, node, MIN, is_struck[node] != 0, seeds)
        struck, seeds = _attract(work, seeds), 0
        for node in range(work.size):
            is_struck[node] = work.missing[node] <= 0
            seeds = _prepare(work, node, MAX, work.ranks[node] == top, seeds)
            work.missing[node] = _BARRED if is_struck[node] else work.missing[node]
        winning = _attract(work, seeds)
        if winning + struck == work.size or winning == seeds:
            for place in range(winning):
                node = work.queue[place]
                work.ranks[node] = top
                work.choices[node] = work.cursors[node] if work.kinds[node] == MAX else work.choices[node]
            return
        for node in range(work.size):
            is_struck[node] = work.missing[node] > 0


@helper
def _prepare(work: Work, node: int, attracting: int, is_seed: bool, seeds: int) -> int:
    """The other player's node joins when all its successors have, and any other node when one has."""
    work.missing[node] = 0 if is_seed else degree(work, node) if work.kinds[node] == 1 - attracting else 1
    work.queue[seeds] = node
    return seeds + is_seed


@subroutine
def _attract(work: Work, count: int) -> int:
    """Grows `queue` backwards. A member's `missing` is at most 0, and `cursors` has the successor that let it in."""
    queue, missing, entries, head = work.queue, work.missing, work.entries, 0
    while head < count:
        node = queue[head]
        head += 1
        for entry in range(work.first_entries[node], work.first_entries[node + 1]):
            source = entries[entry]
            missing[source] -= 1
            queue[count], work.spare_order[count] = source, node
            count += missing[source] == 0
    for place in range(count):
        work.cursors[queue[place]] = work.spare_order[place]
    return count


@helper
def _list_entries(work: Work) -> None:
    first = work.first_entries
    for node in range(work.size + 2):
        first[node] = 0
    for arc in range(work.first_arcs[work.size]):
        first[work.targets[arc] + 2] += 1
    for node in range(work.size):
        first[node + 2] += first[node + 1]
    for node in range(work.size):
        for arc in range(work.first_arcs[node], work.first_arcs[node + 1]):
            work.entries[first[work.targets[arc] + 1]] = node
            first[work.targets[arc] + 1] += 1


@subroutine
def list_items(work: Work, positive: int) -> None:
    """The first order of the items leads to the payoffs from everywhere, whatever MIN does."""
    rows = terms = 0
    for node in range(work.size):
        if work.ranks[node] == OPEN and work.kinds[node] == RANDOM:
            work.row_nodes[rows], work.first_terms[rows], work.levels[node] = node, terms, rows
            rows += 1
            for arc in range(work.first_arcs[node], work.first_arcs[node + 1]):
                work.term_nodes[terms], work.term_chances[terms] = work.targets[arc], work.chances[arc]
                terms += 1
    work.rows, work.first_terms[rows] = rows, terms
    for rank in range(work.payoff_count):
        work.estimates[rows + rank], work.total_costs[rows + rank] = work.payoffs[rank], 0
        work.order[work.payoff_count - 1 - rank] = rows + rank
    count = work.payoff_count - 1
    for place in range(positive):
        node = work.first_order[place]
        if work.ranks[node] == OPEN and work.kinds[node] == RANDOM:
            work.order[count] = work.levels[node]
            count += 1
    work.order[count] = rows
    for item in range(count + 1):
        work.first_order[item] = work.order[item]
    _list_options(work)


@helper
def vertex_of(work: Work, node: int) -> int:
    """Where `first_options` has a node. All that are settled at one payoff are one."""
    return node if work.ranks[node] == OPEN else int(work.size + work.ranks[node])


@helper
def _list_options(work: Work) -> None:
    first = work.first_options
    for vertex in range(work.size + work.payoff_count + 2):
        first[vertex] = 0
    for node in range(work.size):
        is_choosing = work.ranks[node] == OPEN and work.kinds[node] <= MIN
        work.needs[node] = 0 if not is_choosing else 1 if work.kinds[node] == MAX else degree(work, node)
        if work.ranks[node] != OPEN:
            work.levels[node] = work.rows + work.ranks[node]
        for arc in range(work.first_arcs[node], work.first_arcs[node + is_choosing]):
            first[vertex_of(work, work.targets[arc] + 0) + 2] += 1
    for vertex in range(work.size + work.payoff_count):
        first[vertex + 2] += first[vertex + 1]
    for node in range(work.size):
        for arc in range(work.first_arcs[node], work.first_arcs[node + (work.needs[node] > 0)]):
            vertex = vertex_of(work, work.targets[arc] + 0)
            work.options[2 * first[vertex + 1]], work.options[2 * first[vertex + 1] + 1] = node, work.targets[arc]
            first[vertex + 1] += 1
