"""Games solved by trying every pair of strategies, in fractions. It shares nothing with the product."""

import itertools
import json
from fractions import Fraction

import pytest

from reference import PUBLISHED

SHARED_GAMES = PUBLISHED.parent / "games"


def shared_games():
    if not SHARED_GAMES.exists():
        pytest.skip("the published instances are not here")
    return [json.loads(line) for line in (SHARED_GAMES / "games.jsonl").read_text().splitlines()]


def payoffs_under(nodes, choices):
    """Each node in turn is cut out of the chain. What stays in a node for ever pays nothing."""
    rows = []
    for number, node in enumerate(nodes):
        rows.append(row := {"paid": Fraction(node.get("value", 0))})
        arcs = [(choices[number], 1)] if number in choices else zip(node["to"], node.get("p", []), strict=True)
        for target, chance in arcs:
            row[target] = row.get(target, 0) + Fraction(chance)
    for number, row in enumerate(rows):
        staying = row.pop(number, 0)
        rows[number] = row = {key: each / (1 - staying) for key, each in row.items()} if staying < 1 else {"paid": 0}
        for other in rows:
            if share := other.pop(number, 0):
                for key, each in row.items():
                    other[key] = other.get(key, 0) + share * each
    return [row["paid"] for row in rows]


def strategies(nodes, kind):
    owned = [number for number, node in enumerate(nodes) if node["kind"] == kind]
    return [dict(zip(owned, each, strict=True)) for each in itertools.product(*(set(nodes[n]["to"]) for n in owned))]


class BruteForce:
    def __init__(self, nodes):
        self._of_max, self._of_min = strategies(nodes, "max"), strategies(nodes, "min")
        table = [[payoffs_under(nodes, one | other) for other in self._of_min] for one in self._of_max]
        self._secured = [list(map(min, zip(*row, strict=True))) for row in table]
        self._conceded = [list(map(max, zip(*column, strict=True))) for column in zip(*table, strict=True)]
        self.values = list(map(max, zip(*self._secured, strict=True)))

    def are_optimal(self, solution):
        of_max, of_min = ({node: solution[node] for node in each[0]} for each in (self._of_max, self._of_min))
        return self._secured[self._of_max.index(of_max)] == self.values == self._conceded[self._of_min.index(of_min)]


def random_game(generator, kinds=("max", "min", "random", "random"), scales=(1, 1, 1, 3)):
    sinks = generator.choice([["0", "1"], ["0", "1"], ["1/2", "1/3", "7"], ["0", "0.5", "1"]])
    size, nodes = generator.randint(2, 7), []
    for _ in range(size):
        node = {
            "kind": generator.choice(kinds),
            "to": generator.choices(range(size + len(sinks)), k=generator.choice((1, 2, 2, 2, 3))),
        }
        if node["kind"] == "random":
            weights = [generator.randint(1, 2) * generator.choice(scales) for _ in node["to"]]
            node["p"] = [str(Fraction(weight, sum(weights))) for weight in weights]
        nodes.append(node)
    return {"nodes": nodes + [{"kind": "sink", "to": [], "value": value} for value in sinks]}
