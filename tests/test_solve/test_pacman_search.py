import itertools
import random

import pytest

import solve
from mazes import least_cost, random_costs, random_rows
from solve.graphs.strategies import STRATEGIES
from solve.pacman.bounds import Legs
from solve.pacman.floor import Floor
from solve.pacman.generating import Design, random_mazes
from solve.pacman.ghostless import by_search, by_sweep
from solve.pacman.graph import Game
from solve.pacman.haunted import Haunting
from solve.pacman.maze import GHOST_MODES, Maze, Rules
from solve.pacman.reach import reach_of, why_unsolvable
from solve.pacman.replay import replayed_cost
from solve.pacman.searching import searching
from solve.pacman.solvers import Planner
from solve.pacman.tours import depth_first_order, touring
from solve.pacman.turns import NO_ROUTE, Best
from solve.resident import Task

MEMORY = 1 << 26


def cases(seed, count, mode="ignore", dots=(1, 8), ghosts=0, sides=(2, 7)):
    """Mazes whose dots are all in reach, each with its rules."""
    generator = random.Random(seed)
    while count:
        width, height = generator.randint(*sides), generator.randint(*sides)
        things = generator.randint(*dots), generator.randint(min(ghosts, 1), ghosts), generator.randint(0, ghosts)
        if sum(things) < width * height:
            maze = Maze(random_rows(generator, width, height, *things, walls=generator.choice([0, 0.3, 0.5])))
            rules = Rules(mode, random_costs(generator))
            if not why_unsolvable(maze, reach_of(maze, rules)):
                count -= 1
                yield maze, rules


def begun(maze, rules):
    return Floor(maze, rules, reach_of(maze, rules).cells), Best(maze, rules, maze.dots)


def run(turns, most=None):
    for _ in itertools.islice(turns, most):
        pass


def replayed(best):
    return replayed_cost(best.maze, best.rules, best.route) if best.walk else NO_ROUTE


def solved(mazes, rules, **options):
    return list(solve.batch("pacman", mazes, ghosts=rules.ghosts, costs=rules.spelt_costs, workers=1, **options))


def swept(maze, rules):
    floor, best = begun(maze, rules)
    best.offer(floor.walk_through(maze.dots))
    bounds = [best.bound for _ in by_sweep(floor, best, MEMORY)]
    assert best.is_proved
    assert max(bounds, default=0) <= best.bound == best.cost
    assert replayed(best) == best.cost
    return best.cost


def test_the_sweep_and_each_estimate_agree_with_brute_force():
    for maze, rules in cases(1, 200):
        (floor, _), expected = begun(maze, rules), least_cost(maze.rows, "ignore", rules.costs)
        assert swept(maze, rules) == expected, maze
        legs = Legs(floor, maze.dots).measured()
        for guide, memory in ((legs, MEMORY), (legs, 0), (None, 0)):  # a table, trees, and a count
            best = Best(maze, rules, maze.dots)
            run(searching(Game(floor, maze.dots, (), (), guide, memory), best, MEMORY))
            assert best.bound == best.cost == replayed(best) == expected, maze


def test_prices_and_tours_enclose_the_sweep_and_guide_a_search_to_it():
    for maze, rules in cases(2, 25, dots=(17, 24), sides=(5, 8)):
        (floor, best), expected = begun(maze, rules), swept(maze, rules)
        legs, order = Legs(floor, maze.dots).measured(), depth_first_order(floor, maze.dots)
        best.offer(floor.walk_through([maze.dots[number] for number in order]))
        run(legs.pricing(best))
        assert best.bound <= expected
        toured = Best(maze, rules, maze.dots, best.walk, best.cost)
        run(touring(legs, order, toured), 3)
        assert expected <= toured.cost == replayed(toured) <= expected * 1.1
        run(by_search(legs, best, MEMORY))
        assert best.bound == best.cost == replayed(best) == expected, maze


def test_the_sweep_agrees_with_the_table_when_it_weeds_and_pauses_at_every_chance(monkeypatch):
    monkeypatch.setattr("solve.pacman.sweep._GROWTH_BEFORE_WEEDING", 0)
    monkeypatch.setattr("solve.pacman.sweep._STATES_PER_TURN", 16)
    generator = random.Random(3)
    for loops in (0, 10, 50):
        for maze in itertools.islice(random_mazes(loops, Design(15, 10, dots=11, loops=loops)), 40):
            floor, best = begun(maze, rules := Rules("ignore", random_costs(generator)))
            run(by_search(Legs(floor, maze.dots).measured(), best, MEMORY))
            assert swept(maze, rules) == best.cost, maze


@pytest.mark.parametrize("mode", ["still", "chase"])
def test_each_method_among_ghosts_agrees_with_brute_force(mode):
    planner_costs = set()
    for maze, rules in cases(4, 100, mode, dots=(1, 4), ghosts=3, sides=(2, 5)):
        expected = least_cost(maze.rows, mode, rules.costs) or NO_ROUTE
        for method in (Haunting.by_search, Haunting.by_cases):
            floor, best = begun(maze, rules)
            run(method(Haunting(floor, reach_of(maze, rules), best, MEMORY)))
            assert best.bound <= expected <= best.cost == replayed(best), maze
            assert best.is_proved or method is Haunting.by_cases
        result = Planner(rules, MEMORY).solve(Task("", maze, {}, 0, None))
        assert (result.status, result.cost) == (("unsolvable", None) if expected == NO_ROUTE else ("solved", expected))
        planner_costs.add(result.cost)
    assert mode == "still" or None in planner_costs


def test_capsules_that_wear_off_agree_with_brute_force():
    generator, rules = random.Random(5), Rules()
    mazes = []
    for maze in itertools.islice(random_mazes(5, Design(23, 9, dots=6, capsules=2, loops=4)), 40):
        text = "\n".join(maze.rows).replace(".", "G", generator.randint(1, 2))
        mazes.append(text[::-1].replace(".", "G", 1).splitlines())
    assert [result.cost for result in solved(mazes, rules)] == [least_cost(rows) for rows in mazes]


@pytest.mark.parametrize("mode", GHOST_MODES)
@pytest.mark.parametrize("costs", [(1, 1, 1, 1), (1, 4, 2, 3)])
def test_classic_algorithms_tell_the_truth(mode, costs):
    rules = Rules(mode, costs)
    mazes = [maze for maze, _ in cases(6, 25, dots=(1, 4), ghosts=2, sides=(2, 5))]
    expected = [least_cost(maze.rows, mode, costs) for maze in mazes]
    for name, strategy in STRATEGIES.items():
        for maze, least, result in zip(mazes, expected, solved(mazes, rules, algorithm=name), strict=True):
            if result.status == "solved":
                assert least <= result.cost == replayed_cost(maze, rules, result.solution)
                assert result.cost == least or not result.optimal
                assert result.optimal or not (strategy.is_exact or (name == "bfs" and len(set(costs)) == 1))
            else:
                assert result.status == "unsolvable" or (result.status == "gave-up" and strategy.climbs)
                assert result.status == "gave-up" or least is None


@pytest.mark.parametrize("algorithm", ["auto", "bfs"])
@pytest.mark.parametrize(
    ("rows", "mode", "cost"),
    [
        (["Po" + " " * 39 + "G."], "still", 42),
        (["Po" + " " * 40 + "G."], "still", None),
        (["Po" + " " * 9 + "o" + " " * 39 + "G."], "still", 52),
        (["Po" + " " * 38 + "G .", "%" * 41 + ".%"], "still", 44),
        ([".GoP" + " " * 45 + "."], "still", 52),
        (["o P."], "still", 1),
        (["P.G"], "chase", 1),
        (["P .G"], "chase", None),
        (["PoG."], "chase", 3),
        (["P  .%G"], "chase", 3),
    ],
)
def test_the_rules_at_their_edges(rows, mode, cost, algorithm):
    (result,) = solved([rows], rules := Rules(mode), algorithm=algorithm)
    assert result.cost == cost == least_cost(rows, mode)
    assert result.status == "unsolvable" if cost is None else replayed_cost(Maze(rows), rules, result.solution) == cost


HARD = next(random_mazes(1, Design(81, 61, loops=50)))
TOO_WIDE = Maze(["P" + "." * 17] + ["." * 18] * 17)


@pytest.mark.parametrize(
    ("maze", "limit", "status"), [(HARD, {"timeout": 1e-6}, "timeout"), (TOO_WIDE, {"memory": "1M"}, "gave-up")]
)
def test_an_unfinished_maze_gets_its_best_route_and_a_bound(maze, limit, status, monkeypatch):
    monkeypatch.setattr("solve.pacman.tours._PATIENCE", 1)
    monkeypatch.setattr("solve.pacman.ordering._BEAMS", (4,))
    (result,) = solved([maze], rules := Rules(costs=(1, 1, 2, 2)), **limit)
    assert (result.status, result.optimal) == (status, False)
    assert len(maze.dots) <= result.lower_bound < result.cost == replayed_cost(maze, rules, result.solution)


def test_a_stopped_planner_goes_on_from_the_route_that_it_saved():
    planner, first = Planner(Rules(), MEMORY), Task("", HARD, {}, 0, 0.3)
    before = planner.solve(first)
    planner.stop()
    after = planner.solve(Task("", HARD, first.progress, 0, None))
    assert (after.cost, after.lower_bound) == (before.cost, before.lower_bound)


def test_an_open_room_too_wide_to_sweep_is_proved_by_its_bound():
    (result,) = solved([["." * 20] * 9 + ["P" + "." * 19] + ["." * 20] * 10], Rules())
    assert (result.cost, result.optimal) == (399, True)
