"""The cheapest walk through some stops on a floor without ghosts: which methods to use, and in what order."""

from itertools import islice

from solve.pacman.bounds import MAX_TABLE_STOPS, Legs
from solve.pacman.floor import Floor
from solve.pacman.frontier import SLOTS
from solve.pacman.graph import MAX_TREE_STOPS, Game
from solve.pacman.network import Network
from solve.pacman.ordering import better_orders
from solve.pacman.searching import searching
from solve.pacman.sweep import sweeping
from solve.pacman.tours import LEAST_STOPS, depth_first_order, touring
from solve.pacman.turns import Best, Turns, in_turns, until_proved

MAX_TOUR_STOPS = 12_000
_QUICK_TABLE_STOPS = 12
_HEAD_START = 32
"""The sweep's turns before the other methods join in. They are enough for a maze of the usual size."""
_SWEEP_TURNS = 3
"""For each turn of the search for an order, and of the other methods where the stops are too many for their bounds."""
_STOPS_FOR_BOUNDS = 80
_STOPS_PER_TOUR_TURN = 500
"""One turn of pricing many stops is long, so tours get several."""


def planning(floor: Floor, best: Best, memory: int) -> Turns:
    """It ends when the walk is proved, or when every method is spent."""
    return until_proved(best, _methods(floor, best, memory))


def _methods(floor: Floor, best: Best, memory: int) -> Turns:
    stops = best.stops
    best.raise_bound(len(stops) * min(floor.rules.costs))
    first_order = depth_first_order(floor, stops)
    best.offer(floor.walk_through([stops[number] for number in first_order]))
    yield
    sweep = by_sweep(floor, best, memory // 2)
    has_many = len(stops) > _STOPS_FOR_BOUNDS
    yield from islice(sweep, _HEAD_START if has_many else 1 if len(stops) > _QUICK_TABLE_STOPS else 0)
    if len(stops) > MAX_TOUR_STOPS or Legs.bytes_for(len(stops)) > memory // 4:
        yield from sweep
        return
    legs = Legs(floor, stops)
    if len(stops) <= MAX_TABLE_STOPS and legs.has_table_within(memory // 16):
        yield from by_search(legs.measured(), best, memory // 4)
    yield from in_turns(_by_legs(legs, first_order, best, memory // 4), *[sweep] * (_SWEEP_TURNS if has_many else 1))


def by_sweep(floor: Floor, best: Best, memory: int) -> Turns:
    """It goes on looking for a better order as it sweeps, and starts again when it finds one."""
    network = Network(floor, best.stops)
    sweep: Turns = iter(())
    for order in better_orders(network.corridors, floor.maze.stride, SLOTS):
        sweep = sweep if order is None else sweeping(network, order, best, memory)
        yield from islice(sweep, _SWEEP_TURNS)
        if best.is_proved:
            return
        yield
    yield from sweep


def by_search(legs: Legs, best: Best, memory: int) -> Turns:
    """With Held and Karp's table the estimates are exact, so the search only reads a walk off it."""
    return searching(Game(legs.floor, best.stops, (), (), legs, memory // 2), best, memory // 2)


def _by_legs(legs: Legs, first_order: list[int], best: Best, memory: int) -> Turns:
    def proving() -> Turns:
        yield from legs.pricing(best)
        if legs.count <= MAX_TREE_STOPS:
            yield from by_search(legs, best, memory)

    yield from legs.measuring()
    tours = touring(legs, first_order, best) if legs.count >= LEAST_STOPS else iter(())
    yield from in_turns(*[tours] * (1 + legs.count // _STOPS_PER_TOUR_TURN), proving())
