"""A* shared among workers, whatever the order in which their turns end."""

import random

import pytest

import pdbgen
import puzzles
import solve
from pdbgen.capacity import Capacity
from pdbgen.puzzles import heuristics_of
from solve import runner
from solve.graphs import team
from solve.graphs.strategies import STRATEGIES
from solve.puzzles.solvers import RecipeSearches
from storage.tables import TableStore


def solved_by_team(name, heuristic, state, generator):
    """Seats join at random, and turns come back in any order."""
    recipe = heuristics_of(name, None).named(heuristic, None)
    searches = RecipeSearches(recipe.puzzle, Capacity(TableStore(), 1 << 28, 1), None, strategy=STRATEGIES["astar"])
    shared = team.Team("", bytes(state), STRATEGIES["astar"], None)
    solvers, turns, seats = [searches.solver(recipe) for _ in range(4)], [], 1
    while True:
        seat = generator.randrange(min(seats + 1, len(solvers)))
        if (order := shared.take(1, seat)) is not None:
            turns.append(solvers[seat].resume(order, 0))
            seats = max(seats, seat + 1)
        elif turns and (result := shared.give_back(turns.pop(generator.randrange(len(turns))))):
            return result


@pytest.fixture(autouse=True)
def eager_teams(monkeypatch):
    monkeypatch.setattr(team, "SECONDS_PER_SEAT", 0)


@pytest.mark.parametrize("seed", range(10))
def test_costs_and_dead_ends_are_those_of_a_plain_search(seed, tmp_path):
    text, moves, goals = puzzles.random_rules(seed)
    (file := tmp_path / "rules.psvn").write_text(text)
    expected, generator = puzzles.distances(goals, puzzles.backwards(moves)), random.Random(seed)
    for state in generator.choices(sorted(moves), k=6):
        result = solved_by_team(str(file), "zero", state, generator)
        assert (result.status, result.cost) == (
            ("solved", expected[state]) if state in expected else ("unsolvable", None)
        )


def test_a_path_is_traced_across_the_workers():
    generator, moves = random.Random(1), puzzles.hanoi_moves(4)
    for heuristic in ("exact", "8-2"):
        pdbgen.build("hanoi:4,10", heuristic)
    for _ in range(6):
        start = state = tuple(generator.choices(range(4), k=10))
        result = solved_by_team("hanoi:4,10", "8-2", state, generator)
        for move in result.solution.split():
            state = moves(state)[move]
        assert state == (3,) * 10 and result.optimal and result.cost == pdbgen.load("hanoi:4,10", "exact")(start)


def test_the_runner_seats_idle_workers_and_frees_them_again(monkeypatch):
    monkeypatch.setattr(runner, "TURN_SECONDS", 0.002)
    seats, take = set(), team.Team.take

    def watched(self, parts, seat=0):
        if order := take(self, parts, seat):
            seats.add(order.seat)
        return order

    monkeypatch.setattr(team.Team, "take", watched)
    monkeypatch.setattr(runner, "WINDOW", 1)
    states = [[0, 1] * 5, [2, 0, 1, 0, 0] * 2, [1, 2] * 5]
    pdbgen.build("hanoi:4,10", "exact")
    costs = [each.cost for each in solve.batch("hanoi:4,10", states, heuristic="zero", workers=3)]
    assert costs == pdbgen.load("hanoi:4,10", "exact")(states).tolist() and seats == {0, 1, 2}
